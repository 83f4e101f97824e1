"""The kinds of a result's columns. A kind says how values become RDF terms, names, and pseudonyms."""

import dataclasses
from typing import Any

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Column
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms
from kg.rdf.terms import Terms, literals


@dataclasses.dataclass(frozen=True)
class Value:
    """Numbers, times, or text that names no person and no case. Null and NaN give no triple."""

    predicate: str | None = None  # None for a column that is stored and not asserted
    _: dataclasses.KW_ONLY
    node: str | None = None  # the values are keys of the table of this name, and stand for its nodes
    places: int = 12  # of a decimal

    def column(self, values: Any) -> pa.Array:
        return arrays.whole(values) if isinstance(values, Column) else pa.array(values, from_pandas=True)

    def terms(self, values: pa.Array, lifting: Lifting) -> Terms:
        return literals(values, places=self.places)

    def named(self, values: pa.Array, lifting: Lifting) -> pa.Array:
        """The values as they are stored: with a meaning that needs no other table."""
        return values

    def hidden(self, values: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
        return values


@dataclasses.dataclass(frozen=True)
class Seconds(Value):
    places: int = dataclasses.field(default=6, kw_only=True)


class Code(Value):
    """Integers, in which -1 stands for none."""

    def column(self, values: Any) -> pa.Array:
        return arrays.codes(values) if isinstance(values, np.ndarray) else super().column(values)


class ActivityCode(Code):
    def terms(self, values: pa.Array, lifting: Lifting) -> Terms:
        return lifting.activities.at(values)

    def named(self, values: pa.Array, lifting: Lifting) -> pa.Array:
        return lifting.activity_names.take(values)


class PersonCode(Code):
    def terms(self, values: pa.Array, lifting: Lifting) -> Terms:
        return lifting.originators.at(values)

    def named(self, values: pa.Array, lifting: Lifting) -> pa.Array:
        return lifting.originator_names.take(values)

    def hidden(self, values: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
        return arrays.codes(pseudonyms.codes[arrays.numpy(values, -1)])


class CaseId(Value):
    def hidden(self, values: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
        return pseudonyms.in_case_ids(values)


class EventKey(Value):
    """Structs of a case's id, its copy, and a position in it."""

    def terms(self, values: pa.Array, lifting: Lifting) -> Terms:
        ids, copies, positions = values.flatten()
        return lifting.events(lifting.cases(ids, copies), positions)

    def hidden(self, values: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
        ids, *others = values.flatten()
        return pa.StructArray.from_arrays([pseudonyms.in_case_ids(ids), *others], fields=values.type)
