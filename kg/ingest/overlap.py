"""Exports that overlap: a row that is in several files is one event."""

import collections

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints
from kg.ingest import numbers, times
from kg.ingest.columns import Columns
from kg.ingest.options import DateOrder
from kg.ingest.rows import ATTRIBUTE, FILE, NAMED, TIMED
from kg.sources.table import positional

_STEP = ["case", "activity", "timestamp"]


def without_copies(
    events: pa.Table, columns: Columns, dates: DateOrder | None
) -> tuple[pa.Table, collections.Counter[str]]:
    """Each row of these whole cases, as often as the file that has it most often.

    Counts the `copies` that went, and the `near copies`: rows that stay although another file has the same
    activity at the same time in that case.
    """
    if FILE not in events.column_names or not len(rows := _suspects(events)):
        return events, collections.Counter()
    further = [ATTRIBUTE + name for name in columns.attributes + columns.unlifted]
    roles = (role for role in NAMED + TIMED if role == "case" or columns.has(role))
    names = [FILE, "order", *roles, *further]
    suspects = events.select(names).take(rows)
    cells = pd.DataFrame({name: _comparable(name, suspects[name], dates) for name in names}, index=rows)
    original = _originals(cells, _headers(columns))
    is_copy = original != rows
    files = cells[~is_copy].groupby(_STEP)[FILE]
    near = int((files.transform("min") != files.obj).sum())
    if columns.has_traces:
        traces = _joined_traces(events, rows[is_copy], original[is_copy])
        events = events.set_column(events.column_names.index("trace"), "trace", pa.array(traces))
    order = _joint_order(events, rows[is_copy], original[is_copy], len(columns.roles))
    events = events.set_column(events.column_names.index("order"), "order", pa.array(order))
    kept = np.ones(len(events), np.bool_)
    kept[rows[is_copy]] = False
    return events.filter(kept), collections.Counter({"copies": int(is_copy.sum()), "near copies": near})


def _suspects(events: pa.Table) -> Ints:
    """The rows whose case, activity and time may occur in another file, going by a hash of these."""
    hashes = np.zeros(len(events), np.uint64)
    for name in _STEP:
        hashes = pd.util.hash_array(hashes + _comparable(name, events[name]).astype(np.uint64))
    ordered = np.sort(hashes)
    rows = np.flatnonzero(pd.Index(hashes).isin(ordered[1:][ordered[1:] == ordered[:-1]]))
    files = pd.Series(arrays.numpy(events[FILE])[rows]).groupby(hashes[rows])
    return rows[(files.transform("min") < files.transform("max")).to_numpy()]


def _comparable(name: str, column: Column, dates: DateOrder | None = None) -> Ints:
    """Numbers that are equal where the values are."""
    if pa.types.is_integer(column.type):
        return arrays.numpy(column, -1)
    if pa.types.is_list(column.type):
        column = pc.binary_join(column, "\0")
    if name.startswith(ATTRIBUTE):
        column = arrays.recoded(arrays.compacted(arrays.encoded(column)), lambda text: _respelt(text, dates))
    return arrays.numpy(arrays.encoded(column).indices, -1)


def _respelt(values: pa.StringArray, dates: DateOrder | None) -> pa.StringArray:
    """One spelling for the numbers, truths and dates that each program writes in its own way.

    >>> _respelt(arrays.strings(["20.00", "1.300,50", "FALSE", "21.04.2024", "Ann"]), None).to_pylist()
    ['20', '1300.5', 'false', '2024-04-21T00:00:00', 'Ann']
    """
    values = pc.utf8_trim_whitespace(values)
    values = pc.if_else(arrays.matches(values, "(?i)true|false"), pc.utf8_lower(values), values)
    left = np.ones(len(values), np.bool_)
    for mark, pattern in numbers.WRITTEN.items():
        found = left & arrays.matches(values, pattern)
        forms = positional(numbers.lexical(values.filter(found), mark))
        forms = pc.replace_substring_regex(forms, r"\.0+$|(\.\d*[1-9])0+$", r"\1")
        values, left = pc.replace_with_mask(values, pa.array(found), forms), left & ~found
    for order in (dates,) if dates else ("dmy", "mdy"):
        read = times.parse(arrays.only(values, left), order)
        values, left = pc.if_else(read.valid, read.lexical(), values), left & ~read.valid
    return values


