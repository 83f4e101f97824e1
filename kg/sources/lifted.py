"""Events that log2kg has read before, as the raw rows that an XES file would give."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kg.arrays import Column, Ints
from kg.sources.raw import TRACE_NAME, Raw, column_names


class Typed(NamedTuple):
    name: str
    values: Column  # a row for each event
    datatype: str | None


def raw_events(
    title: str,
    ids: Column | None,
    traces: Ints,
    roles: Mapping[str, Column | None],
    attributes: Sequence[Typed],
) -> Raw:
    """`roles` has the column of each role but the case, or None where no event has a value."""
    absent = pa.nulls(len(traces), pa.string())  # so that each event without a case or activity is a bad row
    required = {**roles, "activity": absent if roles["activity"] is None else roles["activity"]}
    filled = {role: values for role, values in required.items() if values is not None}
    found = [
        Typed(TRACE_NAME, absent if ids is None else ids, "string"),
        *attributes,  # one that is called as a role is keeps its name
        *(Typed(role, values, "string") for role, values in filled.items()),
    ]
    names = column_names(column.name for column in found)
    of_roles = {role: (name,) for role, name in zip(filled, names[-len(filled) :], strict=True)}
    return Raw(
        file=title,
        columns={name: column.values for name, column in zip(names, found, strict=True)},
        lines=np.arange(1, len(traces) + 1),
        datatypes={
            name: column.datatype for name, column in zip(names, found, strict=True) if column.datatype
        },
        roles={"case": (TRACE_NAME,), **dict.fromkeys(roles, ()), **of_roles},
        traces=traces,
    )
