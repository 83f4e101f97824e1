"""JSON Lines. Arrow's reader rounds numbers and refuses a key whose type varies, so `json` parses."""

import collections
import functools
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kg import arrays, limits, progress
from kg.arrays import Ints
from kg.errors import InputError
from kg.files import BLOCK, File, Span, line_end
from kg.sources.in_file import InFile
from kg.sources.protocol import Match, Piece, Request
from kg.sources.raw import EMPTY_ROWS, BadRow, Paths, Raw, spread
from kg.sources.table import positional

# Numbers are parsed to bytes, which keeps their digits and tells them from strings. Objects are parsed to
# tuples of pairs, since a dict would keep only the last value of a repeated key.
_decode = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=str.encode,
    parse_float=str.encode,
    parse_constant=str.encode,
    strict=False,
).decode
_TYPES: dict[object, int] = {
    kind: code for code, kind in enumerate([str, bytes, bool, tuple, list, type(None)])
}
_PIECE = 16 << 20  # on their way to columns, cells take several times the room of their text
_REPEATED = "Objects in {} repeat the key {!r}: all its values are kept."
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class JsonLines(InFile):
    format = "JSON Lines"
    suffixes = (".jsonl", ".ndjson", ".json")
    signature = rb'\s*(\[\s*)?\{\s*"'

    @classmethod
    def match(cls, given: object) -> Match:
        is_below_a_banner = isinstance(given, File) and re.search(rb'\n\{\s*"[^"]', given.head)
        return super().match(given) or (Match.POSSIBLE if is_below_a_banner else Match.NO)

    def pieces(self, request: Request) -> list[Piece]:
        if re.match(rb"\s*(\[\s*\{|\{\s*[\r\n])", self.file.head):
            raise InputError(
                f"{self.file.name} is one JSON document, not JSON Lines. Put each event on a line of its "
                "own, as `jq -c '.[]'` does."
            )
        file, size = self.unpacked(request), min(request.size or _PIECE, _PIECE)
        encoding = request.encoding(file)
        spans = file.spans(encoding, size, lambda data, _, at: line_end(data, at))
        return [functools.partial(read, span) for span in spans]


def read(span: Span) -> Raw:
    data, cells = span.utf8(), _Cells(span.file.name)
    kept, bad_rows, line = [np.arange(0)], [], span.line
    with progress.step(f"Parsing {span.file.name}", len(data)) as advance:
        for block in _blocks(data):
            texts = block.splitlines()
            lines = line + np.flatnonzero(np.fromiter(map(len, map(bytes.strip, texts)), np.int64))
            line += len(texts)
            texts = list(filter(bytes.strip, texts))
            objects = None if _SURROGATE.search(block) else _all_at_once(texts)
            if objects is None:
                objects = list(map(_object_or_fault, texts))
                bad = np.array([isinstance(found, str) for found in objects])
                for at in np.flatnonzero(bad):
                    bad_rows.append(BadRow(span.file.name, int(lines[at]), objects[at], texts[at].decode()))
                objects, lines = list(itertools.compress(objects, ~bad)), lines[~bad]
            cells.add(objects, lines)
            kept.append(lines)
            advance(len(block))

    lines = np.concatenate(kept)
    rows = np.searchsorted(lines, np.concatenate(cells.lines))
    names, values = cells.paths.names, pa.concat_arrays(cells.values)
    return Raw(
        file=span.file.name,
        columns=spread(span.file.name, names, np.concatenate(cells.keys), rows, values, len(lines)),
        lines=lines,
        bad_rows=tuple(bad_rows),
        left_out=collections.Counter({EMPTY_ROWS: line - span.line - len(lines) - len(bad_rows)}),
        notes=(*span.notes, *(_REPEATED.format(span.file.name, name) for name in cells.repeated())),
        datatypes={name: "string" if code in cells.text else "number" for code, name in enumerate(names)},
    )


