"""From the columns that hold ids to `Objects`, without a detour through text."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.ingest.id_cells import Ids
from kg.ingest.id_columns import IdColumns
from kg.ingest.mapping import IdMapping
from kg.ingest.objects import in_sequence, without_objects
from kg.ingest.rows import ROW
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.objects import History, Links
from kg.log.relations import distinct_pairs, shared_events


def with_ids(table: IdColumns, plan: IdMapping) -> EventLog:
    """All of the plan's columns are in the table. They stay attributes too."""
    log = in_sequence(*_with_event_ids(table, plan))
    assert log.sequence is not None
    names = {
        name: pa.concat_arrays([table.ids(column).names for column in plan.types[name]]).unique().sort()
        for name in sorted(plan.types)
    }
    sizes = [len(own) for own in names.values()]
    firsts = dict(zip(names, np.cumsum(sizes) - sizes, strict=True))
    numbers = {
        column: (firsts[name] + arrays.numpy(pc.index_in(table.ids(column).names, names[name]))).astype("i4")
        for name, columns in plan.types.items()
        for column in columns
    }
    # Where several columns give one type, each says how its objects take part.
    qualifiers = Coded.of(
        arrays.strings(
            table.called(column) if len(columns) > 1 and column not in table.of_case else ""
            for columns in plan.types.values()
            for column in columns
        )
    )
    ids = {column: table.of_events(column) for column in numbers}
    objects = dataclasses.replace(
        without_objects(log),
        type=Coded(np.repeat(np.arange(len(names), dtype=np.int32), sizes), arrays.strings(names)),
        ids=pa.concat_arrays(list(names.values())),
        histories=tuple(sorted(_histories(table, plan, numbers), key=lambda h: (h.type, h.attribute.name))),
        of_events=Links.of(
            np.concatenate([log.sequence[own.rows] for own in ids.values()]),
            np.concatenate([numbers[column][own.codes] for column, own in ids.items()]),
            Coded(np.repeat(qualifiers.codes, [len(own) for own in ids.values()]), qualifiers.names),
        ),
        case_type=plan.case_type,
    )
    if plan.originators in plan.types:
        log = dataclasses.replace(
            log, originator=_first([ids[c] for c in plan.types[plan.originators]], len(log))
        )
    del ids
    return dataclasses.replace(log, objects=dataclasses.replace(objects, links=shared_events(objects)))


def _with_event_ids(table: IdColumns, plan: IdMapping) -> tuple[EventLog, pa.StringArray | None]:
    if table.of_case:
        return table.log, None
    if not plan.event_id:
        return table.log, arrays.whole(table.cases.events[ROW]).cast(pa.string())
    ids = table.ids(plan.event_id)
    others = tuple(one for one in table.log.event_attributes if one.name != plan.event_id)
    return dataclasses.replace(table.log, event_attributes=others), ids.names.take(ids.codes)


def _first(columns: list[Ids], length: int) -> Coded:
    """Each row's first id."""
    firsts = (ids[arrays.changes(ids.rows)] for ids in columns)
    return Coded.of(pc.coalesce(*(ids.names.take(arrays.codes(ids.by_row(length))) for ids in firsts)))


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
            yield History(types[owner], own, objects, pa.nulls(len(objects), pa.string()))
