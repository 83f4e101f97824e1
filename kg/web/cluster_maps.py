"""Maps of how clusters work: each one's own process, and the hand-overs that join these."""

import collections
import dataclasses
from collections.abc import Hashable, Iterable
from operator import itemgetter

from kg.text import counted
from kg.web import palette
from kg.web.catalogue import TITLES
from kg.web.diagram import Diagram, Edge, Node
from kg.web.facts import Cluster, Facts, Work
from kg.web.figure import Figure
from kg.web.process_maps import arrow, cluster_box, cluster_legend
from kg.web.selection import MAIN, omitted, strongest

_MOST_OWN_ACTIVITIES = 10
_MOST_OWN_EDGES = 22

_Steps = collections.Counter[tuple[Hashable, Hashable]]


def main_clusters(facts: Facts) -> list[Cluster]:
    """The largest clusters: as many as have a colour."""
    return facts.clusters[: len(palette.CLUSTERS)]


def cluster_node(cluster: Cluster) -> Node:
    name, note = f"{cluster.number}: {cluster.name}", counted(cluster.size, "originator")
    return dataclasses.replace(cluster_box(cluster.number, name, note), pill=True, room=240)


def handovers(facts: Facts) -> Figure:
    nodes: dict[Hashable, Node] = {cluster.number: cluster_node(cluster) for cluster in main_clusters(facts)}
    steps: _Steps = collections.Counter()
    for step in facts.steps:
        if step.giver != step.taker:
            steps[step.giver, step.taker] += step.times
    edges, covered = _arrows(steps, nodes, 2 * len(nodes) + 1)
    parts = {"clusters": (len(nodes), len(facts.clusters)), "paths": (len(edges), len(steps))}
    return Figure(
        TITLES["cluster-handovers"],
        Diagram(nodes, edges),
        "How often a case passes straight from a member of one cluster to a member of another.",
        omitted(parts, (covered, steps.total(), "hand-overs")),
    )


def cluster_models(facts: Facts) -> Figure:
    """An activity has a box for each cluster that performs much of it."""
    clusters = main_clusters(facts)
    nodes = _busiest(facts, (work for cluster in clusters for work in facts.work[cluster.number]), MAIN.nodes)
    steps: _Steps = collections.Counter(
        {((s.giver, s.source), (s.taker, s.target)): s.times for s in facts.steps}
    )
    edges, covered = _arrows(steps, nodes, MAIN.most_edges(len(nodes)))
    cluster_of: dict[Hashable, int] = {
        (w.cluster, w.activity): n for n, works in facts.work.items() for w in works
    }
    edges = [dataclasses.replace(e, dashed=cluster_of[e.source] != cluster_of[e.target]) for e in edges]
    return Figure(
        TITLES["cluster-models"],
        Diagram(nodes, edges),
        "A box is one cluster's part in an activity. Dashed arrows hand work over to another cluster.",
        omitted(
            {"boxes": (len(nodes), len(cluster_of)), "paths": (len(edges), len(steps))},
            (covered, steps.total(), "steps between originators"),
        ),
        cluster_legend(facts, {cluster_of[key] for key in nodes}),
    )


def cluster_model(facts: Facts, cluster: Cluster) -> Figure:
    """One cluster's own process, between the clusters that it takes work from and gives work to."""
    own = cluster.number
    nodes = _busiest(facts, facts.work[own], _MOST_OWN_ACTIVITIES)
    activities = len(nodes)
    steps: _Steps = collections.Counter()
    for giver, source, taker, target, times in facts.steps:
        if own in (giver, taker):
            start = (own, source) if giver == own else ("from", giver)
            end = (own, target) if taker == own else ("to", taker)
            steps[start, end] += times
    others: dict[Hashable, Node] = {
        (way, number): dataclasses.replace(cluster_box(number, f"{way} cluster {number}"), pill=True)
        for way in ("from", "to")
        for number, *_ in main_clusters(facts)
    }
    edges, covered = _arrows(steps, nodes | others, _MOST_OWN_EDGES, least=0.02)
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    nodes |= {key: node for key, node in others.items() if key in ends}
    edges = [
        dataclasses.replace(edge, dashed=edge.source in others or edge.target in others) for edge in edges
    ]
    parts = {"activities": (activities, len(facts.work[own])), "paths": (len(edges), len(steps))}
    return Figure(
        f"The process of cluster {own}",
        Diagram(nodes, edges),
        "Solid arrows are steps between the cluster's own members; dashed ones hand over.",
        omitted(parts, (covered, steps.total(), "cluster's steps")),
    )


def _busiest(facts: Facts, works: Iterable[Work], most: int) -> dict[Hashable, Node]:
    return {
        (work.cluster, work.activity): cluster_box(
            work.cluster,
            work.activity,
            f"cluster {work.cluster} · {work.times:,}",
            facts.activities[work.activity].rank,
        )
        for work in sorted(works, key=lambda work: -work.times)[:most]
    }


def _arrows(
    steps: _Steps, nodes: dict[Hashable, Node], most: int, least: float = 0
) -> tuple[list[Edge], int]:
    """The main paths between these nodes, none below a share of the greatest, and the steps they cover."""
    among = [(*ends, times) for ends, times in steps.most_common() if ends[0] in nodes and ends[1] in nodes]
    greatest = among[0][2] if among else 1
    chosen = strongest((step for step in among if step[2] >= least * greatest), itemgetter(0, 1), most)
    edges = [arrow(a, b, times / greatest, f"{times:,}", counted(times, "time")) for a, b, times in chosen]
    return edges, sum(times for _, _, times in chosen)
