"""The cases that an export cut off, whose open obligations say nothing against a rule."""

import dataclasses
from typing import Self

import numpy as np

from kg.analyses.business_rules.sample import Sample
from kg.arrays import Ints, Mask
from kg.log.traces import Traces

PATIENCE = 1.5  # times the longest usual wait, after which a case has stopped for good
USUAL_END = 0.05  # an activity at which more than this share of old cases stop is a place to end

_NEVER = np.iinfo(np.int64).max


@dataclasses.dataclass(frozen=True)
class Horizon:
    """A case is unfinished if it stops where cases do not end, and so late that its next event may be due."""

    cutoffs: Ints  # by activity: a case that stops there after this instant is unfinished

    @classmethod
    def of(cls, sample: Sample) -> Self:
        cutoffs = np.full(len(sample.labels), _NEVER)
        if sample.end is None or not len(sample):
            return cls(cutoffs)
        time, closes = sample.end, sample.closes
        export = int(
            np.quantile(time, 0.999, method="higher")
        )  # not the last, which may be a slip of the pen
        for label in sample.common:
            rows = sample.own(label)
            if len(going_on := rows[~closes[rows]]):
                wait = np.quantile(time[going_on + 1] - time[going_on], 0.99, method="higher")
                cutoff = max(export - int(PATIENCE * wait), -_NEVER)
                old = rows[time[rows] <= max(cutoff, np.quantile(time[rows], 0.25))]
                if closes[old].sum() <= USUAL_END * len(old):
                    cutoffs[sample.activity[rows[0]]] = cutoff
        return cls(cutoffs)

    def unfinished(self, traces: Traces) -> Mask:
        """By case."""
        found, lasts = np.zeros(len(traces.log.case_ids), np.bool_), np.flatnonzero(traces.closes)
        if traces.end is not None:
            found[traces.case[lasts]] = traces.end[lasts] > self.cutoffs[traces.activity[lasts]]
        return found
