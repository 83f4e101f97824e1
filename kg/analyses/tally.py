"""Counts and sums per key that add up exactly across partitions, in any order."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from kg.arrays import Floats, Ints, Mask, run_starts

_LIMB = 32  # 64-bit amounts are summed in halves, which leaves room for 2**31 of them per key


@dataclasses.dataclass(frozen=True)
class Tally:
    """How often each combination of integer keys occurs, with a row per combination in key order.

    >>> tally = Tally.of(np.array([2, 1, 2]), np.array([5, 7, 5]), amounts=[np.array([10, 20, 30])])
    >>> tally.keys[0].tolist(), tally.counts.tolist(), tally.sums(0).tolist()
    ([1, 2], [1, 2], [20.0, 40.0])
    """

    keys: tuple[Ints, ...]
    counts: Ints
    limbs: tuple[Ints, ...] = ()  # for each amount, the sums of its high and of its low halves

    @classmethod
    def of(cls, *keys: Ints, amounts: Sequence[Ints] = ()) -> Self:
        """Count the rows of the key columns, and sum each column of non-negative 64-bit amounts."""
        halves = [half for amount in amounts for half in (amount >> _LIMB, amount & (1 << _LIMB) - 1)]
        return cls._grouped(keys, None, [half.view(np.int64) for half in halves])

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        keys = [np.concatenate(key) for key in zip(*(part.keys for part in parts), strict=True)]
        limbs = (np.concatenate(limb) for limb in zip(*(part.limbs for part in parts), strict=True))
        return cls._grouped(keys, np.concatenate([part.counts for part in parts]), limbs)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Mask | Ints) -> Self:
        """Some rows, which must stay in order."""
        keys, limbs = (tuple(column[rows] for column in columns) for columns in (self.keys, self.limbs))
        return type(self)(keys, self.counts[rows], limbs)

    def sums(self, amount: int) -> Floats:
        high, low = self.limbs[2 * amount : 2 * amount + 2]
        return high.astype(np.float64) * 2.0**_LIMB + low

    def by(self, *keys: Ints) -> Self:
        """The same counts under other keys, given for each row."""
        return self._grouped(keys, self.counts, self.limbs)

    def dense(self, size: int) -> Ints:
        """The count for each value 0..size-1 of the first key."""
        return _added(self.keys[0], self.counts, size)

    def find(self, *keys: Ints) -> Ints:
        """The row of each combination, or -1."""
        if not len(self):
            return np.full(len(keys[0]), -1)
        grid, cells = self._index
        wanted = grid.cells(keys)
        rows = np.minimum(np.searchsorted(cells, wanted), len(self) - 1)
        return np.where(grid.holds(keys) & (cells[rows] == wanted), rows, -1)

    def at(self, *keys: Ints) -> Ints:
        """The count of each combination, 0 included."""
        return np.append(self.counts, 0)[self.find(*keys)]

    @functools.cached_property
    def _index(self) -> tuple["_Grid", Ints]:
        grid = _Grid.around(self.keys)
        return grid, grid.cells(self.keys)

    @classmethod
    def _grouped(cls, keys: Sequence[Ints], counts: Ints | None, limbs: Iterable[Ints]) -> Self:
        """Add up the rows with equal keys; with no counts, each row counts once."""
        rows = len(keys[0])
        if not rows:
            return cls(tuple(keys), np.zeros(0, np.int64), tuple(limbs))
        grid = _Grid.around(keys)
        if grid.size <= 2 * rows:
            cells = grid.cells(keys)
            counts = np.bincount(cells) if counts is None else _added(cells, counts, grid.size)
            used = np.flatnonzero(counts)
            sums = tuple(_added(cells, limb, grid.size)[used] for limb in limbs)
            return cls(grid.keys(used), counts[used], sums)
        if grid.size >= 2**63:
            order = np.lexsort(keys[::-1])
            firsts = run_starts(*(key[order] for key in keys))
        elif counts is None and not limbs:
            used, counts = np.unique(grid.cells(keys), return_counts=True)
            return cls(grid.keys(used), counts)
        else:
            cells = grid.cells(keys)
            # Counted rows come in sorted runs, which the stable sort only has to merge.
            order = np.argsort(cells, stable=counts is not None)
            firsts = run_starts(cells[order])
        counts = np.diff(firsts, append=rows) if counts is None else np.add.reduceat(counts[order], firsts)
        sums = tuple(np.add.reduceat(limb[order], firsts) for limb in limbs)
        return cls(tuple(key[order[firsts]] for key in keys), counts, sums)


@dataclasses.dataclass(frozen=True)
class _Grid:
    """The box around some keys. Numbering its cells turns several key columns into one."""

    lows: tuple[int, ...]
    shape: tuple[int, ...]
    dtypes: tuple[np.dtype[Any], ...]

    @classmethod
    def around(cls, keys: Sequence[Ints]) -> Self:
        lows = tuple(int(key.min()) for key in keys)
        shape = tuple(int(key.max()) - low + 1 for key, low in zip(keys, lows, strict=True))
        return cls(lows, shape, tuple(key.dtype for key in keys))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def cells(self, keys: Sequence[Ints]) -> Ints:
        cells = np.zeros(len(keys[0]), np.int64)
        for key, low, side in zip(keys, self.lows, self.shape, strict=True):
            cells *= side
            cells += (key - low).astype(np.int64, copy=False)
        return cells

    def keys(self, cells: Ints) -> tuple[Ints, ...]:
        offsets = zip(np.unravel_index(cells, self.shape), self.lows, self.dtypes, strict=True)
        return tuple(offset.astype(dtype) + low for offset, low, dtype in offsets)

    def holds(self, keys: Sequence[Ints]) -> Mask:
        sides = zip(keys, self.lows, self.shape, strict=True)
        return functools.reduce(np.logical_and, ((key >= low) & (key < low + n) for key, low, n in sides))


def _added(cells: Ints, values: Ints, size: int) -> Ints:
    sums = np.zeros(size, np.int64)
    np.add.at(sums, cells, values)
    return sums
