"""The declarations that an expert's axioms lack."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from kg.ontology.axioms import BOUNDS, OF_CLASSES, Axiom, Expression, Part, parts_of
from kg.rdf.vocabulary import DCTERMS, OWL, RDF, RDFS, SKOS, XSD, definitions, is_common

_DECLARATIONS = {
    ox.NamedNode(kind)
    for kind in (
        OWL.Class,
        OWL.ObjectProperty,
        OWL.DatatypeProperty,
        OWL.AnnotationProperty,
        OWL.NamedIndividual,
        RDFS.Datatype,
    )
}
_OF_PROPERTIES = (RDFS.subPropertyOf, OWL.equivalentProperty, OWL.propertyDisjointWith, OWL.inverseOf)
_TO_CLASSES = (
    *(OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass, OWL.complementOf, OWL.unionOf, OWL.intersectionOf),
    *(RDFS.domain, RDFS.range, RDF.type, OWL.members, OWL.disjointUnionOf, *OF_CLASSES),
)


def declarations(added: Iterable[Axiom], every: set[Axiom]) -> set[Axiom]:
    """OWL 2 DL wants each term declared. One that the expert has not declared is what its use shows."""
    kinds = {s: o.value for s, p, o in every if p == RDF.type and o in _DECLARATIONS}  # type: ignore[union-attr]
    kinds |= {
        t.subject: t.object.value
        for t in definitions()
        if t.object in _DECLARATIONS and t.predicate.value == RDF.type
    }
    found: dict[Any, str] = {}
    for axiom in sorted(added, key=lambda axiom: (axiom.predicate not in _OF_PROPERTIES, str(axiom))):
        for term, kind in _uses(axiom, lambda term: kinds.get(term) or found.get(term)):
            is_built_in = (
                isinstance(term, ox.NamedNode)
                and is_common(term.value)
                and not term.value.startswith((SKOS.iri, DCTERMS.iri))
            )
            if isinstance(term, ox.NamedNode) and term not in kinds and not is_built_in:
                found.setdefault(term, kind)
    return {Axiom(term, RDF.type, ox.NamedNode(kind)) for term, kind in found.items()}


def _uses(axiom: Axiom, kind_of: Callable[[Any], str | None]) -> Iterator[tuple[Any, str]]:
    subject, predicate, value = axiom
    expressions = [part for part in parts_of(axiom) if isinstance(part, Expression)]
    for own, target in [
        (predicate, value),
        *(part for expression in expressions for part in expression.parts),
    ]:
        if own in _TO_CLASSES:
            yield from ((term, OWL.Class) for term in (target if isinstance(target, tuple) else [target]))
        yield ox.NamedNode(own), OWL.AnnotationProperty
    for on, filler in ((one[OWL.onProperty], one.parts) for one in expressions):
        yield on, _property_to(target for own, target in filler if own not in BOUNDS)
    if predicate in OF_CLASSES:
        yield subject, OWL.Class
    elif predicate in _OF_PROPERTIES:
        yield from (
            (term, kind_of(subject) or kind_of(value) or OWL.ObjectProperty) for term in (subject, value)
        )
    elif predicate in (RDFS.domain, RDFS.range):
        yield subject, _property_to([value])
    elif predicate == RDF.type and value not in _DECLARATIONS:
        yield subject, OWL.ObjectProperty if str(value).endswith("Property>") else OWL.NamedIndividual


def _property_to(values: Iterable[Part]) -> str:
    inner = [*parts_of(tuple(values))]
    is_data = any(
        isinstance(v, ox.Literal)
        or (isinstance(v, ox.NamedNode) and v.value.startswith((XSD.iri, RDFS.Literal)))
        for v in inner
    )
    return OWL.DatatypeProperty if is_data else OWL.ObjectProperty
