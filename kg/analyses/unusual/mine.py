"""Events whose activity, or whose step from the activity before, is unlikely for the cluster.

A combination is unusual only if it is rare from both of its sides. An activity that is rare for everyone
is not unusual for the cluster that owns it, nor is a small cluster's part in a common activity.
"""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.clusters.mine import cluster_of
from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, CaseId, EventKey, PersonCode, Result, Table, Value
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, Mask, rounded
from kg.log.traces import NONE, Traces
from kg.rdf.vocabulary import KG

MOST_UNUSUAL = 10_000
RARE_ACTIVITY = 1 / 10
RARE_STEP = 1 / 50
STEP_WEIGHT = 0.5  # processes have many legitimate rare steps, so a rare step counts for less

_RANKING = [("score", "descending"), *((key, "ascending") for key in ("case_id", "case_copy", "position"))]

UNUSUAL = Table(
    "unusual",
    KG.UnusualEvent,
    key={"event": EventKey(KG.flagged)},
    about={
        "case_id": CaseId(KG.flaggedCase),
        "position": Value(KG.flaggedPosition),
        "activity": ActivityCode(KG.flaggedActivity),
        "originator": PersonCode(KG.flaggedOriginator),
        "score": Value(KG.score),
        "reason": Value(KG.reason),
    },
)


def mine(study: Study, options: Method) -> Result:
    """The most unusual first."""
    clusters = cluster_of(study)
    norms = Norms.of(study.gather(lambda traces: steps_by_cluster(clusters, traces)), clusters)
    events = study.gather(norms.flag).events
    unusual = UNUSUAL.of(
        event=events["event"],
        reason=norms.reasons(arrays.numpy(events["step"]), study.activities),
        **{name: events[name] for name in ("case_id", "position", "activity", "originator", "score")},
    )
    notable = int(norms.notable.counts.sum())
    note = f"{notable:,} events are unusual for their cluster; the {MOST_UNUSUAL:,} most unusual are kept."
    return Result([unusual], [note] if notable > MOST_UNUSUAL else [])


def steps_by_cluster(clusters: Ints, traces: Traces) -> Tally:
    """The events that have an originator, by cluster, activity before (or NONE) and activity."""
    keys = clusters[traces.originator], traces.previous(traces.activity), traces.activity
    steps = Tally.of(*(key[traces.distinct] for key in keys))
    return steps[steps.keys[0] != NONE]


@dataclasses.dataclass(frozen=True)
class Flagged:
    """The most unusual events of some cases, each with the row of its step in `Norms.notable`."""

    events: pa.Table

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        return cls(pa.concat_tables([part.events for part in parts]).sort_by(_RANKING).slice(0, MOST_UNUSUAL))


@dataclasses.dataclass(frozen=True)
class Norms:
    """What each cluster does, and the steps that depart from it."""

    clusters: Ints
    work: Tally  # events by cluster and activity
    notable: Tally  # events by cluster, activity before (or NONE) and activity
    scores: Floats
    for_activity: Mask  # whether the activity gave the score, and not the step

    @classmethod
    def of(cls, steps: Tally, clusters: Ints) -> Self:
        cluster, before, activity = steps.keys

        def events(*keys: Ints) -> Ints:
            return steps.by(*keys).at(*keys)

        performed = events(cluster, activity)
        activity_share = performed / np.minimum(events(cluster), events(activity))
        step_share = steps.counts / np.minimum(performed, events(cluster, before))
        activity_score = np.where(activity_share <= RARE_ACTIVITY, -np.log2(activity_share), 0)
        step_score = np.where(step_share <= RARE_STEP, -np.log2(step_share) * STEP_WEIGHT, 0)
        scores = rounded(np.maximum(activity_score, step_score), 6)
        notable = scores > 0
        for_activity = activity_score >= step_score
        return cls(
            clusters, steps.by(cluster, activity), steps[notable], scores[notable], for_activity[notable]
        )

    def flag(self, traces: Traces) -> Flagged:
        cluster = self.clusters[traces.originator]
        step = self.notable.find(cluster, traces.previous(traces.activity), traces.activity)
        found = np.flatnonzero((step >= 0) & traces.distinct)
        log, case = traces.log, traces.case[found]
        events = pa.table(
            {
                "case_id": log.case_ids.take(case),
                "case_copy": log.case_copies[case],
                "position": traces.position(found),
                "event": traces.keys(found),
                "activity": arrays.codes(traces.activity[found]),
                "originator": arrays.codes(traces.originator[found]),
                "score": self.scores[step[found]],
                "step": step[found],
            }
        )
        return Flagged.merged([Flagged(events)])

    def reasons(self, notable: Ints, labels: pa.StringArray) -> pa.StringArray:
        """For each of these rows of `notable`, a sentence, which names neither people nor cases."""
        rows, reason = np.unique(notable, return_inverse=True)
        steps, names = self.notable[rows], labels.to_pylist()
        cluster, before, activity = steps.keys
        everyone = self.work.by(self.work.keys[1]).at(activity)
        columns = (cluster, before, activity, steps.counts, self.work.at(cluster, activity), everyone)
        reasons = [
            f"Cluster {c} performs only {performed:,} of the {overall:,} “{names[a]}” events."
            if for_activity
            else f"Only {count:,} of cluster {c}'s {performed:,} “{names[a]}” events "
            + ("opened a case." if b == NONE else f"came right after “{names[b]}”.")
            for for_activity, c, b, a, count, performed, overall in zip(
                self.for_activity[rows], *(column.tolist() for column in columns), strict=True
            )
        ]
        return arrays.strings(reasons).take(reason)
