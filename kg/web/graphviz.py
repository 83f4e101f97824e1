"""Graphviz, which lays diagrams out, and paints scenes as PNG and PDF with the Cairo inside its wheel."""

from collections.abc import Iterable, Sequence

from kg.web.scene import Box, Curve, Point, Polygon, Scene, Text

_ROOM = 2000  # points: wider than any line of text
_JUSTIFIED = {"start": (r"\l", _ROOM / 2), "middle": ("", 0), "end": (r"\r", -_ROOM / 2)}


def run(dot: str, *, engine: str, output: str) -> bytes:
    import pygraphviz

    result: bytes = pygraphviz.AGraph(string=dot).draw(format=output, prog=engine)
    return result


def label(lines: Iterable[str], ending: str = "") -> str:
    r"""A DOT string that shows these lines as they are.

    >>> print(label([r'<b>\N "x"', "&lt;"]))
    "<b>\\N \"x\"\n&amp;lt;"
    """
    escaped = (line.replace("\\", r"\\").replace('"', r"\"").replace("&", "&amp;") for line in lines)
    return '"' + r"\n".join(escaped) + ending + '"'


def pinned(scene: Scene, dpi: int = 72) -> str:
    """DOT with everything in its place: shapes as the background's drawing operations, text as nodes."""
    operations: list[str] = []
    nodes: list[str] = []
    for shape in (shape for group in scene.groups if not group.hidden for shape in group.shapes):
        if isinstance(shape, Text):
            nodes.append(f"  {len(nodes)} [{_text(shape)}]\n")
        else:
            operations.append(_operations(shape))
    # A DOT string has a greatest length, but strings can be added up.
    background = " +\n    ".join(f'"{operation} "' for operation in operations)
    centre = f"{scene.left + scene.width / 2:.1f},{-scene.top - scene.height / 2:.1f}"
    return (
        f'graph {{\n  graph [layout=nop2 dpi={dpi} notranslate=true pad=0 viewport="{scene.width:.0f},'
        f'{scene.height:.0f},1,{centre}" _background={background}]\n'
        f"  node [shape=plaintext margin=0 height=0 width={_ROOM / 72:.4f}]\n{''.join(nodes)}}}\n"
    )


def painted(scene: Scene, output: str) -> bytes:
    return run(pinned(scene, 144 if output == "png" else 72), engine="nop2", output=output)


def _text(text: Text) -> str:
    ending, shift = _JUSTIFIED[text.anchor]
    return (
        f'label={label([text.text], ending)} pos="{text.x + shift:.1f},{-text.y:.1f}" fontsize={text.size:g} '
        f'fontname="Arial{" Bold" if text.bold else ""}" fontcolor="{text.fill}"'
    )


def _operations(shape: Box | Curve | Polygon) -> str:
    """In the xdot language."""
    match shape:
        case Box():
            return f"{_pen(shape.stroke or '#ffffff00')} C 7 -{shape.fill} b {_points(_outline(shape))}"
        case Curve(points, stroke, width, dashed):
            return f"{_pen(stroke, width, dashed=dashed)} B {_points(points)}"
        case Polygon(points, fill):
            return f"{_pen('#ffffff00')} C 7 -{fill} P {_points(points)}"


def _pen(colour: str, width: float = 1, *, dashed: bool = False) -> str:
    style = f"{'dashed' if dashed else 'solid'},setlinewidth({width:.1f})"
    return f"S {len(style)} -{style} c {len(colour)} -{colour}"


def _points(points: Sequence[Point]) -> str:
    return f"{len(points)} " + " ".join(f"{x:.1f} {-y:.1f}" for x, y in points)


def _outline(box: Box) -> list[Point]:
    """The box as Bézier segments: a corner, a side, a corner, and so on."""
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    corners = ((left, top, 0, -1), (right, top, 1, 0), (right, bottom, 0, 1), (left, bottom, -1, 0))
    radius, handle = box.radius, 0.45 * box.radius
    points: list[Point] = []
    for x, y, dx, dy in corners:  # arriving in the direction (dx, dy), and turning right
        before, after = (x - dx * radius, y - dy * radius), (x - dy * radius, y + dx * radius)
        bend = [(x - dx * handle, y - dy * handle), (x - dy * handle, y + dx * handle)]
        points += [before, before, *bend, after, after]
    return [*points[1:], points[1], points[1]]
