"""What the files of all OCEL encodings have in common."""

import abc
import contextlib
import functools
import re
from typing import ClassVar

from kg.errors import InputError
from kg.files import File
from kg.sources.in_file import InFile
from kg.sources.ocel.parts import OcelParts
from kg.sources.protocol import Match, Piece, Request
from kg.sources.raw import Raw


class OcelFile(InFile):
    has_objects = True
    on_workers = False
    suffixes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self.stem = re.sub(r"(?i)(?<=.)\.ocel$", "", self.stem)

    @classmethod
    def match(cls, given: object) -> Match:
        with contextlib.suppress(InputError):  # a damaged file is left to the source that its name suggests
            if isinstance(given, File) and (given.suffix in cls.suffixes or cls.recognises(given)):
                return Match.CERTAIN
        return Match.NO

    @classmethod
    @abc.abstractmethod
    def recognises(cls, file: File) -> bool: ...

    @abc.abstractmethod
    def parse(self, parts: OcelParts, request: Request) -> None:
        """Add all that the file holds to `parts`."""

    def sample(self, request: Request) -> list[Piece]:
        """The objects of the first events may be anywhere."""
        return []

    def pieces(self, request: Request) -> list[Piece]:
        return [functools.partial(self._read, request)]

    def _read(self, request: Request) -> Raw:
        self.parse(parts := OcelParts(self.file.name), request)
        return parts.raw()


def ascii_head(file: File) -> bytes:
    """The file's beginning, in which ASCII reads the same even if the file is in UTF-16 or UTF-32."""
    return file.head.replace(b"\0", b"").lstrip(b"\xfe\xff")
