"""`mine`: two passes over the events, and the small steps between and after them."""

import dataclasses
import functools
from typing import Self

import numpy as np
import pyarrow as pa

from kg import progress
from kg.analyses.cluster_models import mine as cluster_models
from kg.analyses.clusters.kmeans import KMeans, kmeans
from kg.analyses.clusters.mine import Clustering
from kg.analyses.counts.mine import Counts
from kg.analyses.dependency.mine import DependencyGraph, Parallel
from kg.analyses.fuzzy.graph import ScoredGraph
from kg.analyses.fuzzy.metrics import score
from kg.analyses.fuzzy.mine import FuzzyModel, SimplifiedGraph
from kg.analyses.fuzzy.observations import Observer
from kg.analyses.options import MiningOptions
from kg.analyses.prediction.mine import Precedents
from kg.analyses.suggestions.mine import suggestions
from kg.analyses.tables import codes, rounded, table
from kg.analyses.tally import Tally, total
from kg.analyses.timing import Spans
from kg.analyses.unusual.mine import Flagged, Norms
from kg.execution.sites import Partitions
from kg.log.eventlog import EventLog
from kg.log.traces import Traces


@dataclasses.dataclass(frozen=True, kw_only=True)
class Model:
    """Everything mined from a log, the same for any partitioning of it.

    Activities and originators are codes into the log's names, lengths of time are in seconds,
    and null means not known.
    """

    events: int
    cases: int
    mined_events: int
    mined_cases: int
    has_starts: bool  # if not, a wait is only the time elapsed between two events
    first_time: pa.TimestampScalar | None
    last_time: pa.TimestampScalar | None
    notes: tuple[str, ...]

    activities: pa.Table
    """activity, events, mined_events, cases, starts, ends, repeats, repeating_cases, mean_duration,
    median_duration, significance: a row for every code."""
    originators: pa.Table
    """originator, events, cluster: a row for every code."""
    follows: pa.Table
    """source, target, count, dependency, loops, mean_wait, median_wait, rule (null if not an edge)."""
    parallel: pa.Table
    """split, first, second, measure."""
    fuzzy: FuzzyModel
    transitions: pa.Table
    """source, target: the edges of the model that concepts are read from."""

    profiles: pa.Table
    """originator, activity, count."""
    clusters: pa.Table
    """cluster, size, events (the mined ones)."""
    silhouettes: pa.Table
    """k, silhouette, inertia, chosen."""
    cluster_activities: pa.Table
    """cluster, activity, count, affinity, rank."""
    cluster_follows: pa.Table
    """cluster, source, target, count, dependency."""
    cluster_handovers: pa.Table
    """from_cluster, to_cluster, source, target, count."""
    handovers: pa.Table
    """from_originator, to_originator, count."""

    suggestions: pa.Table
    """originator, activity, rank, score."""
    unusual: pa.Table
    """case_id, case_copy, position, activity, originator, score, reason: the most unusual first."""
    predictor: pa.Table
    """What `prediction.predict` needs."""


@dataclasses.dataclass(frozen=True)
class _Details:
    """The second pass: what could be gathered only once the clusters and the medians' buckets were known."""

    durations: Tally
    waits: Tally
    cluster_steps: Tally
    flagged: Flagged
    precedents: Precedents

    @classmethod
    def of(cls, log: EventLog, *, durations: Tally, waits: Tally, norms: Norms) -> Self:
        traces = Traces.of(log)
        return cls(
            Spans.durations(traces).within(durations),
            Spans.waits(traces).within(waits),
            cluster_models.cluster_steps(traces, norms.cluster_of),
            norms.flag(traces),
            Precedents.of(traces),
        )


