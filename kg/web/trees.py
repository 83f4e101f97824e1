"""Lays out a forest from left to right: a column for each depth, and a parent level with its children."""

import collections
from collections.abc import Hashable

from kg.web import lettering
from kg.web.diagram import NOTE_SIZE, Diagram, Edge
from kg.web.palette import MUTED
from kg.web.scene import Curve, Group, Point, Scene, Text

_MARGIN = 12
_BETWEEN_LEAVES = 6
_BETWEEN_FAMILIES = 8
_BEND = 64
_ARROW = 8


def laid_out(forest: Diagram) -> Scene:
    depths, middles, height = _rows(forest)
    widths: dict[int, float] = collections.defaultdict(float)
    runs: dict[int, float] = collections.defaultdict(float)  # the straight stretch that carries the labels
    for key, depth in depths.items():
        widths[depth] = max(widths[depth], forest.nodes[key].size[0])
    for edge in forest.edges:
        depth = depths[edge.target]
        runs[depth] = max(runs[depth], lettering.width(edge.label, NOTE_SIZE) + 2 * _ARROW)
    lefts = [0.0]
    for depth in range(1, len(widths)):
        lefts.append(lefts[-1] + widths[depth - 1] + _BEND + runs[depth])

    groups = []
    for edge in forest.edges:
        depth = depths[edge.target]
        start = lefts[depth - 1] + widths[depth - 1], middles[edge.source]
        groups.append(_branch(forest, edge, start, (lefts[depth], middles[edge.target])))
    for key, depth in depths.items():
        groups.append(forest.box(key, (lefts[depth] + widths[depth] / 2, middles[key]), widths[depth]))
    width = lefts[-1] + widths[len(lefts) - 1]
    return Scene(width + 2 * _MARGIN, height + _MARGIN, groups, -_MARGIN, -_MARGIN)


def _rows(forest: Diagram) -> tuple[dict[Hashable, int], dict[Hashable, float], float]:
    """Each node's depth and the y of its middle, and the height of the whole."""
    children = collections.defaultdict(list)
    for edge in forest.edges:
        children[edge.source].append(edge.target)
    depths: dict[Hashable, int] = {}
    middles: dict[Hashable, float] = {}

    def place(key: Hashable, depth: int, top: float) -> float:
        depths[key], height = depth, forest.nodes[key].size[1]
        if not (below := children[key]):
            middles[key] = top + height / 2
            return top + height + _BETWEEN_LEAVES
        bottom = top + max(0, height - sum(forest.nodes[child].size[1] for child in below)) / 2
        for child in below:
            bottom = place(child, depth + 1, bottom)
        middles[key] = max((middles[below[0]] + middles[below[-1]]) / 2, top + height / 2)
        return max(bottom, middles[key] + height / 2 + _BETWEEN_LEAVES) + _BETWEEN_FAMILIES

    targets = {edge.target for edge in forest.edges}
    bottom = 0.0
    for root in (key for key in forest.nodes if key not in targets):
        bottom = place(root, 0, bottom)
    return depths, middles, bottom


def _branch(forest: Diagram, edge: Edge, start: Point, tip: Point) -> Group:
    (x, y), (right, level) = start, tip
    bent, base = (x + _BEND, level), (right - _ARROW, level)
    points = [start, (x + _BEND / 2, y), (x + _BEND / 2, level), bent, bent, base, base]
    label = Text(base[0] - 3, level - 8, edge.label, NOTE_SIZE, MUTED, "end") if edge.label else None
    return forest.arrow(edge, Curve(points, edge.colour, edge.width), tip, label)
