"""OCEL as several tables, which a database, a zip archive or pm4py holds."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.errors import InputError
from kg.sources.ocel.parts import ACTIVITY, CHANGED, OBJECT_ID, OBJECT_TYPE, QUALIFIER, TIMESTAMP, OcelParts
from kg.sources.raw import TEXTS, UNTYPED, Raw
from kg.sources.raw_objects import EVENT_ID

Batches = Iterable[Raw]  # a table's rows
_LEFT_BY_PM4PY = (EVENT_ID, ACTIVITY, TIMESTAMP, OBJECT_ID, OBJECT_TYPE, CHANGED, "@@index", "@@cumcount")


class TableRows:
    """Rows of a table. The columns that are never asked for by name are attributes."""

    def __init__(self, parts: OcelParts, raw: Raw) -> None:
        parts.bad_rows += raw.bad_rows
        parts.left_out += raw.left_out
        parts.notes += raw.notes
        self.raw = raw
        self.rest = dict(raw.columns)

    def take(self, name: str, *, needed: bool = True) -> pa.StringArray:
        """The column, in any letter case."""
        found = name if name in self.rest else next((own for own in self.rest if own.lower() == name), None)
        if needed and len(self.raw) and found is None:
            raise InputError(
                f"{self.raw.file} lacks the column {name!r}, which OCEL requires. Export the log again."
            )
        if found is None:
            return pa.nulls(len(self.raw), pa.string())
        if pa.types.is_list((column := self.rest.pop(found)).type):
            raise InputError(f"{self.raw.file} has lists in {found!r}, where OCEL allows one value to a row.")
        return arrays.trimmed(arrays.whole(column).cast(pa.string()))

    def cells(self) -> Iterator[tuple[arrays.Ints, dict[str, Any]]]:
        """For each attribute, the rows that have a value, and `attribute`, `value` and `is_number`."""
        for name, column in self.rest.items():
            values = arrays.whole(arrays.leaves(column))
            rows = arrays.owners(column)[arrays.present(values)]
            is_number = self.raw.datatypes.get(name, self.raw.separator and UNTYPED) not in TEXTS
            if name not in _LEFT_BY_PM4PY:
                same = {"attribute": pa.repeat(name, len(rows)), "is_number": np.full(len(rows), is_number)}
                yield rows, same | {"value": values.drop_null()}


def add_events(parts: OcelParts, batch: TableRows, **own: Any) -> arrays.Ints:
    rows = parts.add_events(**{"line": batch.raw.lines} | own)
    for at, cells in batch.cells():
        parts.add("cells", row=rows[at], **cells)
    return rows


def add_values(parts: OcelParts, batch: TableRows, ids: pa.Array, since: pa.Array, changed: pa.Array) -> None:
    """A row that names the attribute that it changes says nothing of the others."""
    is_whole = ~arrays.numpy(pc.is_in(changed, arrays.strings(list(batch.rest))))
    for at, cells in batch.cells():
        values = pa.table({"object": ids.take(at), "since": since.take(at), **cells})
        values = values.filter(is_whole[at] | arrays.numpy(pc.equal(changed.take(at), values["attribute"])))
        parts.add("values", **dict(zip(values.column_names, values.columns, strict=True)))


def add_objects(parts: OcelParts, batch: TableRows) -> None:
    """Of a table in pm4py's form."""
    ids = batch.take(OBJECT_ID)
    parts.add("objects", object=ids, type=batch.take(OBJECT_TYPE))
    add_values(parts, batch, ids, *[pa.nulls(len(ids), pa.string())] * 2)


def _batches(parts: OcelParts, raws: Batches) -> Iterator[TableRows]:
    return (TableRows(parts, raw) for raw in raws)


