"""Maps of the process: the dependency graph in three looks, the directly-follows graph, the fuzzy model."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Collection, Hashable
from operator import attrgetter
from typing import NamedTuple, Self

from kg.text import counted
from kg.web import palette
from kg.web.catalogue import TITLES
from kg.web.diagram import Diagram, Edge, Node
from kg.web.facts import Activity, Facts, Path
from kg.web.figure import Figure
from kg.web.lettering import duration, percent, shown
from kg.web.palette import BLUE, FAINT, INK, RUST, blend, tint
from kg.web.selection import MAIN, Detail, omitted, strongest

_ENDS = attrgetter("source", "target")
_START, _END = 0, 1  # no activity's name
_LATENT_EDGES = 8  # how many more are laid out for a lower threshold to reveal


def arrow(source: Hashable, target: Hashable, share: float, label: str, tooltip: str) -> Edge:
    """An edge whose weight shows its share of the greatest."""
    weight = math.sqrt(share)
    return Edge(
        source,
        target,
        label=label,
        tooltip=tooltip,
        colour=blend(FAINT, INK, 0.85 * weight),
        width=0.9 + 4 * weight,
        pull=1 + round(12 * share),
    )


def cluster_box(cluster: int, name: str, note: str = "", activity: int | None = None) -> Node:
    return Node(
        name=name, note=note, fill=palette.wash(cluster), stroke=palette.outline(cluster), activity=activity
    )


def cluster_legend(facts: Facts, present: Collection[int | None]) -> list[tuple[str, str]]:
    return [
        (palette.wash(number), f"{number}: {name}")
        for number, name, *_ in facts.clusters
        if number in present
    ]


def _shade(colour: str, share: float) -> str:
    """A fill that skips the middle tones, on which neither dark nor white text reads well."""
    return tint(colour, 0.06 + 0.6 * share if share < 0.66 else 0.55 + 0.45 * share)


class _Terminal(NamedTuple):
    """Cases that start, or end, with an activity."""

    source: Hashable
    target: Hashable
    times: int


@dataclasses.dataclass(frozen=True)
class _Excerpt:
    """The most frequent activities and paths of a model."""

    activities: list[Activity]
    paths: list[Path]
    terminals: list[_Terminal]
    latent: list[Path]  # below the threshold
    omitted: str

    @classmethod
    def of(cls, facts: Facts, model: list[Path], detail: Detail, latent: list[Path]) -> Self:
        chosen = dict(itertools.islice(facts.activities.items(), detail.nodes))

        def among(paths: list[Path]) -> list[Path]:
            return [path for path in paths if path.source in chosen and path.target in chosen]

        # Starts and ends compete with paths, or a first activity would always get its rare other way in.
        candidates: list[Path | _Terminal] = [
            *among(model),
            *(
                _Terminal(_START, name, activity.starts)
                for name, activity in chosen.items()
                if activity.starts
            ),
            *(_Terminal(name, _END, activity.ends) for name, activity in chosen.items() if activity.ends),
        ]
        candidates.sort(key=lambda way: -way.times)
        ways = strongest(candidates, _ENDS, detail.most_edges(len(chosen) + 2))
        paths = [way for way in ways if isinstance(way, Path)]
        terminals = [way for way in ways if isinstance(way, _Terminal)]
        parts = {"activities": (len(chosen), len(facts.activities)), "paths": (len(paths), len(model))}
        steps = sum(path.times for path in paths), sum(path.times for path in model), "graph's steps"
        return cls(
            list(chosen.values()), paths, terminals, among(latent)[:_LATENT_EDGES], omitted(parts, steps)
        )

    @classmethod
    def of_dependencies(cls, facts: Facts, detail: Detail) -> Self:
        least = facts.setting("min-count")
        latent = [
            path for path in facts.paths if not path.rule and path.dependency > 0 and path.times >= least
        ]
        return cls.of(facts, [path for path in facts.paths if path.rule], detail, latent)

    def diagram(
        self, node: Callable[[Activity], Node], restyled: Callable[[Edge, Path], Edge] = lambda edge, _: edge
    ) -> Diagram:
        most = max((path.times for path in self.paths + self.latent), default=1)
        ways: list[Path | _Terminal] = [*self.paths, *self.terminals]
        ways.sort(key=lambda way: -way.times)
        edges = [
            restyled(self._edge(way, most), way) if isinstance(way, Path) else _terminal(way)
            for way in [*ways, *self.latent]
        ]
        nodes: dict[Hashable, Node] = {activity.activity: node(activity) for activity in self.activities}
        if any(way.source == _START for way in self.terminals):
            nodes = {_START: Node(name="Start", pill=True, stroke=INK, is_top=True), **nodes}
        # Each ending has its own mark: edges to a shared one would run the length of the map.
        end = Node(name="End", pill=True, fill=INK, stroke=INK)
        nodes |= {(_END, way.source): end for way in self.terminals if way.target == _END}
        return Diagram(nodes, edges)

    def _edge(self, path: Path, most: int) -> Edge:
        wait = "" if path.wait is None else f", median {duration(path.wait)}"
        tooltip = (
            f"{shown(path.source)} → {shown(path.target)}\n"
            f"{counted(path.times, 'time')}, dependency {path.dependency:.3f}{wait}"
        )
        edge = arrow(path.source, path.target, path.times / most, f"{path.times:,}", tooltip)
        by_threshold = path.rule in (None, "dependency")
        data = {"dependency": path.dependency} if by_threshold else {}
        return dataclasses.replace(edge, hidden=path in self.latent, data=data)


def _terminal(way: _Terminal) -> Edge:
    verb, target = ("start", way.target) if way.source == _START else ("end", (_END, way.source))
    tooltip = f"Cases that {verb} here: {way.times:,}"
    return Edge(way.source, target, label=f"{way.times:,}", tooltip=tooltip, colour=FAINT, dashed=True)


def _by_frequency(excerpt: _Excerpt) -> Diagram:
    def node(activity: Activity) -> Node:
        fill = _shade(BLUE, activity.events / excerpt.activities[0].events)
        note = f"{activity.events:,}"
        return Node(
            name=activity.activity, note=note, fill=fill, stroke=tint(BLUE, 0.7), activity=activity.rank
        )

    return excerpt.diagram(node)


_FREQUENCY = (
    "Numbers count events and steps; darker boxes and thicker arrows are more frequent. "
    "Dashed arrows show where most cases start and end."
)


def dependency_graph(facts: Facts, detail: Detail = MAIN) -> Figure:
    excerpt = _Excerpt.of_dependencies(facts, detail)
    return Figure(TITLES["dependency-graph"], _by_frequency(excerpt), _FREQUENCY, excerpt.omitted)


def directly_follows(facts: Facts) -> Figure:
    excerpt = _Excerpt.of(facts, facts.paths, MAIN, [])
    return Figure(TITLES["directly-follows"], _by_frequency(excerpt), _FREQUENCY, excerpt.omitted)


def waiting_times(facts: Facts, detail: Detail = MAIN) -> Figure:
    excerpt = _Excerpt.of_dependencies(facts, detail)
    longest = max((path.wait or 0 for path in excerpt.paths), default=0)

    def node(activity: Activity) -> Node:
        note = f"{activity.events:,}" if activity.duration is None else f"takes {duration(activity.duration)}"
        return Node(name=activity.activity, note=note, fill=tint(FAINT, 0.12), activity=activity.rank)

    def restyled(edge: Edge, path: Path) -> Edge:
        weight = math.sqrt(min(1, max(0, path.wait or 0) / longest)) if longest > 0 else 0
        label = duration(path.wait) or "no time"
        return dataclasses.replace(
            edge, label=label, colour=blend(FAINT, RUST, weight), width=0.9 + 4 * weight
        )

    caption = (
        f"Solid arrows give the median {facts.totals['measure']} from one activity to the next; "
        "thicker ones take longer. Dashed arrows count the cases that start and end."
    )
    return Figure(TITLES["waiting-times"], excerpt.diagram(node, restyled), caption, excerpt.omitted)


def clusters(facts: Facts) -> Figure:
    excerpt = _Excerpt.of_dependencies(facts, MAIN)
    times = {(work.cluster, work.activity): work.times for works in facts.work.values() for work in works}

    def node(activity: Activity) -> Node:
        if activity.cluster is None:
            return Node(name=activity.activity, note="no originator", activity=activity.rank)
        share = percent(times[activity.cluster, activity.activity], activity.events)
        return cluster_box(
            activity.cluster, activity.activity, f"cluster {activity.cluster} · {share}", activity.rank
        )

    legend = cluster_legend(facts, {activity.cluster for activity in excerpt.activities})
    caption = "Each activity has the colour of the cluster that performs most of its events, and that share."
    return Figure(TITLES["clusters"], excerpt.diagram(node), caption, excerpt.omitted, legend)


def fuzzy_model(facts: Facts, detail: Detail = MAIN) -> Figure:
    # A rare activity can be very significant, so the edges that are also frequent choose the nodes.
    weighty = sorted(facts.fuzzy_edges, key=lambda edge: -edge.significance * edge.times)
    joined = (end for edge in weighty if edge.source != edge.target for end in _ENDS(edge))
    chosen = list(dict.fromkeys([*joined, *(node.name for node in facts.fuzzy_nodes)]))[: detail.nodes]
    nodes: dict[Hashable, Node] = {}
    for name, significance, members in (node for node in facts.fuzzy_nodes if node.name in chosen):
        nodes[name] = Node(
            name=name,
            note=f"{significance:.2f}" + (f" · {members:,} activities" if members > 1 else ""),
            fill=_shade(BLUE, significance),
            stroke=tint(BLUE, 0.7),
            pill=members > 1,
            activity=facts.activities[name].rank if members == 1 else None,
        )
    among = (edge for edge in facts.fuzzy_edges if edge.source in nodes and edge.target in nodes)
    edges = []
    for source, target, significance, correlation, times in strongest(among, _ENDS, detail.edges):
        tooltip = (
            f"{shown(source)} → {shown(target)}\nsignificance {significance:.3f}, "
            f"correlation {correlation:.3f}, directly {counted(times, 'time')}"
        )
        edge = arrow(
            source,
            target,
            significance**2,
            f"{significance:.2f}" if significance >= 0.005 else "<0.01",
            tooltip,
        )
        edges.append(dataclasses.replace(edge, dashed=not times))
    caption = (
        "Numbers give significance, from 0 to 1. "
        "A dashed arrow joins activities that are related but never directly follow each other."
    )
    parts = {"nodes": (len(nodes), len(facts.fuzzy_nodes)), "edges": (len(edges), len(facts.fuzzy_edges))}
    return Figure(TITLES["fuzzy-model"], Diagram(nodes, edges), caption, omitted(parts))