def _headers(columns: Columns) -> list[frozenset[str]]:
    """For each file, which columns of the table of events it has values in."""
    return [
        frozenset([*roles, *(ATTRIBUTE + name for name in columns.compared[file])])
        for file, roles in columns.roles.items()
    ]


def _originals(cells: pd.DataFrame, headers: list[frozenset[str]]) -> Ints:
    """For each row, the one that stands for it, which is itself unless it is a copy.

    Where a later export has gained a column, rows are also compared without it, and the fuller ones stay.
    """
    original = cells.index.to_series()
    widths = np.array([len(header) for header in headers])
    cells = cells.iloc[np.lexsort((cells["order"], -widths[cells[FILE]]))]
    original.update(_firsts(cells, frozenset().union(*headers)))
    for header in dict.fromkeys(one for one in headers if any(one < other for other in headers)):
        rivals = cells[np.array([header <= other for other in headers])[cells[FILE]]]
        first, is_own = _firsts(rivals, header), np.array([header == other for other in headers])
        original.update(first[is_own[rivals[FILE]] & (first != first.index)])
    return original.to_numpy()


def _firsts(cells: pd.DataFrame, header: frozenset[str]) -> "pd.Series[int]":
    """The first row that is equal in these columns. A file's second such row goes with another's second."""
    key = [cells[name] for name in sorted(header)]
    turn = cells.groupby([*key, cells[FILE]]).cumcount()
    return cells.index.to_series().groupby([*key, turn]).transform("first")


def _joint_order(events: pa.Table, copies: Ints, originals: Ints, files: int) -> Ints:
    """The column `order`, in which the rows that stay follow each of their files where times are equal.

    If one file has B, C and the next A, B, then A moves up before the B that stays.
    """
    order, time = arrays.numpy(events["order"]).copy(), arrays.numpy(events["timestamp"])
    rows = np.flatnonzero(pd.Index(time).isin(time[copies]))
    rows = rows[np.argsort(-order[rows])]  # from the last row up
    keys = pd.DataFrame({name: _comparable(name, events[name])[rows] for name in ("case", "timestamp", FILE)})
    tie = keys.groupby(["case", "timestamp"]).ngroup().to_numpy()
    stands_for = np.arange(len(events))
    stands_for[copies] = originals
    stays = stands_for[rows] == rows
    np.minimum.at(order, originals, order[copies])
    kept = rows[stays]
    places = order[kept][np.lexsort((order[kept], tie[stays]))]
    for _ in range(files - 1):  # each round settles one more link in a chain of files
        place = order[stands_for[rows]]
        latest = pd.Series(place).groupby([tie, keys[FILE]]).cummin().to_numpy()
        if (latest == place)[stays].all():
            break
        # A row that moves up goes just before the one that holds that place.
        by = (-np.arange(len(rows)), latest == place, latest, tie)
        order[kept[np.lexsort([key[stays] for key in by])]] = places
    return order


def _joined_traces(events: pa.Table, copies: Ints, originals: Ints) -> Ints:
    """The column `trace`, in which traces that share a row are one case, which two exports have cut."""
    from scipy.sparse import coo_array, csgraph

    keys = pd.DataFrame({name: _comparable(name, events[name]) for name in ("case", "trace")})
    node = keys.groupby(["case", "trace"]).ngroup().to_numpy()
    links = coo_array((np.ones(len(copies)), (node[copies], node[originals])), shape=[node.max() + 1] * 2)
    _, joined = csgraph.connected_components(links, directed=False)
    return keys["trace"].groupby(joined[node]).transform("min").to_numpy()
