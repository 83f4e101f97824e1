"""Maps of the process: the dependency graph by frequency and by time, and the directly-follows graph."""

import dataclasses
import itertools
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple, Self

from kg.analyses.dependency import ANALYSIS
from kg.text import counted
from kg.web.diagram import Boxes, Diagram, Edge, Node, arrow
from kg.web.facts import Activity, Facts
from kg.web.figure import Figure, NoFigureError
from kg.web.lettering import duration, shown
from kg.web.palette import BLUE, FAINT, INK, RUST, shade, tint
from kg.web.selection import MAIN, Detail, omitted, strongest

_ENDS = attrgetter("source", "target")
_START, _END = object(), object()
_LATENT_EDGES = 8  # how many more are laid out for a lower threshold to reveal


class Succession(NamedTuple):
    """One activity directly followed by another."""

    source: Any  # an activity's name, or _START
    target: Any  # likewise, or _END
    times: int
    dependency: float = 0
    rule: str | None = None  # that made it an edge of the dependency graph
    wait: float | None = None

    @property
    def is_terminal(self) -> bool:
        return self.source is _START or self.target is _END


def successions(facts: Facts) -> list[Succession]:
    return facts.records("report/dependency-paths", Succession)


def is_timed(facts: Facts) -> bool:
    return any(path.wait is not None for path in successions(facts))


@dataclasses.dataclass(frozen=True)
class Excerpt:
    """The most frequent activities and paths of a model."""

    activities: list[Activity]
    ways: list[Succession]
    latent: list[Succession]  # below the threshold
    omitted: str

    @classmethod
    def of(
        cls,
        activities: dict[str, Activity],
        model: list[Succession],
        detail: Detail,
        latent: list[Succession],
    ) -> Self:
        chosen = dict(itertools.islice(activities.items(), detail.nodes))

        def among(paths: list[Succession]) -> list[Succession]:
            return [path for path in paths if path.source in chosen and path.target in chosen]

        # Starts and ends compete with paths, or a first activity would always get its rare other way in.
        starts = [Succession(_START, name, one.starts) for name, one in chosen.items() if one.starts]
        ends = [Succession(name, _END, one.ends) for name, one in chosen.items() if one.ends]
        candidates = sorted([*among(model), *starts, *ends], key=lambda way: -way.times)
        ways = strongest(candidates, _ENDS, detail.most_edges(len(chosen) + 2))
        paths = [way for way in ways if not way.is_terminal]
        parts = {"activities": (len(chosen), len(activities)), "paths": (len(paths), len(model))}
        steps = sum(path.times for path in paths), sum(path.times for path in model), "graph's steps"
        return cls(list(chosen.values()), ways, among(latent)[:_LATENT_EDGES], omitted(parts, steps))

    @classmethod
    def of_dependencies(cls, facts: Facts, detail: Detail) -> Self:
        least, paths = facts.setting("min-count"), successions(facts)
        latent = [path for path in paths if not path.rule and path.dependency > 0 and path.times >= least]
        return cls.of(facts.activities, [path for path in paths if path.rule], detail, latent)

    def diagram(
        self,
        node: Callable[[Activity], Node],
        restyled: Callable[[Edge, Succession], Edge] = lambda edge, _: edge,
    ) -> Diagram:
        ways = self.ways + self.latent
        most = max((way.times for way in ways if not way.is_terminal), default=1)
        edges = [_terminal(way) if way.is_terminal else restyled(self._edge(way, most), way) for way in ways]
        nodes: Boxes = {activity.activity: node(activity) for activity in self.activities}
        if any(way.source is _START for way in ways):
            nodes = {_START: Node(name="Start", pill=True, stroke=INK, is_top=True), **nodes}
        # Each ending has its own mark: edges to a shared one would run the length of the map.
        end = Node(name="End", pill=True, fill=INK, stroke=INK)
        nodes |= {(_END, way.source): end for way in ways if way.target is _END}
        return Diagram(nodes, edges)

    def _edge(self, path: Succession, most: int) -> Edge:
        wait = "" if path.wait is None else f", median {duration(path.wait)}"
        tooltip = (
            f"{shown(path.source)} → {shown(path.target)}\n"
            f"{counted(path.times, 'time')}, dependency {path.dependency:.3f}{wait}"
        )
        edge = arrow(path.source, path.target, path.times / most, f"{path.times:,}", tooltip)
        by_threshold = path.rule in (None, "dependency")
        data = {"dependency": path.dependency} if by_threshold else {}
        return dataclasses.replace(edge, hidden=path in self.latent, data=data)


def _terminal(way: Succession) -> Edge:
    verb, target = ("start", way.target) if way.source is _START else ("end", (_END, way.source))
    tooltip = f"Cases that {verb} here: {way.times:,}"
    return Edge(way.source, target, label=f"{way.times:,}", tooltip=tooltip, colour=FAINT, dashed=True)


def by_frequency(excerpt: Excerpt) -> Diagram:
    def node(activity: Activity) -> Node:
        fill = shade(BLUE, activity.events / excerpt.activities[0].events)
        name, note = activity.activity, f"{activity.events:,}"
        return Node(name=name, note=note, fill=fill, stroke=tint(BLUE, 0.7), activity=activity.rank)

    return excerpt.diagram(node)


_FREQUENCY = (
    "Numbers count events and steps; darker boxes and thicker arrows are more frequent. "
    "Dashed arrows show where most cases start and end."
)


def dependency_graph(facts: Facts, detail: Detail = MAIN) -> Figure:
    excerpt = Excerpt.of_dependencies(facts, detail)
    return Figure(ANALYSIS.figures["dependency-graph"], by_frequency(excerpt), _FREQUENCY, excerpt.omitted)


def directly_follows(facts: Facts) -> Figure:
    excerpt = Excerpt.of(facts.activities, successions(facts), MAIN, [])
    return Figure(ANALYSIS.figures["directly-follows"], by_frequency(excerpt), _FREQUENCY, excerpt.omitted)


def waiting_times(facts: Facts, detail: Detail = MAIN) -> Figure:
    if not is_timed(facts):
        raise NoFigureError(
            "The log has no times between events. If it has a column of times, build with --timestamp COLUMN."
        )
    excerpt = Excerpt.of_dependencies(facts, detail)
    longest = max((path.wait or 0 for path in excerpt.ways), default=0)

    def node(activity: Activity) -> Node:
        note = f"{activity.events:,}" if activity.duration is None else f"takes {duration(activity.duration)}"
        return Node(name=activity.activity, note=note, fill=tint(FAINT, 0.12), activity=activity.rank)

    def restyled(edge: Edge, path: Succession) -> Edge:
        share = min(1, max(0, path.wait or 0) / longest) if longest > 0 else 0
        return dataclasses.replace(edge, label=duration(path.wait) or "no time").weighted(share, RUST)

    caption = (
        f"Solid arrows give the median {facts.totals['measure']} from one activity to the next; "
        "thicker ones take longer. Dashed arrows count the cases that start and end."
    )
    diagram = excerpt.diagram(node, restyled)
    return Figure(ANALYSIS.figures["waiting-times"], diagram, caption, excerpt.omitted)
