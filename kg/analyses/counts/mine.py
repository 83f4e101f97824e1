"""The totals of the log, of each activity and of each originator."""

import dataclasses
import datetime
import functools
from collections.abc import Iterator
from typing import Self

import numpy as np
import pyarrow as pa

from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, PersonCode, Result, Seconds, Table, Value
from kg.analyses.tally import Tally
from kg.analyses.timing import Histogram, Spans
from kg.arrays import Ints
from kg.log.traces import NONE, UNKNOWN, Traces, instants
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
    recorded = counts if study.recorded is study else study.recorded.gather(_Counts.of)
    every, mined = np.arange(len(study.activities)), np.flatnonzero(counts.mined_events)
    zoned = study.sample.utc_offset is not None
    totals = TOTALS.of(
        events=[recorded.events.sum()],
        cases=[counts.cases],
        activities=[len(study.activities)],
        originators=[len(study.originators)],
        mined_events=[counts.mined_events.sum()],
        mined_cases=[counts.mined_cases],
        first_time=_on_its_clock(*min(recorded.bounds, default=(None, 0)), zoned=zoned),
        last_time=_on_its_clock(*max(recorded.bounds, default=(None, 0)), zoned=zoned),
        # Without starts, a wait is only the time that has elapsed between two events.
        time_measure=["waiting time" if len(counts.durations.totals) else "elapsed time"],
    )
    activities = ACTIVITIES.of(
        activity=every, order=every, events=recorded.events, mined_events=counts.mined_events
    )
    mined_activities = MINED_ACTIVITIES.of(
        activity=mined,
        cases=counts.containing_cases[mined],
        starts=counts.starts[mined],
        ends=counts.ends[mined],
        repeats=counts.repeats[mined],
        repeating_cases=counts.repeating_cases[mined],
        mean_duration=counts.durations.means(mined),
        median_duration=counts.durations.medians(study, Spans.durations, mined),
    )
    originators = ORIGINATORS.of(
        originator=np.arange(len(study.originators)), events=recorded.originator_events
    )
    return Result([totals, activities, mined_activities, originators])


@dataclasses.dataclass(frozen=True)
class _Counts:
    """What a set of cases adds. Arrays have an entry per activity, unless noted."""

    cases: int
    mined_cases: int
    bounds: frozenset[tuple[int, int]]  # the first and last instants of each column of times, with offsets
    events: Ints
    mined_events: Ints
    containing_cases: Ints
    repeats: Ints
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
        return cls(
            cases=len(log.case_ids),
            mined_cases=int(traces.opens.sum()),
            bounds=frozenset([*_bounds(log.time, log.utc_offset), *_bounds(log.start, log.start_utc_offset)]),
            events=per_activity(log.activity.codes),
            mined_events=per_activity(traces.activity[traces.distinct]),
            containing_cases=per_activity(occurrences.keys[0]),
            repeats=per_activity(traces.activity) - per_activity(occurrences.keys[0]),
            repeating_cases=per_activity(occurrences.keys[0][occurrences.counts > 1]),
            starts=per_activity(traces.activity[traces.once(traces.opens, back=0)]),
            ends=per_activity(traces.activity[traces.once(traces.closes, back=0)]),
            durations=Histogram.of(Spans.durations(traces)),
            originator_events=np.bincount(performers, minlength=len(log.originator.names)),
        )


def _bounds(times: pa.TimestampArray | None, utc_offset: Ints | None) -> Iterator[tuple[int, int]]:
    if times is not None and times.null_count < len(times):
        at = instants(times)
        for bound in (int(at[at != UNKNOWN].min()), int(at.max())):
            offsets = [0] if utc_offset is None else np.unique(utc_offset[at == bound]).tolist()
            yield from ((bound, minutes) for minutes in offsets)


def _on_its_clock(instant: int | None, utc_offset: int, *, zoned: bool) -> pa.TimestampArray:
    zone = datetime.timezone(datetime.timedelta(minutes=utc_offset)) if zoned else None
    return pa.array([instant], pa.timestamp("ns", zone))
