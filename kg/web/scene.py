"""A finished drawing, as shapes that any format can show. The unit is the point, and y runs downwards."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from kg.web.palette import INK

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    stroke: str | None = None
    radius: float = 0


class Curve(NamedTuple):
    points: Sequence[Point]  # a start, then three for each cubic Bézier segment
    stroke: str
    width: float = 1
    dashed: bool = False


class Polygon(NamedTuple):
    points: Sequence[Point]
    fill: str


class Text(NamedTuple):
    x: float
    y: float  # of the middle of the line
    text: str
    size: float = 12
    fill: str = INK
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False


Shape = Box | Curve | Polygon | Text


@dataclasses.dataclass(frozen=True)
class Group:
    """Shapes that stand for one thing. The page's script reads `data`."""

    shapes: Sequence[Shape]
    kind: str = "mark"
    tooltip: str = ""
    data: Mapping[str, float] = dataclasses.field(default_factory=dict)
    hidden: bool = False  # until the script shows it


@dataclasses.dataclass(frozen=True)
class Scene:
    width: float
    height: float
    groups: Sequence[Group]
    left: float = 0
    top: float = 0


def line(start: Point, end: Point, stroke: str, width: float = 1, *, dashed: bool = False) -> Curve:
    return Curve([start, start, end, end], stroke, width, dashed)
