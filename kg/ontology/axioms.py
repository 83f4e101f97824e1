"""OWL statements as values, so that they can be compared, quoted and written back as triples."""

import collections
import dataclasses
import re
import urllib.parse
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import pyoxigraph as ox

from kg import limits
from kg.errors import InputError
from kg.rdf.vocabulary import OWL, PREFIXES, RDF, RDFS, XSD

Part: TypeAlias = "ox.NamedNode | ox.Literal | Expression | tuple[Part, ...]"

SETS = (OWL.unionOf, OWL.intersectionOf, OWL.oneOf, OWL.members)  # their lists have no order
BOUNDS = {
    **dict.fromkeys((OWL.minCardinality, OWL.minQualifiedCardinality), "min"),
    **dict.fromkeys((OWL.maxCardinality, OWL.maxQualifiedCardinality), "max"),
    **dict.fromkeys((OWL.cardinality, OWL.qualifiedCardinality), "exactly"),
}
OF_CLASSES = (RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith)
_OF_SEVERAL = (OWL.members, OWL.distinctMembers, OWL.sourceIndividual)  # on an axiom that is a blank node
_SYMMETRIC = (OWL.equivalentClass, OWL.disjointWith, OWL.equivalentProperty, OWL.inverseOf, OWL.sameAs)
_VERBS = {
    RDFS.subClassOf: "SubClassOf",
    OWL.equivalentClass: "EquivalentTo",
    OWL.disjointWith: "DisjointWith",
    RDFS.subPropertyOf: "SubPropertyOf",
    OWL.equivalentProperty: "EquivalentTo",
    RDFS.domain: "Domain",
    RDFS.range: "Range",
    RDF.type: "Type",
}
_QUANTIFIERS = {OWL.someValuesFrom: "some", OWL.allValuesFrom: "only", OWL.hasValue: "value"}
_MOST_REUSE = 20  # times that a file's blank nodes may be spelt out, on average


@dataclasses.dataclass(frozen=True)
class Expression:
    """A blank node, with all that is said of it."""

    parts: frozenset[tuple[str, Part]]

    def __getitem__(self, predicate: str) -> Any:
        return next((value for own, value in self.parts if own == predicate), None)


class Axiom(NamedTuple):
    """Any statement, an annotation too. Its text is like Protégé's, with short IRIs.

    >>> text = "<x:/object/Order> rdfs:subClassOf [ owl:onProperty <x:/link/has> ; owl:maxCardinality 1 ] ."
    >>> prefixes = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in PREFIXES.items())
    >>> print(*axioms_of(ox.parse(prefixes + text, ox.RdfFormat.TURTLE)))
    object:Order SubClassOf link:has max 1
    """

    subject: Part
    predicate: str
    object: Part

    def __str__(self) -> str:
        verb = _VERBS.get(self.predicate) or short(self.predicate)
        return " ".join(f"{_spelt(self.subject)} {verb} {_spelt(self.object)}".split())

    @property
    def spellings(self) -> set["Axiom"]:
        """Editors write a symmetric axiom either way round."""
        return (
            {self, Axiom(self.object, self.predicate, self.subject)}
            if self.predicate in _SYMMETRIC
            else {self}
        )

    @property
    def annotated(self) -> "Axiom | None":
        """The axiom that this one annotates."""
        if isinstance(node := self.subject, Expression) and isinstance(
            node[OWL.annotatedProperty], ox.NamedNode
        ):
            return Axiom(
                node[OWL.annotatedSource], node[OWL.annotatedProperty].value, node[OWL.annotatedTarget]
            )
        return None

    @property
    def is_whole(self) -> bool:
        """Whether it is OWL, and not what is left of an axiom when a term's triples are deleted."""
        if annotated := self.annotated:
            return None not in annotated and annotated.is_whole
        root = self.subject
        is_stated = not isinstance(root, Expression) or any(map(root.__getitem__, _OF_SEVERAL))
        return (is_stated or self.predicate in OF_CLASSES) and not any(map(_is_gutted, parts_of(self)))

    @property
    def iris(self) -> set[str]:
        found = (part.value for part in parts_of(self) if isinstance(part, ox.NamedNode))
        return {self.predicate, *found}

    def triples(self) -> list[ox.Triple]:
        found: list[ox.Triple] = []
        subject, value = _written(self.subject, found), _written(self.object, found)
        return [ox.Triple(subject, ox.NamedNode(self.predicate), value), *found]

    def changed(self, change: Any) -> "Axiom":
        """With `change` made to each IRI and literal in it."""
        predicate = change(ox.NamedNode(self.predicate)).value
        return Axiom(_changed(self.subject, change), predicate, _changed(self.object, change))


def axioms_of(triples: Iterable[Any]) -> set[Axiom]:
    """A blank node that nothing refers to, such as a general class axiom, is the subject of one axiom."""
    about: dict[Any, set[tuple[str, Any]]] = collections.defaultdict(set)
    for triple in triples:
        about[triple.subject].add((triple.predicate.value, triple.object))
    reader = _Reader(about)
    used = {value for said in about.values() for _, value in said}
    found = set()
    for subject, said in list(about.items()):
        if isinstance(subject, ox.NamedNode):
            found |= {Axiom(subject, predicate, reader.part(predicate, value)) for predicate, value in said}
        elif subject not in used:
            found |= set(_of_root(reader.part("", subject)))
    if any(isinstance(subject, ox.BlankNode) for subject in about.keys() - reader.seen):
        raise InputError("Its blank nodes refer to each other in a circle, which OWL does not allow.")
    return found


