"""A picture with its title, legend and caption."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from kg.errors import InputError
from kg.folder.output import replacing
from kg.web import flow, graphviz, lettering, svg
from kg.web.diagram import Diagram
from kg.web.graphviz import Cell, Grid, Labeller
from kg.web.palette import FAINT, MUTED

_TEXT_WIDTH = 620


class NoFigureError(InputError):
    """This log has no such figure. The message says why, and what to do."""


@dataclasses.dataclass(frozen=True, repr=False)
class Figure:
    title: str
    content: Diagram | Grid
    caption: str  # how to read it
    omitted: str = ""  # what it does not show
    legend: Sequence[tuple[str, str]] = ()  # colours and their meanings

    def __repr__(self) -> str:
        return f"<kg.Figure {self.title!r}>"

    def _repr_svg_(self) -> str:
        return self._svg(headed=True)

    def inline(self) -> str:
        """The picture alone, as SVG for a page that shows the words itself."""
        return self._svg(headed=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure as SVG, PNG, PDF or DOT, whichever the file's extension names."""
        path, labeller = Path(path), Labeller(blank=False)
        match path.suffix.lower():
            case ".svg":
                content = self._repr_svg_().encode()
            case ".png":
                content = graphviz.run(self._dot(labeller, dpi=144), "png")
            case ".pdf":
                content = graphviz.run(self._dot(labeller), "pdf")
            case ".dot" | ".gv":  # it may be read as data, so it has only true edges, each from its source
                content = self._dot(labeller, hinted=False).encode()
            case _:
                raise InputError(f"{path} names no format for a figure. End it in .svg, .png, .pdf or .dot.")
        with replacing(path) as file:
            file.write(content)

    def _svg(self, *, headed: bool) -> str:
        labeller = Labeller(blank=True)
        drawn = graphviz.run(self._dot(labeller, headed=headed), "svg")
        return svg.finished(drawn, self._shown(headed), labeller.cells, self.title)

    def _shown(self, headed: bool) -> Diagram | Grid:
        """Only the page has a script to reveal hidden edges."""
        if headed and isinstance(self.content, Diagram):
            return dataclasses.replace(self.content, edges=[e for e in self.content.edges if not e.hidden])
        return self.content

    def _dot(self, labeller: Labeller, *, headed: bool = True, hinted: bool = True, dpi: int = 72) -> str:
        lines = [f"graph [dpi={dpi} pad=0.2 outputorder=edgesfirst]"]
        if isinstance(content := self._shown(headed), Diagram):
            turned = flow.upward(content.edges) if hinted else set()
            lines += content.statements(labeller, turned)
            if hinted and not content.is_forest:
                lines += [f"n{top} -> n{below} [style=invis]" for top, below in flow.stacked(content, turned)]
        else:
            lines.append(f"chart [shape=plain class=chart label={labeller(content, gap=1)}]")
        if headed:  # last, or every subgraph would inherit it
            lines.append(f"graph [labelloc=t labeljust=l label={labeller(self._heading(), gap=3)}]")
        return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"

    def _heading(self) -> Grid:
        caption = lettering.wrap(f"{self.caption} {self.omitted}", _TEXT_WIDTH, 12, lines=12)
        return [
            [Cell(self.title, size=17, height=26, bold=True, align="left", span=2)],
            *([Cell(line, ink=MUTED, align="left", span=2)] for line in caption),
            *(
                [
                    Cell(width=15, fill=colour, stroke=FAINT),
                    Cell(lettering.fit(meaning, _TEXT_WIDTH, 12), width=_TEXT_WIDTH, align="left"),
                ]
                for colour, meaning in self.legend
            ),
            [Cell(height=8)],
        ]
