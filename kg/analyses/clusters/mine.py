"""Clusters of originators: the choice of k, and what sets each cluster apart."""

import dataclasses
from collections.abc import Iterator
from typing import Self

import numpy as np
import pyarrow as pa

from kg.analyses.clusters.kmeans import SEED, Fit, KMeans
from kg.analyses.clusters.profiles import Points, activity_view, handover_view
from kg.analyses.options import MiningOptions
from kg.analyses.tables import codes, rounded, table
from kg.analyses.tally import Ints, Tally, places
from kg.log.traces import NONE

WEAK_SILHOUETTE = 0.25
MOST_FITTED = 3000  # a silhouette compares all pairs of originators


@dataclasses.dataclass(frozen=True)
class Clustering:
    """Clusters are numbered from 1, by size and then by first member."""

    cluster_of: Ints  # per originator code, with NONE for the unprofiled and a last NONE for no originator
    clusters: pa.Table
    silhouettes: pa.Table
    activities: pa.Table
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        profiles: Tally,
        handovers: Tally,
        *,
        originators: int,
        activities: int,
        options: MiningOptions,
        fit: KMeans,
    ) -> Self:
        people = profiles.by(profiles.keys[0])
        (profiled,) = people.keys
        points = by_activity = activity_view(profiles, profiled, activities)
        if options.cluster_by != "activities":
            by_handover = handover_view(handovers, profiled)
            points = by_activity.beside(by_handover) if options.cluster_by == "both" else by_handover

        sample = _sample(people.counts)
        ks = _candidates(len(sample), points.distinct(sample), options)
        fits = fit(points, ks=ks, sample=sample) if ks else []
        best = max(fits, key=lambda one: (round(one.silhouette, 3), -one.k), default=None)
        cluster = _numbered(best.labels if best else np.zeros(len(profiled), np.int32))
        cluster_of = np.full(originators + 1, NONE, np.int32)
        cluster_of[profiled] = cluster

        members = Tally.of(cluster)
        return cls(
            cluster_of,
            table(cluster=codes(members.keys[0]), size=members.counts, events=people.by(cluster).counts),
            table(
                k=np.array([fit.k for fit in fits], np.int32),
                silhouette=rounded(np.array([fit.silhouette for fit in fits]), 6),
                inertia=rounded(np.array([fit.inertia for fit in fits]), 6),
                chosen=np.array([fit is best for fit in fits], np.bool_),
            ),
            _affinities(profiles, by_activity, cluster),
            tuple(_notes(best, len(members), len(profiled), options)),
        )


def _sample(events: Ints) -> Ints:
    """The originators to fit on: all, or else the busiest, whom chance would miss, and a draw of the rest."""
    if len(events) <= MOST_FITTED:
        return np.arange(len(events))
    shuffled = np.random.default_rng(SEED).permutation(len(events))
    busiest = shuffled[np.argsort(-events[shuffled], stable=True)[: MOST_FITTED // 3]]
    others = shuffled[~np.isin(shuffled, busiest)][: MOST_FITTED - len(busiest)]
    return np.sort(np.append(busiest, others))


def _candidates(originators: int, distinct: int, options: MiningOptions) -> range:
    """The values of k to try; none where there can be only one cluster."""
    if options.clusters:
        k = min(options.clusters, distinct)
        return range(max(k, 2), k + 1)
    return range(2, min(options.max_clusters or distinct, distinct, originators - 1) + 1)


def _numbered(labels: Ints) -> Ints:
    _, first, label, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return (np.argsort(np.lexsort((first, -sizes))) + 1).astype(np.int32)[label]


def _affinities(profiles: Tally, points: Points, cluster: Ints) -> pa.Table:
    """Each cluster's activities, ranked by its mean scaled profile minus everyone's."""
    keys = cluster[points.rows], points.columns
    work = profiles.by(*keys)
    owner, activity = work.keys
    within = np.bincount(work.find(*keys), points.values) / np.bincount(cluster)[owner]
    overall = np.bincount(points.columns, points.values)[activity] / len(cluster)
    affinity = rounded(within - overall)
    order = np.lexsort((-affinity, owner))
    return table(
        cluster=codes(owner[order]),
        activity=codes(activity[order]),
        count=work.counts[order],
        affinity=affinity[order],
        rank=codes(places(owner) + 1),
    )


def _notes(best: Fit | None, found: int, profiled: int, options: MiningOptions) -> Iterator[str]:
    if options.clusters and found < options.clusters:
        yield f"{options.clusters} clusters were asked for, but the originators' profiles allow only {found}."
    if best and best.silhouette < WEAK_SILHOUETTE:
        yield (
            f"The clusters are weak (silhouette {best.silhouette:z.3f}, below {WEAK_SILHOUETTE}): "
            "the originators may have no distinct roles."
        )
    if best and not options.clusters and best.k == options.max_clusters:
        yield f"The best number of clusters, {best.k}, is the most that was tried: --max-clusters tries more."
    elif best and not options.clusters and best.k == profiled - 1:
        yield f"The best number of clusters, {best.k}, is the most that {profiled} originators allow."
    if profiled > MOST_FITTED:
        yield (
            f"Clusters were fitted and judged on {MOST_FITTED:,} of the {profiled:,} originators; "
            "the others joined the nearest cluster."
        )
