"""From what readers say of objects to `Objects`: numbered, typed, and joined to the events of the log."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg import arrays
from kg.arrays import Column, Ints, Mask
from kg.errors import InputError
from kg.execution.totals import total
from kg.ingest import times
from kg.ingest.datatypes import Dossier, Evidence
from kg.ingest.options import ReadOptions
from kg.ingest.roles import spelling, without_case_prefix
from kg.ingest.zones import DAY
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.objects import History, Links, Objects
from kg.log.relations import shared_events
from kg.log.traces import instants
from kg.sources.raw import TEXTS
from kg.sources.raw_objects import COLUMNS, EVENT_ID, RawObjects
from kg.text import counted

_DAWN = 2 * DAY  # a time so near to 1970, or in the year 1, stands for "from the start"
_YEAR_2 = -62_104_060_800


def joined(parts: Sequence[RawObjects]) -> RawObjects:
    """Those of several files."""
    if len(parts) == 1:
        return parts[0]
    schemas = {name: pa.schema(dict.fromkeys(columns, pa.string())) for name, columns in COLUMNS.items()}
    tables = {
        name: pa.concat_tables(getattr(part, name).select(schema.names).cast(schema) for part in parts)
        for name, schema in schemas.items()
    }
    declared = sorted(
        (pair for part in parts for pair in part.datatypes.items()), key=lambda p: p[1] in TEXTS
    )
    return RawObjects(**tables, datatypes=dict(declared), case_type=parts[0].case_type)


def in_sequence(log: EventLog, event_ids: pa.StringArray | None, rows: Ints | None = None) -> EventLog:
    """A whole log with its events numbered by time. Without cases, it holds each event as one.

    Where the source's `rows` are given, they say which case's event comes first at equal times.
    """
    ties = np.arange(len(log)) if rows is None else rows[np.lexsort((rows, log.case))]
    by_time = np.lexsort([ties] if log.time is None else [ties, instants(log.time)])
    log = dataclasses.replace(log, sequence=_inverse(by_time))
    if log.unit == "case":
        return log
    copies, offsets = np.zeros(len(log), np.int32), np.arange(len(log) + 1)
    return dataclasses.replace(log, case_ids=event_ids, case_copies=copies, offsets=offsets)


def without_objects(log: EventLog) -> Objects:
    """For a log that is in sequence: where its events are, and as yet nothing else."""
    assert log.sequence is not None
    by_time, none = _inverse(log.sequence), Coded.of(arrays.strings([]))
    return Objects(
        type=none,
        ids=none.names,
        histories=(),
        links=Links(none.codes, none.codes, none),
        of_events=Links(none.codes, none.codes, none),
        events=log.keys(log.case[by_time], log.position[by_time]),
        first_instant=0 if log.time is None else int(instants(log.time).min()),
    )


def _inverse(order: Ints) -> NDArray[np.int32]:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


def with_objects(
    log: EventLog, raw: RawObjects, options: ReadOptions, rows: Ints | None = None
) -> tuple[EventLog, list[str]]:
    """`log` is whole, and has the attribute `EVENT_ID`, which it loses. Also gives the notes."""
    [event_ids] = (one.values for one in log.event_attributes if one.name == EVENT_ID)
    event_ids = event_ids.cast(pa.string())
    if log.unit == "event":
        _refuse_repeats(event_ids)
    attributes = tuple(one for one in log.event_attributes if one.name != EVENT_ID)
    log = in_sequence(dataclasses.replace(log, event_attributes=attributes), event_ids, rows)
    assert log.sequence is not None

    raw = dataclasses.replace(
        raw,
        objects=_having(raw.objects, "object"),
        values=_having(raw.values, "object"),
        of_events=_having(raw.of_events, "object"),
        links=_having(_having(raw.links, "source"), "target"),
    )
    event = _places(raw.of_events["event"], event_ids.take(_inverse(log.sequence)))
    of_events = raw.of_events if (event >= 0).all() else raw.of_events.filter(event >= 0)
    strays = len(raw.of_events) - len(of_events)
    if is_filtered := log.unit == "case" and strays > 0:
        raw, strays = _only_with(raw, of_events), 0
    known = _numbered(raw, of_events)
    keys, types = arrays.whole(known["object"]), Coded.of(known["type"])

    def links(rows: pa.Table, source: Ints, target: str) -> Links:
        qualifiers = arrays.recoded(rows["qualifier"], arrays.trimmed)
        named = pa.DictionaryArray.from_arrays(
            qualifiers.indices.fill_null(len(qualifiers.dictionary)),
            pa.concat_arrays([qualifiers.dictionary, arrays.strings([""])]),
        )
        return Links.of(source, _places(rows[target], keys), Coded.of(named))

    objects = dataclasses.replace(
        without_objects(log),
        type=types,
        ids=arrays.whole(known["id"]),
        histories=tuple(_histories(raw, _places(raw.values["object"], keys), types, options)),
        links=links(raw.links, _places(raw.links["source"], keys), "target"),
        of_events=links(of_events, event[event >= 0], "object"),
        case_type=raw.case_type,
    )
    if is_filtered and raw.case_type:  # a table's links are those that its remaining events show
        objects = dataclasses.replace(objects, links=shared_events(objects))
    return dataclasses.replace(log, objects=objects), [*_notes(objects, strays=strays)]


def _only_with(raw: RawObjects, of_events: pa.Table) -> RawObjects:
    """Without the objects whose events were all in cases that a filter dropped."""
    before, after = (arrays.distinct(links["object"]) for links in (raw.of_events, of_events))
    gone = before.filter(_places(before, after) < 0)

    def without(rows: pa.Table, *keys: str) -> pa.Table:
        return rows.filter(np.all([_places(rows[key], gone) < 0 for key in keys], axis=0))

    return dataclasses.replace(
        raw,
        objects=without(raw.objects, "object"),
        values=without(raw.values, "object"),
        links=without(raw.links, "source", "target"),
    )


def _having(rows: pa.Table, key: str) -> pa.Table:
    return rows.filter(rows[key].is_valid()) if rows[key].null_count else rows


def _places(keys: Column, among: pa.StringArray) -> Ints:
    """-1 for a key that is not there."""
    if isinstance(keys, pa.ChunkedArray) and pa.types.is_dictionary(keys.type):
        keys = arrays.whole(keys)
    if pa.types.is_dictionary(keys.type):
        return Coded.of(keys, among).codes
    return arrays.numpy(pc.index_in(keys, among), -1)


def _numbered(raw: RawObjects, of_events: pa.Table) -> pa.Table:
    """Each object once, those that are only named too, in the order of their types and ids."""
    schema = pa.schema(dict.fromkeys(COLUMNS["objects"], pa.string()))
    stated = raw.objects.select(schema.names).cast(schema).group_by(schema.names).aggregate([])
    typed = stated.filter(stated["type"].is_valid())
    for key in _repeated(typed["object"]):
        one, other, *_ = sorted(typed.filter(pc.field("object") == key)["type"].to_pylist())
        raise InputError(f"The object {key!r} is both of type {one!r} and {other!r}. Give each its own id.")
    mentions = (of_events["object"], raw.links["source"], raw.links["target"], raw.values["object"])
    named = total(arrays.distinct(column) for column in (stated["object"], *mentions))
    missing = named.filter(_places(named, arrays.whole(typed["object"])) < 0)
    ids = pc.coalesce(stated["id"].take(pc.index_in(missing, stated["object"])), missing)
    lacking = pa.table([missing, pa.nulls(len(missing), pa.string()), ids], schema=schema)
    return pa.concat_tables([typed, lacking]).sort_by([("type", "ascending"), ("id", "ascending")])


def _repeated(ids: Column) -> list[str]:
    """One of those that occur twice, if any does."""
    uses = pc.value_counts(ids)
    return sorted(uses.field("values").filter(pc.greater(uses.field("counts"), 1)).to_pylist())[:1]


def _refuse_repeats(event_ids: pa.StringArray) -> None:
    for name in _repeated(event_ids):
        raise InputError(
            f"Two different events have the id {name!r}, so its links could be either's. Give each its own."
        )


def _histories(raw: RawObjects, owner: Ints, types: Coded, options: ReadOptions) -> Iterator[History]:
    """A value of an object whose type is unknown is under the type with the empty name."""
    values, names = arrays.encoded(raw.values["value"]), Coded.of(raw.values["attribute"])
    moment, since = _moments(raw.values["since"], options)
    is_chosen = np.append(_are_chosen(names.names.to_pylist(), options.attributes), False)
    rows = np.flatnonzero(arrays.present(arrays.recoded(values, arrays.trimmed)) & is_chosen[names.codes])
    kind, value = types.codes[owner].astype(np.int64) << 32 | names.codes, Coded.of(values).codes
    rows = rows[np.lexsort([key[rows] for key in (value, moment, owner, kind)])]
    rows = rows[arrays.changes(*(key[rows] for key in (value, moment, owner, kind)))]
    for own in np.split(rows, arrays.run_starts(kind[rows]))[1:]:
        of_type, name = types.text[owner[own[0]]].as_py() or "", names.text[own[0]].as_py()
        texts = arrays.compacted(values.take(own))
        dossier = Dossier(
            name=name,
            count=len(own),
            evidence=Evidence.of(texts.dictionary),
            declared=raw.datatypes.get((of_type, name)),
            earlier=None,
            separators=frozenset([None]),
            order=options.date_order,
        )
        asked = options.datatypes().get(name)
        reading = dossier.overruled(asked, set()) if asked else dossier.reading(set())
        forms = reading.lexical(texts.dictionary, options.timezone).take(texts.indices)
        if len(own := own[arrays.present(forms)]):
            attribute = Attribute(name, reading.datatype, forms.drop_null())
            yield History(of_type, attribute, owner[own], since.take(own))


def _are_chosen(names: list[str], asked: Sequence[str]) -> Mask:
    """`--attributes` chooses among the objects' attributes as it does among the columns."""
    parts = (part.strip() for name in asked for part in (name, *name.split(",")))
    chosen = {spelling(own, names) for part in parts for own in (part, without_case_prefix(part))}
    return np.array([not asked or name in chosen for name in names], np.bool_)


