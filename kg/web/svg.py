"""A scene as SVG that stands alone or inside a page: it has no ids, styles or scripts to clash."""

from collections.abc import Iterable
from html import escape

from kg.web.lettering import FONT
from kg.web.scene import Box, Curve, Group, Point, Polygon, Scene, Shape, Text


def svg(scene: Scene, title: str) -> str:
    width, height = round(scene.width), round(scene.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{scene.left:.0f} {scene.top:.0f} {width} {height}" font-family="{FONT}" '
        f'role="group" aria-label="{escape(title)}">\n{"".join(map(_group, scene.groups))}</svg>\n'
    )


def _group(group: Group) -> str:
    data = "".join(f' data-{name}="{value}"' for name, value in group.data.items())
    hidden = ' display="none"' if group.hidden else ""
    tooltip = group.tooltip and f"<title>{escape(group.tooltip)}</title>"
    return f'<g class="{group.kind}"{data}{hidden}>{tooltip}{"".join(map(_shape, group.shapes))}</g>\n'


def _shape(shape: Shape) -> str:
    match shape:
        case Box(x, y, width, height, fill, stroke, radius):
            extra = (f' stroke="{stroke}"' if stroke else "") + (f' rx="{radius:g}"' if radius else "")
            size = f'width="{width:.1f}" height="{height:.1f}"'
            return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{fill}"{extra}/>'
        case Curve(points, stroke, width, dashed):
            dashes = ' stroke-dasharray="6 4"' if dashed else ""
            path = f"M{_points(points[:1])}C{_points(points[1:])}"
            return f'<path d="{path}" fill="none" stroke="{stroke}" stroke-width="{width:.1f}"{dashes}/>'
        case Polygon(points, fill):
            return f'<polygon points="{_points(points)}" fill="{fill}"/>'
        case Text(x, y, text, size, fill, anchor, bold):
            extra = ' font-weight="bold"' if bold else ""
            if not text.isascii():  # it may run from right to left
                extra += ' unicode-bidi="plaintext"'
            return (
                f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size:g}" fill="{fill}" '
                f'text-anchor="{anchor}"{extra}>{escape(text)}</text>'
            )


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
