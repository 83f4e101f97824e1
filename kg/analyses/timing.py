"""Durations and waiting times, with medians that are exact without keeping every value.

The first pass counts spans in narrow buckets, which shows the bucket that holds each median.
The second pass counts the distinct spans in those buckets alone.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from kg.analyses.study import Study
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints
from kg.log.traces import UNKNOWN, Traces

_SECOND = 1e9


@dataclasses.dataclass(frozen=True)
class Spans:
    """Lengths of time in a partition, each belonging to a group: an activity or a pair of them."""

    groups: tuple[Ints, ...]
    nanoseconds: Ints  # unsigned, since two instants can be more than 2**63 apart

    @classmethod
    def durations(cls, traces: Traces) -> Self:
        if traces.start is None or traces.end is None:
            return cls((traces.activity[:0],), np.zeros(0, np.uint64))
        known = (traces.start != UNKNOWN) & traces.distinct
        return cls((traces.activity[known],), (traces.end[known] - traces.start[known]).view(np.uint64))

    @classmethod
    def waits(cls, traces: Traces) -> Self:
        """From each event's end to the next one's start. Work that overlaps has not waited."""
        if traces.start is None or traces.end is None:
            return cls((traces.activity[:0],) * 2, np.zeros(0, np.uint64))
        later = np.flatnonzero(traces.steps)
        ended = traces.end[later - 1]
        began = np.maximum(np.where(traces.start == UNKNOWN, traces.end, traces.start)[later], ended)
        return cls((traces.activity[later - 1], traces.activity[later]), (began - ended).view(np.uint64))

    @property
    def buckets(self) -> Ints:
        """A float's leading bits rise with its value: these make 64 buckets per doubling."""
        return self.nanoseconds.astype(np.float32).view(np.int32) >> 17

    def within(self, buckets: Tally) -> Tally:
        """The spans that fall in the given buckets, by the bucket's row and their length."""
        rows = buckets.find(*self.groups, self.buckets)
        return Tally.of(rows[rows >= 0], self.nanoseconds[rows >= 0])


@dataclasses.dataclass(frozen=True)
class Histogram:
    """What the first pass keeps of some spans."""

    totals: Tally  # by group, with the sum of the spans
    buckets: Tally  # by group and bucket

    @classmethod
    def of(cls, spans: Spans) -> Self:
        totals = Tally.of(*spans.groups, amounts=[spans.nanoseconds])
        return cls(totals, Tally.of(*spans.groups, spans.buckets))

    def means(self, *groups: Ints) -> Floats:
        return self._seconds(self.totals.sums(0) / self.totals.counts, groups)

    def medians(self, study: Study, spans: Callable[[Traces], Spans], *groups: Ints) -> Floats:
        """Makes the second pass, over the same spans."""
        if not len(self.totals):
            return self.means(*groups)
        buckets, from_end = self._middles()
        looked_into = np.unique(buckets)
        wanted = self.buckets[looked_into]
        within = study.gather(lambda traces: spans(traces).within(wanted))
        ends = np.cumsum(self.buckets.counts[looked_into])[np.searchsorted(looked_into, buckets)]
        middles = within.keys[1][np.searchsorted(np.cumsum(within.counts), ends - from_end, side="right")]
        return self._seconds(middles.astype(np.float64).mean(axis=0), groups)

    def _middles(self) -> tuple[Ints, Ints]:
        """For each group's lower and upper middle span: its bucket, and how far from that one's end it is."""
        sizes = self.totals.counts
        ranks = np.cumsum(sizes) - sizes + np.stack([(sizes - 1) // 2, sizes // 2])
        ends = np.cumsum(self.buckets.counts)
        buckets = np.searchsorted(ends, ranks, side="right")
        return buckets, ends[buckets] - ranks

    def _seconds(self, nanoseconds: Floats, groups: Sequence[Ints]) -> Floats:
        """The given groups' values, and NaN for a group without spans."""
        return np.append(np.round(nanoseconds) / _SECOND, np.nan)[self.totals.find(*groups)]
