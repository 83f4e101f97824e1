"""Maps of how clusters work: each one's own process, and the hand-overs that join these."""

import collections
import dataclasses
from collections.abc import Hashable, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from kg.analyses.cluster_models import ANALYSIS
from kg.analyses.clusters.shown import Cluster, Work, all_clusters, all_work, legend, main_clusters, work_of
from kg.text import counted
from kg.web.diagram import Boxes, Diagram, Edge, arrow
from kg.web.facts import Facts
from kg.web.figure import Figure
from kg.web.selection import MAIN, omitted, strongest
from kg.web.views import Block, Chapter, Frame, Listing, Prose, Views

_MOST_OWN_ACTIVITIES = 10
_MOST_OWN_EDGES = 22

_Steps = collections.Counter[tuple[Hashable, Hashable]]


class ClusterStep(NamedTuple):
    giver: int
    source: str
    taker: int
    target: str
    times: int


def _steps(facts: Facts) -> list[ClusterStep]:
    return facts.records("report/cluster-models-steps", ClusterStep)


def handovers(facts: Facts) -> Figure:
    nodes: Boxes = {cluster.number: cluster.node() for cluster in main_clusters(facts)}
    steps = _Steps()
    for step in _steps(facts):
        if step.giver != step.taker:
            steps[step.giver, step.taker] += step.times
    edges, covered = _arrows(steps, nodes, 2 * len(nodes) + 1)
    parts = {"clusters": (len(nodes), len(all_clusters(facts))), "paths": (len(edges), len(steps))}
    return Figure(
        ANALYSIS.figures["cluster-handovers"],
        Diagram(nodes, edges),
        "How often a case passes straight from a member of one cluster to a member of another.",
        omitted(parts, (covered, steps.total(), "hand-overs")),
    )


def cluster_models(facts: Facts) -> Figure:
    """An activity has a box for each cluster that performs much of it."""
    clusters = main_clusters(facts)
    nodes = _busiest(facts, (work for cluster in clusters for work in work_of(facts, cluster)), MAIN.nodes)
    steps = _Steps({((s.giver, s.source), (s.taker, s.target)): s.times for s in _steps(facts)})
    edges, covered = _arrows(steps, nodes, MAIN.most_edges(len(nodes)))
    cluster_of: dict[Hashable, int] = {(w.cluster, w.activity): w.cluster for w in all_work(facts)}
    edges = [dataclasses.replace(e, dashed=cluster_of[e.source] != cluster_of[e.target]) for e in edges]
    return Figure(
        ANALYSIS.figures["cluster-models"],
        Diagram(nodes, edges),
        "A box is one cluster's part in an activity. Dashed arrows hand work over to another cluster.",
        omitted(
            {"boxes": (len(nodes), len(cluster_of)), "paths": (len(edges), len(steps))},
            (covered, steps.total(), "steps between originators"),
        ),
        legend(facts, {cluster_of[key] for key in nodes}),
    )


def cluster_model(facts: Facts, cluster: Cluster) -> Figure:
    """One cluster's own process, between the clusters that it takes work from and gives work to."""
    own, work = cluster.number, work_of(facts, cluster)
    nodes = _busiest(facts, work, _MOST_OWN_ACTIVITIES)
    activities = len(nodes)
    steps = _Steps()
    for giver, source, taker, target, times in _steps(facts):
        if own in (giver, taker):
            start = (own, source) if giver == own else ("from", giver)
            end = (own, target) if taker == own else ("to", taker)
            steps[start, end] += times
    others: Boxes = {
        (way, other.number): dataclasses.replace(other.box(f"{way} cluster {other.number}"), pill=True)
        for way in ("from", "to")
        for other in main_clusters(facts)
    }
    edges, covered = _arrows(steps, nodes | others, _MOST_OWN_EDGES, least=0.02)
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    nodes |= {key: node for key, node in others.items() if key in ends}
    edges = [dataclasses.replace(e, dashed=e.source in others or e.target in others) for e in edges]
    parts = {"activities": (activities, len(work)), "paths": (len(edges), len(steps))}
    return Figure(
        f"The process of cluster {own}",
        Diagram(nodes, edges),
        "Solid arrows are steps between the cluster's own members; dashed ones hand over.",
        omitted(parts, (covered, steps.total(), "cluster's steps")),
    )


def _busiest(facts: Facts, works: Iterable[Work], most: int) -> Boxes:
    return {
        (work.cluster, work.activity): all_clusters(facts)[work.cluster - 1].box(
            work.activity, f"cluster {work.cluster} · {work.times:,}", facts.activities[work.activity].rank
        )
        for work in sorted(works, key=lambda work: -work.times)[:most]
    }


def _arrows(steps: _Steps, nodes: Boxes, most: int, least: float = 0) -> tuple[list[Edge], int]:
    """The main paths between these nodes, none below a share of the greatest, and the steps they cover."""
    among = [(*ends, times) for ends, times in steps.most_common() if ends[0] in nodes and ends[1] in nodes]
    greatest = among[0][2] if among else 1
    chosen = strongest((step for step in among if step[2] >= least * greatest), itemgetter(0, 1), most)
    edges = [arrow(a, b, times / greatest, f"{times:,}", counted(times, "time")) for a, b, times in chosen]
    return edges, sum(times for _, _, times in chosen)


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if not all_clusters(facts):
        return
    alone = main_clusters(facts) if len(all_clusters(facts)) > 1 else []
    models = [cluster_models(facts), *(cluster_model(facts, cluster) for cluster in alone)]
    choices = [{"Cluster": "All"}, *({"Cluster": str(cluster.number)} for cluster in alone)]
    rows = (
        (f"cluster {giver}", facts.named(source), f"cluster {taker}", facts.named(target), f"{times:,}")
        for giver, source, taker, target, times in _steps(facts)
    )
    columns = "From", "Activity", "To", "Next activity", "#Times"
    queries = "cluster-models", "cluster-handovers"
    blocks: list[Block] = [
        Prose("Each cluster has a process of its own. Hand-overs join these into the whole."),
        Frame("cluster-handovers", [handovers(facts)]),
        Prose(heading="Each cluster's process"),
        Frame("cluster-models", models, choices),
        Listing("steps", "Steps within and between clusters", columns, rows, len(_steps(facts)), queries),
    ]
    yield Chapter("Hand-overs", "How the clusters work together", blocks, place=50)


VIEWS = Views(figures={"cluster-models": cluster_models, "cluster-handovers": handovers}, chapters=_chapters)
