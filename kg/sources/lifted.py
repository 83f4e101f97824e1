"""Events that log2kg has read before, as the raw rows that an XES file would give."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kg.arrays import Column, Ints
from kg.sources.raw import TRACE_NAME, TRACE_PREFIX, Raw, column_names


class Typed(NamedTuple):
    name: str
    values: Column
    datatype: str | None

    def of_traces(self, traces: Ints) -> "Typed":
        """From a row for each case to one for each event."""
        return Typed(TRACE_PREFIX + self.name, self.values.take(traces), self.datatype)


def raw_events(title: str, traces: Ints, roles: Mapping[str, Column | None], further: list[Typed]) -> Raw:
    """`roles` has the column of each role, or None where no event has a value."""
    absent = pa.nulls(len(traces), pa.string())  # so that each event without a case or activity is a bad row
    filled = {"case": absent, "activity": absent} | {r: own for r, own in roles.items() if own is not None}
    found = [
        Typed(TRACE_NAME, filled.pop("case"), "string"),
        *further,  # one that is called as a role is keeps its name
        *(Typed(role, values, "string") for role, values in filled.items()),
    ]
    named = dict(zip(column_names(column.name for column in found), found, strict=True))
    of_roles = {role: (name,) for role, name in zip(filled, list(named)[-len(filled) :], strict=True)}
    return Raw(
        file=title,
        columns={name: column.values for name, column in named.items()},
        lines=np.arange(1, len(traces) + 1),
        datatypes={name: column.datatype for name, column in named.items() if column.datatype},
        roles={**dict.fromkeys(roles, ()), "case": (TRACE_NAME,), **of_roles},
        traces=traces,
    )
