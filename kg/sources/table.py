"""Tables with typed columns: pandas frames, Arrow tables and what Parquet files hold."""

import decimal
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column
from kg.errors import InputError
from kg.rdf.terms import date_times
from kg.sources.protocol import Contents, Match, Request, Source, in_memory
from kg.sources.raw import EXACT_FLOATS, ROUNDED, Raw, column_names

_UNNAMED_INDEX = "__index_level_"  # as pandas stores one in Parquet
_SAMPLE_CELLS = 1 << 18


class InTable(Source):
    format = "DataFrame"

    def __init__(self, table: pa.Table | pd.DataFrame) -> None:
        self._table = table

    @classmethod
    def match(cls, given: object) -> Match:
        return Match.CERTAIN if isinstance(given, pa.Table | pd.DataFrame | pd.Series) else Match.NO

    def divide(self, request: Request) -> Contents:
        whole = self._table
        if request.is_sample and len(whole) > (most := sample_rows(whole.shape[-1])):
            first = whole.head(most) if isinstance(whole, pd.DataFrame | pd.Series) else whole[:most]
            return Contents([in_memory(read(first))], "", is_whole=False)
        return Contents.of(read(whole))


def sample_rows(columns: int) -> int:
    return _SAMPLE_CELLS // max(columns, 1)


def read(table: pa.Table | pd.DataFrame, file: str = "the table", first_line: int = 1) -> Raw:
    length = len(table)
    if not isinstance(table, pa.Table):
        table = _from_frame(table)
    found, notes = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        is_index = name.startswith(_UNNAMED_INDEX)
        if is_index and not pa.types.is_temporal(column.type):  # row numbers
            continue
        try:
            found += list(_flattened("index" if is_index else name, arrays.whole(column)))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            notes.append(f"The column {name!r} is not lifted: its {column.type} values are not text.")
    names = column_names(name for name, _, _ in found)
    return Raw(
        file=file,
        columns={name: column for name, (_, column, _) in zip(names, found, strict=True)},
        lines=np.arange(first_line, first_line + length),
        notes=tuple(notes),
        datatypes={name: kind for name, (_, _, kind) in zip(names, found, strict=True) if kind},
    )


def positional(numbers: pa.StringArray) -> pa.StringArray:
    """Numbers without exponents, short of the huge and the tiny.

    >>> positional(arrays.strings(["1.5e+12", "1E-7", "2.50", "1e300"])).to_pylist()
    ['1500000000000', '0.0000001', '2.50', '1e300']
    """
    scientific = arrays.matches(numbers, r"-?[\d.]+[eE][+-]?0*1?\d")
    if not scientific.any():
        return numbers
    distinct = numbers.filter(scientific).dictionary_encode()
    plain = arrays.strings([f"{decimal.Decimal(number):f}" for number in distinct.dictionary.to_pylist()])
    return pc.replace_with_mask(numbers, pa.array(scientific), plain.take(distinct.indices))


def _flattened(name: str, column: pa.Array) -> Iterator[tuple[str, Column, str | None]]:
    """A column's name, its text, and what its type says of that; one such for each field of a struct."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        yield from _flattened(name, column.dictionary_decode())
    elif pa.types.is_struct(kind):
        for field, inner in zip(kind, column.flatten(), strict=True):
            yield from _flattened(f"{name}.{field.name}", inner)
    elif pa.types.is_map(kind):
        yield from _flattened(name, column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))))
    elif pa.types.is_nested(kind):
        rows = arrays.numpy(pc.list_parent_indices(column))
        for path, items, said in _flattened(name, pc.list_flatten(column)):
            yield path, arrays.lists(rows[arrays.owners(items)], arrays.leaves(items), len(column)), said
    elif kind in (pa.string(), pa.large_string(), pa.string_view()):
        yield name, as_text(column), "string"
    else:
        is_rounded = (
            pa.types.is_floating(kind) and (np.abs(arrays.numpy(column.cast("f8"))) >= EXACT_FLOATS).any()
        )
        yield name, as_text(column), ROUNDED if is_rounded else None


def as_text(column: pa.Array) -> pa.StringArray:
    kind = column.type
    if pa.types.is_timestamp(kind) and kind.tz:
        try:
            return date_times(column).texts.cast(pa.string())
        except (KeyError, ValueError):  # a zone that is unknown here; the instants are plain all the same
            return as_text(column.view(pa.timestamp(kind.unit, "UTC")))
    if pa.types.is_floating(kind):  # pandas marks a gap with NaN, and makes 11 into 11.0 for its sake
        text = arrays.only(column, ~arrays.numpy(pc.is_nan(column))).cast(pa.string())
        return positional(text)
    if pa.types.is_decimal(kind):
        return positional(column.cast(pa.string()))
    if pa.types.is_duration(kind):
        return pc.binary_join_element_wise(column.cast(pa.string()), kind.unit, " ")
    if isinstance(kind, pa.BaseExtensionType):  # UUIDs, and pandas' periods and intervals
        return arrays.strings(["" if value is None else str(value) for value in column.to_pylist()])
    return column.cast(pa.string())


def _from_frame(frame: pd.DataFrame) -> pa.Table:
    if frame.ndim != 2:
        raise InputError("A log is a DataFrame with a row for each event, not a Series.")
    levels = [
        (f"{_UNNAMED_INDEX}{at}__" if name is None else name, frame.index.get_level_values(at).to_series())
        for at, name in enumerate(frame.index.names)
        if name is None or name not in frame.columns
    ]
    columns = [*levels, *frame.items()]
    return pa.table([_from_series(series) for _, series in columns], [str(name) for name, _ in columns])


def _from_series(series: "pd.Series[Any]") -> Column:
    try:
        try:
            if series.dtype.name.startswith("Sparse"):
                series = series.astype(object)
            if series.dtype.name.startswith(("period", "interval")):
                series = series.astype("string")
            # Arrow would give every datetime in a column of objects the first one's zone, or lack of one.
            column = pa.array(series, from_pandas=True)
            if series.dtype != object or not pa.types.is_temporal(column.type):
                return column
        except (pa.ArrowException, OverflowError, TypeError):
            pass  # values of several types
        return pa.array(series.map(str, na_action="ignore"), pa.string(), from_pandas=True)
    except UnicodeError as error:
        raise InputError(
            f"The table's column {series.name!r} holds text that is not valid Unicode ({error}). "
            "Read it again with the right encoding."
        ) from None
