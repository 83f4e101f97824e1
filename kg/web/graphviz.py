"""Graphviz, which lays out and draws every figure, and the tables in which it is given all text."""

import dataclasses
import html
from collections.abc import Sequence
from typing import Literal

from kg.web import lettering
from kg.web.palette import INK


@dataclasses.dataclass(frozen=True)
class Cell:
    """A rectangle with a line of text. Lengths are in points, and a cell grows to fit its text."""

    text: str = ""
    _: dataclasses.KW_ONLY
    width: int = 0
    height: int = 15
    span: int = 1  # in columns
    fill: str | None = None
    stroke: str | None = None
    ink: str = INK
    size: int = 12
    bold: bool = False
    align: Literal["left", "center", "right"] = "center"
    tooltip: str = ""
    activity: int | None = None  # the rank of the activity that a click shows

    @property
    def least_width(self) -> int:
        return max(self.width, round(lettering.width(self.text, self.size)))


Grid = Sequence[Sequence[Cell]]  # a whole chart, or the label of a box or an arrow


def run(dot: str, output: str) -> bytes:
    import pygraphviz

    result: bytes = pygraphviz.AGraph(string=dot).draw(format=output, prog="dot")
    return result


class Labeller:
    """Writes grids as Graphviz's HTML-like labels.

    A blank one leaves only room for each text, and keeps the cell for `svg` to fill in. Graphviz
    would measure the text with this machine's fonts, so its SVG would differ from machine to machine.
    """

    def __init__(self, *, blank: bool) -> None:
        self.blank = blank
        self.cells: list[Cell] = []

    def __call__(self, grid: Grid, *, gap: int = 0) -> str:
        rows = "".join(f"<tr>{''.join(map(self._cell, row))}</tr>" for row in grid)
        return f'<<table border="0" cellpadding="0" cellspacing="{gap}">{rows}</table>>'

    def _cell(self, cell: Cell) -> str:
        room = f'width="{cell.least_width}" height="{cell.height}" colspan="{cell.span}"'
        if not (cell.text or cell.fill):
            return f"<td {room}></td>"
        room += f' bgcolor="{cell.fill or "transparent"}"'
        if self.blank:
            self.cells.append(cell)
            return f'<td {room} href="{len(self.cells) - 1}"></td>'
        if cell.stroke:
            room += f' border="1" color="{cell.stroke}"'
        # Graphviz would put a node's name in place of \N.
        text = html.escape(cell.text or " ").replace("\\", r"\\")
        font = f'face="Arial{" Bold" if cell.bold else ""}" point-size="{cell.size}" color="{cell.ink}"'
        return f'<td {room} align="{cell.align}"><font {font}>{text}</font></td>'