def mine(log: Partitions, options: MiningOptions, *, fit: KMeans = kmeans) -> Model:
    """Mine the process models, the clusters of originators, and what follows from those."""
    options, sample = options.settled(), log.sample
    labels = sample.activity.names
    activities, originators = len(labels), len(sample.originator.names)
    observer = Observer.of(sample, options)
    counts = total(log.map(functools.partial(Counts.of, observer=observer), "Counting"))
    follows, profiles, mined_events = counts.follows, counts.profiles, counts.mined_events

    with progress.step("Mining the process"):
        graph = DependencyGraph.of(follows, counts.loops, options)
        parallel = Parallel.of(graph, activities)
        scored = score(
            mined_events, counts.observations, measured=observer.metrics, labels=labels, options=options
        )
        simplified = SimplifiedGraph.of(scored, options)
        fuzzy = functools.partial(simplified.model, follows=follows, activities=activities)
    with progress.step("Clustering"):
        clustering = Clustering.of(
            profiles,
            counts.handovers,
            originators=originators,
            activities=activities,
            options=options,
            fit=fit,
        )

    norms = Norms.of(counts.steps, clustering.cluster_of)
    durations, waits = counts.durations.middle_buckets(), counts.waits.middle_buckets()
    second_pass = functools.partial(_Details.of, durations=durations, waits=waits, norms=norms)
    details = total(log.map(second_pass, "Comparing with the clusters"))

    first_time, last_time = (
        (None, None) if sample.time is None else counts.period.timestamps(sample.time.type)
    )
    return Model(
        events=int(counts.events.sum()),
        cases=counts.cases,
        mined_events=int(mined_events.sum()),
        mined_cases=counts.mined_cases,
        has_starts=len(durations) > 0,
        first_time=first_time,
        last_time=last_time,
        notes=(*parallel.notes, *clustering.notes, *norms.notes()),
        activities=_activities(counts, details, scored),
        originators=table(
            originator=codes(np.arange(originators)),
            events=counts.originator_events,
            cluster=codes(clustering.cluster_of[:-1]),
        ),
        follows=_follows(graph, counts, details),
        parallel=parallel.marks,
        fuzzy=fuzzy(node_cutoff=options.node_cutoff),
        transitions=(
            fuzzy(node_cutoff=0).edges
            if options.model == "fuzzy"
            else _counted(graph.edges, "source", "target")
        ).select(["source", "target"]),
        profiles=_counted(profiles, "originator", "activity"),
        clusters=clustering.clusters,
        silhouettes=clustering.silhouettes,
        cluster_activities=clustering.activities,
        cluster_follows=cluster_models.cluster_follows(details.cluster_steps),
        cluster_handovers=cluster_models.cluster_handovers(details.cluster_steps),
        handovers=_counted(counts.handovers, "from_originator", "to_originator"),
        suggestions=suggestions(profiles, clustering.cluster_of),
        unusual=norms.explained(details.flagged, labels),
        predictor=details.precedents.predictor(),
    )


def _counted(tally: Tally, *names: str) -> pa.Table:
    return table(**dict(zip(names, map(codes, tally.keys), strict=True)), count=tally.counts)


def _activities(counts: Counts, details: _Details, scored: ScoredGraph) -> pa.Table:
    activity, mined_events = np.arange(len(counts.events)), counts.mined_events
    significance = np.full(len(activity), np.nan)
    significance[scored.activities] = rounded(scored.significance)
    return table(
        activity=codes(activity),
        events=counts.events,
        mined_events=mined_events,
        cases=counts.containing_cases,
        starts=counts.starts,
        ends=counts.ends,
        repeats=mined_events - counts.containing_cases,
        repeating_cases=counts.repeating_cases,
        mean_duration=counts.durations.means(activity),
        median_duration=counts.durations.medians(details.durations, activity),
        significance=significance,
    )


def _follows(graph: DependencyGraph, counts: Counts, details: _Details) -> pa.Table:
    source, target = graph.follows.keys
    return table(
        source=codes(source),
        target=codes(target),
        count=graph.follows.counts,
        dependency=graph.dependency,
        loops=graph.loops,
        mean_wait=counts.waits.means(source, target),
        median_wait=counts.waits.medians(details.waits, source, target),
        rule=graph.rules,
    )
