"""In a log with objects, `--case` and `--originator` may name a type of object in place of a column."""

import dataclasses

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.errors import InputError
from kg.ingest.mapping import Mapping
from kg.ingest.options import ReadOptions
from kg.ingest.roles import spelling
from kg.log.eventlog import EventLog
from kg.options import suggestion
from kg.sources.raw import Raw
from kg.sources.raw_objects import EVENT_ID

_TYPE_PREFIX = "ocel:type:"  # of a type's column in OCEL 1.0's table


def as_asked(raw: Raw, options: ReadOptions, earlier: Mapping) -> Raw:
    """What the options make of the objects that a source states."""
    if not raw.objects:
        return raw
    if options.object_types():
        raise InputError(
            f"{raw.file} has objects already, and --object adds them only to a log that has none. "
            "Leave it out, or build from the table again."
        )
    if options.object:
        columns = {name: column for name, column in raw.columns.items() if name != EVENT_ID}
        return dataclasses.replace(raw, columns=columns, objects=None)
    return _with_people(raw, options.originator or next(iter(earlier.roles.get("originator", [[]])[0]), None))


def _with_people(raw: Raw, name: str | None) -> Raw:
    """With a column for the type of this name. Of an event's several objects, the least id is taken."""
    if not (name and raw.objects) or spelling(name, raw.columns):
        return raw
    known, links = raw.objects.objects, raw.objects.of_events
    if not (of_type := _spelt(name, arrays.distinct(known["type"]).to_pylist())):
        return raw
    people = known.filter(pc.field("type").cast(pa.string()) == of_type)
    people = people.take(pc.sort_indices(people["id"].cast(pa.string())))
    person = pc.index_in(links["object"].cast(pa.string()), people["object"].cast(pa.string()))
    order = pc.sort_indices(person)[: len(person) - person.null_count]
    events = links["event"].take(order).cast(pa.string())
    first = pc.index_in(raw.columns[EVENT_ID].cast(pa.string()), events)
    column = people["id"].take(person.take(order).take(first))
    return dataclasses.replace(raw, columns={**raw.columns, name: arrays.whole(column)})


def focused(log: EventLog, name: str | None) -> EventLog:
    """A log without cases, in which this type is to stand for them; or all that can, if none is named."""
    if not (name and (objects := log.objects)):
        return log
    types = [own for own in objects.types if objects.involved(own).any()]
    if not (focus := _spelt(name, types)):
        raise InputError(
            f"--case names {name!r}, which is no type of object that has events.{suggestion(name, types)} "
            f"The types are {', '.join(map(repr, types)):.2000}."
        )
    return dataclasses.replace(log, objects=dataclasses.replace(objects, focus=focus))


def _spelt(name: str, types: list[str]) -> str | None:
    return spelling(name.removeprefix(_TYPE_PREFIX), types)
