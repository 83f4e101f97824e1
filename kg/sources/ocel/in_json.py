"""OCEL as JSON, of either version, parsed a batch of events or objects at a time."""

import codecs
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from kg import limits, progress
from kg.errors import InputError
from kg.files import File
from kg.sources.ocel import json_1, json_2
from kg.sources.ocel.json_2 import MemberColumns
from kg.sources.ocel.json_members import Members, members
from kg.sources.ocel.json_values import decode
from kg.sources.ocel.parts import OcelParts
from kg.sources.ocel.source import OcelFile, ascii_head
from kg.sources.protocol import Request
from kg.sources.raw import BadRow

_LINES = re.compile(rb"[^\n]*\}[ \t\r]*\n\s*\{")  # one whole object, and then another
_DECLARED = re.compile(rb'"ocel:(global-\w+|events|objects)"\s*:|"(object|event)Types"\s*:\s*\[\s*[]{]')
_LISTED = (rb'"(events|objects)"\s*:\s*\[\s*\{', rb'"id"\s*:', rb'"type"\s*:')
_AROUND_KEY = b" \t\r\n,:"
_WRONG_SHAPE = (TypeError, pa.ArrowInvalid, UnicodeEncodeError)


class OcelJson(OcelFile):
    format = "OCEL JSON"
    suffixes = (".jsonocel",)

    @classmethod
    def recognises(cls, file: File) -> bool:
        head = ascii_head(file).lstrip()
        if not head.startswith(b"{") or _LINES.match(head):
            return False
        return bool(_DECLARED.search(head)) or all(re.search(sign, head) for sign in _LISTED)

    def parse(self, parts: OcelParts, request: Request) -> None:
        with progress.step(f"Parsing {parts.file}", self.file.path.stat().st_size) as advance:
            blocks = _utf8(self.file, self.told_encoding(request), advance)
            for batch in members(parts.file, blocks):
                add, has_keys = json_2.SECTIONS.get(batch.section), b"".join(batch.gaps).strip(_AROUND_KEY)
                if add and not has_keys and (columns := MemberColumns.by_arrow(batch.texts)):
                    add(columns, parts, batch.lines)
                elif add or batch.section in json_1.SECTIONS:
                    _take(parts, batch, *_parsed(parts.file, batch))


def _utf8(file: File, encoding: str | None, advance: progress.Advance) -> Iterator[bytes]:
    encoding = encoding or json.detect_encoding(file.head)
    if encoding == "utf-8":
        blocks = file.blocks(advance)
        yield next(blocks).removeprefix(codecs.BOM_UTF8)
        yield from blocks
        return
    try:
        yield from map(str.encode, codecs.iterdecode(file.blocks(advance), encoding))
    except UnicodeError:
        raise _wrong_encoding(file.name, encoding) from None


def _wrong_encoding(where: str, encoding: str) -> InputError:
    return InputError(
        f"{where}: this is not {encoding} text. Name its encoding with --encoding, or save it as UTF-8."
    )


def _parsed(file: str, batch: Members) -> tuple[list[Any], list[Any]]:
    """The members' keys, which are null in a list, and the members."""
    keys = [key or b"null" for key in map(bytes.strip, batch.gaps, itertools.repeat(_AROUND_KEY))]
    try:
        found = decode((b"[[%b],[%b]]" % (b",".join(keys), b",".join(batch.texts))).decode())
    except ValueError:
        found = [[], []]
    if len(found[0]) != len(keys):
        for key, text, line in zip(keys, batch.texts, batch.lines.tolist(), strict=True):
            _check(file, line, key)
            _check(file, line, text)
    return found[0], found[1]


def _check(file: str, line: int, text: bytes) -> None:
    try:
        decode(text.decode())
    except json.JSONDecodeError as error:
        fault, near = error.msg.removesuffix(" at"), error.doc[max(error.pos - 30, 0) : error.pos + 30]
        raise InputError(
            f"{file}, line {line + error.lineno - 1}: this is not OCEL's JSON ({fault}, near {near!r}). "
            "Export the log again."
        ) from None
    except UnicodeDecodeError as error:
        line += text.count(b"\n", 0, error.start)
        raise _wrong_encoding(f"{file}, line {line}", "utf-8") from None


def _take(parts: OcelParts, batch: Members, keys: list[Any], found: list[Any]) -> None:
    """Add the members. If one has a shape that OCEL does not allow, halve the batch until it is found."""
    try:
        with parts.all_or_nothing():
            _add(parts, batch, keys, found)
    except _WRONG_SHAPE as error:
        if len(found) > 1:
            for half in (slice(len(found) // 2), slice(len(found) // 2, None)):
                rest = Members(batch.section, batch.texts[half], batch.gaps[half], batch.lines[half])
                _take(parts, rest, keys[half], found[half])
            return
        reason = f"it does not have the form that OCEL gives the members of {batch.section!r}"
        if isinstance(error, UnicodeEncodeError):
            reason = "it holds half of a surrogate pair, which is no character"
        text = (batch.gaps[0].lstrip(_AROUND_KEY) + batch.texts[0]).decode()
        parts.bad_rows.append(BadRow(parts.file, int(batch.lines[0]), reason, text))
        if len(parts.bad_rows) > limits.MISSHAPEN:
            first = parts.bad_rows[0]
            raise InputError(
                f"{parts.file} has more than {limits.MISSHAPEN:,} events or objects that cannot be read, "
                "which is the limit. Export the log again. "
                f"The first is on line {first.line}: {first.reason}."
            ) from None


def _add(parts: OcelParts, batch: Members, keys: list[Any], found: list[Any]) -> None:
    if add := json_2.SECTIONS.get(batch.section):
        add(MemberColumns.of(parts.file, found), parts, batch.lines)
    else:
        json_1.SECTIONS[batch.section](parts, keys, found, batch.lines)
