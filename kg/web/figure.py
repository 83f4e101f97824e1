"""A picture with its title, legend and caption."""

import dataclasses
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from kg.errors import InputError
from kg.folder.output import replacing
from kg.web import graphviz, layout, lettering, trees
from kg.web.diagram import Diagram
from kg.web.palette import FAINT, MUTED, WHITE
from kg.web.scene import Box, Group, Scene, Shape, Text
from kg.web.svg import svg

_MARGIN = 20
_LEAST_WIDTH = 520


@dataclasses.dataclass(frozen=True, repr=False)
class Figure:
    title: str
    content: Diagram | Scene
    caption: str  # how to read it
    omitted: str = ""  # what it does not show
    legend: Sequence[tuple[str, str]] = ()  # colours and their meanings

    def __repr__(self) -> str:
        return f"<kg.Figure {self.title!r}>"

    def _repr_svg_(self) -> str:
        return svg(self._sheet(), self.title)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure as SVG, PNG, PDF or DOT, whichever the file's extension names."""
        path = Path(path)
        match path.suffix.lower():
            case ".svg":
                content = self._repr_svg_().encode()
            case ".png" | ".pdf" as suffix:
                content = graphviz.painted(self._sheet(), suffix[1:])
            case ".dot" | ".gv" if isinstance(self.content, Diagram):
                content = self.content.dot().encode()
            case ".dot" | ".gv":
                content = graphviz.pinned(self._sheet()).encode()
            case _:
                raise InputError(f"{path} names no format for a figure. End it in .svg, .png, .pdf or .dot.")
        with replacing(path) as file:
            file.write(content)

    @cached_property
    def scene(self) -> Scene:
        if isinstance(self.content, Scene):
            return self.content
        return trees.laid_out(self.content) if self.content.is_forest else layout.laid_out(self.content)

    def _sheet(self) -> Scene:
        """The scene on white, with the words that it needs to stand alone."""
        scene = self.scene
        room = max(scene.width, _LEAST_WIDTH)
        left, top = scene.left - (room - scene.width) / 2, scene.top - 32
        words: list[Shape] = [Text(left, top + 10, self.title, 17, anchor="start", bold=True)]
        x, y = left, scene.top + scene.height + 14
        for colour, meaning in self.legend:
            text = lettering.fit(meaning, _LEAST_WIDTH - 20, 12)
            needed = 18 + lettering.width(text, 12)
            if x + needed > left + room:
                x, y = left, y + 19
            words += [Box(x, y - 6, 12, 12, colour, FAINT, 3), Text(x + 18, y, text, anchor="start")]
            x += needed + 18
        y += 24 if self.legend else 0
        for line in lettering.wrap(f"{self.caption} {self.omitted}", min(room, 900), 12, lines=12):
            words.append(Text(left, y, line, 12, MUTED, "start"))
            y += 17
        paper = Box(left - _MARGIN, top - _MARGIN, room + 2 * _MARGIN, y - top + 1.5 * _MARGIN, WHITE)
        groups = [Group([paper]), *(group for group in scene.groups if not group.hidden), Group(words)]
        return Scene(paper.width, paper.height, groups, paper.x, paper.y)
