"""From a driver's rows of Python values to columns of text that know their types."""

import contextlib
import dataclasses
import datetime
import types
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.sources import table
from kg.sources.database.session import Fetching, Hint
from kg.sources.json_cells import JsonCells, decoder
from kg.sources.raw import VARCHAR, Raw, column_names, spread

_BINARY = bytes, bytearray, memoryview
_ID_BYTES = 32  # a UUID or a hash; what is longer is a document
# Arrow would give every datetime the first one's zone, and MySQL's times of day come as spans.
_SPELT = {datetime.datetime, datetime.timedelta}


def raw_of(rows: Sequence[Sequence[Any]], query: Fetching, file: str, first_line: int) -> Raw:
    columns, texts, documents, notes = {}, set(), {}, []
    cells = zip(*rows, strict=True)
    for name, hint, values in zip(column_names(query.names), query.hints, cells, strict=True):
        kinds = set(map(type, values)) - {types.NoneType}
        if hint == "json":
            documents[name] = values
            continue
        if not kinds.isdisjoint(_BINARY):
            values = tuple(map(_in_hex, values))
            notes.append(
                f"Binary values in {name!r} are in hexadecimal, or left out if over {_ID_BYTES} bytes."
            )
        columns[name] = _column(values, kinds, hint)
        if kinds & {str, *_BINARY} and hint != "typed":
            texts.add(name)
    raw = table.read(pa.table(columns), file, first_line)
    datatypes = {
        name: kind for name, kind in raw.datatypes.items() if kind != "string" or name not in columns
    }
    raw = dataclasses.replace(
        raw,
        lines=np.arange(first_line, first_line + len(rows)),
        notes=(*raw.notes, *notes),
        datatypes=datatypes | dict.fromkeys(texts, VARCHAR),
    )
    return _with_json(raw, documents) if documents else raw


def _column(values: Sequence[Any], kinds: set[type], hint: Hint | None) -> pa.Array:
    if kinds == {str}:
        text = arrays.strings(values)
        if hint == "typed":
            return arrays.only(text, ~arrays.numpy(pc.ends_with(text, "infinity")))
        return pc.utf8_rtrim(text, " ") if hint == "padded" else text
    if kinds.isdisjoint(_SPELT):
        with contextlib.suppress(pa.ArrowException, OverflowError, TypeError):  # values of several types
            column = pa.array(values)
            is_boolean = hint == "boolean" and {*values} <= {0, 1, None}
            return column.cast(pa.bool_()) if is_boolean else column
    return arrays.strings([None if value is None else _spelt(value) for value in values])


def _spelt(value: object) -> str:
    """In SQLite, one column may hold an id as 7, as 7.0 and as '7'."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _in_hex(value: Any) -> Any:
    if not isinstance(value, _BINARY):
        return value
    return value.hex() if len(value) <= _ID_BYTES else None


def _with_json(raw: Raw, documents: Mapping[str, Sequence[str | None]]) -> Raw:
    """Their keys get dotted names, as in JSON Lines."""
    cells, decode = JsonCells(raw.file), decoder().decode
    for name, texts in documents.items():
        values = decode(f"[{','.join(text or 'null' for text in texts)}]")
        cells.add([{name: value} for value in values], raw.lines)
    names, keys, values = cells.paths.names, np.concatenate(cells.keys), pa.concat_arrays(cells.values)
    found = spread(
        raw.file, names, keys, np.searchsorted(raw.lines, np.concatenate(cells.lines)), values, len(raw)
    )
    kinds = {name: "string" if code in cells.text else "number" for code, name in enumerate(names)}
    columns = zip(column_names([*raw.columns, *found]), [*raw.columns.values(), *found.values()], strict=True)
    return dataclasses.replace(raw, columns=dict(columns), datatypes=kinds | raw.datatypes)
