"""The times of one piece's rows in one role, and what is wrong with those that cannot be used."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Column, Ints, Mask
from kg.ingest.date_order import Example
from kg.ingest.options import DateOrder, ReadOptions
from kg.ingest.placeholders import DaySurvey
from kg.ingest.times import Times, parse
from kg.ingest.zones import DAY
from kg.sources.raw import Raw

NO_VALUE = r"(?i)\s*(na|nan|nat|n/a|null|none|\\n|-)?\s*"
UNREADABLE = "is not a date or time"
NO_TIME = rf"{NO_VALUE}|[0./-]{{8,10}}([ T][0:.]+)?"  # 0000-00-00 is MySQL's, and 00000000 SAP's

Reason = Callable[[int], str]  # what is wrong with the row of this number


@dataclasses.dataclass(frozen=True)
class Calendar:
    """What only the whole log shows about its times."""

    order: DateOrder | None
    languages: frozenset[str]  # those that its words may be in
    placeholders: frozenset[int]  # the days that stand for no date


@dataclasses.dataclass(frozen=True)
class EventTimes:
    raw: Raw
    text: Column
    options: ReadOptions
    calendar: Calendar
    times: Times  # in which a placeholder is not valid
    fold: Ints  # with --timezone, the seconds to the second pass of a repeated hour
    placeholder: Mask
    days: DaySurvey

    @classmethod
    def of(cls, raw: Raw, text: Column, options: ReadOptions, calendar: Calendar) -> Self:
        times = parse(text, calendar.order, options.time_unit, calendar.languages)
        days, fold = times.clock() // DAY, np.zeros(len(raw), np.int32)
        placeholder = times.valid & np.isin(days, list(calendar.placeholders))
        survey = DaySurvey.of(days[times.valid])
        times = dataclasses.replace(times, valid=times.valid & ~placeholder)
        if options.timezone:
            times, fold = times.in_zone(options.timezone)
        return cls(raw, text, options, calendar, times, fold, placeholder, survey)

    def faults(self) -> Iterator[tuple[Mask, Reason]]:
        """A row that has no time, or a placeholder, has none of these."""
        times, zone = self.times, self.options.timezone
        unread = ~times.valid & ~self.placeholder
        unread[unread] = ~arrays.matches(self.text.filter(unread).cast(pa.string()).fill_null(""), NO_TIME)
        yield unread, self._unreadable
        yield times.valid & ~times.fits_nanoseconds(), self.saying("is outside the years 1678 to 2261")
        if zone:
            skipped = self.saying(f"does not exist in {zone}, where the clocks went forward")
            yield times.valid & ~times.zoned, skipped

    def zones(self, rows: Mask) -> dict[str, Example]:
        """A "zoned" and an "unzoned" time among these rows, where there is one."""
        kinds = {"zoned": self.times.zoned, "unzoned": ~self.times.zoned}
        return {kind: one for kind in kinds for one in self.first(rows & self.times.valid & kinds[kind])}

    def first(self, rows: Mask) -> Iterator[Example]:
        for row in np.flatnonzero(rows)[:1]:
            yield Example(self.raw.file, int(self.raw.lines[row]), self.text[row].as_py())

    def saying(self, problem: str) -> Reason:
        return lambda row: f"{self.text[row].as_py()!r:.60} {problem}"

    def _unreadable(self, row: int) -> str:
        if self.text[row].as_py().strip().replace(".", "", 1).isdecimal() and not self.options.time_unit:
            return self.saying(
                "is a number that could be several times (pass --time-unit excel for a spreadsheet's serial "
                "days, or s, ms, us or ns; write a date as 2024-03-04 09:00)"
            )(row)
        order = self.calendar.order
        return self.saying(UNREADABLE + (f" (in the order {order})" if order else ""))(row)
