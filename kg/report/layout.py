"""From a diagram to a scene. Graphviz sees only sizes, so neither users' text nor fonts can reach it."""

import functools
import json
import math
from collections.abc import Hashable, Iterator
from typing import Any

from kg.report import graphviz, lettering
from kg.report.diagram import LINE, NAME_SIZE, NOTE_SIZE, Diagram, Edge, Node
from kg.report.palette import INK, MUTED, ink_on
from kg.report.scene import Box, Curve, Group, Point, Polygon, Scene, Shape, Text

_MARGIN = 12
_LEAST_LABEL = 44  # holds any usual count or time, so maps that differ only in those share a layout
# The callers bound the diagram's size, and these bound the iterations of Graphviz's searches.
_EFFORT = "nslimit=12 nslimit1=12 mclimit=0.6"


def laid_out(diagram: Diagram) -> Scene:
    placed = _placed(_skeleton(diagram))
    _, _, width, height = map(float, placed["bb"].split(","))
    centres = {node["name"]: _point(node["pos"]) for node in placed.get("objects", ())}
    routes = {int(route["id"]): route for route in placed.get("edges", ())}
    edges = [_edge(edge, routes[at], diagram) for at, edge in enumerate(diagram.edges)]
    nodes = [_node(node, at, centres[str(at)]) for at, node in enumerate(diagram.nodes.values())]
    groups = [*reversed(edges), *nodes]  # what matters most is on top
    return Scene(width + 2 * _MARGIN, height + 2 * _MARGIN, groups, -_MARGIN, -height - _MARGIN)


@functools.lru_cache(maxsize=8)
def _placed(skeleton: str) -> Any:
    return json.loads(graphviz.run(skeleton, engine="dot", output="json0"))


def _skeleton(diagram: Diagram) -> str:
    spacing = "rankdir=LR nodesep=0.11 ranksep=0.5" if diagram.sideways else "nodesep=0.22 ranksep=0.26"
    lines = [f'graph [{spacing} {_EFFORT}] node [shape=box fixedsize=true label=""] edge [arrowsize=0.8]']
    for at, node in enumerate(diagram.nodes.values()):
        lines.append(f"{at} [width={node.size[0] / 72:.3f} height={node.size[1] / 72:.3f}]")
    for at, (edge, backward) in enumerate(zip(diagram.edges, _against_the_flow(diagram), strict=True)):
        source, target = diagram.numbers[edge.source], diagram.numbers[edge.target]
        ends = f"{target} -> {source} [dir=back" if backward else f"{source} -> {target} [dir=forward"
        room = max(_LEAST_LABEL, round(lettering.width(edge.label, NOTE_SIZE)) + 8)
        blank = f'<<table border="0" fixedsize="true" width="{room}" height="14"><tr><td></td></tr></table>>'
        lines.append(f"{ends} id={at} weight={edge.pull} {f'label={blank}' if edge.label else ''}]")
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _against_the_flow(diagram: Diagram) -> Iterator[bool]:
    """For each edge, whether it closes a cycle of more important ones. Graphviz would turn any of them."""
    below: dict[Hashable, set[Hashable]] = {key: {key} for key in diagram.nodes}
    for edge in diagram.edges:
        backward = edge.source != edge.target and edge.source in below[edge.target]
        if not backward:
            for reached in below.values():
                if edge.source in reached:
                    reached |= below[edge.target]
        yield backward


def _node(node: Node, number: int, centre: Point) -> Group:
    (x, y), (width, height), ink = centre, node.size, ink_on(node.fill)
    radius = min(height / 2, 20) if node.pill else 5
    first = y - height / 2 + 5 + LINE / 2
    shapes: list[Shape] = [Box(x - width / 2, y - height / 2, width, height, node.fill, node.stroke, radius)]
    shapes += [Text(x, first + at * LINE, line, NAME_SIZE, ink) for at, line in enumerate(node.lines)]
    if node.note:
        shapes.append(Text(x, first + len(node.lines) * LINE, node.note, NOTE_SIZE, ink))
    data = {"node": number} | ({} if node.activity is None else {"activity": node.activity})
    return Group(shapes, "node", lettering.shown(node.name), data)


def _edge(edge: Edge, route: dict[str, str], diagram: Diagram) -> Group:
    tip, *path = route["pos"].split()  # the arrow's tip is marked as being at the start or the end
    points = [_point(point) for point in (reversed(path) if tip.startswith("s") else path)]
    shapes: list[Shape] = [
        Curve(points, edge.colour, edge.width, edge.dashed),
        _arrowhead(points[-1], _point(tip[2:]), edge),
    ]
    if edge.label:
        x, y = _point(route["lp"])
        heavy = edge.width > 3
        shapes.append(Text(x + 1, y, edge.label, NOTE_SIZE, INK if heavy else MUTED, bold=heavy))
    ends = {"from": diagram.numbers[edge.source], "to": diagram.numbers[edge.target]}
    return Group(shapes, "edge", edge.tooltip, {**ends, **edge.data}, edge.hidden)


def _arrowhead(base: Point, tip: Point, edge: Edge) -> Polygon:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    along, across, half = math.cos(angle), math.sin(angle), 2.6 + 0.7 * edge.width
    x, y = base[0] - along, base[1] - across  # a little overlap leaves no seam
    wings = [(x - half * across, y + half * along), (x + half * across, y - half * along)]
    return Polygon([tip, *wings], edge.colour)


def _point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), -float(y)