def parts_of(whole: "Part | Axiom") -> Iterator[Part]:
    """All that is within it, at any depth."""
    if isinstance(whole, Axiom):
        inner: Iterable[Part] = [whole.subject, whole.object]
    elif isinstance(whole, Expression):
        inner = (part for predicate, value in whole.parts for part in (ox.NamedNode(predicate), value))
    else:
        inner = [*whole] if isinstance(whole, tuple) else []
    for part in inner:
        yield part
        yield from parts_of(part)


def short(iri: str) -> str:
    """
    >>> short(OWL.Thing), short("https://example.org/log/concept/Send%20Fine")
    ('owl:Thing', 'concept:Send Fine')
    """
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return urllib.parse.unquote(":".join(re.split("[/#]", iri)[-2:]))


class _Reader:
    def __init__(self, about: dict[Any, set[tuple[str, Any]]]) -> None:
        self._about, self._budget = about, _MOST_REUSE * len(about)
        self.seen: set[Any] = set()

    def part(self, predicate: str, node: Any, depth: int = 0) -> Any:
        if predicate in BOUNDS and isinstance(node, ox.Literal):
            return ox.Literal(node.value, datatype=ox.NamedNode(XSD.nonNegativeInteger))
        if not isinstance(node, ox.BlankNode):
            return node
        items = []
        while RDF.first in (cell := dict(self._said(node, depth))):
            items.append(self.part("", cell[RDF.first], depth + 1))
            node = cell.get(RDF.rest)
        if items:
            return tuple(sorted(items, key=_spelt) if predicate in SETS else items)
        return Expression(
            frozenset((own, self.part(own, v, depth + 1)) for own, v in self._about.get(node, ()))
        )

    def _said(self, node: Any, depth: int) -> set[tuple[str, Any]]:
        self._budget -= node in self.seen and isinstance(node, ox.BlankNode)
        if depth > limits.NESTING or self._budget < 0:
            raise InputError(
                f"Its blank nodes form a circle, or are nested deeper than {limits.NESTING} levels."
            )
        self.seen.add(node)
        return self._about.get(node, set()) if isinstance(node, ox.BlankNode) else set()


def _is_gutted(part: Part) -> bool:
    if not isinstance(part, Expression):
        return False
    said = {predicate for predicate, _ in part.parts} - {RDF.type}
    if OWL.onProperty in said or not said.isdisjoint([*BOUNDS, *_QUANTIFIERS]):
        return OWL.onProperty not in said or len(said) < 2 + any("qualified" in one.lower() for one in said)
    return not said or RDF.rest in said


def _of_root(root: Any) -> Iterator[Axiom]:
    parts = root.parts if isinstance(root, Expression) else frozenset({(RDF.value, root)})
    members: Any = root[OWL.members] if (RDF.type, ox.NamedNode(OWL.AllDisjointClasses)) in parts else None
    if isinstance(members, tuple) and len(members) == len(parts) == 2:  # as editors write it
        yield Axiom(members[0], OWL.disjointWith, members[1])
        return
    logical = {part for part in parts if part[0] in _VERBS and part[0] != RDF.type}
    stated = logical or {min(parts, key=lambda part: (part[0] != RDF.type, part[0], _spelt(part[1])))}
    yield from (Axiom(Expression(parts - stated), *part) for part in stated)


def _written(part: Part, triples: list[ox.Triple]) -> Any:
    if isinstance(part, tuple):
        node: Any = ox.NamedNode(RDF.nil)
        for item in reversed(part):
            rest, node = node, ox.BlankNode()
            triples.append(ox.Triple(node, ox.NamedNode(RDF.rest), rest))
            triples.append(ox.Triple(node, ox.NamedNode(RDF.first), _written(item, triples)))
        return node
    if not isinstance(part, Expression):
        return part
    node = ox.BlankNode()
    for predicate, value in sorted(part.parts, key=lambda own: (own[0], _spelt(own[1]))):
        triples.append(ox.Triple(node, ox.NamedNode(predicate), _written(value, triples)))
    return node


def _changed(part: Part, change: Any) -> Any:
    if isinstance(part, Expression):
        return Expression(frozenset((own, _changed(value, change)) for own, value in part.parts))
    return tuple(_changed(item, change) for item in part) if isinstance(part, tuple) else change(part)


def _spelt(part: Part, *, within: bool = False) -> str:
    if isinstance(part, ox.NamedNode):
        return short(part.value)
    if isinstance(part, ox.Literal):
        is_text = part.language or part.datatype.value == XSD.string
        return f'"{part.value}"' + f"@{part.language}" * bool(part.language) if is_text else part.value
    if isinstance(part, tuple):
        return "{" + ", ".join(map(_spelt, part)) + "}"
    said = dict(sorted(part.parts, key=lambda own: (own[0], _spelt(own[1]))))
    inner = {
        predicate: _spelt(value, within=True) for predicate, value in said.items() if predicate != RDF.type
    }
    if (on := inner.pop(OWL.onProperty, None)) is not None:
        filler = inner.pop(OWL.onClass, None) or inner.pop(OWL.onDataRange, None)
        bounds = (f"{(BOUNDS | _QUANTIFIERS).get(how) or short(how)} {value}" for how, value in inner.items())
        text = " ".join([on, *bounds, *filter(None, [filler])])
    elif isinstance(items := said.get(OWL.unionOf) or said.get(OWL.intersectionOf), tuple):
        text = (" or " if OWL.unionOf in said else " and ").join(_spelt(item, within=True) for item in items)
    elif listed := inner.get(OWL.oneOf) or inner.get(OWL.members):
        return listed
    else:
        words = {OWL.inverseOf: "inverse", OWL.complementOf: "not"}
        text = " ".join(
            f"{words.get(predicate) or short(predicate)} {value}" for predicate, value in inner.items()
        )
    return f"({text})" if within else text
