"""OCEL as one table, with a column of references for each type of object.

Version 1.0 calls such a column `ocel:type:order`, and 2.0 `ot:order`. In 2.0 a row that is no event declares
objects, changes their attributes, or, with the activity `o2o`, links the object in `id` to others.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints, Mask
from kg.sources.ocel import references
from kg.sources.ocel.json_values import attributes
from kg.sources.ocel.parts import ACTIVITY, OBJECT_ID, OBJECT_TYPE, TIMESTAMP, OcelParts
from kg.sources.ocel.references import References
from kg.sources.ocel.tables import TableRows, add_events, add_objects
from kg.sources.raw import EMPTY_ROWS, BadRow, Raw
from kg.sources.raw_objects import EVENT_ID

_PREFIX_1, _PREFIX_2 = "ocel:type:", "ot:"
_OF_EVENTS = {EVENT_ID, ACTIVITY, TIMESTAMP, "concept:name"}


def is_header(names: Sequence[str]) -> bool:
    return _reader([name.strip() for name in names]) is not None


def read(parts: OcelParts, raws: Iterable[Raw]) -> None:
    for raw in raws:
        parts.separator = raw.separator
        (_reader(list(raw.columns)) or _version_1)(parts, TableRows(parts, raw))


def _reader(names: list[str]) -> Callable[[OcelParts, TableRows], None] | None:
    if ACTIVITY in names and any(name.startswith(_PREFIX_1) for name in names):
        return _version_1
    if {"id", "activity", "timestamp"} <= set(names) and any(name.startswith(_PREFIX_2) for name in names):
        return _version_2
    if {OBJECT_ID, OBJECT_TYPE} <= set(names) and _OF_EVENTS.isdisjoint(names):
        return add_objects  # the second file of version 1.0, which has the objects' attributes
    return None


def _version_1(parts: OcelParts, batch: TableRows) -> None:
    found = _references(parts, batch, _PREFIX_1, references.listed)
    ids = batch.take(EVENT_ID) if EVENT_ID in batch.rest else pa.array(batch.raw.lines).cast(pa.string())
    own = {"event": ids, "activity": batch.take(ACTIVITY), "time": batch.take(TIMESTAMP)}
    is_empty = _is_empty(batch.raw)
    parts.left_out[EMPTY_ROWS] += int(is_empty.sum())
    rows = _add_events(parts, batch, found.is_sound & ~is_empty, own)
    # Tables number their orders and their items alike, and the column tells which is meant.
    pairs = found.table.group_by(["object", "type"], use_threads=False).aggregate([])
    uses = pc.value_counts(pairs["object"])
    shared = uses.field("values").filter(pc.greater(uses.field("counts"), 1))

    def keys(table: pa.Table) -> Column:
        typed = pc.binary_join_element_wise(table["type"], table["object"], "\0")
        return pc.if_else(pc.is_in(table["object"], shared), typed, table["object"])

    parts.add("objects", object=keys(pairs), type=pairs["type"], id=pairs["object"])
    parts.add("of_events", row=rows[arrays.numpy(found.table["row"])], object=keys(found.table))


def _version_2(parts: OcelParts, batch: TableRows) -> None:
    found = _references(parts, batch, _PREFIX_2, references.qualified)
    ids, activities, times = map(batch.take, ("id", "activity", "timestamp"))
    is_link = arrays.matches(activities, "(?i)o2o")
    has_own = arrays.present(ids) | arrays.present(activities) | ~_is_empty(batch.raw, batch.rest)
    is_event = has_own & ~is_link & found.is_sound
    rows = _add_events(parts, batch, is_event, {"event": ids, "activity": activities, "time": times})

    table, at = found.table, arrays.numpy(found.table["row"])
    parts.add("objects", object=table["object"], type=table["type"])
    of_events, links = table.filter(is_event[at]), table.filter(is_link[at])
    parts.add(
        "of_events", row=rows[at[is_event[at]]], object=of_events["object"], qualifier=of_events["qualifier"]
    )
    parts.add("links", source=ids.take(links["row"]), target=links["object"], qualifier=links["qualifier"])
    with_values = table.filter(table["values"].is_valid())
    owners, cells = attributes(parts.file, references.maps(with_values["values"]))
    with_values = with_values.take(owners)
    parts.add("values", object=with_values["object"], since=times.take(with_values["row"]), **cells)


def _references(
    parts: OcelParts, batch: TableRows, prefix: str, parse: Callable[[Column], References]
) -> References:
    """Those of all the columns, with their `type`. A row with a cell that does not parse is bad."""
    raw, tables, is_sound = batch.raw, [], np.ones(len(batch.raw), np.bool_)
    for name in [name for name in batch.rest if name.startswith(prefix)]:
        own = parse(batch.rest.pop(name))
        tables.append(own.table.append_column("type", pa.repeat(name.removeprefix(prefix), len(own.table))))
        bad = np.flatnonzero(is_sound & ~own.is_sound)
        reason = f"its {name!r} is not a list of objects as OCEL writes them"
        parts.bad_rows += [
            BadRow(raw.file, line, reason, text)
            for line, text in zip(raw.lines[bad].tolist(), raw.spelt(bad), strict=True)
        ]
        is_sound &= own.is_sound
    table = pa.concat_tables(
        tables or [parse(arrays.strings([])).table.append_column("type", arrays.strings([]))]
    )
    return References(table.filter(is_sound[arrays.numpy(table["row"])]), is_sound)


def _add_events(parts: OcelParts, batch: TableRows, is_event: Mask, own: dict[str, pa.Array]) -> Ints:
    """Returns, for each of the batch's rows that is an event, its row among the events."""
    batch.rest = {name: column.filter(is_event) for name, column in batch.rest.items()}
    own = {name: column.filter(is_event) for name, column in own.items()}
    rows = np.full(len(is_event), -1)
    rows[is_event] = add_events(parts, batch, **own, line=batch.raw.lines[is_event])
    return rows


def _is_empty(raw: Raw, names: Iterable[str] | None = None) -> Mask:
    is_empty = np.ones(len(raw), np.bool_)
    for name in raw.columns if names is None else names:
        is_empty &= ~arrays.present(raw.columns[name])
    return is_empty
