"""Namespaces: the borrowed ones, log2kg's own, and those of one log's data."""

import dataclasses
import functools
import urllib.parse
from typing import Any, Self

import pyoxigraph as ox

from kg.errors import InputError
from kg.resources import ONTOLOGIES

DEFAULT_BASE = "https://w3id.org/log2kg/log/"


@dataclasses.dataclass(frozen=True)
class Namespace:
    """A prefix and its IRI. An attribute is the IRI of the term of that name.

    >>> XSD.integer
    'http://www.w3.org/2001/XMLSchema#integer'
    """

    prefix: str
    iri: str

    def __getattr__(self, term: str) -> str:
        if term.startswith("_"):
            raise AttributeError(term)
        return self.iri + term


class _Declared(Namespace):
    """Has only the terms that the vocabulary declares, so that a misspelt one fails."""

    def __getattr__(self, term: str) -> str:
        if self.iri + term not in _declared():
            raise AttributeError(f"kg:{term} is not in the vocabulary")
        return self.iri + term


KG = _Declared("kg", "https://w3id.org/log2kg#")
RDF = Namespace("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("rdfs", "http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("owl", "http://www.w3.org/2002/07/owl#")
XSD = Namespace("xsd", "http://www.w3.org/2001/XMLSchema#")
SKOS = Namespace("skos", "http://www.w3.org/2004/02/skos/core#")
DCTERMS = Namespace("dcterms", "http://purl.org/dc/terms/")
SH = Namespace("sh", "http://www.w3.org/ns/shacl#")
VOID = Namespace("void", "http://rdfs.org/ns/void#")

PREFIXES = {space.prefix: space.iri for space in (KG, RDF, RDFS, OWL, XSD, SKOS, DCTERMS, SH, VOID)}


@functools.cache
def definitions() -> list[Any]:
    """The triples in which the core and the analyses define their terms, without the files' own headers."""
    files = sorted(path for path in ONTOLOGIES.glob("*.ttl") if path.stem != "alignment")
    triples = [quad.triple for path in files for quad in ox.parse(path=path)]
    headers = {t.subject for t in triples if t.object == ox.NamedNode(OWL.Ontology)}
    return [t for t in triples if t.subject not in headers]


def subjects(predicate: str, *values: str) -> set[Any]:
    """The terms whose definition gives them one of these values."""
    return {t.subject for t in definitions() if t.predicate.value == predicate and t.object.value in values}


@functools.cache
def _declared() -> frozenset[str]:
    return frozenset(t.subject.value for t in definitions())


@functools.cache
def event_terms() -> frozenset[str]:
    """The classes and properties of the vocabulary that only cases, events and objects have."""
    classes = KG.Event, KG.Case, KG.Object, KG.MissingObject, KG.ObjectValue, KG.BusinessObject
    return frozenset([*classes[:-1], *(term.value for term in subjects(RDFS.domain, *classes))])


def is_common(term: str) -> bool:
    """Whether a term is log2kg's or a borrowed one, and so not one of a log's own."""
    return term.startswith(tuple(PREFIXES.values()))


@dataclasses.dataclass(frozen=True)
class Home:
    """Where one log's data lives: every IRI of it starts with `iri`.

    >>> Home.of("Sepsis 2016").namespace("case").iri
    'https://w3id.org/log2kg/log/Sepsis%202016/case/'
    """

    name: str
    iri: str

    @classmethod
    def of(cls, name: str, base: str = DEFAULT_BASE) -> Self:
        if not name.strip(". "):
            raise InputError(f"{name!r} cannot name a log. Pass another --name.")
        iri = base + ("" if base.endswith(("/", "#", ":")) else "/") + urllib.parse.quote(name, safe="") + "/"
        try:
            ox.NamedNode(iri)
        except ValueError as error:
            raise InputError(
                f"--base must be an IRI such as https://example.org/, not {base!r}: {error}"
            ) from None
        return cls(name, iri)

    @property
    def base(self) -> str:
        return self.iri.removesuffix(urllib.parse.quote(self.name, safe="") + "/")

    def is_called(self, name: str | None) -> bool:
        """Logs of one name under different bases go by their IRIs."""
        return name in (self.name, self.iri)

    def namespace(self, kind: str) -> Namespace:
        """Each kind of thing has its own namespace, so things of two kinds never share an IRI."""
        return Namespace(kind, f"{self.iri}{kind}/")

    @property
    def own(self) -> Namespace:
        """For what a log has one of: its run, its ontology and its root concept."""
        return Namespace("log", self.iri)

    def graph(self, layer: str) -> str:
        return self.namespace("graph").iri + layer
