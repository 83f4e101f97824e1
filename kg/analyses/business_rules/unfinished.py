"""The cases that an export cut off, whose open obligations say nothing against a rule."""

import dataclasses
from typing import Self

import numpy as np
from scipy.special import bdtrc

from kg.analyses.business_rules.sample import Sample
from kg.arrays import Ints, Mask
from kg.log.traces import Traces

PATIENCE = 1.5  # times the longest usual wait, after which a case has stopped for good
OLDEST = 0.25  # the cases that began first are taken to be whole: they show how cases end
FLUKE = 0.01

_NEVER = np.iinfo(np.int64).max


@dataclasses.dataclass(frozen=True)
class Horizon:
    """A case is unfinished if it stops so late that its next event may still be due, and at an activity
    where such cases stop more often than the oldest do."""

    cutoffs: Ints  # by activity: a case that stops there after this instant may go on
    oldest: int = _NEVER  # the instant up to which the oldest cases began

    @classmethod
    def of(cls, sample: Sample) -> Self:
        cutoffs = np.full(len(sample.labels), _NEVER)
        if sample.end is None or not len(sample):
            return cls(cutoffs)
        time, stops = sample.end, sample.closes
        export = _quantile(time, 0.999)  # not the last time, which may be a slip of the pen
        oldest = _quantile(time[sample.firsts], OLDEST)
        is_old = (time[sample.firsts] <= oldest)[sample.case]
        for label in sample.common:
            rows = sample.own(label)
            if len(going_on := rows[~stops[rows]]):
                cutoff = max(
                    export - int(PATIENCE * _quantile(time[going_on + 1] - time[going_on], 0.99)), -_NEVER
                )
                is_late = (time[rows] > cutoff) & ~is_old[rows]
                late, early = stops[rows[is_late]], stops[rows[~is_late]]
                if (
                    late.any()
                    and bdtrc(late.sum() - 1, len(late), (early.sum() + 1) / (len(early) + 2)) < FLUKE
                ):
                    cutoffs[sample.activity[rows[0]]] = cutoff
        return cls(cutoffs, oldest)

    def unfinished(self, traces: Traces) -> Mask:
        """By case."""
        found, lasts = np.zeros(len(traces.log.case_ids), np.bool_), np.flatnonzero(traces.closes)
        if traces.end is not None:
            is_late = traces.end[lasts] > self.cutoffs[traces.activity[lasts]]
            found[traces.case[lasts]] = is_late & (traces.end[traces.opens] > self.oldest)
        return found


def _quantile(instants: Ints, share: float) -> int:
    return int(np.quantile(instants, share, method="higher"))
