"""From the columns that hold ids to `Objects`, without a detour through text."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints, Mask
from kg.ingest.event_ids import EventIds
from kg.ingest.id_columns import IdColumns
from kg.ingest.mapping import IdMapping
from kg.ingest.objects import in_sequence, without_objects
from kg.ingest.rows import ROW
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.objects import History, Links
from kg.log.relations import distinct_pairs, shared_events
from kg.log.traces import instants
from kg.rdf.terms import date_times


def with_ids(table: IdColumns, plan: IdMapping, events: EventIds | None) -> EventLog:
    """All of the plan's columns are in the table, and stay attributes too. `events` if it has no cases."""
    log = table.log
    if plan.originators in plan.types:
        log = dataclasses.replace(log, originator=_first(table, plan.types[plan.originators]))
    if events:
        log = in_sequence(events.once(log), events.names)
    else:
        log = in_sequence(log, None, arrays.numpy(table.cases.events[ROW]))
    assert log.sequence is not None
    sequence = log.sequence[events.event] if events else log.sequence
    names = {
        name: pa.concat_arrays([table.ids(column).names for column in columns]).unique().sort()
        for name, columns in sorted(plan.types.items())
    }
    sizes = [len(own) for own in names.values()]
    numbers = {  # by column, the object that each of its ids names
        column: sum(sizes[:place]) + arrays.numpy(pc.index_in(table.ids(column).names, own))
        for place, (name, own) in enumerate(names.items())
        for column in plan.types[name]
    }
    objects = dataclasses.replace(
        without_objects(log),
        type=Coded(np.repeat(np.arange(len(names), dtype=np.int32), sizes), arrays.strings(names)),
        ids=pa.concat_arrays(list(names.values())),
        of_events=_links(table, plan, numbers, sequence),
        case_type=plan.case_type,
    )
    by_row = objects
    if (
        events and events.repeats
    ):  # each row pairs an item with its product, which their event no longer shows
        rows = np.arange(len(sequence))
        by_row = dataclasses.replace(
            objects, of_events=_links(table, plan, numbers, rows), events=pa.nulls(len(rows))
        )
    histories = sorted(_histories(table, plan, numbers), key=lambda one: (one.type, one.attribute.name))
    objects = dataclasses.replace(objects, histories=tuple(histories), links=shared_events(by_row))
    return dataclasses.replace(log, objects=objects)


def _links(table: IdColumns, plan: IdMapping, numbers: dict[str, Ints], event: Ints) -> Links:
    """`event` has that of each row. Where several columns give one type, their names are the qualifiers."""
    qualifiers = {
        column: table.called(column) if len(columns) > 1 and column not in table.of_case else ""
        for columns in plan.types.values()
        for column in columns
    }
    ids = {column: table.of_events(column) for column in qualifiers}
    named = Coded.of(arrays.strings(qualifiers.values()))
    return Links.of(
        np.concatenate([event[own.rows] for own in ids.values()]),
        np.concatenate([numbers[column][own.codes] for column, own in ids.items()]),
        Coded(np.repeat(named.codes, [len(own) for own in ids.values()]), named.names),
    )


def _first(table: IdColumns, columns: list[str]) -> Coded:
    """Each row's first id in these columns."""
    firsts = (ids[arrays.changes(ids.rows)] for ids in map(table.of_events, columns))
    return Coded.of(
        pc.coalesce(*(ids.names.take(arrays.codes(ids.by_row(len(table.log)))) for ids in firsts))
    )


def _histories(table: IdColumns, plan: IdMapping, numbers: dict[str, Ints]) -> Iterator[History]:
    types = {column: name for name, columns in plan.types.items() for column in columns}
    for name, attribute in table.attributes.items():
        owner = plan.owners.get(name, table.of_case[0] if table.is_of_cases(name) else None)
        if name in types or owner not in types:
            continue
        ids, values = table.ids(owner), arrays.encoded(arrays.leaves(attribute.values))
        owners = ids[ids.are_alone].by_row(len(attribute.values))[arrays.owners(attribute.values)]
        owners = np.append(numbers[owner], -1)[owners]
        objects, codes = distinct_pairs(owners, arrays.numpy(values.indices, -1))
        if len(objects):
            own = Attribute(attribute.name, attribute.datatype, values.dictionary.take(codes))
            since = pa.nulls(len(objects), pa.string())
            if table.log.time is not None and attribute.values.null_count and not table.is_of_cases(name):
                owning = np.append(numbers[owner], -1)[ids[ids.are_alone].by_row(len(table.log))]
                since = _since(table.log, owning, arrays.present(attribute.values), objects)
            yield History(types[owner], own, objects, since)


def _since(log: EventLog, owners: Ints, has_value: Mask, objects: Ints) -> pa.StringArray:
    """When each of these objects first had the value, or null if that was in its first row."""
    assert log.time is not None
    time = instants(log.time)
    by_time = np.argsort(time, stable=True)

    def first(rows: Ints) -> Ints:
        named, places = np.unique(owners[rows], return_index=True)
        return rows[places[np.searchsorted(named, objects)]]

    began, got = first(by_time), first(by_time[has_value[by_time]])
    offsets = None if log.utc_offset is None else log.utc_offset[got]
    return arrays.only(
        date_times(log.time.take(got), offsets).texts.cast(pa.string()), time[got] > time[began]
    )
