"""Hints for the layout of a map: which edges run upwards, and which unconnected parts go below others."""

import graphlib
from collections.abc import Hashable, Mapping, Sequence

from kg.web.diagram import Diagram, Edge

_Numbered = Mapping[int, Edge]
_PARTS_IN_A_ROW = 4


def stacked(diagram: Diagram, turned: set[int]) -> list[tuple[int, int]]:
    """Pairs of nodes, by number, to tie one above the other, so that parts fill rows below the first.

    Graphviz would put all parts side by side, and its `pack` loses the labels of some parts' edges.
    """
    part_of = dict(diagram.numbers)
    for edge in diagram.edges:
        kept, merged = sorted((part_of[edge.source], part_of[edge.target]))
        part_of = {key: kept if part == merged else part for key, part in part_of.items()}
    rows = _rows(_between(diagram.edges), turned)
    from_top: dict[int, list[int]] = {}
    for key in sorted(diagram.nodes, key=lambda key: (part_of[key], rows.get(key, 0))):
        from_top.setdefault(part_of[key], []).append(diagram.numbers[key])
    parts = list(from_top.values())
    above = parts[:1] * _PARTS_IN_A_ROW + parts[1:]
    return [(upper[-1], lower[0]) for upper, lower in zip(above, parts[1:], strict=False)]


def upward(edges: Sequence[Edge]) -> set[int]:
    """Of edges in order of importance, the places of those to turn so that no cycle is left.

    Graphviz would turn any edge of a cycle, however important.
    Putting first a tree that grows from the start reads best, unless that stretches the map.

    >>> upward([Edge("b", "a"), Edge("a", "b"), Edge("start", "a")])
    {0}
    """
    between = _between(edges)
    from_start, by_importance = _closing_cycles(_tree(between) | between), _closing_cycles(between)
    stretched = _length(between, from_start) > 1.25 * _length(between, by_importance)
    return by_importance if stretched else from_start


def _between(edges: Sequence[Edge]) -> dict[int, Edge]:
    return {at: edge for at, edge in enumerate(edges) if edge.source != edge.target}


def _tree(edges: _Numbered) -> dict[int, Edge]:
    """Grows from the nodes that nothing leads to, always by the most important edge to a new node."""
    reached = {edge.source for edge in edges.values()} - {edge.target for edge in edges.values()}
    tree = {}
    while branches := [at for at, e in edges.items() if e.source in reached and e.target not in reached]:
        tree[branches[0]] = edges[branches[0]]
        reached.add(edges[branches[0]].target)
    return tree


def _closing_cycles(edges: _Numbered) -> set[int]:
    below = {end: {end} for edge in edges.values() for end in (edge.source, edge.target)}
    closing = set()
    for at, edge in edges.items():
        if edge.source in below[edge.target]:
            closing.add(at)
            continue
        for descendants in below.values():
            if edge.source in descendants:
                descendants |= below[edge.target]
    return closing


def _length(edges: _Numbered, turned: set[int]) -> int:
    """The rows that the edges cross, weighted."""
    rows = _rows(edges, turned)
    return sum(edge.pull * abs(rows[edge.source] - rows[edge.target]) for edge in edges.values())


def _rows(edges: _Numbered, turned: set[int]) -> dict[Hashable, int]:
    """The row of each node that has an edge, if each is as high as it can be."""
    above: dict[Hashable, list[Hashable]] = {}
    for at, edge in edges.items():
        upper, lower = (edge.target, edge.source) if at in turned else (edge.source, edge.target)
        above.setdefault(lower, []).append(upper)
    rows: dict[Hashable, int] = {}
    for node in graphlib.TopologicalSorter(above).static_order():
        rows[node] = max((rows[upper] + 1 for upper in above.get(node, ())), default=0)
    return rows
