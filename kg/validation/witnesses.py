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
from kg.validation.columns import RESOURCE, ColumnGraph, Ids, numbered, value_sets

_COUNTS = {SH.minCount, SH.maxCount}
_RANGES = {SH.minInclusive, SH.maxInclusive, SH.minExclusive, SH.maxExclusive}
_LENGTHS = {SH.minLength, SH.maxLength}
# These look at the value nodes alone, but in ways that are not worked out in columns.
_OPAQUE = {SH["in"], SH.hasValue, SH.pattern, SH.flags, SH.languageIn, SH.uniqueLang, *_LENGTHS}
_LOCAL = {SH.nodeKind, SH.datatype, SH["class"], *_COUNTS, *_RANGES, *_OPAQUE}

_DAY = (
    r"\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
    r"|(\d\d(0[48]|[2468][048]|[13579][26])|2000)-02-29"
)
_NUMBERS = {XSD.integer: r"-?\d{1,18}", XSD.decimal: r"-?\d{1,18}(\.\d{1,18})?"}
_SURELY_WELL_FORMED = _NUMBERS | {
    XSD.dateTime: rf"({_DAY})T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{{1,9}})?(Z|[+-](0\d|1[0-3]):[0-5]\d)?",
}


def parameters_of(shapes: rdflib.Graph, shape: Any) -> frozenset[Any]:
    """The constraint parameters, such as sh:minCount, that a shape has."""
    return frozenset(shapes.predicates(shape)).intersection(ALL_CONSTRAINT_PARAMETERS)


@dataclasses.dataclass(frozen=True)
class Look:
    """What one shape looks at: the focus node itself, or its values along one predicate."""

    shape: Any
    predicate: str | None
    inverse: bool
    parameters: frozenset[Any]
    bounds: tuple[Any, ...]
    enough: int  # the number of values from which on more make no difference to the counts

    @classmethod
    def of(cls, shapes: rdflib.Graph, shape: Any, *, may_have: Iterable[Any] = ()) -> Self | None:
        """None if the shape looks any further."""
        parameters = parameters_of(shapes, shape)
        path = shapes.value(shape, SH.path)
        inverse = shapes.value(path, SH.inversePath) if isinstance(path, rdflib.BNode) else None
        if parameters - _LOCAL - set(may_have) or not isinstance(inverse or path, rdflib.URIRef | None):
            return None
        if inverse and len(list(shapes.predicate_objects(path))) > 1:  # it may be another kind of path too
            return None
        bounds = tuple(bound for test in _RANGES & parameters for bound in shapes.objects(shape, test))
        counts = [getattr(count, "value", None) for test in _COUNTS for count in shapes.objects(shape, test)]
        enough = 1 + max((count for count in counts if isinstance(count, int)), default=0)
        return cls(shape, path and str(inverse or path), inverse is not None, parameters, bounds, enough)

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
        if self.parameters <= {SH.property, *_COUNTS}:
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
            traits = 2 * graph.type_sets[places] if SH["class"] in self.parameters else np.zeros_like(places)
            if SH.nodeKind in self.parameters:
                traits += pc.starts_with(texts, "_:").to_numpy(False)[places]
            return traits
        if not self.bounds and (SH.datatype not in self.parameters or kind == XSD.string or kind[0] == "@"):
            return np.zeros(len(places), np.int64)
        comparable = all(isinstance(bound.toPython(), int | float | decimal.Decimal) for bound in self.bounds)
        if kind not in (_NUMBERS if self.bounds else _SURELY_WELL_FORMED) or not comparable:
            return np.full(len(places), -1)
        if len(places) <= len(texts):
            texts, places = texts.take(places), np.arange(len(places))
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
        children = list(graph.objects(shape.node, SH.property))
        if any(
            shape.sg.lookup_shape_from_node(of).find_custom_constraints() for of in (shape.node, *children)
        ):
            return None
        own = Look.of(graph, shape.node, may_have=() if shape.is_property_shape else [SH.property])
        looks = [own, *(Look.of(graph, child) for child in children)]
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
            counts = np.minimum(np.bincount(nodes, minlength=graph.size)[focus], min(look.enough, graph.size))
            for trait in (counts, value_sets(nodes, look.kinds(graph, values), graph.size)[focus]):
                if trait.min() < trait.max():
                    group = numbered(group * (trait.max() + 1) + trait)
        witness = np.empty(group.max() + 1, np.int64)
        witness[group[::-1]] = focus[::-1]
        return witness[group]

    def evidence(self, graph: ColumnGraph, witnesses: Ids) -> rdflib.Graph:
        """The triples on which these nodes are judged. Of a node's many like values, enough are kept."""
        evidence = rdflib.Graph(bind_namespaces="none")
        met = [witnesses]
        for look in self.looks:
            if look.predicate is not None:
                pairs = look.pairs(graph, witnesses)
                pairs = pairs[:, np.isin(pairs[0], witnesses)]
                pairs = pairs[:, _first_of_each(pairs[0], look.kinds(graph, pairs[1]), look.enough)]
                evidence += graph.triples(look.predicate, pairs[:: -1 if look.inverse else 1])
                met.append(pairs[1])
        seen = nodes = np.concatenate(met)
        while len(nodes) and any(SH["class"] in look.parameters for look in self.looks):
            found = {
                p: graph.pairs(p)[:, np.isin(graph.pairs(p)[0], nodes)] for p in (RDF.type, RDFS.subClassOf)
            }
            for predicate, pairs in found.items():
                evidence += graph.triples(predicate, pairs)
            nodes = np.setdiff1d(np.concatenate([pairs[1] for pairs in found.values()]), seen)
            seen = np.append(seen, nodes)
        return evidence


def _first_of_each(nodes: Ids, kinds: Ids, most: int) -> Ids:
    """The first so many rows of each node and kind."""
    order = np.lexsort((kinds, nodes))
    rows = np.stack([nodes, kinds])[:, order]
    kept = np.ones(len(order), bool)
    kept[most:] = (rows[:, most:] != rows[:, :-most]).any(axis=0)
    return np.compress(kept, order)
