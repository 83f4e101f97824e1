"""What a SPARQL query can match, so that only that much of a graph need be loaded for it."""

from collections.abc import Iterator
from typing import Any

from rdflib import URIRef, paths
from rdflib.plugins.sparql import algebra, parser
from rdflib.plugins.sparql.parserutils import CompValue

from kg.rdf.vocabulary import PREFIXES, RDF


class _MatchesAnythingError(Exception):
    pass


def terms_matched(query: str) -> set[str] | None:
    """The classes and properties of all triples that can affect the answer; None if there is no telling.

    >>> sorted(terms_matched("ASK { ?c a kg:Cluster ; ^kg:cluster/rdfs:label ?member }"))
    ['http://www.w3.org/2000/01/rdf-schema#label', 'https://w3id.org/log2kg#Cluster', \
'https://w3id.org/log2kg#cluster']
    >>> terms_matched("ASK { ?s ?p ?o }")
    """
    try:
        tree = algebra.translateQuery(parser.parseQuery(query), initNs=PREFIXES).algebra
        return None if tree.name == "DescribeQuery" else set(_patterns(tree.p))
    except Exception:  # rdflib raises the bare class, and lacks SPARQL 1.2, which Oxigraph runs
        return None


def _patterns(node: Any) -> Iterator[str]:
    if isinstance(node, CompValue) and node.name in ("BGP", "TriplesBlock"):
        flat = [term for triple in node.triples for term in triple]
        for predicate, value in zip(flat[1::3], flat[2::3], strict=True):
            yield from _path(value if predicate == URIRef(RDF.type) else predicate)
    elif isinstance(node, CompValue):
        # rdflib keeps the translated pattern of an EXISTS in an attribute, and the parsed one as an item.
        for child in (*node.values(), vars(node).get("graph")):
            yield from _patterns(child)
    elif isinstance(node, list | tuple):
        for child in node:
            yield from _patterns(child)


def _path(path: Any) -> Iterator[str]:
    if isinstance(path, URIRef) and path != URIRef(RDF.type):
        yield str(path)
    elif isinstance(path, paths.SequencePath | paths.AlternativePath):
        for step in path.args:
            yield from _path(step)
    elif isinstance(path, paths.InvPath):
        yield from _path(path.arg)
    elif isinstance(path, paths.MulPath) and path.mod == paths.OneOrMore:
        yield from _path(path.path)
    else:  # a variable, a negated set, a step to any class, or a path of no length, which matches every node
        raise _MatchesAnythingError
