"""Which column has the messages, and how their lines are laid out, as far as each file's first rows show."""

import dataclasses
import json
import re
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column
from kg.ingest.mapping import Mapping
from kg.ingest.messages import layouts
from kg.ingest.messages.layouts import MESSAGE, Layout
from kg.ingest.options import ReadOptions
from kg.ingest.roles import spelling
from kg.sources.raw import Raw, plain

_ROWS = 2000
_WIDTH = 500  # characters of each
_NAMES = ("message", "msg", "log", "logmessage", "line", "text", "body", "content", "raw")


@dataclasses.dataclass(frozen=True)
class FirstLines:
    """The first lines of a file's text, or of its column that may hold messages. They add up."""

    column: str
    lines: tuple[str, ...]
    is_text: bool
    headings: frozenset[str]  # of the other columns

    @classmethod
    def of(cls, raw: Raw, options: ReadOptions, earlier: Mapping) -> dict[str, Self]:
        """By its file, if it has any."""
        names = [MESSAGE] if raw.is_text else options.activity or [earlier.text and earlier.text.column]
        column = spelling(names[0], raw.columns) if len(names) == 1 and names[0] else None
        if not column or raw.roles or raw.traces is not None or pa.types.is_list(raw.columns[column].type):
            return {}
        return {
            raw.file: cls(
                column, first_lines(raw.columns[column]), raw.is_text, frozenset(raw.columns) - {column}
            )
        }

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        lines = tuple(line for part in parts for line in part.lines)[:_ROWS]
        headings = frozenset(name for part in parts for name in part.headings)
        return dataclasses.replace(parts[0], lines=lines, headings=headings)


def first_lines(column: Column) -> tuple[str, ...]:
    return tuple(pc.utf8_slice_codeunits(records(column[:_ROWS])[0].drop_null(), 0, _WIDTH).to_pylist())


def with_messages(
    firsts: dict[str, FirstLines], options: ReadOptions, earlier: Mapping
) -> dict[str, FirstLines]:
    """The files that have any: text logs, and tables unless their column holds labels."""
    if of_tables := [one for one in firsts.values() if not one.is_text]:
        if options.pattern or earlier.roles:
            are_messages = bool(options.pattern or (earlier.text and earlier.text.column))
        else:
            are_messages = reads_as_messages(
                of_tables[0].column, [line for one in of_tables for line in one.lines]
            )
        if not are_messages or spelling(of_tables[0].column, options.datatypes()):
            firsts = {file: one for file, one in firsts.items() if one.is_text}
    return firsts if any(one.lines for one in firsts.values()) else {}


def reads_as_messages(column: str, lines: Sequence[str]) -> bool:
    """Labels repeat, and messages do so only once their numbers are left out."""
    distinct = {line for line in lines if len(re.findall(r"(?<!\S)\S*[^\W\d]{2}", line)) > 1}
    kinds = {re.sub(r"\S*[\d=@/]\S*", "", line) for line in distinct}
    if plain(column) in _NAMES:
        return len(kinds) < 0.9 * len(distinct)  # those of a structured log are labels, but for a stray one
    return len(distinct) >= max(0.25 * len(lines), 30, 2 * len(kinds))


def layouts_of(firsts: Iterable[tuple[str, FirstLines]], known: Sequence[Layout]) -> dict[str, Layout]:
    """Each file's. Files that can share one do, so that a short one is cut as the others are."""
    found: dict[str, Layout] = {}
    for file, first in sorted(firsts, key=lambda one: -len(one[1].lines)):
        lines = arrays.strings(first.lines)
        fitting = (one for one in (*known, *found.values()) if not len(lines) or layouts.fits(lines, one))
        found[file] = next(fitting, ()) or layouts.learn(lines)
    return found


def records(column: Column) -> tuple[pa.Array, pa.Array]:
    """The first line of each, and its other lines."""
    text = arrays.whole(column).cast(pa.string())
    if (is_wrapped := arrays.numpy(pc.starts_with(text, '{"'))).any():
        inside = arrays.strings(map(_unwrapped, text.filter(is_wrapped).to_pylist()))
        text = pc.replace_with_mask(text, is_wrapped, inside)
    bounds, others = arrays.offsets(text), pa.nulls(len(text), pa.string())
    breaks = bounds[0] + np.flatnonzero(np.frombuffer(arrays.content(text), np.uint8) == ord("\n"))
    if not len(breaks):
        return text, others
    is_long = np.diff(np.searchsorted(breaks, bounds)) > 0
    long = pc.utf8_trim_whitespace(text.filter(is_long))
    # java.util.logging has the level and the message on a second line.
    long = pc.replace_substring_regex(long, r"^(.* [AP]M \S+) (\S+)\n([A-Z]{4,7}: )", r"\1#\2 \3")
    halves = pc.split_pattern(pc.binary_join_element_wise(long, "", "\n"), "\n", max_splits=1)
    first, rest = (
        pc.utf8_rtrim_whitespace(pc.list_element(halves, 0)),
        arrays.trimmed(pc.list_element(halves, 1)),
    )
    return pc.replace_with_mask(text, is_long, first), pc.replace_with_mask(others, is_long, rest)


def _unwrapped(text: str) -> str:
    """Docker and its like keep what a program wrote as a string in a JSON object."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return text
    inside = next((fields[name] for name in _NAMES if isinstance(fields.get(name), str)), text)
    return str(inside).encode(errors="replace").decode()
