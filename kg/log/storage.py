"""The stored log: for each part, a Parquet file of events and one of the objects that they belong to.

An object lists its events by their rows, so an event can belong to any number of objects. A case is an object
of the type "case". Read by one type, the files give an `EventLog` with a trace for each object of that type.
"""

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kg import arrays
from kg.log.eventlog import Attribute, Coded, EventLog

CASE = "case"

_ATTRIBUTE = "attribute:"
_NAMED = ("activity", "originator", "lifecycle")
_TIMED = ("time", "start")
_ZONED = ("utc_offset", "start_utc_offset")


@dataclasses.dataclass(frozen=True)
class StoredPart:
    events: Path
    objects: Path

    def read(self, of_type: str = CASE) -> EventLog:
        objects = pq.read_table(self.objects, filters=pc.field("type") == of_type)
        links = arrays.whole(objects["events"])
        events = pq.read_table(self.events, read_dictionary=_NAMED).unify_dictionaries().take(links.flatten())
        columns: dict[str, Any] = {name: Coded.of(events[name]) for name in _NAMED}
        columns |= {name: arrays.whole(events[name]) for name in _TIMED if name in events.column_names}
        columns |= {name: arrays.numpy(events[name]) for name in _ZONED if name in events.column_names}
        return EventLog(
            case_ids=arrays.whole(objects["id"]),
            case_copies=arrays.numpy(objects["copy"]),
            offsets=np.append(0, np.cumsum(arrays.numpy(links.value_lengths()))),
            mined=arrays.numpy(events["mined"]),
            event_attributes=_attributes(events),
            case_attributes=_attributes(objects),
            **columns,
        )

    @contextlib.contextmanager
    def writing(self) -> Iterator[Callable[[EventLog], None]]:
        """Gives a function that appends whole cases."""
        writers: dict[Path, pq.ParquetWriter] = {}
        written = 0

        def append(log: EventLog) -> None:
            nonlocal written
            for path, rows in ((self.events, _events(log)), (self.objects, _cases(log, first_row=written))):
                if path not in writers:
                    writers[path] = files.enter_context(_writer(path, rows.schema))
                writers[path].write_table(rows)
            written += len(log)

        with contextlib.ExitStack() as files:
            yield append


def _writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """Times and row numbers rise in small steps, and are stored as those."""
    rising = [name for name in (*_TIMED, "events.list.element") if name.partition(".")[0] in schema.names]
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        write_statistics=False,
        use_dictionary=[field.name for field in schema if field.type == pa.string() or field.name in _NAMED],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
    )


def _events(log: EventLog) -> pa.Table:
    named = {name: arrays.compacted(getattr(log, name).text) for name in _NAMED}
    timed = {name: times for name in _TIMED + _ZONED if (times := getattr(log, name)) is not None}
    return _with_attributes(pa.table({**named, "mined": log.mined, **timed}), log.event_attributes)


def _cases(log: EventLog, *, first_row: int) -> pa.Table:
    links = pa.ListArray.from_arrays(log.offsets.astype(np.int32), first_row + np.arange(len(log)))
    cases = {"id": log.case_ids, "copy": log.case_copies, "events": links}
    return _with_attributes(pa.table({"type": pa.repeat(CASE, len(links)), **cases}), log.case_attributes)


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
