"""From parsed JSON to cells of text."""

import functools
import itertools
import json
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kg import arrays, limits
from kg.arrays import Ints
from kg.sources.raw import Paths
from kg.sources.table import positional

# Numbers are parsed to bytes, which keeps their digits and tells them from strings.
decoder = functools.partial(
    json.JSONDecoder, parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, strict=False
)
_TYPES: dict[object, int] = {
    kind: code for code, kind in enumerate([str, bytes, bool, dict, list, type(None)])
}


class JsonCells:
    """Every scalar of the objects, with its line and its dotted path."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.paths = Paths(file)
        self.text: set[int] = set()
        self.keys: list[Ints] = [np.arange(0)]
        self.lines: list[Ints] = [np.arange(0)]
        self.values = [arrays.strings([])]
        self._before = 1  # the length of those lists before the last objects

    def take_back(self) -> None:
        """Forget the objects that were added last."""
        del self.keys[self._before :], self.lines[self._before :], self.values[self._before :]

    def add(self, objects: list[Any], lines: Ints) -> int:
        """Take the objects apart a level at a time, so that no Python code runs for each of them.

        Returns the number of their keys.
        """
        level = [self._members(objects, np.zeros(len(objects), np.int64), lines)]
        self._before, keys = len(self.values), len(level[0][0])
        for _ in range(limits.NESTING):
            values, paths, lines = (np.concatenate(part) for part in zip(*level, strict=True))
            types = np.fromiter(map(_TYPES.__getitem__, map(type, values)), np.int8, len(values))
            level = []
            for kind, code in _TYPES.items():
                if not len(at := np.flatnonzero(types == code)):
                    continue
                if kind is dict:
                    level.append(self._members(values[at].tolist(), paths[at], lines[at]))
                    keys += len(level[-1][0])
                elif kind is list:
                    level.append(items(values[at].tolist(), paths[at], lines[at]))
                elif kind is not type(None):
                    self._keep(kind, values[at].tolist(), paths[at], lines[at])
            if not level:
                return keys
        raise limits.nested_too_deeply(self.file, lines[at[0]] if len(at) else lines[0])

    def _keep(self, kind: object, values: list[Any], paths: Ints, lines: Ints) -> None:
        if kind is str:
            text = arrays.strings(values)
            self.text.update(np.flatnonzero(np.bincount(paths)).tolist())
        elif kind is bytes:
            text = positional(arrays.strings(list(map(bytes.decode, values))))
        else:
            text = pa.array(np.array(values)).cast(pa.string())
        self.values.append(text)
        self.keys.append(paths)
        self.lines.append(lines)

    def _members(self, objects: list[Any], paths: Ints, lines: Ints) -> tuple[NDArray[Any], Ints, Ints]:
        values, outer, lines = items(list(map(dict.values, objects)), paths, lines)
        keys = arrays.strings(list(itertools.chain.from_iterable(objects))).dictionary_encode()
        names = [name.strip() or "unnamed" for name in keys.dictionary.to_pylist()]
        return values, self.paths.extended(outer, arrays.numpy(keys.indices), names), lines


def items(lists: list[Any], paths: Ints, lines: Ints) -> tuple[NDArray[Any], Ints, Ints]:
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    values = np.fromiter(itertools.chain.from_iterable(lists), object, int(sizes.sum()))
    return values, np.repeat(paths, sizes), np.repeat(lines, sizes)
