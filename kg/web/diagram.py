"""Boxes and arrows, and how each looks once a layout has given it a place."""

import dataclasses
import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

from kg.web import graphviz, lettering
from kg.web.palette import FAINT, MUTED, WHITE, ink_on
from kg.web.scene import Box, Curve, Group, Point, Polygon, Shape, Text

NAME_SIZE = 13
NOTE_SIZE = 11
_LINE = 15


@dataclasses.dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    note: str = ""  # a smaller line under the name
    fill: str = WHITE
    stroke: str = FAINT
    pill: bool = False
    is_top: bool = False  # above all others
    room: float = 175  # for a line of the name
    activity: int | None = None  # the rank of the activity that a click shows

    @cached_property
    def lines(self) -> list[str]:
        return lettering.wrap(self.name, self.room, NAME_SIZE)

    @cached_property
    def size(self) -> tuple[int, int]:
        # Any usual note fits the least width, so maps that differ only in their notes share a layout.
        note = max(lettering.width(self.note, NOTE_SIZE), 92) if self.note else 0
        widest = max(note, *(lettering.width(line, NAME_SIZE) for line in self.lines))
        return round(widest + (28 if self.pill else 20)), _LINE * (len(self.lines) + bool(self.note)) + 10


@dataclasses.dataclass(frozen=True)
class Edge:
    source: Hashable
    target: Hashable
    _: dataclasses.KW_ONLY
    label: str = ""
    tooltip: str = ""
    colour: str = MUTED
    width: float = 1.2
    dashed: bool = False
    pull: int = 1  # how much it matters that the edge is short and straight
    hidden: bool = False
    data: Mapping[str, float] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Diagram:
    """The edges are in order of importance: an earlier one is likelier to run with the flow."""

    nodes: Mapping[Hashable, Node]
    edges: Sequence[Edge]
    is_forest: bool = False

    @cached_property
    def numbers(self) -> dict[Hashable, int]:
        return {key: number for number, key in enumerate(self.nodes)}

    def box(self, key: Hashable, centre: Point, width: float | None = None) -> Group:
        node, (x, y) = self.nodes[key], centre
        width, height, ink = width or node.size[0], node.size[1], ink_on(node.fill)
        radius = min(height / 2, 20) if node.pill else 5
        first = y - height / 2 + 5 + _LINE / 2
        shapes: list[Shape] = [
            Box(x - width / 2, y - height / 2, width, height, node.fill, node.stroke, radius)
        ]
        shapes += [Text(x, first + at * _LINE, line, NAME_SIZE, ink) for at, line in enumerate(node.lines)]
        if node.note:
            shapes.append(Text(x, first + len(node.lines) * _LINE, node.note, NOTE_SIZE, ink))
        data = {"node": self.numbers[key]} | ({} if node.activity is None else {"activity": node.activity})
        return Group(shapes, "node", lettering.shown(node.name), data)

    def arrow(self, edge: Edge, shaft: Curve, tip: Point, label: Text | None) -> Group:
        x, y = shaft.points[-1]
        angle = math.atan2(tip[1] - y, tip[0] - x)
        along, across, half = math.cos(angle), math.sin(angle), 2.6 + 0.7 * edge.width
        x, y = x - along, y - across  # a little overlap leaves no seam
        head = Polygon(
            [tip, (x - half * across, y + half * along), (x + half * across, y - half * along)], edge.colour
        )
        ends = {"from": self.numbers[edge.source], "to": self.numbers[edge.target]}
        return Group(
            [shaft, head, *filter(None, [label])], "edge", edge.tooltip, {**ends, **edge.data}, edge.hidden
        )

    def dot(self) -> str:
        """The diagram for people to edit and lay out for themselves."""
        lines = [
            f"graph [rankdir={'LR' if self.is_forest else 'TB'}]",
            f'node [shape=box style="rounded,filled" fontname=Arial fontsize={NAME_SIZE}]',
            f"edge [fontname=Arial fontsize={NOTE_SIZE}]",
        ]
        lines += [
            f"n{self.numbers[key]} [label={graphviz.label(filter(None, [*node.lines, node.note]))} "
            f'fillcolor="{node.fill}" color="{node.stroke}" fontcolor="{ink_on(node.fill)}"]'
            for key, node in self.nodes.items()
        ]
        lines += [
            f"n{self.numbers[edge.source]} -> n{self.numbers[edge.target]} "
            f"[label={graphviz.label([edge.label])} "
            f'color="{edge.colour}" penwidth={edge.width:.1f} style={"dashed" if edge.dashed else "solid"}]'
            for edge in self.edges
            if not edge.hidden
        ]
        return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
