"""A result is tables. The kinds of their columns say how values become RDF terms, names and pseudonyms."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.analyses.tally import Tally
from kg.arrays import Column
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, absolute, iris, literals
from kg.rdf.vocabulary import KG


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


class AttributeName(Value):
    """Names of attributes, which stand for their properties."""

    def terms(self, values: pa.Array, lifting: Lifting) -> Terms:
        return absolute(map(lifting.properties.get, values.to_pylist()))


class Qualifier(Value):
    """Those of links between objects, which stand for their properties."""

    def terms(self, values: pa.Array, lifting: Lifting) -> Terms:
        own = lifting.objects.link_properties if lifting.objects else {}
        return absolute(None if name is None else own.get(name, KG.linksTo) for name in values.to_pylist())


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


@dataclasses.dataclass(frozen=True)
class CaseId(Value):
    """The id of the trace that the row's "event" is in, which may be a case's or an object's."""

    # The column with each one's type of object, null for a case. None if they are the traces that were mined.
    of_type: str | None = dataclasses.field(default=None, kw_only=True)


class EventKey(Value):
    """Structs of a case's id, its copy, and a position in it."""

    def terms(self, values: pa.Array, lifting: Lifting) -> Terms:
        ids, copies, positions = values.flatten()
        return lifting.events(lifting.cases(ids, copies), positions)

    def hidden(self, values: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
        ids, *others = values.flatten()
        return pa.StructArray.from_arrays([pseudonyms.in_case_ids(ids), *others], fields=values.type)


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    """Each row is a node of the class `type`, whose IRI is made of the table's name and the row's key.

    A key that has no predicate is itself the node, so a table can add to what is known of activities.
    A table without a key is about the run.
    """

    name: str
    type: str | None = None
    _: dataclasses.KW_ONLY
    key: Mapping[str, Value] = dataclasses.field(default_factory=dict)
    about: Mapping[str, Value] = dataclasses.field(default_factory=dict)

    @property
    def columns(self) -> dict[str, Value]:
        return {**self.key, **self.about}

    def of(self, **columns: Any) -> "Rows":
        """Rows from NumPy or Arrow arrays. A column that is not declared is an error."""
        data = pa.table({name: self.columns[name].column(values) for name, values in columns.items()})
        return Rows(self, data.select(list(self.columns)))

    def counting(self, tally: Tally) -> "Rows":
        """Rows whose key is the tally's, and whose one other column is its count."""
        return self.of(**dict(zip(self.columns, (*tally.keys, tally.counts), strict=True)))


@dataclasses.dataclass(frozen=True)
class Rows:
    table: Table
    data: pa.Table  # activities and originators are codes into the log's names

    def under(self, pseudonyms: Pseudonyms) -> "Rows":
        """Rows that were in the order of the real names are sorted again, or that would give them away."""
        data = self._each(lambda kind, values: kind.hidden(values, pseudonyms))
        for name, kind in self.table.columns.items():
            if isinstance(kind, CaseId):
                types = arrays.whole(data[kind.of_type]) if kind.of_type else None
                real, events = arrays.whole(data[name]), arrays.whole(self.data["event"])
                if not (ids := pseudonyms.in_trace_ids(real, types, events)).equals(real):
                    data = data.set_column(data.column_names.index(name), name, ids).take(self._by_id(ids))
        people = [name for name, kind in self.table.key.items() if isinstance(kind, PersonCode)]
        return Rows(self.table, data.sort_by([(name, "ascending") for name in people]) if people else data)

    def named(self, lifting: Lifting) -> pa.Table:
        return self._each(lambda kind, values: kind.named(values, lifting))

    def nodes(self, lifting: Lifting) -> Nodes:
        table = self.table

        def terms(name: str) -> Terms:
            kind = table.columns[name]
            own = kind.terms(arrays.whole(self.data[name]), lifting)
            return iris(lifting.home.namespace(kind.node), own) if kind.node else own

        properties = {kind.predicate: terms(name) for name, kind in table.columns.items() if kind.predicate}
        key = [properties[kind.predicate] if kind.predicate else terms(n) for n, kind in table.key.items()]
        if any(kind.predicate for kind in table.key.values()):
            return Nodes(iris(lifting.home.namespace(table.name), *key), table.type, properties)
        return Nodes(key[0] if key else lifting.run.at([0] * bool(properties)), table.type, properties)

    def _by_id(self, ids: pa.Array) -> pa.Array:
        """The order of these ids, among adjacent rows that share their score and the rest of their key."""
        ranks = [
            arrays.numpy(arrays.encoded(self.data[name]).indices, -1)
            for name, kind in self.table.columns.items()
            if type(kind) is Value and (name in self.table.key or pa.types.is_floating(self.data[name].type))
        ]
        keys = pa.table({"run": np.cumsum(arrays.changes(np.zeros(len(ids), np.int8), *ranks)), "id": ids})
        return pc.sort_indices(keys, [("run", "ascending"), ("id", "ascending")])

    def _each(self, change: Callable[[Value, pa.Array], pa.Array]) -> pa.Table:
        kinds = self.table.columns
        return pa.table({name: change(kind, arrays.whole(self.data[name])) for name, kind in kinds.items()})


@dataclasses.dataclass(frozen=True)
class Result:
    """What one analysis found, the same for any partitioning of the log."""

    tables: Sequence[Rows]
    notes: Sequence[str] = ()  # whole sentences for the summary, which name no person and no case
