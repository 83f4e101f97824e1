"""The options that say how to get rows out of a source."""

import codecs
import dataclasses

from kg.errors import InputError
from kg.options import OptionGroup, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class SourceOptions(OptionGroup):
    encoding: str | None = option(None, "The text encoding; detected by default.", metavar="NAME")
    separator: str | None = option(
        None, "The character between a CSV file's fields, or 'tab'; detected by default.", metavar="CHAR"
    )
    pattern: str | None = option(
        None,
        "For a text log: a regular expression whose named groups are each line's fields; found by default.",
        metavar="REGEX",
    )
    sheet: str | None = option(None, "The worksheet that holds the log.", metavar="NAME")
    select: str | None = option(
        None, "For RDF in another vocabulary: a SELECT, or its file, that gives the events.", metavar="QUERY"
    )
    name: str | None = option(
        None,
        "The log's name in IRIs and graph names; by default the file's stem. In RDF, it chooses the log.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if (mark := self.separator) is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(f"--separator must be one ASCII character or 'tab', not {mark!r}.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)  # unlike a look-up, this refuses codecs that are not for text
            except (LookupError, ValueError):
                raise InputError(f"--encoding {self.encoding!r} is unknown. Try utf-8 or cp1252.") from None
            object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
