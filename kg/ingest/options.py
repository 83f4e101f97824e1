"""The options that say how a log is read and which of its cases are kept."""

import dataclasses
import re
from typing import Literal

from kg.errors import InputError
from kg.options import OptionGroup, option
from kg.sources.options import SourceOptions

WITHOUT = "none"  # in place of a column's name: do without

DateOrder = Literal["dmy", "mdy", "ymd"]
TimeUnit = Literal["s", "ms", "us", "ns", "excel"]
_DATATYPES = ("string", "integer", "decimal", "double", "boolean", "dateTime")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ColumnOptions(OptionGroup):
    """Columns that are not given are found by their names."""

    case: str | None = option(
        None,
        "The column of case ids, or 'none'; in a log without cases, the type of object to mine.",
        metavar="COLUMN",
    )
    activity: tuple[str, ...] = option(
        (), "The column of activities, or an XES classifier. Repeat it to join columns.", metavar="COLUMN"
    )
    timestamp: tuple[str, ...] = option(
        (),
        "The column of (end) times, or 'none' for file order. Repeat it for a date and a time column.",
        metavar="COLUMN",
    )
    start_timestamp: tuple[str, ...] = option((), "The column of start times, or 'none'.", metavar="COLUMN")
    originator: str | None = option(
        None, "The column, or type of object, of who did each event; or 'none'.", metavar="COLUMN"
    )
    lifecycle: str | None = option(None, "The column of lifecycle transitions, or 'none'.", metavar="COLUMN")
    object: tuple[str, ...] = option(
        (),
        "A type of object and the column of its ids, or 'none'. Repeatable; by default, the clear ones.",
        metavar="TYPE=COLUMN",
    )
    wide: bool = option(
        False,
        "The table has a row for each case, and a column of times for each step. --timestamp chooses those.",
    )
    attributes: tuple[str, ...] = option(
        (), "A further column to lift, or 'none'. Repeatable; all by default.", metavar="COLUMN"
    )
    type: tuple[str, ...] = option(
        (),
        f"A column's datatype: {', '.join(_DATATYPES)}. Repeatable; by default, what its values show.",
        metavar="COLUMN=DATATYPE",
    )

    date_order: DateOrder | None = option(None, "How to read a date such as 05/03/24.")
    time_unit: TimeUnit | None = option(
        None, "What numeric times count: a unit since 1970, or a spreadsheet's days."
    )
    timezone: str | None = option(
        None, "The zone of times that name none, such as Europe/Paris.", metavar="ZONE"
    )
    year: int | None = option(
        None,
        "The year in which a text log begins, if its times have none.",
        metavar="YEAR",
        least=1678,
        most=2261,
    )
    skip_bad_rows: bool = option(False, "Set rows that cannot be read aside, with reasons, and go on.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.datatypes()
        self.object_types()

    def object_types(self) -> dict[str, list[str]]:
        """What `--object` asks for.

        >>> ColumnOptions(object=("Account=from", "Account = to")).object_types()
        {'Account': ['from', 'to']}
        """
        asked: dict[str, list[str]] = {}
        for given in () if self.object == (WITHOUT,) else self.object:
            name, _, column = map(str.strip, given.partition("="))
            if not (name and column):
                raise InputError(
                    f"--object must have the form TYPE=COLUMN, as in Offer=OfferID, or be {WITHOUT!r} "
                    f"alone; not {given!r}."
                )
            asked.setdefault(name, []).append(column)
        return asked

    def datatypes(self) -> dict[str, str]:
        """What `--type` asks for.

        >>> ColumnOptions(type=("zip=string", "due = xsd:datetime")).datatypes()
        {'zip': 'string', 'due': 'dateTime'}
        """
        known, asked = {datatype.lower(): datatype for datatype in _DATATYPES}, {}
        for given in self.type:
            column, _, datatype = map(str.strip, given.rpartition("="))
            if not column or (datatype := datatype.lower().removeprefix("xsd:")) not in known:
                raise InputError(
                    f"--type must have the form COLUMN=DATATYPE, with one of {', '.join(_DATATYPES)}; "
                    f"not {given!r}."
                )
            asked[column] = known[datatype]
        return asked


@dataclasses.dataclass(frozen=True, kw_only=True)
class FilterOptions(OptionGroup):
    since: str | None = option(None, "Keep the cases that begin at or after this time.", metavar="DATE")
    until: str | None = option(None, "Keep the cases that end by this time or day.", metavar="DATE")
    where: tuple[str, ...] = option(
        (), "Keep the cases in which a column has this value. Repeatable.", metavar="NAME=VALUE"
    )
    starts_with: tuple[str, ...] = option(
        (), "Keep the cases that start with this activity. Repeatable.", metavar="ACTIVITY"
    )
    ends_with: tuple[str, ...] = option(
        (), "Keep the cases that end with this activity. Repeatable.", metavar="ACTIVITY"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for condition in self.where:
            if not re.match(r"[^=]*[^=!<>~^\s]\s*=(?!=)", condition):
                raise InputError(
                    f"--where must have the form NAME=VALUE, not {condition!r}. It tests only for equal "
                    "text: repeat it for each value to keep."
                )


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadOptions(FilterOptions, SourceOptions, ColumnOptions):
    """All that it takes to read a log."""
