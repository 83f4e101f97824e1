"""A text log, as records: each is a line with its stack trace, or whatever else continues it."""

import codecs
import collections
import csv
import functools
import mmap
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits
from kg.arrays import Ints
from kg.errors import InputError
from kg.files import LINE_END, File, Span, count_lines
from kg.sources import header
from kg.sources.in_file import InFile
from kg.sources.protocol import Match, Piece, Request, Source
from kg.sources.raw import EMPTY_ROWS, Raw
from kg.sources.text.stamps import CLOCK, Stamp, begin_with, users_pattern

RECORD = "message"  # the one column
CONTINUATIONS = "lines that continue the one above"
ABOVE_RECORDS = "lines above the first record"
TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson")  # such a file has its messages in a column

_PIECE = 8 << 20
_SAMPLE = 1000  # lines
_TITLES = 10  # lines above a table's header
_NO_HEADING = re.compile(rf".{{61,}}|[\d\W]*\d[\d\W]*|.*(=|{CLOCK}|[\da-f]{{16}}).*")
_NAME = re.compile(r"(?i).*[._-](log|out|err|trc)([._-][\d._-]+)?(\.gz)?|(.*/)?(syslog|messages)\b.*")
_ROTATION = re.compile(r"(?i)(?:\.(\d{1,3})|[._-](\d{4}[\d._T-]*\d))(?=(?:\.log)?$)")
_UNINDENTED = r"(?:[^\sC.]|C(?:[^a]|a[^u]|au[^s]|$))"  # Java's "Caused by" and "... 3 more" continue a trace
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COLOURS = re.compile(rb"\x1b\[[\d;]*m")
_CONTROLS = bytes({*range(32)} - {*b"\t\r\n"})


class TextLog(InFile):
    format = "text"
    suffixes = (".log",)

    @classmethod
    def match(cls, given: object) -> Match:
        """Tables are called .log too, and logs are called anything."""
        if not isinstance(given, File) or given.suffix in TABLES:
            return Match.NO
        is_named = _NAME.fullmatch(given.name)
        if _is_binary(given):  # so that it is refused as such
            return Match.BY_NAME if is_named else Match.POSSIBLE
        if not (is_named or given.suffix == ".txt" or re.search(rb"\d:\d|\d{6}", given.head[:1000])):
            return Match.NO
        lines = _first_lines(given, "utf-16" if given.head.startswith(_WIDE_MARKS) else "utf-8")
        if _is_a_table(lines[: header.ROWS].to_pylist()) or begin_with(lines, r'\{\s*"').mean() >= 0.5:
            return Match.NO
        if is_named:
            return Match.BY_NAME
        return (
            Match.NO if not Stamp.of(lines) else Match.BY_NAME if given.suffix == ".txt" else Match.POSSIBLE
        )

    def pieces(self, request: Request) -> list[Piece]:
        if _is_binary(self.file):
            raise InputError(f"{self.file.name} is a binary file, not a log. Export it as text or as CSV.")
        file, size = self.unpacked(request), min(request.size or _PIECE, _PIECE)
        encoding = request.encoding(file)
        opening = _opening(file, encoding, request)
        spans = file.spans(encoding, size, lambda data, _, at: _record_start(data, at, opening))
        if spans[0].stop is None:
            return [*_streamed(spans[0], size, opening)]
        return [functools.partial(_read, span, opening) for span in spans]


def in_order(sources: list[Source]) -> list[Source]:
    """Rotated files from the oldest on, however they were given: a shell puts app.log before app.log.1."""
    if not all(isinstance(source, TextLog) for source in sources):
        return sources
    filled = [source for source in sources if source.files[0].head.strip()]  # a new one has no line yet
    return sorted(filled or sources, key=lambda source: rotation(source.files[0].name))


def rotation(name: str) -> tuple[str, int, str]:
    """A key that sorts the files of one log from the oldest on. It begins with what they share.

    >>> sorted(["app.log", "app.log.1", "app.log.10.gz", "app.log.2.gz"], key=rotation)
    ['app.log.10.gz', 'app.log.2.gz', 'app.log.1', 'app.log']
    """
    name = name.removesuffix(".gz")
    number, day = found.groups() if (found := _ROTATION.search(name)) else (None, None)
    return _ROTATION.sub("", name), -int(number or 0), day or "~"


def _first_lines(file: File, encoding: str) -> pa.Array:
    text = file.head.decode(encoding, "replace").removeprefix("\ufeff")
    return pc.utf8_slice_codeunits(arrays.between(*_lines(text.encode()))[:_SAMPLE], 0, 1000)


def _is_a_table(lines: list[str]) -> bool:
    """A row of headings comes before any time, and the rows below are about as wide."""
    if lines[0].isidentifier() and 2 * sum(" " in line.strip() for line in lines) < len(lines):
        return True  # of one column
    lines = [re.sub(r"(?<=:\d\d),(?=\d{3} )", ".", line) for line in lines]  # log4j's milliseconds
    timed = (at for at, line in enumerate(lines) if re.search(rf"{CLOCK}|\d{{6}}", line))
    for at in range(min(next(timed, len(lines)) + 1, len(lines) - 1, _TITLES)):
        for separator in ",;\t| " if not at and re.search(r"\d", "".join(lines)) else ",;\t|":
            names, *rows = csv.reader([line for line in lines[at:] if line] or [""], delimiter=separator)
            if len(names) > 1 and not any(map(_NO_HEADING.fullmatch, names)):
                alike = [len(names) in (len(row), len(row) - (not row[-1])) for row in rows]
                if sum(alike) >= (1 if separator == " " else 0.6) * len(alike):
                    return True
    return False


