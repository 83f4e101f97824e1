"""A life cycle: the activities that some objects pass, and the steps between them."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kg import arrays
from kg.analyses import counts, dependency
from kg.analyses.counts.mine import ACTIVITIES, MINED_ACTIVITIES
from kg.analyses.dependency.mine import FOLLOWS
from kg.analyses.objects.tables import Record
from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tally import Tally
from kg.arrays import Ints
from kg.log.eventlog import EventLog
from kg.log.traces import Traces

LEAST_TOGETHER = 3  # fewer events may share their instants by chance

_DAY = 86_400 * 10**9


class LifeCycle(NamedTuple):
    stages: list[Record]
    steps: list[Record]

    @classmethod
    def of(cls, lives: Study, options: Method) -> "LifeCycle":
        """Activities that always share an instant are mined as one, whose steps each of them then has."""
        groups = _together(lives)
        if others := [activity for group in groups.values() for activity in group[1:]]:
            lives = lives.seen_as(lambda log: _without(log, others))
        lives.run([counts.ANALYSIS, dependency.ANALYSIS], options)
        events, passages = lives[ACTIVITIES]["mined_events"].to_pylist(), lives.gather(_passages).counts

        def members(activity: int) -> list[int]:
            return groups.get(activity, [activity])

        stages = [
            row
            | {"activity": activity, "objects": row["cases"], "events": events[row["activity"]]}
            | ({"together": row["activity"]} if row["activity"] in groups else {})
            for row in lives[MINED_ACTIVITIES].to_pylist()
            for activity in members(row["activity"])
        ]
        steps = [
            row | {"source": source, "target": target, "passages": taken}
            for row, taken in zip(lives[FOLLOWS].to_pylist(), passages.tolist(), strict=True)
            for source, target in itertools.product(members(row["source"]), members(row["target"]))
            if source == target or row["source"] != row["target"]
        ]
        return cls(stages, steps)


class _Moments(NamedTuple):
    events: Ints  # by activity
    steps: Tally  # by source, by target, and by whether no time passes
    timed: int  # events with a time of day


def _together(lives: Study) -> dict[int, list[int]]:
    """The activities that always come as a block and at one instant, by the first of them.

    To share a day is not to share an instant, nor is it where no time passes at all.
    """
    if lives.sample.time is None:
        return {}
    events, steps, timed = lives.gather(_moments)
    if not timed or steps.keys[2].all():
        return {}
    pairs = steps.by(np.minimum(*steps.keys[:2]), np.maximum(*steps.keys[:2]))
    one, other = pairs.keys
    untimed = steps[steps.keys[2] == 1]
    forward, backward = (untimed.by(*untimed.keys[:2]).at(*ends) for ends in ((one, other), (other, one)))
    # A clock may tick while they are written. If it never does, or their order varies, that is all it is.
    needed = pairs.counts * np.where(np.minimum(forward, backward) > 0, 0.5, 1)
    joined = pairs[(one != other) & (events[one] == events[other]) & (forward + backward >= needed)]
    graph = coo_array((joined.counts, joined.keys), shape=(len(events), len(events)))
    count, group = connected_components(graph, directed=False)
    within = np.bincount(group[joined.keys[0]], joined.counts, minlength=count)
    return {
        int(own[0]): own.tolist()
        for own, adjacent in zip(arrays.groups(group, count), within, strict=True)
        if len(own) > 1 and adjacent >= (len(own) - 1) * events[own[0]] and events[own[0]] >= LEAST_TOGETHER
    }


def _moments(traces: Traces) -> _Moments:
    assert traces.end is not None
    later = np.flatnonzero(~traces.opens)
    is_at_once = (traces.end[later] == traces.end[later - 1]).astype(np.int32)
    east = 0 if traces.log.utc_offset is None else traces.log.utc_offset[traces.rows].astype(np.int64)
    return _Moments(
        np.bincount(traces.activity, minlength=len(traces.log.activity.names)),
        Tally.of(traces.activity[later - 1], traces.activity[later], is_at_once),
        int(np.count_nonzero((traces.end + east * 60 * 10**9) % _DAY)),
    )


def _without(log: EventLog, activities: list[int]) -> EventLog:
    return dataclasses.replace(log, mined=log.mined & ~np.isin(log.activity.codes, activities))


def _passages(traces: Traces) -> Tally:
    """How often an object takes each step, so that five items which take it together count five times."""
    return Tally.of(traces.previous(traces.activity)[~traces.opens], traces.activity[~traces.opens])
