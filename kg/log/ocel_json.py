"""A log without cases as OCEL 2.0 JSON, spelt by Arrow's string kernels, with a line for each member.

The standard's schema wants every value as a string. The lists of types say what each stands for.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints
from kg.log.eventlog import Attribute, EventLog
from kg.log.object_lifting import between
from kg.log.objects import History, Links, Objects
from kg.rdf.terms import TEXT, concatenate, date_times, escaped

_SLICE = 1 << 14
_START = "1970-01-01T00:00:00Z"  # as the standard dates a value that was there from the start
_TYPES = {"decimal": "float", "double": "float", "dateTime": "time"}

_Members = tuple[Ints, pa.Array]  # each with the row whose list it is in


def document(log: EventLog) -> Iterator[Any]:
    """`log` is whole and in order, and has times."""
    objects = log.objects
    assert objects
    of_events: dict[str, list[Attribute]] = {name: [] for name in log.activity.names.to_pylist()}
    for attribute in log.event_attributes:
        codes = np.unique(log.activity.codes[arrays.present(attribute.values)])
        for name in log.activity.names.take(codes).to_pylist():
            of_events[name].append(attribute)
    of_objects = {name: [h.attribute for h in objects.histories if h.type == name] for name in objects.types}
    slices = np.split(np.arange(len(objects.ids)), np.arange(_SLICE, len(objects.ids), _SLICE))
    sections = {
        "eventTypes": [_types(of_events)],
        "objectTypes": [_types(of_objects)],
        "events": (_events(events, objects) for events in log.split(_SLICE)),
        "objects": (_objects(objects, numbers) for numbers in slices),
    }
    for before, (name, section) in zip(("{", ",", ",", ","), sections.items(), strict=True):
        yield f'{before}\n"{name}": ['.encode()
        for number, members in enumerate(filter(len, section)):
            yield arrays.content(concatenate([",\n", members]))[number == 0 :]
        yield b"\n]"
    yield b"\n}\n"


def _types(attributes: dict[str, list[Attribute]]) -> pa.Array:
    def declared(own: list[Attribute]) -> list[dict[str, str]]:
        return [{"name": one.name, "type": _TYPES.get(one.datatype, one.datatype)} for one in own]

    types = ({"name": name, "attributes": declared(own)} for name, own in attributes.items())
    return pa.array([json.dumps(one, ensure_ascii=False) for one in types], TEXT)


def _events(log: EventLog, objects: Objects) -> pa.Array:
    assert log.sequence is not None
    values = (
        (arrays.owners(one.values), _spelt(name=one.name, value=arrays.leaves(one.values)))
        for one in log.event_attributes
    )
    return _spelt(
        id=log.case_ids,
        type=log.activity.text,
        time=date_times(log.time, log.utc_offset).texts,
        attributes=_lists(values, len(log)),
        relationships=_relationships(objects.of_events, log.sequence, objects),
    )


def _objects(objects: Objects, numbers: Ints) -> pa.Array:
    """A missing object stays missing, unless it has values or links to state. Then its type is empty."""
    values = (_values(between(history, numbers[0], numbers[-1]), numbers[0]) for history in objects.histories)
    attributes, links = _lists(values, len(numbers)), _relationships(objects.links, numbers, objects)
    types = objects.type.text.take(numbers).dictionary_decode()
    members = _spelt(
        id=objects.ids.take(numbers), type=types.fill_null(""), attributes=attributes, relationships=links
    )
    sizes = arrays.numpy(attributes.value_lengths()) + arrays.numpy(links.value_lengths())
    return members.filter(arrays.present(types) | (sizes > 0))


def _values(history: History, first: int) -> _Members:
    attribute, times = history.attribute, history.since.fill_null(_START)
    return history.objects - first, _spelt(name=attribute.name, time=times, value=attribute.values)


def _relationships(links: Links, sources: Ints, objects: Objects) -> pa.LargeListArray:
    rows, own = links.of_sources(sources)
    members = _spelt(objectId=objects.ids.take(own.target), qualifier=own.qualifier.text)
    return _lists([(rows, members)], len(sources))


def _lists(parts: Iterable[_Members], length: int) -> pa.LargeListArray:
    """Each row's members, without those that are null."""
    filled = [(rows[arrays.present(members)], members.drop_null()) for rows, members in parts]
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in filled)])
    members = arrays.whole(pa.chunked_array([members for _, members in filled], TEXT))
    bounds = np.append(0, np.cumsum(np.bincount(rows, minlength=length)))
    return pa.LargeListArray.from_arrays(bounds, members.take(np.argsort(rows, stable=True)))


def _spelt(**fields: str | Column) -> pa.Array:
    """A JSON object for each row, or null if it lacks a field. A list holds what is JSON already.

    >>> print(*_spelt(name="size", value=pa.array(['5"', None])))
    {"name": "size", "value": "5\\""} None
    """
    pieces: list[str | pa.Array] = []
    for key, value in fields.items():
        pieces.append(f'{", " if pieces else "{"}"{key}": ')
        if isinstance(value, str):
            pieces.append(json.dumps(value, ensure_ascii=False))
        elif pa.types.is_large_list(value.type):
            pieces += ["[", pc.binary_join(value, pa.scalar(", ", TEXT)), "]"]
        else:
            pieces += ['"', escaped(value.cast(TEXT)), '"']  # Turtle's escapes are JSON's too
    return concatenate([*pieces, "}"])
