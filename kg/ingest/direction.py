"""Whether a file runs oldest or newest first. In the latter, rows with equal times are read bottom up."""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.execution.sites import Parts
from kg.execution.totals import total

_CLEARLY = 9  # times as many steps one way as the other
_ROW = 0xFFFF_FFFF  # the bits of the column `order` that count rows; those above them count pieces


class _Row(NamedTuple):
    times: Ints
    case: object


@dataclasses.dataclass(frozen=True)
class Direction:
    """How time moves from row to row in consecutive pieces of one file. These add up, in file order."""

    pieces: tuple[int, ...]
    ends: tuple[_Row, ...]  # the first and the last, unless there are no rows
    steps: collections.Counter[tuple[bool, int]]  # by whether they stay within a case, and their sign

    @classmethod
    def of(cls, piece: int, events: pa.Table) -> Self:
        if not len(events := _unrepeated(events)):
            return cls((piece,), (), collections.Counter())
        times, keys = _times(events), _case_keys(events)
        signs, within = _signs(times), ~arrays.changes(*keys)[1:]
        steps: collections.Counter[tuple[bool, int]] = collections.Counter()
        for sign in (1, -1):
            steps[True, sign] = int(np.count_nonzero((signs == sign) & within))
            steps[False, sign] = int(np.count_nonzero((signs == sign) & ~within))
        ends = (
            _Row(times[:, at].copy(), (events["case"][at].as_py(), *(trace[at] for trace in keys[1:])))
            for at in (0, -1)
        )
        return cls((piece,), tuple(ends), steps)

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        steps = sum((part.steps for part in parts), collections.Counter[tuple[bool, int]]())
        ends = [part.ends for part in parts if part.ends]
        for (_, last), (first, _) in itertools.pairwise(ends):
            steps[first.case == last.case, int(_signs(np.column_stack([last.times, first.times]))[0])] += 1
        pieces = tuple(piece for part in parts for piece in part.pieces)
        return cls(pieces, (ends[0][0], ends[-1][1]) if ends else (), steps)

    @property
    def may_be_newest_first(self) -> bool:
        """Cases must step back, if they step at all, and a few that do cannot outweigh the whole file."""
        back, forth = self.steps[True, -1], self.steps[True, 1]
        between = self.steps[False, -1] / _CLEARLY - self.steps[False, 1]
        return back >= _CLEARLY * forth and _CLEARLY * back + between > 0


def newest_first(files: Iterable[Direction], events: Parts[pa.Table]) -> list[Direction]:
    """The files that run newest first, judged together, since they may be pages of one export.

    Only whole cases show it: a file may list the newest case first, and the steps of each in order. Nor is a
    back-dated row enough. So most cases must step back, or some while hardly any row is later than the last.
    """
    if not (likely := [file for file in files if file.may_be_newest_first]):
        return []
    seen = total(events.map(partial(_steps_in_cases, files=likely), "Surveying the order"))
    later = sum(file.steps[True, 1] + file.steps[False, 1] for file in likely)
    is_clear = 2 * seen["back"] > seen["cases"] or seen["back"] >= _CLEARLY * later
    return likely if is_clear and seen["back"] >= max(2, _CLEARLY * seen["forth"]) else []


def oldest_first(order: Ints, turned: Iterable[Direction]) -> Ints:
    """The column `order` with these files read bottom up, and the older of them before the newer."""
    files = sorted(turned, key=lambda file: file.ends[-1].times[0])
    if not (pieces := [piece for file in files for piece in reversed(file.pieces)]):
        return order
    piece = order >> 32
    places = np.full(max(piece.max(initial=0), *pieces) + 1, -1)
    places[pieces] = sorted(pieces)
    return np.where(places[piece] < 0, order, places[piece] << 32 | ~order & _ROW)


def _steps_in_cases(events: pa.Table, files: Sequence[Direction]) -> collections.Counter[str]:
    """How often time goes `back` and `forth` to a case's next row in its file, and the `cases` with one."""
    events = _unrepeated(events)
    order = arrays.numpy(events["order"])
    numbers = np.zeros(max((order >> 32).max(initial=0), *(max(file.pieces) for file in files)) + 1, np.int32)
    for number, file in enumerate(files, 1):
        numbers[list(file.pieces)] = number
    keys = [numbers[order >> 32], *_case_keys(events)]
    rows = np.lexsort([order, *keys])
    rows = rows[keys[0][rows] > 0]
    opens = arrays.changes(*(key[rows] for key in keys))
    signs = _signs(_times(events)[:, rows])[~opens[1:]]
    return collections.Counter(
        back=int((signs < 0).sum()), forth=int((signs > 0).sum()), cases=int((opens[:-1] & ~opens[1:]).sum())
    )


def _unrepeated(events: pa.Table) -> pa.Table:
    """Without the rows of a repeated hour, which step back either way."""
    has_folds = "timestamp fold" in events.column_names
    return events.filter(arrays.numpy(events["timestamp fold"]) == 0) if has_folds else events


def _case_keys(events: pa.Table) -> list[Ints]:
    traces = [arrays.numpy(events["trace"])] if "trace" in events.column_names else []
    return [arrays.numpy(arrays.encoded(events["case"]).indices), *traces]


def _times(events: pa.Table) -> Ints:
    """A row of the ends, and one of the starts if there are any."""
    end = events["timestamp"]
    starts = [pc.coalesce(events["start_timestamp"], end)] if "start_timestamp" in events.column_names else []
    return np.stack([arrays.numpy(column) for column in (end, *starts)])


def _signs(times: Ints) -> Ints:
    """1 or -1 where start and end both move on or back. A file may be sorted by either."""
    before, after = times[:, :-1], times[:, 1:]
    return np.subtract((after > before).all(axis=0), (after < before).all(axis=0), dtype=np.int8)
