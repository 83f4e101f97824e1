"""The first pass over the events: everything that can be counted before anything is known."""

import dataclasses
from typing import Self

import numpy as np

from kg.analyses.fuzzy.observations import Observer
from kg.analyses.tally import Ints, Tally
from kg.analyses.timing import Histogram, Period, Spans
from kg.log.eventlog import EventLog
from kg.log.traces import NONE, Traces


@dataclasses.dataclass(frozen=True)
class Counts:
    """What a set of cases adds to the model. Arrays have an entry per activity, unless noted."""

    cases: int
    mined_cases: int
    period: Period
    events: Ints
    originator_events: Ints  # per originator
    containing_cases: Ints
    repeating_cases: Ints
    ends: Ints
    steps: Tally  # the mined events by activity before (or NONE), activity and originator (or NONE)
    loops: Tally  # a, b, a in a row, by a and b
    handovers: Tally  # by the originators of two events in a row, where they differ
    durations: Histogram
    waits: Histogram
    observations: Tally

    @classmethod
    def of(cls, log: EventLog, *, observer: Observer) -> Self:
        traces = Traces.of(log)
        activity, originator = traces.activity, traces.originator
        before, giver = traces.previous(activity), traces.previous(originator)
        returns = (traces.previous(before) == activity) & (before != activity)
        passes = (giver != originator) & (giver != NONE) & (originator != NONE)
        occurrences = Tally.of(activity, traces.case)
        performers = log.originator.codes[log.originator.codes != NONE]

        def per_activity(codes: Ints) -> Ints:
            return np.bincount(codes, minlength=len(log.activity.names))

        return cls(
            cases=len(log.case_ids),
            mined_cases=int(traces.opens.sum()),
            period=Period.of(log),
            events=per_activity(log.activity.codes),
            originator_events=np.bincount(performers, minlength=len(log.originator.names)),
            containing_cases=per_activity(occurrences.keys[0]),
            repeating_cases=per_activity(occurrences.keys[0][occurrences.counts > 1]),
            ends=per_activity(activity[traces.closes]),
            steps=Tally.of(before, activity, originator),
            loops=Tally.of(activity[returns], before[returns]),
            handovers=Tally.of(giver[passes], originator[passes]),
            durations=Histogram.of(Spans.durations(traces)),
            waits=Histogram.of(Spans.waits(traces)),
            observations=observer.observations(traces),
        )

    @property
    def mined_events(self) -> Ints:
        return self.steps.by(self.steps.keys[1]).dense(len(self.events))

    @property
    def starts(self) -> Ints:
        first = self.steps[self.steps.keys[0] == NONE]
        return first.by(first.keys[1]).dense(len(self.events))

    @property
    def follows(self) -> Tally:
        """DF, by source and target."""
        later = self.steps[self.steps.keys[0] != NONE]
        return later.by(*later.keys[:2])

    @property
    def profiles(self) -> Tally:
        """The mined events by originator and activity."""
        known = self.steps[self.steps.keys[2] != NONE]
        return known.by(known.keys[2], known.keys[1])
