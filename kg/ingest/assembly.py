"""The last stage: a partition's cases as an `EventLog`, by what was decided for the whole log."""

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.ingest.cases import Cases
from kg.ingest.datatypes import Reading
from kg.ingest.mapping import Mapping
from kg.ingest.rows import ATTRIBUTE, TIMED
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.lifecycle import mined


def assemble(cases: Cases, mapping: Mapping, names: dict[str, pa.StringArray], *, zoned: bool) -> EventLog:
    """`names` has the whole log's activities, originators and lifecycles, in order."""
    events = cases.events
    kind = pa.timestamp("ns", "UTC" if zoned else None)
    time, start = (
        arrays.whole(events[role]).view(kind) if role in events.column_names else None for role in TIMED
    )
    utc_offset, start_utc_offset = (
        arrays.numpy(events[f"{role} offset"]) if zoned and role in events.column_names else None
        for role in TIMED
    )
    of_events, of_cases = [], []
    for name, reading in mapping.readings.items():
        column = arrays.whole(events[ATTRIBUTE + name])
        if name in mapping.of_cases:
            column = column.take(cases.representatives(column))
            of_cases.append(_attribute(mapping.of_cases[name], column, Reading(reading), mapping.timezone))
        else:
            of_events.append(_attribute(name, column, Reading(reading), mapping.timezone))
    return EventLog(
        case_ids=cases.ids,
        case_copies=cases.copies.astype(np.int32),
        offsets=cases.offsets.astype(np.int64),
        activity=Coded.of(events["activity"], names["activity"]),
        originator=Coded.of(events["originator"], names["originator"]),
        lifecycle=Coded.of(events["lifecycle"], names["lifecycle"]),
        mined=mined(arrays.encoded(events["lifecycle"])) | bool(mapping.mine_all),
        time=time,
        start=start,
        utc_offset=utc_offset,
        start_utc_offset=start_utc_offset,
        event_attributes=tuple(of_events),
        case_attributes=tuple(of_cases),
        unit="event" if mapping.roles["case"] == [[]] else "case",
    )


def _attribute(name: str, column: pa.Array, reading: Reading, timezone: str | None) -> Attribute:
    used = arrays.compacted(arrays.encoded(arrays.leaves(column)))
    values = arrays.recoded(used, lambda text: reading.lexical(text, timezone))
    if pa.types.is_list(column.type):
        values = arrays.lists(arrays.owners(column), values.dictionary_decode(), len(column))
    return Attribute(name, reading.datatype, values)
