"""Blank nodes and lists for the rules, which SPARQL cannot construct across solutions.

A rule gives such a node an IRI that begins with `urn:anonymous:`, and a list as several plain values.
"""

import collections
from typing import Any

import pyoxigraph as ox

from kg.ontology.axioms import BOUNDS, SETS, Axiom
from kg.rdf.vocabulary import OWL, XSD

_ANONYMOUS = "urn:anonymous:"


def as_owl(triples: set[ox.Triple]) -> set[ox.Triple]:
    """A union of one class becomes that class, and one class is disjoint from nothing."""
    lists: dict[tuple[Any, Any], list[Any]] = collections.defaultdict(list)
    plain = []
    for subject, predicate, value in triples:
        if predicate.value in SETS and _is_anonymous(subject):
            lists[subject, predicate].append(value)
        elif predicate.value in BOUNDS and isinstance(value, ox.Literal):  # Oxigraph has one type of integer
            plain.append(
                (subject, predicate, ox.Literal(value.value, datatype=ox.NamedNode(XSD.nonNegativeInteger)))
            )
        else:
            plain.append((subject, predicate, value))
    lone = {
        node: items[0]
        for (node, predicate), items in lists.items()
        if len(items) == 1 and predicate.value in (OWL.unionOf, OWL.members)
    }
    blank: dict[Any, Any] = collections.defaultdict(ox.BlankNode)

    def term(node: Any) -> Any:
        node = lone.get(node, node)
        return blank[node] if _is_anonymous(node) else node

    found = {
        ox.Triple(term(subject), verb, term(value)) for subject, verb, value in plain if subject not in lone
    }
    for (node, predicate), items in lists.items():
        if node not in lone:
            found.update(
                Axiom(term(node), predicate.value, tuple(map(term, sorted(items, key=str)))).triples()
            )
    return found


def _is_anonymous(node: Any) -> bool:
    return isinstance(node, ox.NamedNode) and node.value.startswith(_ANONYMOUS)
