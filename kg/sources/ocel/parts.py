"""From what a parser finds, in any order, to one `Raw` with its objects."""

import collections
import contextlib
import dataclasses
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits
from kg.arrays import Column, Ints, Mask
from kg.errors import InputError
from kg.sources.raw import UNTYPED, BadRow, Raw, column_names, spread
from kg.sources.raw_objects import COLUMNS, EVENT_ID, RawObjects

ACTIVITY, TIMESTAMP = "ocel:activity", "ocel:timestamp"
REPEATS = "repeated events"

# A `row` is an event's number, as `add_events` gives it. `is_number` is what the format says.
_TABLES = {
    "events": ("event", "activity", "time", "line", "place"),  # in the order of `place`, else as they come
    "cells": ("row", "attribute", "value", "is_number"),
    "objects": ("object", "type"),
    "values": ("object", "type", "attribute", "since", "value", "is_number"),
    "of_events": ("row", "event", "object", "type", "qualifier"),  # with either `row` or `event`
    "links": ("source", "target", "type", "qualifier"),
}
_NOT_TEXT = {"row": pa.int32(), "line": pa.int64(), "place": pa.int64(), "is_number": pa.bool_()}


class OcelParts:
    """A column that a parser leaves out is null. A `type` beside an id serves where types share ids."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.bad_rows: list[BadRow] = []
        self.left_out = collections.Counter[str]()
        self.notes: list[str] = []
        self.events = 0
        self._chunks: dict[str, list[pa.Table]] = {name: [] for name in _TABLES}

    def add(self, table: str, **columns: Any) -> None:
        typed = {
            name: column if isinstance(column, Column) else pa.array(column, _NOT_TEXT.get(name, pa.string()))
            for name, column in columns.items()
        }
        self._chunks[table].append(pa.table(typed))

    def add_events(self, **columns: Any) -> Ints:
        """Returns their rows."""
        self.add("events", **columns)
        first, self.events = self.events, self.events + len(columns["line"])
        return np.arange(first, self.events)

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """What is added within is taken back if an exception ends it."""
        events, sizes = self.events, list(map(len, self._chunks.values()))
        try:
            yield
        except Exception:
            self.events = events
            for chunks, size in zip(self._chunks.values(), sizes, strict=True):
                del chunks[size:]
            raise

    def raw(self) -> Raw:
        events, order = self._events()
        links = self._table("of_events")
        place = np.argsort(order)
        rows = np.append(place, -1)[arrays.numpy(links.pop("row"), -1)]
        by_row = events.columns[EVENT_ID].take(arrays.codes(rows))
        links["event"] = links["event"] if by_row.null_count == len(by_row) else by_row
        events, is_bad = _each_id_once(events, rows, links)
        of_events = pa.table(links)
        of_events = of_events.filter(~np.append(is_bad, False)[rows]) if is_bad.any() else of_events
        return dataclasses.replace(events, objects=self._objects(of_events))

    def _table(self, name: str) -> dict[str, pa.Array]:
        """Its chunks are given up, a column at a time. Names are trimmed, and all text is encoded."""
        chunks, columns = self._chunks.pop(name), {}
        for column in _TABLES[name]:
            kind = _NOT_TEXT.get(column, pa.string())
            own = [
                arrays.whole(chunk[column]).cast(kind)
                if column in chunk.column_names
                else pa.nulls(len(chunk), kind)
                for chunk in chunks
            ]
            chunks = [chunk.drop_columns([column] * (column in chunk.column_names)) for chunk in chunks]
            joined = pa.chunked_array(own, kind)
            if column in _NOT_TEXT:
                columns[column] = arrays.whole(joined)
                continue
            columns[column] = arrays.encoded(joined)
            if column != "value":
                columns[column] = arrays.recoded(columns[column], arrays.trimmed)
        return columns

    def _events(self) -> tuple[Raw, Ints]:
        """The events in order, and the row that each had."""
        events, cells = self._table("events"), self._filled("cells")
        order = np.argsort(arrays.numpy(events["place"], np.iinfo(np.int64).max), kind="stable")
        own = {EVENT_ID: events["event"], ACTIVITY: events["activity"], TIMESTAMP: events["time"]}
        attribute = arrays.encoded(cells["attribute"])
        limits.check_columns(self.file, len(attribute.dictionary))
        names = column_names([*own, *attribute.dictionary.to_pylist()])[len(own) :]
        keys, rows = arrays.numpy(attribute.indices), np.argsort(order)[arrays.numpy(cells["row"])]
        values = arrays.whole(cells["value"]).dictionary_decode()
        texts = np.bincount(keys[~arrays.numpy(cells["is_number"])], minlength=len(names))
        raw = Raw(
            file=self.file,
            columns={name: column.take(order) for name, column in own.items()}
            | spread(self.file, names, keys, rows, values, len(order)),
            lines=arrays.numpy(events["line"])[order],
            bad_rows=tuple(self.bad_rows),
            left_out=self.left_out,
            notes=tuple(dict.fromkeys(self.notes)),
            datatypes={EVENT_ID: "string"}
            | {name: UNTYPED if count else "number" for name, count in zip(names, texts, strict=True)},
            roles={"case": (), "activity": (ACTIVITY,), "timestamp": (TIMESTAMP,)},
        )
        return raw, order

    def _filled(self, name: str) -> pa.Table:
        """A table of attributes, without those that have no value."""
        columns = self._table(name)
        if columns["attribute"].null_count:
            columns["attribute"] = (
                columns["attribute"].cast(pa.string()).fill_null("unnamed").dictionary_encode()
            )
        filled = arrays.lengths(columns["value"]) > 0
        table = pa.table(
            {name: column.filter(filled) for name, column in columns.items() if name != "attribute"}
        )
        return table.append_column("attribute", arrays.compacted(columns["attribute"].filter(filled)))

    def _objects(self, of_events: pa.Table) -> RawObjects:
        objects, values = pa.table(self._table("objects")), self._filled("values")
        if nameless := objects["object"].null_count:
            raise InputError(f"{self.file} has objects without an id ({nameless:,}). Give each one.")
        objects = objects.group_by(objects.column_names, use_threads=False).aggregate([])
        tables = {
            "objects": objects.append_column("id", objects["object"]),
            "values": values,
            "of_events": of_events,
            "links": pa.table(self._table("links")),
        }
        for table in tables.values():
            self._check_lengths(table)
        tables = dict(self._keyed(tables, _shared_ids(objects)))
        return RawObjects(
            **{name: table.select(COLUMNS[name]) for name, table in tables.items()},
            datatypes=self._datatypes(tables["objects"], tables["values"]),
        )

    def _keyed(self, tables: dict[str, pa.Table], shared: pa.StringArray) -> Iterator[tuple[str, pa.Table]]:
        """The tables, in which an id that several types share has become "7 (order)" or "7 (item)"."""
        for name, table in tables.items():
            for column in (
                {"object", "source", "target"}.intersection(table.column_names) if len(shared) else ()
            ):
                ids = table[column].cast(pa.string())
                types = (
                    pa.nulls(len(ids), pa.string()) if column == "source" else table["type"].cast(pa.string())
                )
                keys = pc.if_else(
                    pc.is_in(ids, shared), pc.binary_join_element_wise(ids, " (", types, ")", ""), ids
                )
                for vague in ids.filter(keys.is_null()).drop_null()[:1].to_pylist():
                    raise InputError(
                        f"{self.file}: objects of several types have the id {vague!r:.80}, so a link "
                        "to it may mean any of them. Give each object an id of its own."
                    )
                table = table.set_column(table.column_names.index(column), column, keys)
            yield name, table

    def _datatypes(self, objects: pa.Table, values: pa.Table) -> dict[tuple[str, str], str]:
        owners = pc.index_in(values["object"].cast(pa.string()), objects["object"].cast(pa.string()))
        said = pa.table(
            {
                "type": objects["type"].take(owners),
                "attribute": values["attribute"],
                "is_number": values["is_number"].fill_null(False),
            }
        )
        found = (
            said.drop_null()
            .group_by(["type", "attribute"], use_threads=False)
            .aggregate([("is_number", "all")])
        )
        limits.check_columns(self.file, len(pc.unique(found["attribute"])))
        return {
            (row["type"], row["attribute"]): "number" if row["is_number_all"] else UNTYPED
            for row in found.to_pylist()
        }

    def _check_lengths(self, table: pa.Table) -> None:
        for name in set(table.column_names) - _NOT_TEXT.keys():
            texts = arrays.encoded(table[name]).dictionary
            for long in texts.filter(arrays.lengths(texts) > limits.FIELD_BYTES)[:1].to_pylist():
                raise limits.too_long(f"{self.file}, at {long[:40]!r}")


def _shared_ids(objects: pa.Table) -> pa.StringArray:
    ids = arrays.encoded(objects.drop_null()["object"])
    return ids.dictionary.filter(np.bincount(arrays.numpy(ids.indices), minlength=len(ids.dictionary)) > 1)


def _each_id_once(events: Raw, rows: Ints, links: dict[str, pa.Array]) -> tuple[Raw, Mask]:
    """Without the events whose id is missing or taken, and which of those are bad rather than mere repeats.

    A bad row is spelt with its links, which are those with its number in `rows`.
    """
    ids, every = arrays.numpy(events.columns[EVENT_ID].indices, -1), np.arange(len(events))
    _, firsts, which = np.unique(ids, return_index=True, return_inverse=True)
    first, is_bad = firsts[which], ids < 0
    if (is_kept := (first == every) & ~is_bad).all():
        return events, is_bad
    again = every[~is_kept]
    is_bad[again] |= np.not_equal(
        np.array(events.spelt(again), object), np.array(events.spelt(first[again]), object)
    )

    related = collections.defaultdict(list)
    at = np.flatnonzero(np.append(is_bad, False)[rows])
    for row, link in zip(
        rows[at].tolist(), pa.table(links).select(["object", "qualifier"]).take(at).to_pylist(), strict=True
    ):
        related[row].append(link)
    bad_rows = (
        BadRow(
            events.file,
            int(events.lines[row]),
            f"its id is that of another event, on line {events.lines[first[row]]}"
            if ids[row] >= 0
            else "it has no id",
            json.dumps(json.loads(text) | {"ocel:omap": related[row]}, ensure_ascii=False),
        )
        for row, text in zip(every[is_bad].tolist(), events.spelt(every[is_bad]), strict=True)
    )
    kept = dataclasses.replace(
        events,
        columns={name: column.filter(is_kept) for name, column in events.columns.items()},
        lines=events.lines[is_kept],
        bad_rows=(*events.bad_rows, *bad_rows),
        left_out=events.left_out + collections.Counter({REPEATS: int((~is_kept & ~is_bad).sum())}),
    )
    return kept, is_bad
