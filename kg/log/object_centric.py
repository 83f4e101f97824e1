"""Any log as OCEL wants it: events and objects alone, each with an id that no other has."""

import dataclasses

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.objects import History, Links, Objects

_CASE = "case"


def without_cases(log: EventLog) -> EventLog:
    """Each case becomes an object, unless it is one already. `log` is whole, and in sequence."""
    assert log.objects
    assert log.sequence is not None
    by_time = np.argsort(log.sequence)
    objects, ids = log.objects, log.case_ids.take(log.case[by_time])
    if log.unit == "case":
        objects = _with_cases(objects, log, log.case[by_time])
        ids = pc.binary_join_element_wise("e", pa.array(np.arange(1, len(log) + 1)).cast(pa.string()), "")
    return dataclasses.replace(
        log.at(by_time),
        unit="event",
        case_ids=ids,
        case_copies=np.zeros(len(log), np.int32),
        offsets=np.arange(len(log) + 1),
        case_attributes=(),
        objects=dataclasses.replace(objects, ids=_told_apart(objects)),
        sequence=np.arange(len(log), dtype=np.int32),
    )


def _with_cases(objects: Objects, log: EventLog, case: Ints) -> Objects:
    """`case` is that of each event, in the order of their times."""
    if name := objects.case_type:
        owner = arrays.numpy(pc.index_in(log.case_ids, arrays.only(objects.ids, objects.are_of(name))), -1)
    else:
        name = _numbered(arrays.strings([*objects.types, _CASE]))[-1].as_py()
        owner, links = len(objects.ids) + np.arange(len(log.case_ids)), objects.of_events
        objects = dataclasses.replace(
            objects,
            type=_followed_by(objects.type, name, len(owner)),
            ids=pa.concat_arrays([objects.ids, _numbered(log.case_ids)]),
            of_events=Links.of(
                np.append(links.source, np.arange(len(log))),
                np.append(links.target, owner[case]),
                _followed_by(links.qualifier, "", len(log)),
            ),
        )
    known = {history.attribute.name for history in objects.histories if history.type == name}
    further = (_from_the_start(name, one, owner) for one in log.case_attributes if one.name not in known)
    return dataclasses.replace(objects, histories=(*objects.histories, *further))


def _from_the_start(of_type: str, attribute: Attribute, owner: Ints) -> History:
    values, owners = arrays.leaves(attribute.values), owner[arrays.owners(attribute.values)]
    rows = np.flatnonzero(arrays.present(values) & (owners >= 0))
    rows = rows[np.argsort(owners[rows], stable=True)]
    own = dataclasses.replace(attribute, values=values.take(rows))
    return History(of_type, own, owners[rows], pa.nulls(len(rows), pa.string()))


def _followed_by(column: Coded, name: str, count: int) -> Coded:
    return Coded.of(pa.chunked_array([column.text, pa.repeat(name, count).dictionary_encode()]))


def _told_apart(objects: Objects) -> pa.StringArray:
    """An id that two types share becomes "7 (order)" and "7 (item)"."""
    codes = arrays.numpy(arrays.encoded(objects.ids).indices)
    types = arrays.only(objects.type.text.dictionary_decode(), np.bincount(codes)[codes] > 1)
    return _numbered(_with_remarks(objects.ids, types))


def _numbered(ids: pa.StringArray) -> pa.StringArray:
    """
    >>> _numbered(pa.array(["a", "a (2)", "a", "a"])).to_pylist()
    ['a', 'a (2)', 'a (2) (2)', 'a (3)']
    """
    codes = arrays.numpy(arrays.encoded(ids).indices)
    order = np.argsort(codes, stable=True)
    if not (copies := arrays.places(codes[order])[np.argsort(order)]).any():
        return ids
    return _numbered(_with_remarks(ids, arrays.masked(copies + 1, copies > 0).cast(pa.string())))


def _with_remarks(ids: pa.StringArray, remarks: pa.StringArray) -> pa.StringArray:
    return pc.coalesce(pc.binary_join_element_wise(ids, " (", remarks, ")", ""), ids)
