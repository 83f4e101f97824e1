"""Boxes and arrows, and the DOT that draws them."""

import dataclasses
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Self

from kg.web import lettering
from kg.web.graphviz import Cell, Grid, Labeller
from kg.web.palette import FAINT, INK, MUTED, WHITE, blend, ink_on

NOTE_SIZE = 11
_NAME_SIZE = 13
# Any usual count or time fits these widths, so maps that differ only in those have the same layout.
_NOTE_WIDTH = 92
_LABEL_WIDTH = 44

# The views bound a diagram's size, and the limits here bound the iterations of Graphviz's searches.
_FLOW = "graph [nodesep=0.2 ranksep=0.25 nslimit=12 nslimit1=12 mclimit=0.6]"
_FOREST = "graph [rankdir=LR ordering=out nodesep=0.1 ranksep=1] edge [headport=w]"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    note: str = ""  # a smaller line under the name
    lines: Sequence[str] = ()  # and a list under that
    fill: str = WHITE
    stroke: str = FAINT
    pill: bool = False
    bold: bool = False
    is_top: bool = False  # above all others
    room: float = 175  # for a line of the name
    activity: int | None = None  # the rank of the activity that a click shows

    @cached_property
    def label(self) -> Grid:
        ink = ink_on(self.fill)
        lines = lettering.wrap(self.name, self.room, _NAME_SIZE)
        note = [[Cell(self.note, width=_NOTE_WIDTH, size=NOTE_SIZE, ink=ink)]] if self.note else []
        listed = [[Cell(line, size=NOTE_SIZE, ink=ink, align="left")] for line in self.lines]
        return (
            [[Cell(line, size=_NAME_SIZE, ink=ink, bold=self.bold)] for line in lines]
            + note
            + [[Cell(height=6)]] * bool(listed)
            + listed
        )


Boxes = dict[Hashable, Node]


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
    hidden: bool = False  # until the page's script shows it
    data: Mapping[str, float] = dataclasses.field(default_factory=dict)  # for that script

    def weighted(self, share: float, colour: str = INK) -> Self:
        """As thick and dark as its share of the greatest. A loop is too small for a thick line."""
        weight, thickest = share**0.5, 2.4 if self.source == self.target else 5
        return dataclasses.replace(
            self, colour=blend(FAINT, colour, 0.85 * weight), width=min(0.9 + 4 * weight, thickest)
        )


def arrow(source: Hashable, target: Hashable, share: float, label: str, tooltip: str) -> Edge:
    """An edge of a process map. The greater its share of the greatest, the more it stands out."""
    return Edge(source, target, label=label, tooltip=tooltip, pull=1 + round(12 * share)).weighted(share)


@dataclasses.dataclass(frozen=True)
class Diagram:
    """The edges are in order of importance: an earlier one is likelier to run with the flow."""

    nodes: Boxes
    edges: Sequence[Edge]
    is_forest: bool = False

    @cached_property
    def numbers(self) -> dict[Hashable, int]:
        return {key: number for number, key in enumerate(self.nodes)}

    def statements(self, labeller: Labeller, upward: Collection[int]) -> Iterator[str]:
        """The lines of DOT. `upward` has the places of the edges that are to run against the flow."""
        yield _FOREST if self.is_forest else _FLOW
        yield 'node [shape=box height=0 margin="0.14,0.07"] edge [arrowsize=0.6]'
        if self.is_forest:
            yield from self._forest()
        for number, node in enumerate(self.nodes.values()):
            box = (
                f'n{number} [id={number} style="filled{",rounded" if node.pill else ""}" '
                f'fillcolor="{node.fill}" color="{node.stroke}" label={labeller(node.label)}]'
            )
            yield f"{{rank=source {box}}}" if node.is_top else box
        for at, edge in enumerate(self.edges):
            source, target = self.numbers[edge.source], self.numbers[edge.target]
            ends = f"n{target} -> n{source} [dir=back " if at in upward else f"n{source} -> n{target} ["
            label = f" label={labeller(self._label(edge))}" if edge.label else ""
            yield (
                f'{ends}id={at} weight={edge.pull} color="{edge.colour}" penwidth={edge.width:.1f} '
                f"style={'dashed' if edge.dashed else 'solid'}{label}]"
            )

    def _forest(self) -> Iterator[str]:
        """Boxes get one width, so that they stand in columns. Graphviz stacks the trees from the bottom."""
        widest = max((row[0].least_width for node in self.nodes.values() for row in node.label), default=0)
        yield f"node [width={(widest + 22) / 72:.2f}]"
        targets = {edge.target for edge in self.edges}
        yield " ".join(f"n{self.numbers[key]}" for key in reversed(self.numbers) if key not in targets)

    def _label(self, edge: Edge) -> Grid:
        """It keeps clear of its line. In a forest it is as high as a box, which keeps it beside its own."""
        lines = [
            Cell(line, width=_LABEL_WIDTH, size=NOTE_SIZE, align="left", bold=edge.width > 3)
            for line in edge.label.split("\n")
        ]
        return [[Cell(height=12)], lines] if self.is_forest else [[Cell(width=7), line] for line in lines]
