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

from kg import limits, progress
from kg.arrays import Ints
from kg.errors import InputError
from kg.files import BLOCK, File, Span, line_end
from kg.sources.in_file import InFile
from kg.sources.json_cells import JsonCells, decoder
from kg.sources.protocol import Match, Piece, Request
from kg.sources.raw import EMPTY_ROWS, BadRow, Raw, spread

_decode = decoder().decode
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
    data, cells = span.utf8(), JsonCells(span.file.name)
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
            pairs = decoder(object_pairs_hook=list).decode(text.decode())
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
        decode = decoder(object_pairs_hook=self._object).decode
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
