"""The learned triples as a self-contained OWL document, in the same bytes on every run."""

import collections
import dataclasses
import hashlib
import io
from collections.abc import Iterable, Mapping
from typing import Any

import pyoxigraph as ox

from kg.rdf.vocabulary import KG, OWL, PREFIXES, RDF, RDFS, definitions, event_terms
from kg.text import NOT_XML

_FIRST = {RDF.type: 0, RDFS.label: 1}


@dataclasses.dataclass(frozen=True)
class Document:
    """Triples in a stable order: the header, then each entity, then the restrictions."""

    triples: list[ox.Triple]
    prefixes: Mapping[str, str]

    @classmethod
    def of(cls, triples: set[ox.Triple], prefixes: Mapping[str, str]) -> "Document":
        """Adds the definition of each term that is used, and of those that events loaded beside it use."""
        ontology = ox.NamedNode(OWL.Ontology)
        headers = {triple.subject for triple in triples if triple.object == ontology}
        used = {term for triple in triples for term in (triple.predicate, triple.object)}
        wanted = used | {ox.NamedNode(term) for term in (*event_terms(), KG.columnName)}

        def order(triple: ox.Triple) -> tuple[Any, ...]:
            subject, predicate = triple.subject, triple.predicate.value
            rank = _FIRST.get(predicate, 2)
            return subject not in headers, str(subject), rank, predicate, str(triple.object)

        whole = _stably_named(triples) | _giving_way(_described(wanted), triples)
        return cls(sorted(whole, key=order), {**PREFIXES, **prefixes})

    def turtle(self) -> bytes:
        return ox.serialize(self.triples, format=ox.RdfFormat.TURTLE, prefixes=dict(self.prefixes)) or b""

    def rdf_xml(self) -> bytes:
        return rdf_xml(self.triples, PREFIXES)

    def to_owlready(self) -> Any:
        """An owlready2 ontology in a world of its own, in which nothing is fetched."""
        import owlready2

        imports = ox.NamedNode(OWL.imports)
        text = rdf_xml((triple for triple in self.triples if triple.predicate != imports), PREFIXES)
        iri = next((t.subject for t in self.triples if t.object == ox.NamedNode(OWL.Ontology)), None)
        name = iri.value if isinstance(iri, ox.NamedNode) else "urn:unnamed"
        return owlready2.World().get_ontology(name).load(fileobj=io.BytesIO(text))


def rdf_xml(triples: Iterable[ox.Triple], prefixes: Mapping[str, str]) -> bytes:
    """XML has no way to hold most control characters, so they become U+FFFD."""
    text = (ox.serialize(triples, format=ox.RdfFormat.RDF_XML, prefixes=dict(prefixes)) or b"").decode()
    # A parser would read a bare carriage return as a line feed.
    return NOT_XML.sub("\ufffd", text).replace("\r", "&#13;").encode()


def _described(terms: set[Any]) -> set[ox.Triple]:
    """What the vocabulary says of these terms, and of the terms that it uses to say so."""
    about = collections.defaultdict(list)
    for triple in definitions():
        about[triple.subject].append(triple)
    described: set[ox.Triple] = set()
    while terms := terms & about.keys():
        found = [triple for term in terms for triple in about.pop(term)]
        described.update(found)
        terms = {term for triple in found for term in (triple.predicate, triple.object)}
    return described


def _giving_way(described: set[ox.Triple], learned: set[ox.Triple]) -> set[ox.Triple]:
    """Labels must be unique, and an activity called "case" has the better right to its own."""
    label = ox.NamedNode(RDFS.label)
    taken = {t.object for t in learned - described if t.predicate == label}
    terms = {t for t in described - learned if t.predicate == label and t.object in taken}
    relabelled = {
        ox.Triple(t.subject, label, ox.Literal(f"{str(t.object)[1:-1]} (vocabulary)")) for t in terms
    }
    return described - terms | relabelled


def _stably_named(triples: set[ox.Triple]) -> set[ox.Triple]:
    """Name each blank node after the triples around it, so that a rebuild renames none that stayed."""
    anonymous = {t for t in triples if ox.BlankNode in (type(t.subject), type(t.object))}
    dataset = ox.Dataset(ox.Quad(*triple) for triple in anonymous)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.RDFC_1_0)  # tells apart nodes with like surroundings
    canonical = [quad.triple for quad in dataset]
    around = collections.defaultdict(list)
    for triple in canonical:
        masked = " ".join("_" if isinstance(term, ox.BlankNode) else str(term) for term in triple)
        for node in (triple.subject, triple.object):
            if isinstance(node, ox.BlankNode):
                around[node].append(masked)
    names: dict[Any, Any] = {}
    uses: collections.Counter[str] = collections.Counter()
    for node in sorted(around, key=str):
        digest = hashlib.sha256("\n".join(sorted(around[node])).encode()).hexdigest()[:12]
        names[node] = ox.BlankNode(f"n{digest}{uses[digest] or ''}")
        uses[digest] += 1
    return triples - anonymous | {ox.Triple(*(names.get(term, term) for term in t)) for t in canonical}