def read_pm4py_tables(parts: OcelParts, tables: Mapping[str, Batches]) -> None:
    """By their names in pm4py, whose first three are also the tables of an OCEL 1.0 database."""
    for batch in _batches(parts, tables["events"]):
        add_events(
            parts,
            batch,
            event=batch.take(EVENT_ID),
            activity=batch.take(ACTIVITY),
            time=batch.take(TIMESTAMP),
        )
    for batch in _batches(parts, tables["objects"]):
        add_objects(parts, batch)
    for batch in _batches(parts, tables["relations"]):
        qualifiers = batch.take(QUALIFIER, needed=False)
        parts.add("of_events", event=batch.take(EVENT_ID), object=batch.take(OBJECT_ID), qualifier=qualifiers)
    for batch in _batches(parts, tables.get("o2o", ())):
        qualifiers = batch.take(QUALIFIER, needed=False)
        parts.add(
            "links", source=batch.take(OBJECT_ID), target=batch.take(f"{OBJECT_ID}_2"), qualifier=qualifiers
        )
    for batch in _batches(parts, tables.get("object_changes", ())):
        add_values(
            parts, batch, batch.take(OBJECT_ID), batch.take(TIMESTAMP), batch.take(CHANGED, needed=False)
        )


class Relational(NamedTuple):
    """The tables of OCEL 2.0. Those of the events and objects are each of one type."""

    events: list[tuple[str, Batches]]
    objects: list[tuple[str, Batches]]
    of_events: Batches
    links: Batches
    event_list: Batches = ()  # a database also lists all the ids, with their types
    object_list: Batches = ()

    def read(self, parts: OcelParts) -> None:
        linked = [arrays.strings([])]
        for batch in _batches(parts, self.of_events):
            events, qualifiers = batch.take("ocel_event_id"), batch.take("ocel_qualifier", needed=False)
            parts.add("of_events", event=events, object=batch.take("ocel_object_id"), qualifier=qualifiers)
            linked.append(pc.unique(events))
        for batch in _batches(parts, self.links):
            ends = {end: batch.take(f"ocel_{end}_id") for end in ("source", "target")}
            parts.add("links", **ends, qualifier=batch.take("ocel_qualifier", needed=False))
        self._read_events(parts, pa.concat_arrays(linked))
        for batch in _batches(parts, self.object_list):
            parts.add("objects", object=batch.take("ocel_id"), type=batch.take("ocel_type"))
        for kind, raws in self.objects:
            for batch in _batches(parts, raws):
                ids, _ = batch.take("ocel_id"), batch.take("ocel_type", needed=False)
                parts.add("objects", object=ids, type=pa.repeat(kind, len(ids)))
                since, changed = (
                    batch.take(name, needed=False) for name in ("ocel_time", "ocel_changed_field")
                )
                add_values(parts, batch, ids, since, changed)

    def _read_events(self, parts: OcelParts, linked: pa.StringArray) -> None:
        """In the order of their list. Without one, that of their links is all that is left of the log's."""
        none = arrays.strings([])
        listed = [
            (batch.take("ocel_id"), batch.take("ocel_type")) for batch in _batches(parts, self.event_list)
        ]
        ids, types = map(pa.concat_arrays, zip((none, none), *listed, strict=True))
        found = [
            (kind, batch, batch.take("ocel_id"))
            for kind, raws in self.events
            for batch in _batches(parts, raws)
        ]
        with_times = pa.concat_arrays([none, *(own for _, _, own in found)])
        places, done = pc.index_in(with_times, ids if listed else linked), 0
        for kind, batch, own in found:
            place, done = places[done : done + len(own)], done + len(own)
            line = (
                np.where(arrays.present(place), arrays.numpy(place) + 1, batch.raw.lines)
                if listed
                else batch.raw.lines
            )
            batch.take("ocel_type", needed=False)
            add_events(
                parts,
                batch,
                event=own,
                activity=pa.repeat(kind, len(own)),
                time=batch.take("ocel_time"),
                place=place,
                line=line,
            )
        timeless = np.flatnonzero(~arrays.numpy(pc.is_in(ids, with_times)))
        parts.add_events(
            event=ids.take(timeless), activity=types.take(timeless), place=timeless, line=timeless + 1
        )
