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

# Numbers are parsed to bytes, which keeps their digits and tells them from strings.
_decoder = functools.partial(
    json.JSONDecoder, parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, strict=False
)
_decode = _decoder().decode
_TYPES: dict[object, int] = {
    kind: code for code, kind in enumerate([str, bytes, bool, dict, list, type(None)])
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
    kept, bad_rows, line, repeats = [np.arange(0)], [], span.line, _Repeats()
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
                objects, texts = (list(itertools.compress(each, ~bad)) for each in (objects, texts))
                lines = lines[~bad]
            if cells.add(objects, lines) < _most_keys(block):  # a repeated key may have lost a value
                cells.take_back()
                cells.add(repeats.objects(span.file.name, texts, lines), lines)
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
        notes=(*span.notes, *(_REPEATED.format(span.file.name, key) for key in repeats.keys)),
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
    sound = len(wrapped) == len(objects) == len(texts) and set(map(type, objects)) <= {dict}
    return objects if sound else None


def _object_or_fault(text: bytes) -> dict[str, Any] | str:
    try:
        found = _decode(text.decode())
        if _SURROGATE.search(text):
            pairs = _decoder(object_pairs_hook=list).decode(text.decode())
            json.dumps(pairs, ensure_ascii=False, default=bytes.decode).encode()
    except json.JSONDecodeError as error:
        return f"it is not JSON ({error.msg.removesuffix(' at')} at character {error.pos + 1})"
    except UnicodeEncodeError:
        return "it holds half of a surrogate pair, which is no character"
    except RecursionError:
        return f"values are nested deeper than the limit of {limits.NESTING} levels"
    return found if isinstance(found, dict) else "it is not a JSON object"


def _most_keys(block: bytes) -> int:
    """No fewer than the keys in this text: the colons that follow a quote or a space."""
    codes = np.frombuffer(block, np.uint8)
    before = codes[np.flatnonzero(codes[1:] == ord(":"))]
    return int(np.count_nonzero(before <= ord('"')))


class _Repeats:
    """A slower parser, which makes a list of a repeated key's different values."""

    def __init__(self) -> None:
        self.keys: dict[str, None] = {}

    def objects(self, file: str, texts: list[bytes], lines: Ints) -> list[Any]:
        decode = _decoder(object_pairs_hook=self._object).decode
        found: list[Any] = []
        try:
            found.extend(map(decode, map(bytes.decode, texts)))
        except RecursionError:  # in a value that the quick parser dropped
            raise limits.nested_too_deeply(file, lines[len(found)]) from None
        return found

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) == len(pairs):
            return found
        # Loggers often repeat a key with its value, which must not make two case ids of one.
        distinct: dict[str, dict[str, Any]] = collections.defaultdict(dict)
        for key, value in pairs:
            distinct[key][repr(value)] = value
        self.keys |= {key: None for key, values in distinct.items() if len(values) > 1}
        return {key: list(values.values()) for key, values in distinct.items()}


class _Cells:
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
                    level.append(_items(values[at].tolist(), paths[at], lines[at]))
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
        values, outer, lines = _items(list(map(dict.values, objects)), paths, lines)
        keys = arrays.strings(list(itertools.chain.from_iterable(objects))).dictionary_encode()
        names = [name.strip() or "unnamed" for name in keys.dictionary.to_pylist()]
        return values, self.paths.extended(outer, arrays.numpy(keys.indices), names), lines


def _items(lists: list[Any], paths: Ints, lines: Ints) -> tuple[NDArray[Any], Ints, Ints]:
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    values = np.fromiter(itertools.chain.from_iterable(lists), object, int(sizes.sum()))
    return values, np.repeat(paths, sizes), np.repeat(lines, sizes)