def _moments(text: Column, options: ReadOptions) -> tuple[Ints, pa.StringArray]:
    """Each time's rank, and its xsd:dateTime. One that stands for the start comes first, and is null."""
    given = arrays.compacted(arrays.recoded(text, arrays.trimmed))
    found = times.parse(given.dictionary, options.date_order, options.time_unit)
    for bad in given.dictionary.filter(~found.valid & ~arrays.matches(given.dictionary, "0"))[:1]:
        raise InputError(f"An object's value has the time {bad.as_py()!r:.60}, which is not a date or time.")
    found = found.in_zone(options.timezone)[0] if options.timezone else found
    is_timed = found.valid & (np.abs(found.seconds) > _DAWN) & (found.seconds >= _YEAR_2)
    _, rank = np.unique(
        np.stack([is_timed, found.seconds, found.nanoseconds]) * is_timed, axis=1, return_inverse=True
    )
    since = arrays.only(found.lexical(), is_timed).take(given.indices)
    return np.where(
        arrays.present(since), np.append(rank.ravel(), 0)[arrays.numpy(given.indices, -1)], -1
    ), since


def _notes(objects: Objects, *, strays: int) -> Iterator[str]:
    if (is_missing := objects.type.codes < 0).any():
        of_events = int(is_missing[objects.of_events.target].sum())
        between = int((is_missing[objects.links.source] | is_missing[objects.links.target]).sum())
        yield (
            f"{counted(of_events, 'link')} from events and {between:,} between objects name "
            f"{counted(int(is_missing.sum()), 'object')} that the log lacks. They are kept, each as a "
            "kg:MissingObject without a type."
        )
    if strays:
        yield f"Links from events that are not in the log were left out: there are {strays:,}."
