"""Between Arrow, NumPy and Python, by way of buffers.

`pa.array`, `pa.scalar` and `to_numpy` import pandas, which takes longer than reading most logs.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Column: TypeAlias = pa.Array | pa.ChunkedArray
Mask = NDArray[np.bool_]
Integers = NDArray[np.signedinteger[Any]]


def arrow(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    """Numbers or booleans as an Arrow array, null where they are not `valid`."""
    data = _bits(values) if values.dtype == np.bool_ else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if valid is None or valid.all() else _bits(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def numpy(column: Column, missing: int = 0) -> NDArray[Any]:
    """Numbers or booleans as a read-only NumPy array, with `missing` in place of null."""
    array = whole(column)
    if pa.types.is_boolean(array.type):
        return numpy(array.cast(pa.uint8()), missing).view(np.bool_)
    if array.null_count:
        array = array.fill_null(arrow(np.array([missing])).cast(array.type)[0])
    return np.from_dlpack(array)


def strings(values: Sequence[str]) -> pa.StringArray:
    """
    >>> strings(["a", "", "é"]).to_pylist()
    ['a', '', 'é']
    """
    data = "".join(values).encode()
    offsets = np.zeros(len(values) + 1, np.int32)
    sizes = map(len, values if data.isascii() else map(str.encode, values))
    np.cumsum(np.fromiter(sizes, np.int32, len(values)), out=offsets[1:])
    return pa.StringArray.from_buffers(len(values), pa.py_buffer(offsets), pa.py_buffer(data))


def string(value: str) -> pa.StringScalar:
    return strings([value])[0]


def content(text: pa.StringArray) -> pa.Buffer:
    """The bytes of all the values, end to end."""
    _, offsets, data = text.buffers()
    start, stop = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    return data[start:stop]


def whole(column: Column) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks > 1:
        return column.combine_chunks()
    return column.chunk(0) if column.num_chunks else pa.nulls(0, column.type)


def present(column: Column) -> Mask:
    return numpy(column.is_valid())


def matches(text: Column, pattern: str) -> Mask:
    """Which values match the RE2 pattern from end to end."""
    return numpy(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def only(text: pa.Array, keep: Mask) -> pa.Array:
    """The same values, null where they are not kept."""
    return text if keep.all() else text.take(arrow(np.arange(len(text)), keep))


def encoded(text: Column) -> pa.DictionaryArray:
    return whole(text if pa.types.is_dictionary(text.type) else text.dictionary_encode())


def recoded(text: Column, change: Callable[[pa.StringArray], pa.StringArray]) -> pa.DictionaryArray:
    """Text with `change` applied once to each distinct value. It may merge values or make them null."""
    before = encoded(text)
    after = change(before.dictionary)
    if after.equals(before.dictionary):
        return before
    merged = after.dictionary_encode()
    return pa.DictionaryArray.from_arrays(merged.indices.take(before.indices), merged.dictionary, safe=False)


def compacted(text: pa.DictionaryArray) -> pa.DictionaryArray:
    """The same values, with only those that occur left in the dictionary."""
    used = np.zeros(len(text.dictionary) + 1, np.bool_)
    used[numpy(text.indices, -1)] = True
    return recoded(text, lambda values: only(values, used[:-1]))


def trimmed(text: pa.StringArray) -> pa.StringArray:
    """Without outer spaces, and null where nothing else is there."""
    text = pc.utf8_trim_whitespace(text)
    return only(text, numpy(pc.binary_length(text)) > 0)


def leaves(column: Column) -> Column:
    """The values of a column that may hold lists."""
    return pc.list_flatten(column) if pa.types.is_list(column.type) else column


def lists(rows: Integers, values: pa.Array, length: int) -> pa.ListArray:
    """Each of `length` rows' values, given the row of each value in ascending order."""
    counts = np.bincount(rows, minlength=length)
    offsets = np.append(0, np.cumsum(counts)).astype(np.int32)
    return pa.ListArray.from_arrays(arrow(offsets), values, mask=arrow(counts == 0))


def groups(codes: Integers, count: int) -> list[Integers]:
    """The positions of each code from 0 to `count` - 1, in ascending order."""
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")  # narrow keys sort by radix
    return np.split(order, np.cumsum(np.bincount(codes, minlength=count)))[:count]


def _bits(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))
