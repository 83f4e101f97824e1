"""Events that log2kg has read before, as the raw rows that an XES or OCEL file would give."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kg.arrays import Column, Ints
from kg.sources.raw import SETTLED, TRACE_NAME, TRACE_PREFIX, Raw, column_names
from kg.sources.raw_objects import EVENT_ID, RawObjects

NAMED_ROLES = ("start_timestamp", "originator", "lifecycle")  # which OCEL holds as attributes of any name


class Typed(NamedTuple):
    name: str
    values: Column
    datatype: str | None

    def of_traces(self, traces: Ints) -> "Typed":
        """From a row for each case to one for each event."""
        return Typed(TRACE_PREFIX + self.name, self.values.take(traces), self.datatype)


class Linked(NamedTuple):
    """What a log with objects has besides."""

    event_ids: pa.StringArray
    objects: RawObjects
    columns: Mapping[str, str]  # what the first source called each role's column


def raw_events(
    title: str,
    traces: Ints | None,
    roles: Mapping[str, Column | None],
    further: list[Typed],
    linked: Linked | None = None,
) -> Raw:
    """`roles` has the column of each role, or None where no event has a value. No `traces` means no cases."""
    found = [Typed(EVENT_ID, linked.event_ids, "string")] if linked else []
    length = len(found[0].values if traces is None else traces)
    absent = pa.nulls(length, pa.string())  # so that each event without a case or activity is a bad row
    filled = {"case": absent, "activity": absent} | {r: own for r, own in roles.items() if own is not None}
    cases, names = filled.pop("case"), dict[str, str]()
    if traces is not None:
        found.append(Typed(TRACE_NAME, cases, "string"))
    elif linked:
        names = {role: name for role, name in linked.columns.items() if role in NAMED_ROLES}
    found += further  # one that is called as a role is keeps its name
    found += [Typed(names.get(role, role), values, "string") for role, values in filled.items()]
    named = dict(zip(column_names(column.name for column in found), found, strict=True))
    of_roles = {role: (name,) for role, name in zip(filled, list(named)[-len(filled) :], strict=True)}
    return Raw(
        file=title,
        columns={name: column.values for name, column in named.items()},
        lines=np.arange(1, length + 1),
        datatypes={name: column.datatype for name, column in named.items() if column.datatype},
        roles={**dict.fromkeys(roles, ()), "case": () if traces is None else (TRACE_NAME,), **of_roles},
        traces=traces,
        objects=_settled(linked.objects) if linked else None,
    )


def _settled(objects: RawObjects) -> RawObjects:
    datatypes = {key: SETTLED if own == "string" else own for key, own in objects.datatypes.items()}
    return dataclasses.replace(objects, datatypes=datatypes)
