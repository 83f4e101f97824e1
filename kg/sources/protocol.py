"""What a source is: something that a user points at, and that divides into pieces of raw rows."""

import abc
import dataclasses
import enum
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from kg.files import File
from kg.rdf.vocabulary import Home
from kg.sources.header import Header
from kg.sources.options import SourceOptions
from kg.sources.raw import Raw

Piece = Callable[[], Raw]  # free to run again, and elsewhere
UNPACKED = "unpacked-"  # begins the names of scratch files that only pieces need


def in_memory(raw: Raw) -> Piece:
    return functools.partial(dataclasses.replace, raw)


class Match(enum.IntEnum):
    """How sure a kind of source is that something is one of its own. Exports are often misnamed."""

    NO = 0
    LAST_RESORT = 1
    POSSIBLE = 2
    BY_NAME = 3
    CERTAIN = 4


@dataclasses.dataclass(frozen=True)
class Request:
    options: SourceOptions
    header: Header
    size: int | None = None  # where the format allows, no piece is much over so many bytes
    scratch: Path | None = None  # for a file that has to be unpacked to be divided
    earlier: Mapping[str, str] = dataclasses.field(default_factory=dict)  # a build's options for this format
    is_sample: bool = False  # the first rows will do, if the format can give those sooner

    def encoding(self, file: File) -> str:
        """Unicode shows itself. Any other encoding is a guess, and an earlier build's is a better one."""
        if self.options.encoding:
            return self.options.encoding
        return found if (found := file.encoding()).startswith("utf") else self.earlier.get("encoding", found)

    @property
    def select(self) -> str | None:
        return self.options.select or self.earlier.get("select")


@dataclasses.dataclass(frozen=True)
class Contents:
    pieces: Sequence[Piece]  # in the order of their rows
    digest: str  # the SHA-256 of the content
    home: Home | None = None  # of the log that they come from, if log2kg made it
    is_whole: bool = True  # or else it is a sample, and its digest says nothing

    @classmethod
    def of(cls, raw: Raw, *, digest: str | None = None, home: Home | None = None) -> "Contents":
        """Rows that are in memory already."""
        return cls([in_memory(raw)], digest or raw.digest(), home)


class Source(abc.ABC):
    """A kind of source is made from whatever it matches: a `File`, or else what the user gave."""

    format: ClassVar[str]
    on_workers = False  # whether other processes can read it, from its files
    has_objects = False
    files: Sequence[File] = ()
    stem = "log"  # the log's name, unless it has another

    @abc.abstractmethod
    def __init__(self, given: Any) -> None: ...

    @classmethod
    @abc.abstractmethod
    def match(cls, given: object) -> Match: ...

    @abc.abstractmethod
    def divide(self, request: Request) -> Contents: ...

    @property
    def names(self) -> list[str]:
        """For the provenance, so with no folder and no secret."""
        return [file.name.rpartition("/")[2] for file in self.files]
