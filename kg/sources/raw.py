"""What every reader hands to the shared path: rows of text that know where they came from."""

import collections
import csv
import dataclasses
import hashlib
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits
from kg.arrays import Column, Ints
from kg.sources.raw_objects import RawObjects

EMPTY_ROWS = "empty rows"
ABOVE_HEADER = "rows above the header"
TRACE_PREFIX = "case:"  # marks an XES trace's attributes, as in pm4py's tables
TRACE_NAME = TRACE_PREFIX + "concept:name"

# What a format may say of a column that holds text. Where files differ, the later here prevails.
UNTYPED = "text"  # as in CSV
SETTLED = "xsd:string"  # log2kg has read it before, and left it as text
VARCHAR = "varchar"  # a database has it as text, beside columns of other types
TEXTS = (UNTYPED, "string", VARCHAR, SETTLED)
ROUNDED = "rounded"  # and of floats so great that they cannot tell one whole number from the next
EXACT_FLOATS = 2**53


class BadRow(NamedTuple):
    file: str
    line: int
    reason: str
    row: str


@dataclasses.dataclass(frozen=True, kw_only=True)
class Raw:
    """Consecutive rows of one file."""

    file: str
    columns: dict[str, Column]  # of strings, dictionary-encoded strings or lists of strings
    lines: Ints  # where each row begins
    bad_rows: tuple[BadRow, ...] = ()  # rows that did not parse, and so are in no column
    left_out: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    notes: tuple[str, ...] = ()
    # What a format with types says of a column: one of `TEXTS`, "number", or its values' XSD datatype.
    datatypes: dict[str, str] = dataclasses.field(default_factory=dict)
    roles: dict[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)  # if the format settles them
    faults: dict[str, str] = dataclasses.field(default_factory=dict)  # why a column must not be used
    is_ordered: bool = True  # false where the order of the rows says nothing
    is_text: bool = False  # the rows are the records of a text log, in one column
    separator: str | None = None
    traces: Ints | None = None  # the number of each row's trace, in a format that has traces
    classifiers: dict[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    objects: RawObjects | None = None  # then the rows have the column `EVENT_ID`

    def __post_init__(self) -> None:
        limits.check_columns(self.file, len(self.columns))
        for column in self.columns.values():
            if column.nbytes > limits.FIELD_BYTES:
                for at in np.flatnonzero(arrays.lengths(column) > limits.FIELD_BYTES):
                    raise limits.field_too_long(self.file, self.lines[arrays.owners(column)[at]])

    def __len__(self) -> int:
        return len(self.lines)

    def spelt(self, rows: Ints) -> list[str]:
        """These rows as text: in the file's own CSV form, or else as JSON objects."""
        picked = [column.take(rows).to_pylist() for column in self.columns.values()]
        return [self._spelt(values) for values in zip(*picked, strict=True)]

    def digest(self) -> str:
        """The SHA-256 of the names and values, however they lie in memory."""
        sha = hashlib.sha256()
        for name, column in self.columns.items():
            values = arrays.whole(arrays.leaves(column)).cast(pa.string())
            sha.update(repr((name, len(column), self.datatypes.get(name) == "string")).encode())
            if pa.types.is_list(column.type):
                sha.update(arrays.numpy(pc.list_value_length(column)).data)
            sha.update(arrays.numpy(pc.binary_length(values)).data)
            sha.update(arrays.content(values.drop_null()))
        return sha.hexdigest()

    def _spelt(self, values: Sequence[object]) -> str:
        if self.separator is None:
            cells = {name: value for name, value in zip(self.columns, values, strict=True) if value}
            return json.dumps(cells, ensure_ascii=False)
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerow(values)
        return text.getvalue().removesuffix("\r\n")


def plain(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    name = re.sub(r" \(\d+\)$", "", name)  # a repeated header fits as well as the first
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) or name


def column_names(header: Iterable[str]) -> list[str]:
    """A name for every column, and none twice.

    >>> column_names(["note ", "", "note"])
    ['note', 'column 2', 'note (2)']
    """
    names: dict[str, None] = {}
    copies: collections.Counter[str] = collections.Counter()
    for place, cell in enumerate(header, 1):
        name = stem = cell.strip() or f"column {place}"
        while name in names:
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        names[name] = None
    return list(names)


class Paths:
    """The dotted paths of nested values, numbered as they appear. 0 is the empty path."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._codes = {"": 0}

    @property
    def names(self) -> list[str]:
        return list(self._codes)

    def extended(self, paths: Ints, keys: Ints, key_names: Sequence[str]) -> Ints:
        """Each path, followed by its key."""
        steps = pa.array(paths.astype(np.int64) * len(key_names) + keys).dictionary_encode()
        known, codes = self.names, []
        for step in steps.dictionary.to_pylist():
            path, key = divmod(step, len(key_names))
            name = ".".join(filter(None, [known[path], key_names[key]]))
            codes.append(self._codes.setdefault(name, len(self._codes)))
            limits.check_columns(self._file, len(self._codes) - 1)
        return np.take(np.array(codes, np.int32), arrays.numpy(steps.indices))


def spread(
    file: str, names: Sequence[str], keys: Ints, rows: Ints, values: pa.StringArray, length: int
) -> dict[str, Column]:
    """Cells (key, row, value) as columns. A key that some row has twice becomes a column of lists."""
    limits.check_emptiness(file, len(names) * length - len(values))
    columns = {}
    for name, cells in zip(names, arrays.groups(keys, len(names)), strict=True):
        cells = cells[np.argsort(rows[cells], kind="stable")]
        if not len(cells):
            continue
        own = values.take(cells)
        if (np.diff(rows[cells]) == 0).any():
            columns[name] = arrays.lists(rows[cells], own, length)
        else:
            place = np.full(length, -1, np.int32)
            place[rows[cells]] = np.arange(len(cells))
            columns[name] = own.dictionary_encode().take(arrays.masked(place, place >= 0))
    return columns
