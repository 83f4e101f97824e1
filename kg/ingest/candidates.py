"""The columns of a table that could be its cases or its activities, where no name says so."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kg import arrays, limits
from kg.ingest import times
from kg.ingest.id_headings import Heading
from kg.ingest.messages.samples import first_lines, reads_as_messages
from kg.sources.raw import Raw, plain

_FILLED = 0.9  # the share of rows in which such a column has a value
_REPEATED = 1.2  # rows to a value
_LISTED = 3
_STEPS = (
    "status",
    "state",
    "step",
    "stage",
    "type",
    "operation",
    "action",
    "event",
    "activity",
    "msg",
    "message",
)


class Candidate(NamedTuple):
    column: str
    values: int
    rows: int


def candidates(raw: Raw, role: str, taken: Collection[str]) -> list[Candidate]:
    """The likeliest first: by their headings, then by whether they hold words, and how many values."""
    ranked = []
    for one, values in _repeating(raw, taken):
        heading, worded = (
            Heading.of(one.column),
            arrays.matches(values, r"\D*\pL\D*").mean() > 0.5,
        )
        is_id = heading.says_id or heading.says_number or heading.names_a_thing
        if role == "case":
            ranked.append(
                ((heading.names_people, heading.names_no_object, not is_id, worded, -one.values), one)
            )
        elif one.values <= limits.ACTIVITIES:
            is_step = any(word in plain(one.column) for word in _STEPS)
            ranked.append(((heading.names_people, not is_step, not worded, is_id, -one.values), one))
    found = [one for _, one in sorted(ranked)]
    if role == "activity":  # a column of messages names the steps, unless one of steps does
        at = sum(not key[0] and not key[1] for key, _ in ranked)
        found[at:at] = (one for one in _of_messages(raw, taken) if one not in found)
    return found[:_LISTED]


def _of_messages(raw: Raw, taken: Collection[str]) -> Iterator[Candidate]:
    for name, column in raw.columns.items():
        if (
            name not in taken
            and not pa.types.is_list(column.type)
            and reads_as_messages(name, first_lines(column))
        ):
            yield Candidate(name, len(arrays.distinct(column)), len(column) - column.null_count)


def _repeating(raw: Raw, taken: Collection[str]) -> Iterator[tuple[Candidate, pa.StringArray]]:
    """Nearly every row has a value, values recur, and they are neither times nor amounts."""
    for name, column in raw.columns.items():
        if name in taken or pa.types.is_list(column.type):
            continue
        text = arrays.compacted(arrays.recoded(column, arrays.trimmed))
        rows, some = len(text) - text.null_count, text.dictionary[:100]
        if rows >= _FILLED * len(raw) and 1 < len(text.dictionary) <= rows / _REPEATED:
            is_time = times.parse(some, "dmy").valid | times.parse(some, "mdy").valid
            is_measure = np.where(
                arrays.matches(some, r"\d+"), False, is_time | arrays.matches(some, r"-?\d*[.,:]\d+")
            )
            if is_measure.mean() < 0.5:
                yield Candidate(name, len(text.dictionary), rows), some
