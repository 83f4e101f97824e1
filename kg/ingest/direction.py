"""Whether a file runs oldest or newest first. In the latter, rows with equal times are read bottom up."""

import collections
import dataclasses
import itertools
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Ints

_CLEARLY = 9  # times as many steps one way as the other
_ROW = 0xFFFF_FFFF  # the bits of the column `order` that count rows; those above them count pieces


class _Row(NamedTuple):
    time: int
    case: object


@dataclasses.dataclass(frozen=True)
class Direction:
    """How time moves from row to row in consecutive pieces of one file. These add up, in file order."""

    pieces: tuple[int, ...]
    ends: tuple[_Row, ...]  # the first and the last, unless there are no rows
    steps: collections.Counter[tuple[bool, int]]  # by whether they stay within a case, and their sign

    @classmethod
    def of(cls, piece: int, events: pa.Table) -> Self:
        if "timestamp fold" in events.column_names:  # a repeated hour steps back either way
            events = events.filter(arrays.numpy(events["timestamp fold"]) == 0)
        if not len(events):
            return cls((piece,), (), collections.Counter())
        time, case = arrays.numpy(events["timestamp"]), arrays.encoded(events["case"])
        traces = [arrays.numpy(events["trace"])] if "trace" in events.column_names else []
        within = ~arrays.changes(arrays.numpy(case.indices), *traces)[1:]
        steps: collections.Counter[tuple[bool, int]] = collections.Counter()
        for sign, moves in ((1, time[1:] > time[:-1]), (-1, time[1:] < time[:-1])):
            steps[True, sign] = int(np.count_nonzero(moves & within))
            steps[False, sign] = int(np.count_nonzero(moves & ~within))
        ends = (_Row(int(time[at]), (case[at].as_py(), *(trace[at] for trace in traces))) for at in (0, -1))
        return cls((piece,), tuple(ends), steps)

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        steps = sum((part.steps for part in parts), collections.Counter[tuple[bool, int]]())
        ends = [part.ends for part in parts if part.ends]
        for (_, last), (first, _) in itertools.pairwise(ends):
            steps[first.case == last.case, (first.time > last.time) - (first.time < last.time)] += 1
        pieces = tuple(piece for part in parts for piece in part.pieces)
        return cls(pieces, (ends[0][0], ends[-1][1]) if ends else (), steps)

    def is_newest_first(self, *, has_traces: bool) -> bool:
        """Cases must step back, if they step at all, and a few that do cannot outweigh the whole file.

        The order of a file's traces says nothing of the order within them.
        """
        back, forth = self.steps[True, -1], self.steps[True, 1]
        between = 0 if has_traces else self.steps[False, -1]
        return back >= _CLEARLY * forth and _CLEARLY * back + between / _CLEARLY > self.steps[False, 1]


def oldest_first(order: Ints, newest_first: Iterable[Direction]) -> Ints:
    """The column `order` with these files read bottom up, and the older of them before the newer."""
    files = sorted(newest_first, key=lambda file: file.ends[-1].time)
    if not (pieces := [piece for file in files for piece in reversed(file.pieces)]):
        return order
    piece = order >> 32
    places = np.full(max(piece.max(initial=0), *pieces) + 1, -1)
    places[pieces] = sorted(pieces)
    return np.where(places[piece] < 0, order, places[piece] << 32 | ~order & _ROW)
