"""A source whose rows have been fetched, so that they can be changed or read again at no cost."""

import dataclasses
from collections.abc import Sequence
from typing import Self

from kg.sources.protocol import Contents, Match, Request, Source, in_memory
from kg.sources.raw import Raw


@dataclasses.dataclass
class Held(Source):
    source: Source
    contents: Contents  # without its pieces
    raws: Sequence[Raw]

    def __post_init__(self) -> None:
        self.files, self.has_objects = self.source.files, self.source.has_objects
        vars(self)["format"] = self.source.format

    @classmethod
    def of(cls, source: Source, request: Request) -> Self:
        contents = source.divide(request)
        return cls(source, dataclasses.replace(contents, pieces=()), [piece() for piece in contents.pieces])

    @classmethod
    def match(cls, given: object) -> Match:
        return Match.NO

    @property
    def names(self) -> list[str]:
        return self.source.names

    def divide(self, request: Request) -> Contents:
        return dataclasses.replace(self.contents, pieces=[*map(in_memory, self.raws)])
