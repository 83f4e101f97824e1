"""Groups of focus nodes that a shape cannot tell apart, so that one witness answers for each.

Nothing here decides whether a node conforms. It only has to be sure that two nodes would get
the same verdict; a term that it is not sure about is told apart from every other.
"""

import dataclasses
import decimal
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import rdflib
from pyshacl import Shape
from pyshacl.constraints import ALL_CONSTRAINT_PARAMETERS
from rdflib import SH

from kg.rdf.vocabulary import RDF, RDFS, XSD
from kg.validation.columns import RESOURCE, ColumnGraph, Ids

_RANGES = {SH.minInclusive, SH.maxInclusive, SH.minExclusive, SH.maxExclusive}
# These look at the value nodes alone, but in ways that are not worked out in columns.
_OPAQUE = {
    SH["in"],
    SH.hasValue,
    SH.pattern,
    SH.flags,
    SH.minLength,
    SH.maxLength,
    SH.languageIn,
    SH.uniqueLang,
}
_LOCAL = {SH.minCount, SH.maxCount, SH.nodeKind, SH.datatype, SH["class"], *_RANGES, *_OPAQUE}

_DAY = (
    r"\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
    r"|(\d\d(0[48]|[2468][048]|[13579][26])|2000)-02-29"
)
_NUMBERS = {XSD.integer: r"-?\d{1,18}", XSD.decimal: r"-?\d{1,18}\.\d{1,18}"}
_SURELY_WELL_FORMED = _NUMBERS | {
    XSD.dateTime: rf"({_DAY})T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{{1,9}})?(Z|[+-](0\d|1[0-3]):[0-5]\d)?",
}


@dataclasses.dataclass(frozen=True)
class Look:
    """What one shape looks at: the focus node itself, or its values along one predicate."""

    shape: Any
    predicate: str | None
    inverse: bool
    parameters: frozenset[Any]
    bounds: tuple[Any, ...]

    @classmethod
    def of(cls, shapes: rdflib.Graph, shape: Any, *, may_have: Iterable[Any] = ()) -> Self | None:
        """None if the shape looks any further."""
        parameters = frozenset(p for p in shapes.predicates(shape) if p in ALL_CONSTRAINT_PARAMETERS)
        path = shapes.value(shape, SH.path)
        inverse = shapes.value(path, SH.inversePath) if isinstance(path, rdflib.BNode) else None
        if parameters - _LOCAL - set(may_have) or not isinstance(inverse or path, rdflib.URIRef | None):
            return None
        bounds = tuple(bound for test in _RANGES & parameters for bound in shapes.objects(shape, test))
        return cls(shape, path and str(inverse or path), inverse is not None, parameters, bounds)

    def pairs(self, graph: ColumnGraph, focus: Ids) -> Ids:
        """Focus nodes (and maybe others) and their value nodes, as two rows."""
        if self.predicate is None:
            return np.stack([focus, focus])
        return graph.pairs(self.predicate)[:: -1 if self.inverse else 1]

    def kinds(self, graph: ColumnGraph, values: Ids) -> Ids:
        """A number per value node. Two with the same number pass and fail the same tests."""
        own = values + 1
        if not self.parameters.isdisjoint(_OPAQUE):
            return own
        kinds = np.zeros(len(values), np.int64)
        if self.parameters <= {SH.minCount, SH.maxCount, SH.property}:
            return kinds
        for index, (kind, texts) in enumerate(graph.texts.items()):
            rows = np.flatnonzero((values >= graph.first[kind]) & (values < graph.first[kind] + len(texts)))
            if len(rows):
                traits = self._traits(graph, kind, values[rows] - graph.first[kind])
                kinds[rows] = np.where(traits < 0, own[rows], -(traits * len(graph.texts) + index))
        return kinds

    def _traits(self, graph: ColumnGraph, kind: str, places: Ids) -> Ids:
        """For terms of one kind: a number for the outcome of the tests, or -1 if that is not sure."""
        texts = graph.texts[kind]
        if kind == RESOURCE:
            blank: Ids = pc.starts_with(texts, "_:").to_numpy(False)[places].astype(np.int64)
            if SH["class"] not in self.parameters:
                return blank
            nodes, types = graph.pairs(RDF.type)
            return blank + 2 * _signatures(nodes, types, graph.size)[places]
        if not self.bounds and (SH.datatype not in self.parameters or kind == XSD.string or kind[0] == "@"):
            return np.zeros(len(places), np.int64)
        comparable = all(isinstance(bound.toPython(), int | float | decimal.Decimal) for bound in self.bounds)
        if kind not in (_NUMBERS if self.bounds else _SURELY_WELL_FORMED) or not comparable:
            return np.full(len(places), -1)
        sure = pc.and_not(
            pc.match_substring_regex(texts, f"^({_SURELY_WELL_FORMED[kind]})$"), pc.starts_with(texts, "0000")
        )
        traits = np.zeros(len(texts), np.int64)
        unsure = ~sure.to_numpy(False)
        if self.bounds:
            numbers = pc.if_else(sure, texts, None).cast(pa.float64()).to_numpy(False)
            for bound in (float(bound.toPython()) for bound in self.bounds):
                traits += numbers > bound
                unsure |= numbers == bound  # the rounding to a float may hide a difference
        return np.where(unsure, -1, traits)[places]


