"""A graph as one OWL 2 DL document, small enough for Protégé and for a reasoner."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.rdf.document import Document
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS, XSD, definitions, subjects

CASES = 100

_NOT_FINITE = {ox.Literal(text, datatype=ox.NamedNode(XSD.double)) for text in ("INF", "+INF", "-INF", "NaN")}
_TYPE = ox.NamedNode(RDF.type)


def bundle(files: Sequence[Path], *, cases: int = CASES) -> Document:
    """The files' triples, with only their first so many cases and without the figures per originator.

    An event without a case counts as one. Of the objects it has those that its events concern.
    """
    triples: set[ox.Triple] = set()
    declared = subjects(RDF.type, OWL.Class)
    for triple in _chosen(files, cases):
        subject, predicate, value = triple
        if isinstance(value, ox.Literal) and value.datatype.value == XSD.dateTime:
            # HermiT throws on a time that is finer than a millisecond.
            value = ox.Literal(re.sub(r"(\.\d{3})\d+", r"\1", value.value), datatype=value.datatype)
        elif predicate == _TYPE and value in declared:
            triples.add(ox.Triple(subject, predicate, ox.NamedNode(OWL.NamedIndividual)))
        triples.add(ox.Triple(subject, predicate, value))
    return Document.of(triples, {})


def for_reasoning(document: Document) -> Document:
    """Without the mining results, on which HermiT would spend minutes, and which the shapes check better.

    Infinite numbers go too: owlready2 misspells them on the way.
    """
    classes = subjects(RDFS.subClassOf, KG.MiningResult)
    dropped = {t.subject for t in document.triples if t.predicate == _TYPE and t.object in classes}
    kept = [t for t in document.triples if t.subject not in dropped and t.object not in _NOT_FINITE]
    return Document(kept, document.prefixes)


def _results_about(*classes: str) -> set[Any]:
    """The classes of results that point at such things, and so grow in number with them."""
    links = subjects(RDFS.range, *classes)
    domains = {t.object for t in definitions() if t.subject in links and t.predicate.value == RDFS.domain}
    return domains & subjects(RDFS.subClassOf, KG.MiningResult)


def _chosen(files: Sequence[Path], most: int) -> Iterator[ox.Triple]:
    """A node's triples may stand anywhere, so they are held until one shows that it is to be left out."""
    in_case, a_case, event_id = ox.NamedNode(KG.case), ox.NamedNode(KG.Case), ox.NamedNode(KG.eventId)
    object_id, value_of = ox.NamedNode(KG.objectId), ox.NamedNode(KG.valueOf)
    bulk = _results_about(KG.Originator, KG.Event)
    cases: set[Any] = set()
    held: dict[Any, list[ox.Triple] | None] = {}
    owners: dict[Any, Any] = {}  # of each value its object, and of each object itself
    for quad in itertools.chain.from_iterable(map(quads, files)):
        if (triples := held.setdefault(subject := quad.subject, [])) is None:
            continue
        triples.append(quad.triple)
        predicate, value = quad.predicate, quad.object
        if predicate in (in_case, event_id) or (predicate == _TYPE and value == a_case):
            case = value if predicate == in_case else subject
            if len(cases) < most:
                cases.add(case)
            if case not in cases:
                held[subject] = None
        elif predicate == _TYPE and value in bulk:
            held[subject] = None
        elif predicate in (object_id, value_of):
            held[subject], owners[subject] = None, value if predicate == value_of else subject
    chosen = [*itertools.chain.from_iterable(filter(None, held.values()))]
    wanted = {triple.object for triple in chosen if triple.predicate.value == KG.concerns} & owners.keys()
    yield from chosen
    # Objects stand before the events that tell which are wanted, so they take a second reading.
    for quad in itertools.chain.from_iterable(map(quads, files if wanted else ())):
        if owners.get(quad.subject) in wanted and (quad.object in wanted or quad.object not in owners):
            yield quad.triple
