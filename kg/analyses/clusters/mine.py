"""Clusters of originators: the choice of k, and what sets each cluster apart."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array

from kg.analyses.clusters import WEAK_SILHOUETTE, ClusterOptions
from kg.analyses.clusters.kmeans import SEED, Fit, kmeans
from kg.analyses.clusters.names import RoleName, prominence, role_column, roles
from kg.analyses.clusters.profiles import activity_view, both_views, distinct, handover_view
from kg.analyses.handovers.mine import HANDOVERS
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, Code, PersonCode, Result, Rows, Table, Value
from kg.analyses.tally import Tally
from kg.arrays import Ints, places, rounded
from kg.log.traces import NONE, Traces
from kg.rdf.vocabulary import KG

MOST_FITTED = 3000  # a silhouette compares all pairs of originators


PROFILES = Table(
    "profile",
    KG.ProfileEntry,
    key={"originator": PersonCode(KG.performer), "activity": ActivityCode(KG.performed)},
    about={"count": Value(KG.timesPerformed)},
)
# Clusters are numbered from 1, by size and then by first member.
CLUSTERS = Table(
    "cluster",
    KG.Cluster,
    key={"cluster": Code(KG.number)},
    about={"size": Value(KG.size), "events": Value(KG.eventCount), "role": RoleName(KG.membersRole)},
)
MEMBERSHIPS = Table(
    "membership", key={"originator": PersonCode()}, about={"cluster": Code(KG.cluster, node=CLUSTERS.name)}
)
SILHOUETTES = Table(
    "clustering",
    KG.Clustering,
    key={"k": Code(KG.clusterCount)},
    about={
        "silhouette": Value(KG.silhouette),
        "inertia": Value(KG.inertia, places=9),
        "chosen": Value(KG.chosen),
    },
)
AFFINITIES = Table(
    "cluster-activity",
    KG.ClusterActivity,
    key={"cluster": Code(KG.ofCluster, node=CLUSTERS.name), "activity": ActivityCode(KG.ofActivity)},
    about={
        "count": Value(KG.count),
        "affinity": Value(KG.affinity),
        "rank": Value(KG.rank),
        "prominence": Code(KG.prominence),
    },
)


def mine(study: Study, options: ClusterOptions) -> Result:
    profiles = study.gather(_profiles)
    people = profiles.by(profiles.keys[0])
    (profiled,) = people.keys
    points = by_activity = activity_view(profiles, profiled, len(study.activities))
    if options.cluster_by != "activities":
        by_handover = handover_view(study.tally(HANDOVERS), profiled)
        points = both_views(by_activity, by_handover) if options.cluster_by == "both" else by_handover

    sample = _sample(people.counts)
    ks = _candidates(len(sample), distinct(points, sample), options)
    fits = kmeans(points, ks=ks, sample=sample) if ks else []
    best = max(fits, key=lambda one: (round(one.silhouette, 3), -one.k), default=None)
    cluster = _numbered(best.labels if best else np.zeros(len(profiled), np.int32))
    members = Tally.of(cluster)
    tables = [
        PROFILES.counting(profiles),
        CLUSTERS.of(
            cluster=members.keys[0],
            size=members.counts,
            events=people.by(cluster).counts,
            role=roles(study, role_column(study, options), profiled, cluster),
        ),
        MEMBERSHIPS.of(originator=profiled, cluster=cluster),
        SILHOUETTES.of(
            k=np.array(ks),
            silhouette=rounded(np.array([fit.silhouette for fit in fits]), 6),
            inertia=rounded(np.array([fit.inertia for fit in fits]), 6),
            chosen=np.array([fit is best for fit in fits], np.bool_),
        ),
        _affinities(profiles, by_activity, cluster),
    ]
    return Result(tables, list(_notes(best, len(members), len(profiled), options)))


def cluster_of(study: Study) -> Ints:
    """By originator: their cluster, or NONE if they have no mined event. A last NONE is for no originator."""
    members, clusters = study[MEMBERSHIPS], np.full(len(study.originators) + 1, NONE, np.int32)
    clusters[members["originator"]] = members["cluster"]
    return clusters


def _profiles(traces: Traces) -> Tally:
    known = (traces.originator != NONE) & traces.distinct
    return Tally.of(traces.originator[known], traces.activity[known])


def _sample(events: Ints) -> Ints:
    """The originators to fit on: all, or else the busiest, whom chance would miss, and a draw of the rest."""
    if len(events) <= MOST_FITTED:
        return np.arange(len(events))
    shuffled = np.random.default_rng(SEED).permutation(len(events))
    busiest = shuffled[np.argsort(-events[shuffled], stable=True)[: MOST_FITTED // 3]]
    others = shuffled[~np.isin(shuffled, busiest)][: MOST_FITTED - len(busiest)]
    return np.sort(np.append(busiest, others))


def _candidates(originators: int, unlike: int, options: ClusterOptions) -> range:
    """The values of k to try; none where there can be only one cluster."""
    if options.clusters:
        k = min(options.clusters, unlike)
        return range(max(k, 2), k + 1)
    return range(2, min(options.max_clusters or unlike, unlike, originators - 1) + 1)


def _numbered(labels: Ints) -> Ints:
    _, first, label, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return (np.argsort(np.lexsort((first, -sizes))) + 1).astype(np.int32)[label]


def _affinities(profiles: Tally, points: coo_array, cluster: Ints) -> Rows:
    """Each cluster's activities, ranked by its mean scaled profile minus everyone's."""
    keys = cluster[points.row], points.col
    work = profiles.by(*keys)
    owner, activity = work.keys
    within = np.bincount(work.find(*keys), points.data) / np.bincount(cluster)[owner]
    overall = np.bincount(points.col, points.data)[activity] / len(cluster)
    affinity = rounded(within - overall)
    order = np.lexsort((-affinity, owner))
    return AFFINITIES.of(
        cluster=owner[order],
        activity=activity[order],
        count=work.counts[order],
        affinity=affinity[order],
        rank=places(owner) + 1,
        prominence=prominence(work, affinity)[order],
    )


def _notes(best: Fit | None, found: int, profiled: int, options: ClusterOptions) -> Iterator[str]:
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
