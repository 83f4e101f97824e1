"""What an analysis declares in order to be seen. `kg/analyses/counts/views.py` is the least example."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from kg.web.facts import Activity, Facts
from kg.web.figure import Figure
from kg.web.selection import MAIN, MORE, Detail


class Prose(NamedTuple):
    """A paragraph, with or without a heading."""

    text: str = ""
    heading: str = ""
    hint: str = ""  # on using the page, so it is not printed
    alert: str = ""  # in bold
    query: str = ""  # a packaged one, whose command ends the paragraph


class Listing(NamedTuple):
    """A searchable table. The page holds its first rows, and leaves it out if it has none."""

    name: str
    title: str
    columns: Sequence[str]  # those of numbers start with "#"
    rows: Iterable[Sequence[str | int]]  # text, or what `Facts.named` gives for an activity
    total: int
    queries: Sequence[str] = ()  # the packaged ones that give all rows
    most: int = 2_000
    is_open: bool = False


class Frame(NamedTuple):
    """A figure, or several between which the reader chooses."""

    name: str
    figures: Sequence[Figure]
    choices: Sequence[Mapping[str, str]] = ({},)  # what brings up each figure, such as {"Cluster": "2"}
    threshold: float | None = None  # where a slider over the edges' `dependency` begins

    @classmethod
    def of_details(
        cls, name: str, drawings: Mapping[str, Callable[[Detail], Figure]], threshold: float | None = None
    ) -> "Frame":
        """A map's main paths and, if those leave something out, more; for each meaning of its arrows."""
        figures, choices = [], []
        for arrows, draw in drawings.items():
            for detail in (MAIN, MORE):
                figures.append(draw(detail))
                choices.append({"Detail": detail.name, "Arrows": arrows})
                if not figures[-1].omitted:
                    break
        return cls(name, figures, choices, threshold)


Block = Prose | Listing | Frame | Markup  # `templates.render` gives Markup


class Chapter(NamedTuple):
    """A part of the report. Those with the same `menu` are joined, under the heading of the first."""

    menu: str
    heading: str
    blocks: Sequence[Block]
    place: int = 100  # a lower one comes earlier


@dataclasses.dataclass(frozen=True, kw_only=True)
class Views:
    """An analysis's module `views` gives this as its `VIEWS`. Every part is optional."""

    # By the names in `Analysis.figures`. Each raises `NoFigureError` if the log cannot give it.
    figures: Mapping[str, Callable[[Facts], Figure]] = dataclasses.field(default_factory=dict)
    chapters: Callable[[Facts], Iterable[Chapter]] = lambda _: ()
    summary: Callable[[Facts], Mapping[str, Iterable[str]]] = lambda _: {}  # a build's last lines, by title
    totals: Callable[[Facts], Mapping[str, int]] = lambda _: {}  # the numbers that open the report
    details: Callable[[Facts, Activity], Mapping[str, str]] = lambda *_: {}  # for an activity's panel
    notebook: Callable[[Facts], Iterable[Markup | Figure]] = lambda _: ()  # what a graph shows of itself
