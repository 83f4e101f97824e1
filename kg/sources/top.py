"""The top of a large file, made to look like a whole one. Its format's usual reader then gives a sample."""

import dataclasses
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Self

from kg import limits, progress
from kg.files import BLOCK, File, intact

SAMPLE = 2 << 20  # bytes, which take a few tenths of a second in the slowest format

_STEPS_BACK = 200  # lines, in search of one that ends outside quotes
_END_OF_CELLS = b"</sheetData>"


@dataclasses.dataclass(frozen=True)
class Top(File):
    content: bytes = dataclasses.field(default=b"", repr=False)

    @classmethod
    def of(cls, file: File, content: bytes) -> Self:
        return cls(file.path, file.name, file.member, content)

    @property
    def is_packed(self) -> bool:
        """So no reader goes to the path."""
        return True

    def blocks(self, advance: progress.Advance = lambda amount: None) -> Iterator[bytes]:
        return (self.content[start : start + BLOCK] for start in range(0, len(self.content), BLOCK))


def of_lines(file: File) -> Top | None:
    """Whole lines, and as far as quotes show it whole rows. None if that would be all of the file."""
    if not (text := _first(file.blocks())):
        return None
    if b"\0" in text[:64]:  # a line end in UTF-16 or UTF-32
        unit = 4 if b"\0\0" in text[:64] else 2
        return Top.of(file, text[: (text.rfind(b"\n") // unit + 1) * unit] or text)
    mark = b"\n" if b"\n" in text else b"\r"
    last = end = text.rfind(mark) + 1
    quotes = text.count(b'"', 0, end)
    for _ in range(_STEPS_BACK):
        if quotes % 2 and end:
            end, after = text.rfind(mark, 0, end - 1) + 1, end
            quotes -= text.count(b'"', end, after)
    return Top.of(file, text[: last if quotes % 2 or not end else end]) if last else None


def of_xes(file: File) -> Top | None:
    """Some logs begin with megabytes of their own statistics."""
    blocks, head = file.blocks(), bytearray()
    for block in blocks:
        head += block
        if b"event>" in block:
            break
    text = bytes(head + rest) if (rest := _first(blocks)) else b""
    root = re.search(rb"<((?:\w+:)?)log\b", text)
    prefix = root[1] if root else b""
    trace, event, log = (b"</%b%b>" % (prefix, name) for name in (b"trace", b"event", b"log"))
    if trace in text:
        return Top.of(file, text.rpartition(trace)[0] + trace + log)
    in_a_trace = b"<%btrace" % prefix in text
    return (
        Top.of(file, text.rpartition(event)[0] + event + trace * in_a_trace + log) if event in text else None
    )


def of_workbook(file: File) -> Top | None:
    """A sheet's merged cells are listed below its rows, so its end is kept too."""
    if not zipfile.is_zipfile(stream := file.seekable()):
        stream.close()
        return None
    with (
        stream,
        intact(file.name),
        zipfile.ZipFile(stream) as book,
        zipfile.ZipFile(made := io.BytesIO(), "w") as copy,
    ):
        parts = book.infolist()
        limits.check_inflation(file.name, file.path.stat().st_size, sum(part.file_size for part in parts))
        long = [part for part in parts if "worksheets/" in part.filename and part.file_size > 2 * SAMPLE]
        for part in parts if long else ():
            with book.open(part) as content:
                copy.writestr(part.filename, _first_rows(content) if part in long else content.read())
    return Top.of(file, made.getvalue()) if long else None


def _first_rows(sheet: IO[bytes]) -> bytes:
    rows, end, rest = (text := sheet.read(SAMPLE)).rpartition(b"</row>")
    if not end:
        return text + sheet.read()
    while _END_OF_CELLS not in rest and (block := sheet.read(SAMPLE)):
        rest = rest[-len(_END_OF_CELLS) :] + block
    return rows + end + _END_OF_CELLS + rest.partition(_END_OF_CELLS)[2] + sheet.read()


def _first(blocks: Iterable[bytes]) -> bytes | None:
    """None if there is no more than a sample."""
    text = bytearray()
    for block in blocks:
        if len(text) >= SAMPLE:
            return bytes(text)
        text += block
    return None
