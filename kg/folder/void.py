"""The VoID description of a log's graphs. It has a graph of its own, and says which build a store holds."""

from collections.abc import Mapping

import pyoxigraph as ox

from kg.rdf.vocabulary import DCTERMS, KG, RDF, VOID, Home

DESCRIPTION = "description"
# While a store has this graph, the log's others are being written and cannot be trusted.
UNFINISHED = "unfinished"


def describe(home: Home, digest: str, counts: Mapping[str, int]) -> list[ox.Triple]:
    """The log as a dataset, with a subset for each layer that has the IRI of the layer's graph."""
    subsets = {home.graph(layer): (layer, count) for layer, count in counts.items()}
    triples = _about(
        home.own.dataset,
        home.name,
        (DCTERMS.identifier, ox.Literal(digest)),
        (VOID.uriSpace, ox.Literal(home.iri)),
        (VOID.vocabulary, ox.NamedNode(KG.iri.removesuffix("#"))),
        (VOID.triples, ox.Literal(sum(counts.values()))),
        *((VOID.subset, ox.NamedNode(graph)) for graph in subsets),
    )
    for graph, (layer, count) in subsets.items():
        triples += _about(graph, f"The {layer} of {home.name}", (VOID.triples, ox.Literal(count)))
    return triples


def unfinished(home: Home) -> list[ox.Triple]:
    return _about(home.graph(UNFINISHED), f"An unfinished load of {home.name}")


def _about(iri: str, title: str, *facts: tuple[str, ox.NamedNode | ox.Literal]) -> list[ox.Triple]:
    facts = ((RDF.type, ox.NamedNode(VOID.Dataset)), (DCTERMS.title, ox.Literal(title)), *facts)
    return [ox.Triple(ox.NamedNode(iri), ox.NamedNode(predicate), value) for predicate, value in facts]
