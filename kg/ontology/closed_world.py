"""An axiom as a check on the lifted log, in which what is not recorded did not happen."""

import collections
import functools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kg import arrays
from kg.arrays import Ints, Mask
from kg.ontology.axioms import BOUNDS, Axiom, Expression, Part
from kg.rdf.nodes import Nodes
from kg.rdf.terms import TEXT, Terms
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS, XSD, Namespace

_NUMBERS = (XSD.integer, XSD.decimal, XSD.double)
_FACETS = {
    XSD.minInclusive: operator.ge,
    XSD.minExclusive: operator.gt,
    XSD.maxInclusive: operator.le,
    XSD.maxExclusive: operator.lt,
}
_UNIONS = {ox.Literal(rule) for rule in ("case-type", "events-by-action", "events-by-object")}


class UncheckableError(Exception):
    """The axiom uses a part of OWL that is not read here."""


class Bounds(NamedTuple):
    """The members of a class. The two differ where it depends on a term that the log does not record."""

    surely: Mask
    possibly: Mask

    def __and__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.surely & other.surely, self.possibly & other.possibly)

    def __or__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.surely | other.surely, self.possibly | other.possibly)

    def __invert__(self) -> "Bounds":
        return Bounds(~self.possibly, ~self.surely)


class Meanings:
    """What an ontology says of who is in its classes."""

    def __init__(self, learned: Iterable[Axiom], added: Iterable[Axiom] = ()) -> None:
        self.definitions: dict[Part, Part] = {}
        self.subclasses: dict[Part, list[Part]] = collections.defaultdict(list)
        self.unions = set()  # they have no members but their subclasses'
        for axiom in sorted(learned, key=str):
            if axiom.predicate == KG.rule and axiom.object in _UNIONS:
                self.unions.add(axiom.subject)
            self._note(axiom)
        settled = self.unions | self.definitions.keys()
        for axiom in sorted({one for own in added for one in own.spellings}, key=str):
            if (axiom.subject if axiom.predicate == OWL.equivalentClass else axiom.object) not in settled:
                self._note(axiom)

    def _note(self, axiom: Axiom) -> None:
        if axiom.predicate == OWL.equivalentClass and isinstance(axiom.subject, ox.NamedNode):
            self.definitions.setdefault(axiom.subject, axiom.object)
        elif axiom.predicate == RDFS.subClassOf:
            self.subclasses[axiom.object].append(axiom.subject)

    def terms(self, axioms: Iterable[Axiom]) -> set[str]:
        """All that it takes to check these."""
        found: set[str] = set()
        waiting = set().union(*(axiom.iris for axiom in axioms))
        while waiting:
            found |= waiting
            nodes = [*map(ox.NamedNode, waiting)]
            behind = [
                part
                for node in nodes
                for part in (self.definitions.get(node), *self.subclasses.get(node, ()))
            ]
            waiting = Axiom(tuple(filter(None, behind)), RDF.type, ()).iris - found
        return found


