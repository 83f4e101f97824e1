"""The stored log: for each part, a Parquet file of events and one of cases, which list their events' rows.

A log with objects has one part, and four more files. In those an object is known by its row in the first,
and an event by its `sequence`.
"""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kg import arrays
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.objects import History, Links, Objects
from kg.log.traces import instants

_ATTRIBUTE = "attribute:"
_NAMED = ("activity", "originator", "lifecycle")
_TIMED = ("time", "start")
_NUMBERED = ("utc_offset", "start_utc_offset", "sequence")
_VALUES = pa.schema(
    {"object": pa.int32(), **dict.fromkeys(("attribute", "datatype", "since", "value"), pa.string())}
)


@dataclasses.dataclass(frozen=True)
class StoredPart:
    events: Path
    cases: Path

    def read(self) -> EventLog:
        cases = pq.read_table(self.cases)
        links = arrays.whole(cases["events"])
        events = pq.read_table(self.events, read_dictionary=_NAMED).unify_dictionaries().take(links.flatten())
        columns: dict[str, Any] = {name: Coded.of(events[name]) for name in _NAMED}
        columns |= {name: arrays.whole(events[name]) for name in _TIMED if name in events.column_names}
        columns |= {name: arrays.numpy(events[name]) for name in _NUMBERED if name in events.column_names}
        return EventLog(
            case_ids=arrays.whole(cases["id"]),
            case_copies=arrays.numpy(cases["copy"]),
            offsets=np.append(0, np.cumsum(arrays.numpy(links.value_lengths()))),
            mined=arrays.numpy(events["mined"]),
            event_attributes=_attributes(events),
            case_attributes=_attributes(cases),
            unit=cases["type"][0].as_py(),
            **columns,
        )

    @contextlib.contextmanager
    def writing(self) -> Iterator[Callable[[EventLog], None]]:
        """Gives a function that appends whole cases."""
        writers: dict[Path, pq.ParquetWriter] = {}
        written = 0

        def append(log: EventLog) -> None:
            nonlocal written
            for path, rows in ((self.events, _events(log)), (self.cases, _cases(log, first_row=written))):
                if path not in writers:
                    writers[path] = files.enter_context(_writer(path, rows.schema))
                writers[path].write_table(rows)
            written += len(log)

        with contextlib.ExitStack() as files:
            yield append


@dataclasses.dataclass(frozen=True)
class StoredObjects:
    ids: Path
    values: Path
    links: Path
    of_events: Path

    def write(self, objects: Objects) -> None:
        ids = pa.table({"type": objects.type.text, "id": objects.ids})
        tables = {
            self.ids: ids.replace_schema_metadata({"case_type": objects.case_type or ""}),
            self.values: pa.concat_tables([_VALUES.empty_table(), *map(_values, objects.histories)]),
            self.links: _link_rows(objects.links, "source", "target"),
            self.of_events: _link_rows(objects.of_events, "sequence", "object"),
        }
        for path, rows in tables.items():
            with _writer(path, rows.schema) as writer:
                writer.write_table(rows)

    def read(self, log: EventLog) -> Objects:
        """`log` has their events."""
        assert log.sequence is not None
        ids, by_time = pq.read_table(self.ids), np.argsort(log.sequence)
        types = Coded.of(ids["type"])
        return Objects(
            type=types,
            ids=arrays.whole(ids["id"]),
            histories=tuple(_histories(pq.read_table(self.values), types)),
            links=_links(pq.read_table(self.links)),
            of_events=_links(pq.read_table(self.of_events)),
            events=log.keys(log.case[by_time], log.position[by_time]),
            first_instant=0 if log.time is None else int(instants(log.time).min()),
            case_type=ids.schema.metadata[b"case_type"].decode() or None,
        )


def _writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """Times and row numbers rise in small steps, and are stored as those."""
    steps = (*_TIMED, "events.list.element", "sequence", "source", "object")
    rising = [name for name in steps if name.partition(".")[0] in schema.names]
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        write_statistics=False,
        use_dictionary=[f.name for f in schema if f.type == pa.string() or pa.types.is_dictionary(f.type)],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
    )


def _events(log: EventLog) -> pa.Table:
    named = {name: arrays.compacted(getattr(log, name).text) for name in _NAMED}
    timed = {name: times for name in _TIMED + _NUMBERED if (times := getattr(log, name)) is not None}
    return _with_attributes(pa.table({**named, "mined": log.mined, **timed}), log.event_attributes)


def _cases(log: EventLog, *, first_row: int) -> pa.Table:
    links = pa.ListArray.from_arrays(log.offsets.astype(np.int32), first_row + np.arange(len(log)))
    cases = {"id": log.case_ids, "copy": log.case_copies, "events": links}
    return _with_attributes(pa.table({"type": pa.repeat(log.unit, len(links)), **cases}), log.case_attributes)


def _with_attributes(rows: pa.Table, attributes: Iterable[Attribute]) -> pa.Table:
    """Values stay text, which keeps every digit. The column's metadata has their XSD datatype."""
    for attribute in attributes:
        values = attribute.values
        values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
        field = pa.field(_ATTRIBUTE + attribute.name, values.type, metadata={"datatype": attribute.datatype})
        rows = rows.append_column(field, values)
    return rows


def _attributes(rows: pa.Table) -> tuple[Attribute, ...]:
    own = (field for field in rows.schema if field.name.startswith(_ATTRIBUTE))
    typed = {field.name: field.metadata[b"datatype"].decode() for field in own}
    return tuple(Attribute(n.removeprefix(_ATTRIBUTE), typed[n], arrays.whole(rows[n])) for n in typed)


def _values(history: History) -> pa.Table:
    attribute = history.attribute
    about = (pa.repeat(text, len(history.objects)) for text in (attribute.name, attribute.datatype))
    return pa.table([history.objects, *about, history.since, attribute.values], _VALUES.names).cast(_VALUES)


def _histories(rows: pa.Table, types: Coded) -> Iterator[History]:
    objects = arrays.numpy(rows["object"])
    firsts = arrays.run_starts(types.codes[objects], Coded.of(rows["attribute"]).codes)
    for first, end in itertools.pairwise([*firsts.tolist(), len(rows)]):
        own = {name: arrays.whole(rows[name][first:end]) for name in rows.column_names}
        attribute = Attribute(own["attribute"][0].as_py(), own["datatype"][0].as_py(), own["value"])
        yield History(types.text[objects[first]].as_py() or "", attribute, objects[first:end], own["since"])


def _link_rows(links: Links, source: str, target: str) -> pa.Table:
    return pa.table({source: links.source, target: links.target, "qualifier": links.qualifier.text})


def _links(rows: pa.Table) -> Links:
    return Links(arrays.numpy(rows[0]), arrays.numpy(rows[1]), Coded.of(rows["qualifier"]))
