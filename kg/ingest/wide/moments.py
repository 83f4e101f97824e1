"""The cells of a wide table's steps: which of them are events, and in what order equal times go."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints, Mask
from kg.ingest import times
from kg.ingest.event_times import NO_TIME
from kg.ingest.options import DateOrder, ReadOptions
from kg.ingest.placeholders import DaySurvey
from kg.ingest.zones import DAY

_COMPARED = 4096  # rows, to tell which step usually comes first


@dataclasses.dataclass(frozen=True)
class Moments:
    """A row for each step and a column for each case. The times are read for good later, as any log's are."""

    text: pa.StringArray  # step after step
    clock: Ints  # in seconds
    is_read: Mask
    is_event: Mask  # also where a cell cannot be read, so that it is reported
    placeholders: int

    @classmethod
    def of(cls, cells: Sequence[pa.StringArray], options: ReadOptions) -> Self:
        text = pa.concat_arrays(cells)
        is_event = arrays.present(text).copy()
        at, filled = np.flatnonzero(is_event), text.drop_null()
        parse = functools.partial(_parsed, filled, [len(one) - one.null_count for one in cells], options)
        seconds, valid = parse(options.date_order or "dmy")
        if not (options.date_order or valid.all()):
            seconds, valid = max((seconds, valid), parse("mdy"), key=lambda found: found[1].sum())
        is_event[at[~valid]] = ~arrays.matches(filled.filter(~valid), NO_TIME)
        days = seconds // DAY
        stands_in = valid & np.isin(days, [*DaySurvey.of(days[valid]).placeholders()])
        is_event[at[stands_in]] = False
        clock, is_read = np.zeros(len(text), np.int64), np.zeros(len(text), np.bool_)
        clock[at], is_read[at] = seconds, valid & ~stands_in
        shape = len(cells), len(cells[0])
        return cls(
            text, clock.reshape(shape), is_read.reshape(shape), is_event.reshape(shape), int(stands_in.sum())
        )

    @functools.cached_property
    def has_only_days(self) -> Mask:
        return np.array(
            [not (own[read] % DAY).any() for own, read in zip(self.clock, self.is_read, strict=True)]
        )

    def usual_order(self) -> list[int]:
        """That of the columns, except that no step comes before one which it mostly follows."""
        some = slice(None, None, self.clock.shape[1] // _COMPARED + 1)
        clock, is_read = self.clock[:, some], self.is_read[:, some]
        before = np.zeros((len(clock), len(clock)), np.int64)
        for step, own in enumerate(clock):
            unit = np.where(self.has_only_days | self.has_only_days[step], DAY, 1)[:, None]
            before[step] = (is_read & is_read[step] & (own // unit < clock // unit)).sum(axis=1)
        precedes, left, order = before > before.T, list(range(len(clock))), []
        while left:
            order.append(left.pop(int(precedes[np.ix_(left, left)].sum(axis=0).argmin())))
        return order

    def events(self, order: Sequence[int]) -> tuple[Ints, Ints, pa.StringArray, Ints]:
        """The case, the step and the time of each event; and the steps whose time is another's.

        As midnight, "paid on 4 March" would come before "approved on 4 March at 14:00". So a step that has
        only days takes the latest time that an earlier step has on that day.
        """
        source = np.empty(self.clock.shape, np.int16)
        for place, step in enumerate(order):
            source[step], latest = step, self.clock[step]
            for other in order[:place] if self.has_only_days[step] else ():
                if not self.has_only_days[other]:
                    own = self.clock[other]
                    is_later = self.is_read[step] & self.is_read[other] & (own > latest)
                    is_later &= own // DAY == latest // DAY
                    source[step, is_later], latest = other, np.where(is_later, own, latest)
        cases, places = np.nonzero(self.is_event[order].T)
        steps = np.take(order, places)
        sources = source[steps, cases].astype(np.int64)
        text = pc.take(self.text, sources * self.clock.shape[1] + cases)
        return cases, steps, text, np.unique(steps[sources != steps])


def _parsed(
    text: pa.StringArray, sizes: list[int], options: ReadOptions, order: DateOrder
) -> tuple[Ints, Mask]:
    """A column at a time, since one that is all in ISO 8601 is read the fastest."""
    parts = (text.slice(end - size, size) for end, size in zip(np.cumsum(sizes), sizes, strict=True))
    found = [times.parse(part, order, options.time_unit) for part in parts]
    return np.concatenate([one.clock() for one in found]), np.concatenate([one.valid for one in found])
