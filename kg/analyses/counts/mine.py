"""The totals of the log, of each activity and of each originator."""

import dataclasses
import functools
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, PersonCode, Result, Seconds, Table, Value
from kg.analyses.tally import Tally
from kg.analyses.timing import Histogram, Spans
from kg.arrays import Ints
from kg.log.traces import NONE, Traces, instants
from kg.rdf.vocabulary import KG

TOTALS = Table(
    "totals",
    about={
        "events": Value(KG.eventCount),
        "cases": Value(KG.caseCount),
        "activities": Value(KG.activityCount),
        "originators": Value(KG.originatorCount),
        "mined_events": Value(KG.minedEventCount),
        "mined_cases": Value(KG.minedCaseCount),
        "first_time": Value(KG.firstTime),
        "last_time": Value(KG.lastTime),
        "time_measure": Value(KG.timeMeasure),
    },
)
ACTIVITIES = Table(
    "activity",
    key={"activity": ActivityCode()},
    about={
        "order": Value(KG.labelOrder),
        "events": Value(KG.eventCount),
        "mined_events": Value(KG.minedEventCount),
    },
)
MINED_ACTIVITIES = Table(
    "mined-activity",
    KG.MinedActivity,
    key={"activity": ActivityCode()},
    about={
        "cases": Value(KG.caseCount),
        "starts": Value(KG.startCount),
        "ends": Value(KG.endCount),
        "repeats": Value(KG.repeatCount),
        "repeating_cases": Value(KG.repeatingCaseCount),
        "mean_duration": Seconds(KG.meanDuration),
        "median_duration": Seconds(KG.medianDuration),
    },
)
ORIGINATORS = Table("originator", key={"originator": PersonCode()}, about={"events": Value(KG.eventCount)})


def mine(study: Study, options: Method) -> Result:
    counts = study.gather(_Counts.of)
    every, mined = np.arange(len(study.activities)), np.flatnonzero(counts.mined_events)
    bounds = pa.array([pc.min(counts.bounds), pc.max(counts.bounds)], pa.int64())
    bounds = bounds.cast(pa.timestamp("ns") if study.sample.time is None else study.sample.time.type)
    totals = TOTALS.of(
        events=[counts.events.sum()],
        cases=[counts.cases],
        activities=[len(study.activities)],
        originators=[len(study.originators)],
        mined_events=[counts.mined_events.sum()],
        mined_cases=[counts.starts.sum()],
        first_time=bounds[:1],
        last_time=bounds[1:],
        # Without starts, a wait is only the time that has elapsed between two events.
        time_measure=["waiting time" if len(counts.durations.totals) else "elapsed time"],
    )
    activities = ACTIVITIES.of(
        activity=every, order=every, events=counts.events, mined_events=counts.mined_events
    )
    mined_activities = MINED_ACTIVITIES.of(
        activity=mined,
        cases=counts.containing_cases[mined],
        starts=counts.starts[mined],
        ends=counts.ends[mined],
        repeats=(counts.mined_events - counts.containing_cases)[mined],
        repeating_cases=counts.repeating_cases[mined],
        mean_duration=counts.durations.means(mined),
        median_duration=counts.durations.medians(study, Spans.durations, mined),
    )
    originators = ORIGINATORS.of(
        originator=np.arange(len(study.originators)), events=counts.originator_events
    )
    return Result([totals, activities, mined_activities, originators])


@dataclasses.dataclass(frozen=True)
class _Counts:
    """What a set of cases adds. Arrays have an entry per activity, unless noted."""

    cases: int
    bounds: pa.Int64Array  # the first and last instant of each column of times
    events: Ints
    mined_events: Ints
    containing_cases: Ints
    repeating_cases: Ints
    starts: Ints
    ends: Ints
    durations: Histogram
    originator_events: Ints  # per originator

    @classmethod
    def of(cls, traces: Traces) -> Self:
        log, occurrences = traces.log, Tally.of(traces.activity, traces.case)
        per_activity = functools.partial(np.bincount, minlength=len(log.activity.names))
        performers = log.originator.codes[log.originator.codes != NONE]
        times = [instants(column.drop_null()) for column in (log.time, log.start) if column is not None]
        return cls(
            cases=len(log.case_ids),
            bounds=pa.array([bound for at in times if len(at) for bound in (at.min(), at.max())], pa.int64()),
            events=per_activity(log.activity.codes),
            mined_events=per_activity(traces.activity),
            containing_cases=per_activity(occurrences.keys[0]),
            repeating_cases=per_activity(occurrences.keys[0][occurrences.counts > 1]),
            starts=per_activity(traces.activity[traces.opens]),
            ends=per_activity(traces.activity[traces.closes]),
            durations=Histogram.of(Spans.durations(traces)),
            originator_events=np.bincount(performers, minlength=len(log.originator.names)),
        )
