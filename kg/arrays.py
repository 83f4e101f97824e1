"""Small operations on Arrow and NumPy columns."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Column: TypeAlias = pa.Array | pa.ChunkedArray
Mask = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]


def masked(values: NDArray[Any], valid: Mask) -> pa.Array:
    """Null where the values are not valid."""
    return pa.array(values, mask=None if valid.all() else ~valid)


def codes(values: Ints) -> pa.Int32Array:
    """Codes or small numbers, in which -1 becomes null."""
    return masked(values.astype(np.int32), values >= 0)


def numpy(column: Column, missing: int = 0) -> NDArray[Any]:
    """Numbers or booleans as a read-only NumPy array, with `missing` in place of null."""
    filled = column.fill_null(pa.scalar(missing).cast(column.type)) if column.null_count else column
    values: NDArray[Any] = whole(filled).to_numpy(zero_copy_only=False)
    return values


def strings(values: Iterable[str | None]) -> pa.StringArray:
    return pa.array(values, pa.string())


def offsets(text: pa.Array) -> Ints:
    """Where each value's bytes begin, and where the last one's end."""
    width = "i8" if text.type in (pa.large_string(), pa.large_binary()) else "i4"
    bounds: Ints = np.frombuffer(text.buffers()[1], width)
    return bounds[text.offset : text.offset + len(text) + 1]


def content(text: pa.Array) -> pa.Buffer:
    """The bytes of all the values, end to end, without a copy."""
    bounds = offsets(text)
    return (text.buffers()[2] or pa.py_buffer(b""))[bounds[0] : bounds[-1]]


def between(text: pa.Array, starts: Ints, stops: Ints) -> pa.StringArray:
    """Stretches of the bytes that `offsets` counts, in ascending order."""
    bounds = np.append(np.column_stack([starts, stops]).ravel(), stops[-1:] if len(stops) else 0)
    buffers = [None, pa.py_buffer(bounds.astype(np.int32)), text.buffers()[2]]
    return pa.Array.from_buffers(pa.string(), len(bounds) - 1, buffers).take(np.arange(len(starts)) * 2)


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
    return text if keep.all() else text.take(masked(np.arange(len(text)), keep))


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


def distinct(column: Column) -> pa.StringArray:
    """The texts that occur in a column, which may hold lists."""
    return compacted(encoded(leaves(column))).dictionary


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


def lengths(column: Column) -> Ints:
    """The bytes of each of a column's leaves."""
    if pa.types.is_dictionary((values := leaves(column)).type):
        return numpy(pc.binary_length(whole(values).dictionary).take(whole(values).indices))
    return numpy(pc.binary_length(values))


def owners(column: Column) -> Ints:
    """The row of each of a column's leaves."""
    return numpy(pc.list_parent_indices(column)) if pa.types.is_list(column.type) else np.arange(len(column))


def lists(rows: Ints, values: pa.Array, length: int) -> pa.ListArray:
    """Each of `length` rows' values, given the row of each value in ascending order."""
    counts = np.bincount(rows, minlength=length)
    bounds = np.append(0, np.cumsum(counts)).astype(np.int32)
    return pa.ListArray.from_arrays(bounds, values, mask=pa.array(counts == 0))


def ranges(firsts: Ints, sizes: Ints) -> Ints:
    """
    >>> ranges(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    shifts: Ints = np.repeat(firsts - np.cumsum(sizes) + sizes, sizes)
    return shifts + np.arange(len(shifts))


def groups(codes: Ints, count: int) -> list[Ints]:
    """The positions of each code from 0 to `count` - 1, in ascending order."""
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")  # narrow keys sort by radix
    return [*np.split(order, np.cumsum(np.bincount(codes, minlength=count)))[:count]]


def changes(*columns: Ints) -> Mask:
    """The rows at which any of the columns changes, the first row included."""
    changed = np.zeros(len(columns[0]), np.bool_)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def run_starts(*columns: Ints) -> Ints:
    return np.flatnonzero(changes(*columns))


def places(groups: Ints) -> Ints:
    """Each row's place, from 0, in its run of equal values.

    >>> places(np.array([4, 4, 4, 9, 9])).tolist()
    [0, 1, 2, 0, 1]
    """
    firsts = run_starts(groups)
    return np.arange(len(groups)) - np.repeat(firsts, np.diff(firsts, append=len(groups)))


def rounded(values: Floats, digits: int = 12) -> Floats:
    """Without the last digits, which depend on the order of addition, and without negative zeros."""
    return np.round(values, digits) + 0.0


def ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    """The quotients, and 0 where there is nothing to divide by."""
    shape = np.broadcast_shapes(above.shape, below.shape)
    quotients: Floats = np.divide(above, below, out=np.zeros(shape), where=below != 0)
    return quotients
