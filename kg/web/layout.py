"""Lays out a flow from top to bottom. Graphviz sees only sizes, so neither labels nor fonts can upset it."""

import dataclasses
import functools
import json
from collections.abc import Hashable
from typing import Any

from kg.web import flow, graphviz, lettering
from kg.web.diagram import NOTE_SIZE, Diagram, Edge
from kg.web.palette import INK, MUTED
from kg.web.scene import Curve, Group, Point, Scene, Text

_MARGIN = 12
_GAP = 24
_ROW_WIDTH = 1000
_LEAST_LABEL = 44  # holds any usual count or time, so maps that differ only in those share a layout
# The callers bound a diagram's size, and the limits here bound the iterations of Graphviz's searches.
_SETTINGS = """
graph [nodesep=0.2 ranksep=0.25 nslimit=12 nslimit1=12 mclimit=0.6]
node [shape=box fixedsize=true label=""]
edge [arrowsize=0.8]
"""


def laid_out(diagram: Diagram) -> Scene:
    """Unconnected parts fill rows, since Graphviz would put any number of them side by side."""
    parts = [(keys, *_placed(_skeleton(diagram, keys))) for keys in _parts(diagram)]
    room = max(_ROW_WIDTH, *(width for _, _, width, _ in parts))
    arrows: dict[int, Group] = {}
    boxes = []
    x = y = right = bottom = 0.0
    for keys, placed, width, height in parts:
        if x + width > room:
            x, y = 0, bottom + _GAP
        origin = x, y + height
        centres = {item["name"]: item["pos"] for item in placed["objects"] if "pos" in item}
        boxes += [diagram.box(key, _point(centres[str(at)], origin)) for at, key in enumerate(keys)]
        for route in placed.get("edges", ()):
            arrows[int(route["id"])] = _arrow(diagram, diagram.edges[int(route["id"])], route, origin)
        right, bottom = max(right, x + width), max(bottom, y + height)
        x += width + _GAP
    groups = [*(arrows[at] for at in sorted(arrows, reverse=True)), *boxes]  # what matters most is on top
    return Scene(right + 2 * _MARGIN, bottom + 2 * _MARGIN, groups, -_MARGIN, -_MARGIN)


def _parts(diagram: Diagram) -> list[list[Hashable]]:
    """The nodes of each connected part, the largest first."""
    part = dict(diagram.numbers)
    for edge in diagram.edges:
        kept, merged = part[edge.source], part[edge.target]
        part = {key: kept if number == merged else number for key, number in part.items()}
    parts: dict[int, list[Hashable]] = {}
    for key, number in part.items():
        parts.setdefault(number, []).append(key)
    return sorted(parts.values(), key=len, reverse=True)


@functools.lru_cache(maxsize=64)
def _placed(skeleton: str) -> tuple[Any, float, float]:
    """Graphviz's layout, with its width and height."""
    placed = json.loads(graphviz.run(skeleton, engine="dot", output="json0"))
    _, _, width, height = map(float, placed["bb"].split(","))
    return placed, width, height


def _skeleton(diagram: Diagram, keys: list[Hashable]) -> str:
    edges = {number: edge for number, edge in enumerate(diagram.edges) if edge.source in keys}
    lines = []
    for at, key in enumerate(keys):
        node = diagram.nodes[key]
        box = f"{at} [width={node.size[0] / 72:.3f} height={node.size[1] / 72:.3f}]"
        lines.append(f"{{rank=source {box}}}" if node.is_top else box)
    upward = flow.upward(list(edges.values()))
    for at, (number, edge) in enumerate(edges.items()):
        source, target = keys.index(edge.source), keys.index(edge.target)
        ends = f"{target} -> {source} [dir=back" if at in upward else f"{source} -> {target} [dir=forward"
        blank = f'<<table fixedsize="true" width="{_room(edge)}" height="14"><tr><td></td></tr></table>>'
        lines.append(f"{ends} id={number} weight={edge.pull} label={blank}]")
    return "digraph {" + _SETTINGS + "\n".join(lines) + "\n}"


def _room(edge: Edge) -> int:
    return max(_LEAST_LABEL, round(lettering.width(edge.label, NOTE_SIZE)) + 4)


def _arrow(diagram: Diagram, edge: Edge, route: dict[str, str], origin: Point) -> Group:
    tip, *path = route["pos"].split()  # the arrow's tip is marked as being at the start or the end
    points = [_point(point, origin) for point in (reversed(path) if tip.startswith("s") else path)]
    (x, y), heavy = _point(route["lp"], origin), edge.width > 3
    x += 3 + edge.width / 2 - _room(edge) / 2  # the label's room is to the right of its edge
    label = Text(x, y, edge.label, NOTE_SIZE, INK if heavy else MUTED, "start", heavy)
    if edge.source == edge.target:  # a loop is too small for a thick line
        edge = dataclasses.replace(edge, width=min(edge.width, 2.4))
    shaft = Curve(points, edge.colour, edge.width, edge.dashed)
    return diagram.arrow(edge, shaft, _point(tip[2:], origin), label)


def _point(text: str, origin: Point) -> Point:
    x, y = text.split(",")
    return origin[0] + float(x), origin[1] - float(y)
