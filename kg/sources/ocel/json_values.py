"""Columns from parsed JSON, with no Python code run for each value."""

import itertools
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.sources.json_cells import JsonCells, decoder
from kg.sources.ocel.parts import without_zero_fraction

# Python writes a gap in a pandas column as NaN.
decode = decoder(parse_constant={"Infinity": b"INF", "-Infinity": b"-INF"}.get).decode


def field(objects: list[Any], key: str) -> list[Any]:
    return list(map(dict.get, objects, itertools.repeat(key)))


def names(objects: list[Any], key: str) -> pa.StringArray:
    return as_names(field(objects, key))


def as_names(values: list[Any]) -> pa.StringArray:
    """Strings or numbers. The number 11.0 is the id 11.

    >>> as_names(decode('["7.0", 11.0, null]')).to_pylist()
    ['7.0', '11', None]
    """
    found = pa.array(values, pa.string())
    if b".0" not in arrays.content(found).to_pybytes():
        return found
    are_numbers = np.fromiter(map(isinstance, values, itertools.repeat(bytes)), np.bool_)
    return pc.if_else(are_numbers, without_zero_fraction(found), found)


def nested(objects: list[Any], key: str) -> tuple[list[Any], Ints]:
    """The items of each object's list under this key, if it has one, and the object that each is from."""
    lists = field(objects, key)
    filled = np.flatnonzero(np.fromiter(map(bool, lists), np.bool_, len(lists)))
    lists = list(filter(None, lists))
    sizes = np.fromiter(map(list.__len__, lists), np.int64, len(lists))
    return list(itertools.chain.from_iterable(lists)), np.repeat(filled, sizes)


def attributes(file: str, maps: list[Any]) -> tuple[Ints, dict[str, Any]]:
    """The map that each value is from, and the columns `attribute`, `value` and `is_number`."""
    cells = JsonCells(file)
    cells.add(list(filter(None, maps)), np.flatnonzero(np.fromiter(map(bool, maps), np.bool_, len(maps))))
    owners, keys = np.concatenate(cells.lines), np.concatenate(cells.keys)
    order = np.argsort(owners, kind="stable")
    return owners[order], {
        "attribute": arrays.strings(cells.paths.names).take(keys[order]),
        "value": pa.concat_arrays(cells.values).take(order),
        "is_number": ~np.isin(keys[order], list(cells.text)),
    }


def named_values(file: str, names: pa.StringArray, values: list[Any]) -> tuple[Ints, dict[str, Any]]:
    """As `attributes`, for maps of one name and one value each."""
    pairs = zip(names.fill_null("").to_pylist(), values, strict=True)
    return attributes(file, list(map(dict, zip(pairs, strict=True))))


def identified(ids: pa.StringArray) -> pa.StringArray:
    if arrays.trimmed(ids).null_count:
        raise TypeError("an object needs an id")
    return ids
