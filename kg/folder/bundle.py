"""A graph as one OWL 2 DL document, small enough for Protégé and for a reasoner."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyoxigraph as ox

from kg.rdf.document import Document
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS, XSD, definitions

CASES = 100

_NOT_FINITE = {ox.Literal(text, datatype=ox.NamedNode(XSD.double)) for text in ("INF", "+INF", "-INF", "NaN")}
_TYPE = ox.NamedNode(RDF.type)
# What follows "case/" in the IRIs of a log that is itself called "case" is no case.
_OF_A_CASE = re.compile(r"(.*)/(?:case/(?!(?:run|ontology|BusinessProcess)$)([^/]*)|event/([^/]*)\.\d+)")
# Their number grows with the originators or the events, and they say nothing to a reasoner.
_BULK = re.compile(r".*/(?:handover|profile|suggestion|unusual)/[^/]*\.[^/]*")


def bundle(files: Iterable[Path], *, cases: int = CASES) -> Document:
    """The files' triples, with only their first so many cases and without the figures per originator."""
    triples: set[ox.Triple] = set()
    for triple in _chosen(files, cases):
        subject, predicate, value = triple
        if isinstance(value, ox.Literal) and value.datatype.value == XSD.dateTime:
            # HermiT throws on a time that is finer than a millisecond.
            value = ox.Literal(re.sub(r"(\.\d{3})\d+", r"\1", value.value), datatype=value.datatype)
        elif predicate == _TYPE and str(value).startswith(f"<{KG.iri}"):
            triples.add(ox.Triple(subject, predicate, ox.NamedNode(OWL.NamedIndividual)))
        triples.add(ox.Triple(subject, predicate, value))
    return Document.of(triples, {})


def for_reasoning(document: Document) -> Document:
    """Without the mining results, on which HermiT would spend minutes, and which the shapes check better.

    Infinite numbers go too: owlready2 misspells them on the way.
    """
    results = ox.NamedNode(KG.MiningResult)
    classes = {
        t.subject for t in definitions() if (t.predicate.value, t.object) == (RDFS.subClassOf, results)
    }
    dropped = {t.subject for t in document.triples if t.predicate == _TYPE and t.object in classes}
    return Document(
        [t for t in document.triples if t.subject not in dropped and t.object not in _NOT_FINITE],
        document.prefixes,
    )


def _chosen(files: Iterable[Path], cases: int) -> Iterator[ox.Triple]:
    kept: set[tuple[str, str]] = set()
    for file in files:
        subject, wanted = None, True
        for quad in quads(file):
            if quad.subject != subject:
                subject = quad.subject
                iri = subject.value if isinstance(subject, ox.NamedNode) else ""
                if match := _OF_A_CASE.fullmatch(iri):
                    case = (match[1], match[2] or match[3])
                    if len(kept) < cases:
                        kept.add(case)
                    wanted = case in kept
                else:
                    wanted = not _BULK.fullmatch(iri)
            if wanted:
                yield quad.triple
