"""One order of day, month and year for a whole log, chosen from all its times."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np

from kg.errors import InputError
from kg.eventlog import times
from kg.eventlog.layout import Layout
from kg.eventlog.options import DateOrder
from kg.eventlog.raw import Raw

IN_WORDS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Example(NamedTuple):
    """A value and where it stands. The earliest is the least."""

    file: str
    line: int
    value: str

    def __str__(self) -> str:
        return f"{self.value!r} ({self.file}, line {self.line})"


def earliest(left: dict[str, Example], right: dict[str, Example]) -> dict[str, Example]:
    return {kind: min(side[kind] for side in (left, right) if kind in side) for kind in left | right}


@dataclasses.dataclass(frozen=True)
class DateSurvey:
    """What the dates that do not begin with a full year say about their order. Surveys add up."""

    examples: dict[str, Example] = dataclasses.field(default_factory=dict)
    firsts: frozenset[int] = frozenset()  # the numbers in front,
    lasts: frozenset[int] = frozenset()  # and those behind

    @classmethod
    def of(cls, raw: Raw, layout: Layout) -> Self:
        survey = cls()
        if layout.options.date_order:
            return survey
        for text in (layout.text(raw, "timestamp"), layout.text(raw, "start_timestamp")):
            for shape in times.open_dates(text) if text.null_count < len(text) else ():
                (as_dmy, dmy), (as_mdy, mdy), (_, ymd) = map(shape.days, IN_WORDS)
                kinds = {
                    "dmy": dmy & ~mdy,
                    "mdy": mdy & ~dmy,
                    "either": dmy & mdy & (as_dmy != as_mdy),
                    "any": dmy | mdy | ymd,
                    "not ymd": (dmy | mdy) & ~ymd,
                }
                rows = {kind: shape.rows[fits.argmax()] for kind, fits in kinds.items() if fits.any()}
                survey += cls(
                    {
                        kind: Example(raw.file, int(raw.lines[row]), text[row].as_py())
                        for kind, row in rows.items()
                    },
                    *(frozenset(np.unique(shape.number(end)[ymd]).tolist()) for end in ("first", "last")),
                )
        return survey

    def __add__(self, other: Self) -> Self:
        return type(self)(
            earliest(self.examples, other.examples), self.firsts | other.firsts, self.lasts | other.lasts
        )

    def decide(self) -> DateOrder | None:
        """The only order that fits, or None where no date depends on it."""
        seen = self.examples
        if "any" not in seen:
            return None
        # Nearly every date with a short year can be read year first, so that reading is a rival
        # only where it spreads the log over fewer years.
        if "not ymd" not in seen and len(self.firsts) < len(self.lasts):
            raise InputError(
                f"Dates such as {seen['any']} may begin or end with the year. "
                "Pass --date-order ymd, dmy or mdy."
            )
        if "dmy" in seen and "mdy" in seen:
            raise InputError(
                f"The dates do not keep to one order: {seen['dmy']} has the day first and {seen['mdy']} "
                "the month. Correct the wrong ones, or pass --date-order dmy or mdy to have them listed."
            )
        if "either" in seen and not seen.keys() & {"dmy", "mdy"}:
            raise InputError(
                f"Dates such as {seen['either']} can all be read day first or month first. "
                "Pass --date-order dmy or --date-order mdy."
            )
        return "mdy" if "mdy" in seen else "dmy"
