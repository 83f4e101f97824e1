"""Finishes Graphviz's SVG: writes the text, adds what the page's script reads, and drops the ids."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from kg.web.diagram import Diagram
from kg.web.graphviz import Cell, Grid
from kg.web.lettering import shown

_NAMESPACE = "http://www.w3.org/2000/svg"
_LINK = "{http://www.w3.org/1999/xlink}href"


def finished(drawn: bytes, content: Diagram | Grid, cells: Sequence[Cell], title: str) -> str:
    """`cells` are those that were left blank. Graphviz has drawn each as a link to its place among them."""
    root = fromstring(drawn.replace(f'xmlns="{_NAMESPACE}"'.encode(), b""))
    root.attrib |= {side: root.attrib[side].removesuffix("pt") for side in ("width", "height")}
    root.attrib |= {"xmlns": _NAMESPACE, "font-family": "Arial, Helvetica, sans-serif"}
    root.attrib |= {"role": "group", "aria-label": title}
    for group in [root[0], *root[0].findall("g[@class]")]:
        number = group.attrib.pop("id")
        group[:] = [child for child in group if child.tag != "title"]
        if isinstance(content, Diagram) and group is not root[0]:
            _describe(group, content, int(number))
        _fill_in(group, cells)
    return tostring(root, "unicode")


def _describe(group: Element, diagram: Diagram, number: int) -> None:
    data: dict[str, float | None]
    if group.get("class") == "node":
        node = list(diagram.nodes.values())[number]
        tooltip, data = shown(node.name), {"node": number, "activity": node.activity}
    else:
        edge = diagram.edges[number]
        ends = {"from": diagram.numbers[edge.source], "to": diagram.numbers[edge.target]}
        tooltip, data = edge.tooltip, {**ends, **edge.data}
        if edge.hidden:
            group.set("display", "none")
    group.attrib |= {f"data-{name}": str(value) for name, value in data.items() if value is not None}
    if tooltip:
        SubElement(group, "title").text = tooltip


def _fill_in(group: Element, cells: Sequence[Cell]) -> None:
    """Cells with the same tooltip, such as a column of the heat map, become one mark."""
    links = group.findall("g/a")
    group[:] = [child for child in group if child.find("a") is None]
    marks: dict[tuple[str, int | None], Element] = {("", None): group}
    for link in links:
        cell = cells[int(link.attrib[_LINK])]
        if (key := (cell.tooltip, cell.activity)) not in marks:
            marks[key] = SubElement(group, "g", {"class": "mark"})
            SubElement(marks[key], "title").text = cell.tooltip
            if cell.activity is not None:
                marks[key].set("data-activity", str(cell.activity))
        corners = [corner.split(",") for corner in link[0].attrib["points"].split()]
        (left, bottom), (right, top) = map(float, corners[0]), map(float, corners[2])
        if cell.fill:
            outline = f"M{left:g} {top:g}H{right:g}V{bottom:g}H{left:g}z"
            SubElement(marks[key], "path", d=outline, fill=cell.fill)
        if cell.stroke:
            marks[key][-1].set("stroke", cell.stroke)
        if cell.text:
            marks[key].append(_text(cell, left, right, (top + bottom) / 2))


def _text(cell: Cell, left: float, right: float, middle: float) -> Element:
    places = {"left": (left, "start"), "center": ((left + right) / 2, "middle"), "right": (right, "end")}
    x, anchor = places[cell.align]
    text = Element("text", x=f"{x:.1f}", y=f"{middle + 0.35 * cell.size:.1f}", fill=cell.ink)
    text.attrib |= {"font-size": str(cell.size), "text-anchor": anchor}
    if cell.bold:
        text.set("font-weight", "bold")
    if not cell.text.isascii():  # it may run from right to left
        text.set("unicode-bidi", "plaintext")
    text.text = cell.text
    return text