class World:
    """The nodes and values of some tables, numbered. A class is a mask over them."""

    def __init__(self, tables: Sequence[Nodes], meanings: Meanings) -> None:
        self._meanings, self._tables = meanings, tables
        texts = collections.defaultdict(list)
        for terms in (terms for table in tables for terms in (table.subject, *table.properties.values())):
            texts[terms.kind].append(terms.texts.cast(TEXT))
        self._texts = {
            kind: arrays.distinct(pa.chunked_array(own, TEXT)).cast(TEXT) for kind, own in texts.items()
        }
        ends = np.cumsum([0, *map(len, self._texts.values())]).tolist()
        self._places = dict(zip(self._texts, map(slice, ends, ends[1:]), strict=True))
        self._none = np.zeros(ends[-1], np.bool_)
        self._things = self._of_kinds(kind for kind in self._texts if isinstance(kind, Namespace))
        self._unknown = Bounds(self._none, ~self._none)
        self._classes: dict[Part, Bounds] = {}
        self._codes = functools.cache(self._coded)
        self._pairs = functools.cache(self._pairs_of)

    def counterexamples(self, axiom: Axiom) -> list[str]:
        """The IRIs of the nodes that contradict an axiom. An annotation has none."""
        broken = functools.reduce(operator.or_, self._breaches(*axiom), self._none)
        named = ((kind, self._texts[kind].filter(broken[place])) for kind, place in self._places.items())
        return sorted(
            kind.iri + name for kind, own in named if isinstance(kind, Namespace) for name in own.to_pylist()
        )

    def _breaches(self, subject: Any, predicate: str, value: Any) -> Iterator[Mask]:
        def outside(narrow: Bounds, wide: Bounds) -> Mask:
            return narrow.surely & ~wide.possibly

        anything, kind = (
            ~self._exact(self._none),
            getattr(value, "value", "") if predicate == RDF.type else "",
        )
        if predicate in (RDFS.subClassOf, OWL.equivalentClass):
            yield outside(self.members(subject), self.members(value))
            yield from [outside(self.members(value), self.members(subject))] * (
                predicate == OWL.equivalentClass
            )
        elif predicate == OWL.disjointWith or kind == OWL.AllDisjointClasses:
            yield self._in_several(subject[OWL.members] if kind else (subject, value))
        elif predicate == OWL.disjointUnionOf and isinstance(value, tuple):
            yield from self._breaches(
                subject, OWL.equivalentClass, Expression(frozenset({(OWL.unionOf, value)}))
            )
            yield self._in_several(value)
        elif predicate == RDFS.domain:
            yield outside(self._having(subject, anything, 1), self.members(value))
        elif predicate == RDFS.range:
            yield self._having(subject, ~self.members(value), 1).surely
        elif kind == OWL.FunctionalProperty:
            yield self._having(subject, anything, 2).surely
        elif kind == OWL.InverseFunctionalProperty:
            yield self._having(subject, self._having(_inverse(subject), anything, 2), 1).surely
        elif (
            predicate in (RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf)
            or kind == OWL.SymmetricProperty
        ):
            other = _inverse(subject) if kind else _inverse(value) if predicate == OWL.inverseOf else value
            yield from self._lacking(subject, other)
            yield from self._lacking(other, subject) if predicate != RDFS.subPropertyOf else ()
        elif predicate == RDF.type and not kind.startswith((OWL.iri, RDFS.iri)):
            yield outside(self._exact(self._one(subject)), self.members(value))
        elif (kind or predicate).startswith(OWL.iri) and (kind or predicate) not in _INERT:
            raise UncheckableError

    def members(self, part: Any) -> Bounds:
        """Of a class or a datatype, named or not."""
        if part not in self._classes:
            self._classes[part] = self._unknown  # in case it is defined by itself
            try:
                self._classes[part] = self._built(part) if isinstance(part, Expression) else self._named(part)
            except (UncheckableError, AttributeError, TypeError, ValueError):  # or it is no OWL at all
                del self._classes[part]
                raise UncheckableError from None
        return self._classes[part]

    def _in_several(self, classes: Iterable[Part]) -> Mask:
        found: Mask = np.array([self.members(one).surely for one in classes]).sum(axis=0, dtype=np.int16) > 1
        return found

    def _named(self, node: ox.NamedNode) -> Bounds:
        iri = node.value
        if iri in (OWL.Thing, OWL.Nothing, RDFS.Literal):
            return self._exact(
                {OWL.Thing: self._things, OWL.Nothing: self._none, RDFS.Literal: ~self._things}[iri]
            )
        if iri.startswith(XSD.iri):
            return self._exact(self._of_datatype(iri))
        if typed := [self._codes(table.subject) for table in self._tables if table.type == iri]:
            return self._exact(self._mask(np.concatenate(typed)))
        definition = self._meanings.definitions.get(node)
        defined = self.members(definition) if definition else Bounds(self._none, self._things)
        if np.array_equal(*defined):
            return defined
        own = self._meanings.subclasses.get(node, ())
        surely = functools.reduce(operator.or_, (self.members(one).surely for one in own), self._none)
        surely = defined.surely | (surely & defined.possibly)
        return Bounds(surely, surely if node in self._meanings.unions else defined.possibly)

    def _built(self, node: Expression) -> Bounds:
        if listed := node[OWL.unionOf]:
            return functools.reduce(operator.or_, map(self.members, listed))
        if listed := node[OWL.intersectionOf]:
            return functools.reduce(operator.and_, map(self.members, listed))
        if listed := node[OWL.oneOf]:
            return self._exact(functools.reduce(operator.or_, map(self._one, listed)))
        if other := node[OWL.complementOf] or node[OWL.datatypeComplementOf]:
            return ~self.members(other)
        if datatype := node[OWL.onDatatype]:
            facets = (facet for one in node[OWL.withRestrictions] for facet in one.parts)
            within = (_FACETS.get(facet)(self._numbers, float(bound.value)) for facet, bound in facets)  # type: ignore[misc]
            return functools.reduce(operator.and_, map(self._exact, within), self.members(datatype))
        return self._restricted(node, node[OWL.onProperty]) & self._exact(self._things)

    def _restricted(self, node: Expression, on: Any) -> Bounds:
        if filler := node[OWL.someValuesFrom]:
            return self._having(on, self.members(filler), 1)
        if filler := node[OWL.allValuesFrom]:
            return ~self._having(on, ~self.members(filler), 1)
        if (value := node[OWL.hasValue]) is not None:
            return self._having(on, self._exact(self._one(value)), 1)
        [(how, number)] = ((BOUNDS[own], int(n.value)) for own, n in node.parts if own in BOUNDS)  # type: ignore[union-attr]
        filler = node[OWL.onClass] or node[OWL.onDataRange]
        counted = self.members(filler) if filler else ~self._exact(self._none)
        enough, too_many = (self._having(on, counted, least) for least in (number, number + 1))
        return {"min": enough, "max": ~too_many, "exactly": enough & ~too_many}[how]

    def _having(self, on: Any, filler: Bounds, least: int) -> Bounds:
        """The nodes with at least so many values of a property in a class."""
        if (pairs := self._pairs(on)) is None:
            return self._unknown
        subjects, values = pairs
        return Bounds(*(np.bincount(subjects[own[values]], minlength=len(own)) >= least for own in filler))

    def _lacking(self, narrow: Any, wide: Any) -> Iterator[Mask]:
        if (some := self._pairs(narrow)) and (others := self._pairs(wide)):
            yield self._mask(some[0][~np.isin(some[0] << 32 | some[1], others[0] << 32 | others[1])])

    def _pairs_of(self, on: Any) -> tuple[Ints, Ints] | None:
        """Subjects and values, no pair twice. None for a property that the log does not record."""
        if isinstance(on, Expression):
            return (pairs := self._pairs(on[OWL.inverseOf])) and pairs[::-1]
        if not (tables := [table for table in self._tables if on.value in table.properties]):
            return None
        subjects = np.concatenate([self._codes(table.subject) for table in tables])
        values = np.concatenate([self._codes(table.properties[on.value]) for table in tables])
        joined = np.sort((subjects << 32 | values)[(subjects >= 0) & (values >= 0)])
        joined = joined[arrays.changes(joined)]
        return joined >> 32, joined & 0xFFFF_FFFF

    def _coded(self, terms: Terms) -> Ints:
        own = arrays.numpy(pc.index_in(terms.texts.cast(TEXT), self._texts[terms.kind]), -1).astype(np.int64)
        return np.take(
            np.append(np.where(own < 0, -1, own + self._places[terms.kind].start), -1), terms.indices()
        )

    def _one(self, term: Any) -> Mask:
        """Numbers are compared by value."""
        if isinstance(term, ox.Literal) and term.datatype.value in _NUMBERS:
            equal: Mask = self._numbers == float(term.value)
            return equal
        found, is_literal = self._none.copy(), isinstance(term, ox.Literal)
        for kind, place in self._places.items():
            start = kind.iri if isinstance(kind, Namespace) else ""
            if (
                kind == term.datatype.value
                if is_literal
                else isinstance(kind, Namespace) and term.value.startswith(start)
            ):
                found[place] = arrays.numpy(pc.equal(self._texts[kind], term.value.removeprefix(start)))
        return found

    def _of_datatype(self, iri: str) -> Mask:
        exact = self._of_kinds([XSD.integer, XSD.decimal])
        whole = exact & (self._numbers % 1 == 0)
        derived: dict[str, Mask] = {
            XSD.decimal: exact,
            **dict.fromkeys((XSD.integer, XSD.long, XSD.int), whole),
            XSD.nonNegativeInteger: whole & (self._numbers >= 0),
            XSD.positiveInteger: whole & (self._numbers > 0),
        }
        return derived.get(iri, self._of_kinds([iri]))

    @functools.cached_property
    def _numbers(self) -> arrays.Floats:
        numbers = np.full(len(self._none), np.nan)
        for kind in self._texts.keys() & _NUMBERS:
            numbers[self._places[kind]] = arrays.numpy(self._texts[kind].cast(pa.float64()))
        return np.where(np.isinf(numbers), np.sign(numbers) * 1e308, numbers)

    def _of_kinds(self, kinds: Iterable[Namespace | str]) -> Mask:
        found = self._none.copy()
        for kind in kinds:
            found[self._places.get(kind, slice(0))] = True
        return found

    def _mask(self, codes: Ints) -> Mask:
        return np.bincount(codes[codes >= 0], minlength=len(self._none)) > 0

    def _exact(self, members: Mask) -> Bounds:
        return Bounds(members, members)


_INERT = {
    *(OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty, OWL.NamedIndividual),
    *(OWL.Ontology, OWL.Axiom, OWL.versionIRI, OWL.versionInfo, OWL.deprecated, OWL.Thing),
}


def _inverse(on: Any) -> Expression:
    return Expression(frozenset({(OWL.inverseOf, on)}))
