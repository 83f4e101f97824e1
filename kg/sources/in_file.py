"""A source that is one file, told by its first bytes and by its name."""

import abc
import hashlib
import re
from collections.abc import Callable
from typing import ClassVar

from kg.errors import InputError
from kg.files import File, digest, readable, writing
from kg.sources import top
from kg.sources.protocol import UNPACKED, Contents, Match, Piece, Request, Source

_SUPPORTED = "CSV, TSV, XES, JSON Lines, xlsx, Parquet or OCEL"
_OTHER_FORMATS = {
    "a zip archive or an office document": rb"PK\x03\x04",
    "an old or encrypted Excel workbook": rb"\xd0\xcf\x11\xe0",
    "compressed with something other than gzip": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b",
    "a PDF document": rb"%PDF-",
}


class InFile(Source):
    suffixes: ClassVar[tuple[str, ...]]
    signature: ClassVar[bytes] = rb"(?!)"  # a pattern with which only this format begins
    cut: ClassVar[Callable[[File], File | None]] = top.of_lines
    on_workers = True

    def __init__(self, file: File) -> None:
        self.file = file
        self.files = [file]
        self.stem = file.stem

    @classmethod
    def match(cls, given: object) -> Match:
        if not isinstance(given, File):
            return Match.NO
        if re.match(cls.signature, given.head):
            return Match.CERTAIN
        return Match.BY_NAME if given.suffix in cls.suffixes else Match.NO

    def divide(self, request: Request) -> Contents:
        with readable(self.file.name):
            self._refuse_other_formats()
            if request.is_sample and (pieces := self.sample(request)):
                return Contents(pieces, "", is_whole=False)
            return Contents(self.pieces(request), digest(self.file.path))

    def sample(self, request: Request) -> list[Piece]:
        """The first rows of a large file, if they can be had without the rest."""
        return type(self)(first).pieces(request) if (first := type(self).cut(self.file)) else []

    @abc.abstractmethod
    def pieces(self, request: Request) -> list[Piece]: ...

    def unpacked(self, request: Request) -> File:
        """The file, unpacked if it is to be divided: a packed one cannot be entered midway."""
        if not (request.scratch and self.file.is_packed):
            return self.file
        path = request.scratch / f"{UNPACKED}{hashlib.sha256(bytes(self.file.path)).hexdigest()}"
        with writing(path) as text:
            text.writelines(self.file.blocks())
        return File(path, self.file.name)

    def told_encoding(self, request: Request) -> str | None:
        """For a format that has its own way to show the encoding: what overrides that."""
        is_told = request.options.encoding or "encoding" in request.earlier
        return request.encoding(self.file) if is_told else None

    def _refuse_other_formats(self) -> None:
        name, head = self.file.name, self.file.head
        if not head.strip():
            raise InputError(f"{name} is empty. Export the log again.")
        for kind, signature in _OTHER_FORMATS.items():
            if re.match(signature, head) and not re.match(self.signature, head):
                raise InputError(f"{name} is {kind}. Unpack it or save it as {_SUPPORTED}.")
