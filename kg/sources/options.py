"""The options that say how to get rows out of a source."""

import codecs
import dataclasses
import os
import re
from pathlib import Path

from kg.errors import InputError
from kg.files import File, Span, readable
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
    sql: str | None = option(
        None, "For a database: the name of a table, a SELECT, or its file.", metavar="QUERY"
    )
    name: str | None = option(
        None,
        "The log's name in IRIs and graph names; by default the file's stem. In RDF, it chooses the log.",
    )

    def __post_init__(self) -> None:
        if isinstance(self.sql, str | os.PathLike):
            object.__setattr__(self, "sql", _sql(self.sql))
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


def _sql(given: str | os.PathLike[str]) -> str:
    """A file stands for its text, which a build saves. A bare word is a table's name."""
    text = os.fspath(given)
    is_file = re.search(r"[./\\]", text) and os.path.isfile(os.path.expanduser(text))  # noqa: PTH111, PTH113 (they never raise)
    if text == given and not (is_file or re.fullmatch(r"(?i)(?!\s*(select|with)\s).*\.sql", text)):
        return text
    file = File(Path(text).expanduser(), text)
    with readable(text):
        if query := Span(file, file.encoding()).utf8().decode().strip():
            return query
    raise InputError(f"{text} is empty. Write the query for --sql in it.")
