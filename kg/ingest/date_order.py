"""One order of day, month and year for a whole log, chosen from all its times."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np

from kg.arrays import Column
from kg.errors import UndecidedError
from kg.execution.totals import total
from kg.ingest import times
from kg.ingest.columns import Columns
from kg.ingest.options import DateOrder
from kg.sources.raw import Raw

IN_WORDS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Example(NamedTuple):
    """A value and where it stands. Of several, the earliest is kept."""

    file: str
    line: int
    value: str

    def __str__(self) -> str:
        return f"{self.value!r} ({self.file}, line {self.line})"

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        return min(parts)


@dataclasses.dataclass(frozen=True)
class _Dates:
    """What some dates that do not begin with a full year say about their order."""

    examples: dict[str, Example] = dataclasses.field(default_factory=dict)
    spelling: frozenset[str] = frozenset()
    day_first: frozenset[int] = frozenset()  # the days that they are if read so,
    year_first: frozenset[int] = frozenset()  # and if read so, where both fit

    @classmethod
    def of(cls, shape: times.Shape, raw: Raw, text: Column) -> Self:
        (as_dmy, dmy), (as_mdy, mdy), (as_ymd, ymd) = map(shape.days, IN_WORDS)
        kinds = {
            "dmy": dmy & ~mdy,
            "mdy": mdy & ~dmy,
            "either": dmy & mdy & (as_dmy != as_mdy),
            "any": dmy | mdy | ymd,
            "not ymd": (dmy | mdy) & ~ymd,
        }
        rows = {kind: shape.rows[fits.argmax()] for kind, fits in kinds.items() if fits.any()}
        return cls(
            {kind: Example(raw.file, int(raw.lines[row]), text[row].as_py()) for kind, row in rows.items()},
            frozenset(shape.spelling()),
            *(frozenset(np.unique(days[dmy & ymd]).tolist()) for days in (as_dmy, as_ymd)),
        )

    @property
    def is_telling(self) -> bool:
        return "dmy" in self.examples or "mdy" in self.examples

    @property
    def may_be_year_first(self) -> bool:
        """Nearly every date with a short year can be, so that reading needs more in its favour.

        Either they are spelt as a shortened ISO date is, or it spreads the log over a shorter time.
        """
        if "any" not in self.examples or "not ymd" in self.examples:
            return False
        if not self.day_first or ("-" in self.spelling and times.UNPADDED not in self.spelling):
            return True
        return max(self.year_first) - min(self.year_first) < max(self.day_first) - min(self.day_first)


@dataclasses.dataclass(frozen=True)
class DateSurvey:
    """The evidence of each file. Surveys add up."""

    files: dict[str, _Dates]
    tongues: frozenset[frozenset[str]]  # for each shape with foreign words, the languages that have them

    @classmethod
    def of(cls, raw: Raw, columns: Columns) -> Self:
        texts = (columns.text(raw, role) for role in ("timestamp", "start_timestamp"))
        dates, tongues = [_Dates()], set()
        for text in (text for text in texts if text.null_count < len(text)):
            for shape in times.shapes(text):
                if shape.has("first"):
                    dates.append(_Dates.of(shape, raw, text))
                if "" not in shape.readings:
                    tongues.add(frozenset(shape.readings))
        return cls({raw.file: total(dates)}, frozenset(tongues))

    @property
    def languages(self) -> frozenset[str]:
        """Those that have all the log's words."""
        return frozenset.intersection(*self.tongues) if self.tongues else frozenset()

    def decide(self) -> DateOrder | None:
        """The only order that fits, or None where no date depends on it."""
        spellings: dict[frozenset[str], _Dates] = {}
        for dates in self.files.values():
            spellings[dates.spelling] = total([spellings.get(dates.spelling, _Dates()), dates])
        # A file's dates are judged only with those of the files that share its habits.
        judged = [
            (dates, total(other for other in spellings.values() if spelling <= other.spelling))
            for spelling, dates in spellings.items()
            if spelling
        ]
        seen = total(spellings.values()).examples
        if "any" not in seen:
            return None
        for _, alike in judged:
            if alike.may_be_year_first:
                raise UndecidedError(
                    f"Dates such as {alike.examples['any']} may begin or end with the year. "
                    "Pass --date-order ymd, dmy or mdy.",
                    "date_order",
                    "ymd",
                )
        if "dmy" in seen and "mdy" in seen:
            raise UndecidedError(
                f"The dates do not keep to one order: {seen['dmy']} has the day first and {seen['mdy']} "
                "the month. Correct the wrong ones, or pass --date-order dmy or mdy to have them listed.",
                "date_order",
                "dmy",
            )
        order: DateOrder = "mdy" if "mdy" in seen else "dmy"
        for dates, alike in judged:
            if "either" in dates.examples and not alike.is_telling:
                remedy = (
                    f"{seen[order]} is {IN_WORDS[order]}, but spelt differently. Pass --date-order {order} "
                    "if that holds for all files; otherwise rewrite one file's dates as 2024-03-05."
                    if order in seen
                    else "Pass --date-order dmy or --date-order mdy."
                )
                raise UndecidedError(
                    f"Dates such as {dates.examples['either']} can all be read day first or month first. "
                    + remedy,
                    "date_order",
                    order,
                )
        return order
