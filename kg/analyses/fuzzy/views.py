"""The fuzzy model as a map and as a table."""

import dataclasses
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from kg.analyses.fuzzy import ANALYSIS
from kg.text import counted
from kg.web.diagram import Boxes, Diagram, Node, arrow
from kg.web.facts import Facts
from kg.web.figure import Figure
from kg.web.lettering import shown
from kg.web.palette import BLUE, shade, tint
from kg.web.selection import MAIN, Detail, omitted, strongest
from kg.web.views import Chapter, Frame, Listing, Prose, Views

_LEAD = Prose(
    "The fuzzy model. It weighs activities and their relations by significance, "
    "and also relates events that are a few steps apart."
)


class FuzzyEdge(NamedTuple):
    source: str
    target: str
    significance: float
    correlation: float
    times: int


def _edges(facts: Facts) -> list[FuzzyEdge]:
    fields = itemgetter("source", "target", "significance", "correlation", "count")
    edges = (FuzzyEdge(*fields(row)) for row in facts.rows("fuzzy-model"))
    return sorted(edges, key=lambda edge: (-edge.significance, edge))


def fuzzy_model(facts: Facts, detail: Detail = MAIN) -> Figure:
    all_nodes, all_edges = facts.rows("report/fuzzy-nodes"), _edges(facts)
    # A rare activity can be very significant, so the edges that are also frequent choose the nodes.
    weighty = sorted(all_edges, key=lambda edge: -edge.significance * edge.times)
    joined = (end for edge in weighty if edge.source != edge.target for end in (edge.source, edge.target))
    chosen = list(dict.fromkeys([*joined, *(node["name"] for node in all_nodes)]))[: detail.nodes]
    nodes: Boxes = {}
    for name, significance, members in (node.values() for node in all_nodes if node["name"] in chosen):
        nodes[name] = Node(
            name=name,
            note=f"{significance:.2f}" + (f" · {members:,} activities" if members > 1 else ""),
            fill=shade(BLUE, significance),
            stroke=tint(BLUE, 0.7),
            pill=members > 1,
            activity=facts.activities[name].rank if members == 1 else None,
        )
    among = (edge for edge in all_edges if edge.source in nodes and edge.target in nodes)
    edges = []
    for source, target, significance, correlation, times in strongest(among, itemgetter(0, 1), detail.edges):
        tooltip = (
            f"{shown(source)} → {shown(target)}\nsignificance {significance:.3f}, "
            f"correlation {correlation:.3f}, directly {counted(times, 'time')}"
        )
        label = f"{significance:.2f}" if significance >= 0.005 else "<0.01"
        edge = arrow(source, target, significance**2, label, tooltip)
        edges.append(dataclasses.replace(edge, dashed=not times))
    caption = (
        "Numbers give significance, from 0 to 1. "
        "A dashed arrow joins activities that are related but never directly follow each other."
    )
    parts = {"nodes": (len(nodes), len(all_nodes)), "edges": (len(edges), len(all_edges))}
    return Figure(ANALYSIS.figures["fuzzy-model"], Diagram(nodes, edges), caption, omitted(parts))


def _chapters(facts: Facts) -> Iterator[Chapter]:
    edges = _edges(facts)
    rows = (
        (facts.named(source), facts.named(target), f"{significance:.3f}", f"{correlation:.3f}", f"{times:,}")
        for source, target, significance, correlation, times in edges
    )
    columns = "From", "To", "#Significance", "#Correlation", "#Directly follows"
    listing = Listing("fuzzy", "Edges of the fuzzy model", columns, rows, len(edges), ["fuzzy-model"])
    frame = Frame.of_details("fuzzy-model", {"Significance": partial(fuzzy_model, facts)})
    yield Chapter("Fuzzy model", "What matters most", [_LEAD, frame, listing], place=20)


VIEWS = Views(figures={"fuzzy-model": fuzzy_model}, chapters=_chapters)
