"""A file's bytes, unpacked where gzipped or zipped, and its text."""

import codecs
import contextlib
import dataclasses
import functools
import gzip
import hashlib
import io
import itertools
import mmap
import re
import secrets
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import IO, BinaryIO

from kg import limits, progress
from kg.errors import InputError

BLOCK = 1 << 18  # small enough that what is parsed from one stays in the cache
LINE_END = re.compile(rb"\r\n?|\n")
_GZIP = b"\x1f\x8b"
# What logs are saved in. Given all that it knows, chardet takes a lone "Büro" for Big5.
_ENCODINGS = [
    *["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
    *[f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))],
    *["gb18030", "euc-jp", "mac-roman"],
]


@dataclasses.dataclass(frozen=True)
class File:
    path: Path
    name: str  # as messages give it
    member: str | None = None  # its name in the zip archive that `path` then is

    @property
    def is_packed(self) -> bool:
        with self.path.open("rb") as stream:
            return self.member is not None or stream.read(2) == _GZIP

    def blocks(self, advance: progress.Advance = lambda amount: None) -> Iterator[bytes]:
        """The content. `advance` is told how many bytes of the file each block took."""
        unpacked = packed = 0
        with self.path.open("rb") as stored, intact(self.name), contextlib.ExitStack() as opened:
            stream: IO[bytes] | gzip.GzipFile = stored
            if self.member is not None:
                archive = opened.enter_context(zipfile.ZipFile(stored))
                stream = opened.enter_context(archive.open(self.member))
            is_gzipped = stream.read(2) == _GZIP
            stream.seek(0)
            stream = gzip.GzipFile(fileobj=stream, mode="rb") if is_gzipped else stream
            while block := stream.read(BLOCK):
                advance(stored.tell() - packed)
                packed, unpacked = stored.tell(), unpacked + len(block)
                limits.check_inflation(self.name, packed, unpacked)
                yield block

    def seekable(self) -> BinaryIO:
        """The content, for a format that is not read from front to back."""
        return io.BytesIO(b"".join(self.blocks())) if self.is_packed else self.path.open("rb")

    @functools.cached_property
    def head(self) -> bytes:
        """The first block, without a byte order mark of UTF-8."""
        with readable(self.name):
            return next(self.blocks(), b"").removeprefix(codecs.BOM_UTF8)

    @property
    def suffix(self) -> str:
        return suffix_of(PurePath(self.name))

    @property
    def stem(self) -> str:
        """
        >>> File(Path(), "Sepsis 2.1.XES.gz").stem, File(Path(), "export.2024").stem
        ('Sepsis 2.1', 'export.2024')
        """
        return re.sub(r"(?i)(\.[a-z]+)??(\.gz)?$", "", PurePath(self.member or self.name).name) or "log"

    def __getstate__(self) -> dict[str, object]:
        return dataclasses.asdict(self)  # the head is quicker read again than sent

    def encoding(self) -> str:
        """The codec's name, judged by the lines on which the text first leaves ASCII."""
        for block in self.blocks():
            if b"\0" in block[:64]:  # UTF-16 and UTF-32 do not divide at line ends
                return _detected(block)
            if not block.isascii():
                first, *others = dict.fromkeys(block.splitlines())
                return _detected(b"\n".join([first, *itertools.filterfalse(bytes.isascii, others)]))
        return "utf-8"

    def spans(
        self, encoding: str, size: int | None, record_end: Callable[[mmap.mmap, int, int], int]
    ) -> list["Span"]:
        """Stretches of about `size` bytes. `record_end(data, start, at)` is the first cut from `at` on."""
        divisible = encoding.startswith(("utf-8", "cp125", "iso8859"))
        length = self.path.stat().st_size
        if size is None or length <= size or self.is_packed or not divisible:
            return [Span(self, encoding)]
        spans, start, line = [], 0, 1
        with self.path.open("rb") as stream:
            while start < length:
                # Mapped anew for each cut, or the whole file would come to count as this process's memory.
                with mmap.mmap(stream.fileno(), length, access=mmap.ACCESS_READ) as data:
                    stop = record_end(data, start, start + size)
                spans.append(Span(self, encoding, start, stop, line))
                start, line = stop, line + count_lines(stream.read(stop - start))
        return spans


@dataclasses.dataclass(frozen=True)
class Span:
    """Whole lines of a text file."""

    file: File
    encoding: str
    start: int = 0
    stop: int | None = None  # None for the whole file
    line: int = 1

    @property
    def notes(self) -> tuple[str, ...]:
        if self.encoding.startswith("utf"):
            return ()
        return (f"{self.file.name} was read as {self.encoding}; if names look wrong, pass --encoding.",)

    def utf8(self) -> bytes:
        data = self._bytes()
        if self.encoding == "utf-8" and data.isascii():
            return data
        try:
            return data.decode(self.encoding).removeprefix("\ufeff").encode()
        except UnicodeError as error:
            before = data[: getattr(error, "start", 0)].decode(self.encoding, "replace")
            raise InputError(
                f"{self.file.name}, line {self.line + count_lines(before.encode(errors='replace'))}: this is "
                f"not {self.encoding} text. Name its encoding with --encoding, or save it as UTF-8."
            ) from None

    def _bytes(self) -> bytes:
        if self.file.is_packed:
            return b"".join(self.file.blocks())
        with self.file.path.open("rb") as stream:
            stream.seek(self.start)
            return stream.read(-1 if self.stop is None else self.stop - self.start)


def suffix_of(path: PurePath) -> str:
    """
    >>> suffix_of(Path("out/Events.NT.gz"))
    '.nt'
    """
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


def _detected(sample: bytes) -> str:
    import chardet

    found = chardet.detect(sample, prefer_superset=False, include_encodings=_ENCODINGS)["encoding"]
    return codecs.lookup(found or "utf-8").name


def count_lines(data: bytes) -> int:
    r"""
    >>> count_lines(b"a\r\nb\rc\nd")
    3
    """
    return data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def line_end(data: bytes | mmap.mmap, at: int) -> int:
    """Where the line after the one at this position begins."""
    found = LINE_END.search(data, at)
    return found.end() if found else len(data)


@contextlib.contextmanager
def readable(name: str) -> Iterator[None]:
    """Report a file that the system will not open as the user's to fix."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}. Check the path.") from None


@contextlib.contextmanager
def intact(name: str) -> Iterator[None]:
    """Report a fault in a compressed file."""
    try:
        yield
    except (
        EOFError,
        gzip.BadGzipFile,
        zipfile.BadZipFile,
        zlib.error,
        NotImplementedError,
        UnicodeError,
    ) as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Fetch it again.") from None


@contextlib.contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that appears whole, however many attempts write it at once.

    No folder is made for it, so a task that outlives its build cannot bring the build's folder back.
    """
    draft = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def joint_digest(digests: Sequence[str]) -> str:
    """One file's SHA-256, or that of several files' digests in order."""
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