@dataclasses.dataclass(frozen=True)
class LocalShape:
    """A shape that looks no further than a focus node's own values and their classes."""

    shape: Shape
    looks: tuple[Look, ...]

    @classmethod
    def of(cls, shape: Shape) -> Self | None:
        graph = shape.sg.graph
        own = Look.of(graph, shape.node, may_have=() if shape.is_property_shape else [SH.property])
        looks = [own, *(Look.of(graph, child) for child in graph.objects(shape.node, SH.property))]
        if None in looks or any(shape.target_nodes()):
            return None
        return cls(shape, tuple(filter(None, looks)))

    def focus(self, graph: ColumnGraph) -> Ids:
        chosen = np.zeros(graph.size, bool)
        for of_class in (*self.shape.target_classes(), *self.shape.implicit_class_targets()):
            chosen[graph.instances(str(of_class))] = True
        for side, predicates in enumerate((self.shape.target_subjects_of(), self.shape.target_objects_of())):
            for predicate in predicates:
                chosen[graph.pairs(str(predicate))[side]] = True
        return np.flatnonzero(chosen)

    def groups(self, graph: ColumnGraph, focus: Ids) -> Ids:
        """For each focus node, the witness of its group."""
        group = np.zeros(len(focus), np.int64)
        for look in self.looks:
            nodes, values = look.pairs(graph, focus)
            signature = _signatures(nodes, look.kinds(graph, values), graph.size)[focus]
            if signature.min() < signature.max():
                group = _numbered(group * (signature.max() + 1) + signature)
        witness = np.empty(group.max() + 1, np.int64)
        witness[group[::-1]] = focus[::-1]
        return witness[group]

    def evidence(self, graph: ColumnGraph, witnesses: Ids) -> rdflib.Graph:
        """Every triple that the shape can look at when it judges these nodes."""
        evidence = rdflib.Graph(bind_namespaces="none")
        classified = []
        for look in self.looks:
            pairs = look.pairs(graph, witnesses)
            pairs = pairs[:, np.isin(pairs[0], witnesses)]
            if look.predicate is not None:
                evidence += graph.triples(look.predicate, pairs[:: -1 if look.inverse else 1])
            if SH["class"] in look.parameters:
                classified.append(pairs[1])
        for predicate in (RDF.type, RDFS.subClassOf) if classified else ():
            pairs, nodes = graph.pairs(predicate), np.concatenate(classified)
            while len(nodes):
                found = np.isin(pairs[0], nodes)
                evidence += graph.triples(predicate, pairs[:, found])
                nodes, pairs = pairs[1, found], pairs[:, ~found]
                classified.append(nodes)
        return evidence


def _signatures(nodes: Ids, kinds: Ids, size: int) -> Ids:
    """For each term, a number for the kinds of its values and how many it has of each; 0 for none."""
    signatures = np.zeros(size, np.int64)
    if not len(nodes):
        return signatures
    kinds = _numbered(kinds) + 1
    signatures[nodes] = kinds
    if (several := np.bincount(nodes)[nodes] > 1).any():
        order = np.lexsort((kinds[several], nodes[several]))
        owners, starts = np.unique(nodes[several][order], return_index=True)
        seen: dict[bytes, int] = {}
        bags = [
            seen.setdefault(bag.tobytes(), len(seen)) for bag in np.split(kinds[several][order], starts[1:])
        ]
        signatures[owners] = kinds.max() + 1 + np.array(bags)
    return signatures


def _numbered(values: Ids) -> Ids:
    """Numbers from 0 that are equal where the values are."""
    if values.min() == values.max():
        return np.zeros(len(values), np.int64)
    numbers: Ids = pa.array(values).dictionary_encode().indices.to_numpy().astype(np.int64)
    return numbers
