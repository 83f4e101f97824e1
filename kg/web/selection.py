"""Which part of a large model to show. These bounds are also what keeps a layout from taking long."""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from kg.web.lettering import percent

Item = TypeVar("Item")


@dataclasses.dataclass(frozen=True)
class Detail:
    name: str
    nodes: int
    edges: int
    edges_per_node: float

    def most_edges(self, nodes: int) -> int:
        return min(self.edges, max(20, round(nodes * self.edges_per_node)))


MAIN = Detail("Main paths", nodes=26, edges=48, edges_per_node=1.7)
MORE = Detail("More detail", nodes=36, edges=68, edges_per_node=6)


def strongest(
    edges: Iterable[Item], ends: Callable[[Item], tuple[Hashable, Hashable]], most: int
) -> list[Item]:
    """Of edges in order of strength: each node's best way in, its best way out, then the best of the rest.

    >>> strongest(["ab", "ba", "aa", "bb", "bc"], tuple, 4)
    ['ab', 'ba', 'aa', 'bc']
    """
    edges = list(edges)
    way_in: dict[Hashable, int] = {}
    way_out: dict[Hashable, int] = {}
    for at, (source, target) in enumerate(map(ends, edges)):
        if source != target:
            way_out.setdefault(source, at)
            way_in.setdefault(target, at)
    wanted = dict.fromkeys([*way_in.values(), *way_out.values(), *range(len(edges))])
    return [edges[at] for at in sorted(list(wanted)[:most])]


def fairly(items: Sequence[Item], group: Callable[[Item], Hashable], most: int) -> list[Item]:
    """Every group's first item, then every group's second, and so on; in their own order.

    >>> fairly(["a1", "a2", "a3", "b1"], lambda item: item[0], 3)
    ['a1', 'a2', 'b1']
    """
    counters: dict[Hashable, Iterator[int]] = collections.defaultdict(itertools.count)
    turns = [(next(counters[group(item)]), at) for at, item in enumerate(items)]
    return [items[at] for at in sorted(at for _, at in sorted(turns)[:most])]


def omitted(parts: Mapping[str, tuple[int, int]], covering: tuple[int, int, str] | None = None) -> str:
    """A sentence on how much is shown and hidden, or nothing if it is all there.

    >>> omitted({"activities": (3, 3), "paths": (2, 9)}, (80, 100, "steps"))
    'Showing 2 of 9 paths (7 hidden), which cover 80% of the steps.'
    """
    cut = [
        f"{n:,} of {total:,} {noun} ({total - n:,} hidden)" for noun, (n, total) in parts.items() if n < total
    ]
    cover = f", which cover {percent(*covering[:2])} of the {covering[2]}" if covering else ""
    return f"Showing {' and '.join(cut)}{cover}." if cut else ""