def _blocks(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        stop = line_end(data, start + BLOCK)
        yield data[start:stop]
        start = stop


def _all_at_once(texts: list[bytes]) -> list[Any] | None:
    """Every line's object from one call of the parser, if every line holds exactly one."""
    try:
        wrapped = _decode((b"[[" + b"],[".join(texts) + b"]]").decode()) if texts else []
        objects = list(itertools.chain.from_iterable(wrapped))
    except (ValueError, TypeError, RecursionError):
        return None
    sound = len(wrapped) == len(objects) == len(texts) and set(map(type, objects)) <= {tuple}
    return objects if sound else None


def _object_or_fault(text: bytes) -> tuple[Any, ...] | str:
    try:
        found = _decode(text.decode())
        if _SURROGATE.search(text):
            json.dumps(found, ensure_ascii=False, default=bytes.decode).encode()
    except json.JSONDecodeError as error:
        return f"it is not JSON ({error.msg.removesuffix(' at')} at character {error.pos + 1})"
    except UnicodeEncodeError:
        return "it holds half of a surrogate pair, which is no character"
    except RecursionError:
        return f"values are nested deeper than the limit of {limits.NESTING} levels"
    return found if isinstance(found, tuple) else "it is not a JSON object"


class _Cells:
    """Every scalar of the objects, with its line and its dotted path."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.paths = Paths(file)
        self.text: set[int] = set()
        self.keys: list[Ints] = [np.arange(0)]
        self.lines: list[Ints] = [np.arange(0)]
        self.values = [arrays.strings([])]
        self._repeats: list[tuple[int, str]] = []

    def repeated(self) -> list[str]:
        """The keys to which some object gives different values, in the order of the lines."""
        return list(dict.fromkeys(name for _, name in sorted(self._repeats)))

    def add(self, objects: list[Any], lines: Ints) -> None:
        """Take the objects apart a level at a time, so that no Python code runs for each of them."""
        level = [self._members(objects, np.zeros(len(objects), np.int64), lines)]
        for _ in range(limits.NESTING):
            values, paths, lines = (np.concatenate(part) for part in zip(*level, strict=True))
            types = np.fromiter(map(_TYPES.__getitem__, map(type, values)), np.int8, len(values))
            level = []
            for kind, code in _TYPES.items():
                if not len(at := np.flatnonzero(types == code)):
                    continue
                if kind is tuple:
                    level.append(self._members(values[at].tolist(), paths[at], lines[at]))
                elif kind is list:
                    level.append(_items(values[at].tolist(), paths[at], lines[at]))
                elif kind is not type(None):
                    self._keep(kind, values[at].tolist(), paths[at], lines[at])
            if not level:
                return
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
        sizes = np.fromiter(map(len, objects), np.int64, len(objects))
        pairs = itertools.chain.from_iterable(itertools.chain.from_iterable(objects))
        keys, values = np.fromiter(pairs, object, 2 * int(sizes.sum())).reshape(-1, 2).T
        coded = arrays.strings(keys.tolist()).dictionary_encode()
        names, codes = coded.dictionary.to_pylist(), arrays.numpy(coded.indices)
        paths = self.paths.extended(np.repeat(paths, sizes), codes, [n.strip() or "unnamed" for n in names])
        lines = np.repeat(lines, sizes)

        members = np.repeat(np.arange(len(objects)) * len(names), sizes) + codes
        order = np.argsort(members, kind="stable")
        if (is_first := arrays.changes(members[order])).all():
            return values, paths, lines
        # Loggers often repeat a key with its value, which must not make two case ids of one.
        again, before = order[~is_first], order[np.flatnonzero(~is_first) - 1]
        try:
            is_same = values[again] == values[before]
        except RecursionError:
            raise limits.nested_too_deeply(self.file, lines[again[0]]) from None
        found, first = np.unique(paths[again[~is_same]], return_index=True)
        known = self.paths.names
        self._repeats += zip(lines[again[~is_same]][first].tolist(), (known[at] for at in found), strict=True)
        kept = np.delete(np.arange(len(values)), again[is_same])
        return values[kept], paths[kept], lines[kept]


def _items(lists: list[Any], paths: Ints, lines: Ints) -> tuple[NDArray[Any], Ints, Ints]:
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    values = np.fromiter(itertools.chain.from_iterable(lists), object, int(sizes.sum()))
    return values, np.repeat(paths, sizes), np.repeat(lines, sizes)
