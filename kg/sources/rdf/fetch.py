"""The triples of a log's cases and events, from a store that holds them in log2kg's vocabulary.

They are asked for a few cases at a time, since a store sorts a whole answer again for each of its pages,
and a property at a time, since Virtuoso scans the graph to join on a variable one.
"""

from collections.abc import Iterator

import pyoxigraph as ox

from kg import progress
from kg.errors import InputError
from kg.rdf.vocabulary import KG, PREFIXES, RDF
from kg.remote.endpoint import Endpoint
from kg.remote.logs import LoadedLog
from kg.sparql.answer import Row
from kg.sparql.clauses import Clauses

_CASES_AT_ONCE = 400
_EVENTS_AT_ONCE = 8000  # Virtuoso's stock setup allows 10,000 rows
_DERIVED = (RDF.type, KG.next, KG.leftOut, KG.length, KG.variant, KG.opened, KG.closed, KG.duration)

_NAMES = """SELECT ?s ?p ?o {
    { ?s a kg:Activity ; rdfs:label ?o BIND (rdfs:label AS ?p) }
    UNION { ?s a kg:Originator ; rdfs:label ?o BIND (rdfs:label AS ?p) }
    UNION { ?s kg:columnName ?o BIND (kg:columnName AS ?p) }
}"""
_SIZES = "SELECT ?s (COUNT(*) AS ?size) {{ ?event kg:case ?s {condition} }} GROUP BY ?s"
_OF_CASES = "SELECT DISTINCT ?p { ?s kg:caseId [] ; ?p [] }"
_OF_EVENTS = "SELECT DISTINCT ?p { ?s kg:case [] ; ?p [] }"
# Virtuoso gives a double to six digits, and its text in full.
_VALUES = 'SELECT ?s ?o (IF(isNumeric(?o), STR(?o), "") AS ?digits) {{ {subjects} ?s {predicate} ?o }}'


def fetch_events(endpoint: Endpoint, log: LoadedLog | None) -> Iterator[ox.Quad]:
    def ask(query: str) -> list[Row]:
        found = endpoint.rows(Clauses(query).declaring(PREFIXES).text, log.graphs[:1] if log else ())
        if any(isinstance(row[0], ox.BlankNode) for row in found):  # no second query could name them
            raise InputError(f"{endpoint.address} has cases or events that are blank nodes. Pass --select.")
        return found

    def values(subjects: str, predicates: list[ox.NamedNode]) -> Iterator[ox.Quad]:
        for predicate in predicates:
            for subject, value, digits in ask(_VALUES.format(subjects=subjects, predicate=predicate)):
                if digits and digits.value:
                    value = ox.Literal(digits.value, datatype=value.datatype)
                yield ox.Quad(subject, predicate, value)

    yield from (ox.Quad(*row) for row in ask(_NAMES))
    without_a_case = f"?s a kg:Event FILTER NOT EXISTS {{ ?s kg:case [] }} {_within(log, 'event')}"
    yield from values(without_a_case, [ox.NamedNode(RDF.type), ox.NamedNode(KG.activity)])  # to be bad rows
    sizes = ask(_SIZES.format(condition=_within(log, "case")))
    of_cases, of_events = (
        [predicate for (predicate,) in ask(query) if predicate.value not in _DERIVED]
        for query in (_OF_CASES, _OF_EVENTS)
    )
    with progress.step("Fetching the events", len(sizes)) as advance:
        for cases in _grouped(sizes):
            listed = " ".join(map(str, cases))
            yield from values(f"VALUES ?s {{ {listed} }}", of_cases)
            yield from values(f"VALUES ?case {{ {listed} }} ?s kg:case ?case .", of_events)
            advance(len(cases))


def _within(log: LoadedLog | None, kind: str) -> str:
    """Where logs share a graph, their IRIs tell them apart."""
    if log is None or log.is_alone:
        return ""
    return f"FILTER STRSTARTS(STR(?s), {ox.Literal(log.home.namespace(kind).iri)})"


def _grouped(sizes: list[Row]) -> Iterator[list[ox.NamedNode]]:
    cases, events = [], 0
    for case, size in sizes:
        cases.append(case)
        events += int(size.value)
        if events >= _EVENTS_AT_ONCE or len(cases) == _CASES_AT_ONCE:
            yield cases
            cases, events = [], 0
    if cases:
        yield cases
