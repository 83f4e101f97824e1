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

ACTIVITY, TIMESTAMP, OBJECT_ID, OBJECT_TYPE = "ocel:activity", "ocel:timestamp", "ocel:oid", "ocel:type"
QUALIFIER, CHANGED = "ocel:qualifier", "ocel:field"
NUMBERS = ("int", "integer", "long", "float", "double")  # as files declare an attribute's type
REPEATS = "repeated events"

# A `row` is an event's number, as `add_events` gives it. `is_number` is what the format says of a value.
TABLES = {
    "events": ("event", "activity", "time", "line", "place"),  # ordered by `place`, and then as they come
    "cells": ("row", "attribute", "value", "is_number"),
    "objects": ("object", "type", "id"),  # with an `id` only where the key `object` is not that
    "values": ("object", "attribute", "since", "value", "is_number"),
    "of_events": ("row", "event", "object", "qualifier"),  # with either `row` or `event`
    "links": ("source", "target", "qualifier"),
}
_NOT_TEXT = {"row": pa.int32(), "line": pa.int64(), "place": pa.int64(), "is_number": pa.bool_()}


class OcelParts:
    """A parser adds rows to the `TABLES` a batch at a time. A column that it leaves out is null."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.bad_rows: list[BadRow] = []
        self.left_out = collections.Counter[str]()
        self.notes: list[str] = []
        self.separator: str | None = None  # of a CSV file, which says something of its decimal marks
        self.events = 0
        self._batches: dict[str, list[dict[str, pa.Array]]] = {name: [] for name in TABLES}

    def add(self, table: str, **columns: Any) -> None:
        self._batches[table].append({name: _column(name, values) for name, values in columns.items()})

    def add_events(self, **columns: Any) -> Ints:
        """Returns their rows."""
        self.add("events", **columns)
        first, self.events = self.events, self.events + len(columns["line"])
        return np.arange(first, self.events)

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """What is added within is taken back if an exception ends it."""
        events, sizes = self.events, list(map(len, self._batches.values()))
        try:
            yield
        except Exception:
            self.events = events
            for batches, size in zip(self._batches.values(), sizes, strict=True):
                del batches[size:]
            raise

    def raw(self) -> Raw:
        """The whole log. The batches are used up."""
        events, row_now = self._events()
        links = self._table("of_events")
        rows = np.append(row_now, -1)[arrays.numpy(links.pop("row"), -1)]
        if (rows >= 0).any():
            links["event"] = events.columns[EVENT_ID].take(rows)
        of_events = pa.table(links)
        events, is_lost = _each_id_once(events, rows, of_events)
        objects = self._objects(of_events.filter(~is_lost) if is_lost.any() else of_events)
        notes = tuple(dict.fromkeys(self.notes))
        return dataclasses.replace(events, objects=objects, notes=notes, separator=self.separator)

    def _table(self, table: str) -> dict[str, pa.Array]:
        """Its batches are given up a column at a time. Text is encoded, and trimmed unless it is a value."""
        batches, columns = self._batches.pop(table), {}
        lengths = [len(next(iter(batch.values()))) for batch in batches]
        for name in TABLES[table]:
            kind = _NOT_TEXT.get(name, pa.string())
            chunks = [
                batch.pop(name) if name in batch else pa.nulls(length, kind)
                for batch, length in zip(batches, lengths, strict=True)
            ]
            columns[name] = (arrays.whole if name in _NOT_TEXT else arrays.encoded)(
                pa.chunked_array(chunks, kind)
            )
            if name not in (*_NOT_TEXT, "value"):
                columns[name] = arrays.recoded(columns[name], arrays.trimmed)
        return columns

    def _filled(self, table: str) -> pa.Table:
        """A table of attributes, without those that have no value."""
        columns = self._table(table)
        columns["is_number"] = columns["is_number"].fill_null(False)
        # pandas makes 11.0 of 11 for the sake of a gap, and only some encodings keep that spelling.
        whole = arrays.recoded(columns["value"], without_zero_fraction).dictionary_decode()
        values = pc.if_else(columns["is_number"], whole, columns["value"].dictionary_decode())
        columns["value"] = values.dictionary_encode()
        filled = arrays.lengths(columns["value"]) > 0
        names = (
            columns.pop("attribute")
            .filter(filled)
            .dictionary_decode()
            .fill_null("unnamed")
            .dictionary_encode()
        )
        limits.check_columns(self.file, len(names.dictionary))
        return pa.table(columns).filter(filled).append_column("attribute", names)

    def _events(self) -> tuple[Raw, Ints]:
        """The events in order, and where each row has gone."""
        events, cells = self._table("events"), self._filled("cells")
        order = np.argsort(arrays.numpy(events["place"], np.iinfo(np.int64).max), kind="stable")
        row_now, lines = np.argsort(order).astype(np.int32), arrays.numpy(events["line"])[order]
        own = {EVENT_ID: events["event"], ACTIVITY: events["activity"], TIMESTAMP: events["time"]}
        attribute = arrays.encoded(cells["attribute"])
        names = column_names([*own, *attribute.dictionary.to_pylist()])[len(own) :]
        keys, values = arrays.numpy(attribute.indices), arrays.whole(cells["value"]).dictionary_decode()
        texts = np.bincount(keys[~arrays.numpy(cells["is_number"])], minlength=len(names))
        raw = Raw(
            file=self.file,
            columns={name: column.take(order) for name, column in own.items()}
            | spread(self.file, names, keys, row_now[arrays.numpy(cells["row"])], values, len(order)),
            # Where the whole file is one line, messages count its events.
            lines=np.arange(1, len(lines) + 1) if (lines == 1).all() else lines,
            bad_rows=tuple(self.bad_rows),
            left_out=self.left_out,
            datatypes={EVENT_ID: "string"}
            | {name: UNTYPED if count else "number" for name, count in zip(names, texts, strict=True)},
            roles={"case": (), "activity": (ACTIVITY,), "timestamp": (TIMESTAMP,)},
        )
        return raw, row_now

    def _objects(self, of_events: pa.Table) -> RawObjects:
        objects, values, links = self._table("objects"), self._filled("values"), self._table("links")
        keys = objects["object"].dictionary_decode()
        objects |= {"object": keys, "id": pc.coalesce(objects["id"].dictionary_decode(), keys)}
        tables = {
            "objects": pa.table(objects),
            "values": values,
            "of_events": of_events,
            "links": pa.table(links),
        }
        return RawObjects(
            **{name: self._sound(name, table.select(COLUMNS[name])) for name, table in tables.items()},
            datatypes=_datatypes(tables["objects"], values),
        )

    def _sound(self, name: str, table: pa.Table) -> pa.Table:
        """The table, if no text in it is too long and each of its rows names its objects."""
        for column in map(arrays.whole, table.columns):
            texts = column.dictionary if pa.types.is_dictionary(column.type) else column
            for long in texts.filter(arrays.lengths(texts) > limits.FIELD_BYTES)[:1].to_pylist():
                raise limits.too_long(f"{self.file}, at {long[:40]!r}")
        ends = {"event", "object", "source", "target"}.intersection(table.column_names)
        is_named = np.logical_and.reduce([arrays.present(table[end]) for end in ends])
        if not (count := np.count_nonzero(~is_named)):
            return table
        if name in ("objects", "values"):
            example = {
                column: cell for column, cell in table.filter(~is_named)[:1].to_pylist()[0].items() if cell
            }
            raise InputError(f"{self.file} has an object without an id ({example!s:.200}). Give it one.")
        between = "objects" if name == "links" else "events and objects"
        self.notes.append(
            f"Links between {between} that lack an id were left out: {self.file} has {count:,}."
        )
        return table.filter(is_named)


def without_zero_fraction(numbers: pa.StringArray) -> pa.StringArray:
    """
    >>> without_zero_fraction(arrays.strings(["11.0", "1.50", "v1.0"])).to_pylist()
    ['11', '1.50', 'v1.0']
    """
    return pc.replace_substring_regex(numbers, r"^(-?\d+)\.0+$", r"\1")


def _column(name: str, values: Any) -> pa.Array:
    kind = _NOT_TEXT.get(name, pa.string())
    return arrays.whole(values).cast(kind) if isinstance(values, Column) else pa.array(values, kind)


def _datatypes(objects: pa.Table, values: pa.Table) -> dict[tuple[str, str], str]:
    types = objects["type"].take(pc.index_in(values["object"].cast(pa.string()), objects["object"]))
    groups = values.append_column("type", types).group_by(["type", "attribute"], use_threads=False)
    return {
        (row["type"] or "", row["attribute"]): "number" if row["is_number_all"] else UNTYPED
        for row in groups.aggregate([("is_number", "all")]).to_pylist()
    }


def _each_id_once(events: Raw, rows: Ints, links: pa.Table) -> tuple[Raw, Mask]:
    """Without the events whose id is missing or taken, and which links are those of bad rows.

    `rows` has each link's event. One that only repeats an earlier one is no bad row, and its links count.
    """
    ids, every = arrays.numpy(events.columns[EVENT_ID].indices, -1), np.arange(len(events))
    _, firsts, which = np.unique(ids, return_index=True, return_inverse=True)
    first, is_bad = firsts[which], ids < 0
    if (is_kept := (first == every) & ~is_bad).all():
        return events, np.zeros(len(rows), np.bool_)
    again = every[~is_kept]
    is_bad[again] |= np.fromiter(map(str.__ne__, events.spelt(again), events.spelt(first[again])), np.bool_)

    is_lost: Mask = np.append(is_bad, False)[rows]
    lost = collections.defaultdict(list)
    for row, link in zip(
        rows[is_lost].tolist(), links.filter(is_lost).drop_columns("event").to_pylist(), strict=True
    ):
        lost[row].append(link)
    bad_rows = []
    for row, text in zip(every[is_bad].tolist(), events.spelt(every[is_bad]), strict=True):
        reason = (
            f"its id is that of another event, on line {events.lines[first[row]]}"
            if ids[row] >= 0
            else "it has no id"
        )
        whole = json.dumps(json.loads(text) | {"ocel:omap": lost[row]}, ensure_ascii=False)
        bad_rows.append(BadRow(events.file, int(events.lines[row]), reason, whole))
    kept = dataclasses.replace(
        events,
        columns={name: column.filter(is_kept) for name, column in events.columns.items()},
        lines=events.lines[is_kept],
        bad_rows=(*events.bad_rows, *bad_rows),
        left_out=events.left_out + collections.Counter({REPEATS: len(again) - len(bad_rows)}),
    )
    return kept, is_lost