def _is_binary(file: File) -> bool:
    """Text has few control characters, but for the zeros of UTF-16 and UTF-32."""
    head = _COLOURS.sub(b"", file.head[:4096])
    is_wide = (
        head.startswith((*_WIDE_MARKS, codecs.BOM_UTF32_BE)) or sum(any(head[n:64:2]) for n in (0, 1)) == 1
    )
    return not is_wide and len(_cleaned(head)) < 0.95 * len(head)


def _opening(file: File, encoding: str, request: Request) -> str:
    """The pattern with which a record begins."""
    lines = _first_lines(file, encoding)
    if given := request.options.pattern or request.earlier.get("pattern"):
        if begin_with(lines, pattern := users_pattern(given)).any():
            return pattern
        if request.options.pattern:
            raise InputError(
                f"--pattern matches none of the first {len(lines):,} lines of {file.name} from their "
                f"beginning. The first is {lines[0].as_py()!r:.200}."
            )
    return stamp.opening if (stamp := Stamp.of(lines)) else _UNINDENTED


def _record_start(data: bytes | mmap.mmap, at: int, opening: str) -> int:
    """The first after `at`. If that is too far away, the record before it will be refused."""
    for reach in (1 << 12, 1 << 16, 2 * limits.FIELD_BYTES):
        window = data[at : at + reach]
        starts = [found.end() for found in LINE_END.finditer(window) if found.end() < len(window)]
        lines = [_cleaned(line).decode(errors="replace") for line in window.splitlines()[1 : len(starts) + 1]]
        for first in np.flatnonzero(begin_with(arrays.strings(lines), opening))[:1]:
            return at + starts[int(first)]
    return min(at + reach, len(data))


def _streamed(span: Span, size: int, opening: str) -> Iterator[Piece]:
    """The pieces of a file that cannot be entered midway. Each holds its text, compressed."""
    decoder = codecs.getincrementaldecoder(span.encoding)()
    held, line = bytearray(), 1

    def piece(text: bytes) -> Piece:
        return functools.partial(_unpack, span, line, pa.compress(text, asbytes=True), len(text), opening)

    try:
        for block in span.file.blocks():
            held += decoder.decode(block).encode()
            while len(held) > size + 2 * limits.FIELD_BYTES:
                text = bytes(held[: _record_start(bytes(held), size, opening)])
                if len(text) == size + 2 * limits.FIELD_BYTES:
                    raise limits.field_too_long(span.file.name, line + count_lines(text[:size]))
                yield piece(text)
                line += count_lines(text)
                del held[: len(text)]
        yield piece(bytes(held) + decoder.decode(b"", final=True).encode())
    except UnicodeError:
        span.utf8()  # names the line
        raise


def _unpack(span: Span, line: int, packed: bytes, size: int, opening: str) -> Raw:
    text = pa.decompress(packed, size, asbytes=True).removeprefix(codecs.BOM_UTF8)
    return _records(span, line, text, opening)


def _read(span: Span, opening: str) -> Raw:
    return _records(span, span.line, span.utf8(), opening)


def _records(span: Span, line: int, text: bytes, opening: str) -> Raw:
    whole, starts, stops = _lines(text)
    for giant in np.flatnonzero(stops - starts > limits.FIELD_BYTES):
        raise limits.field_too_long(span.file.name, line + int(giant))
    lines = arrays.between(whole, starts, stops)
    filled = np.flatnonzero((stops > starts) & ~arrays.numpy(pc.ascii_is_space(lines)))
    opens = np.flatnonzero(begin_with(lines, opening)[filled])
    firsts, lasts = filled[opens], filled[np.append(opens, len(filled))[1:] - 1]
    above = int(opens[0]) if len(opens) else len(filled)
    left_out = {
        EMPTY_ROWS: len(lines) - len(filled),
        ABOVE_RECORDS: above,
        CONTINUATIONS: len(filled) - len(opens) - above,
    }
    return Raw(
        file=span.file.name,
        columns={RECORD: arrays.between(whole, starts[firsts], stops[lasts])},
        lines=line + firsts,
        left_out=collections.Counter(left_out),
        notes=span.notes,
        is_text=True,
    )


def _lines(text: bytes) -> tuple[pa.Array, Ints, Ints]:
    """The text as one value, with where each line starts and stops in it."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not text.isascii():  # Java puts a space that does not break before "PM"
        text = text.replace("\u00a0".encode(), b" ").replace("\u202f".encode(), b" ")
    codes = np.frombuffer(text, np.uint8)
    controls = np.flatnonzero(codes < ord(" "))
    if np.isin(codes[controls], [*_CONTROLS]).any():
        return _lines(_cleaned(text))
    stops = controls[codes[controls] == ord("\n")]
    stops = stops if text.endswith(b"\n") else np.append(stops, len(text))
    buffers = [None, pa.py_buffer(np.array([0, len(text)], np.int32)), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), 1, buffers), np.append(0, stops[:-1] + 1), stops


def _cleaned(text: bytes) -> bytes:
    """Without a terminal's colours, or the zeros that a crash leaves in a file."""
    return _COLOURS.sub(b"", text).translate(None, _CONTROLS)
