"""The triples of a log's cases, events and objects, from a store that holds them in log2kg's vocabulary.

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

_NODES_AT_ONCE = 400
_EVENTS_AT_ONCE = 8000  # Virtuoso's stock setup allows 10,000 rows
_DERIVED = (RDF.type, KG.next, KG.leftOut, KG.length, KG.variant, KG.opened, KG.closed, KG.duration)
_DERIVED_TIMES = (KG.elapsed, KG.sinceStart, KG.until)

_NAMES = """SELECT ?s ?p ?o {
    { ?s a kg:Activity ; rdfs:label ?o BIND (rdfs:label AS ?p) }
    UNION { ?s a kg:Originator ; rdfs:label ?o BIND (rdfs:label AS ?p) }
    UNION { ?s a kg:ObjectType ; rdfs:label ?o BIND (rdfs:label AS ?p) }
    UNION { ?s kg:columnName ?o BIND (kg:columnName AS ?p) }
    UNION { ?s kg:qualifier ?o BIND (kg:qualifier AS ?p) }
    UNION { ?s a kg:ColumnChoice ; kg:value ?o BIND (kg:value AS ?p) }
}"""
_SIZES = "SELECT ?s (COUNT(*) AS ?size) {{ ?event kg:case ?s {condition} }} GROUP BY ?s"
_PREDICATES = "SELECT DISTINCT ?p {{ ?s {mark} [] ; ?p [] }}"
# What belongs to no case: the kinds of node, and the property that marks each.
_LOOSE = {"event": "kg:eventId", "entity": "kg:objectId", "value": "kg:valueOf"}
# Virtuoso gives a double to six digits, and its text in full.
_VALUES = 'SELECT ?s ?o (IF(isNumeric(?o), STR(?o), "") AS ?digits) {{ {subjects} ?s {predicate} ?o }}'


def fetch_events(endpoint: Endpoint, log: LoadedLog | None) -> Iterator[ox.Quad]:
    def ask(query: str) -> list[Row]:
        found = endpoint.rows(Clauses(query).declaring(PREFIXES).text, log.graphs[:1] if log else ())
        if any(isinstance(row[0], ox.BlankNode) for row in found):  # no second query could name them
            raise InputError(
                f"{endpoint.address} has cases, events or objects that are blank nodes. Pass --select."
            )
        return found

    def values(subjects: str, predicates: list[ox.NamedNode]) -> Iterator[ox.Quad]:
        for predicate in predicates:
            for subject, value, digits in ask(_VALUES.format(subjects=subjects, predicate=predicate)):
                if digits and digits.value:
                    value = ox.Literal(digits.value, datatype=value.datatype)
                yield ox.Quad(subject, predicate, value)

    def predicates(mark: str) -> list[ox.NamedNode]:
        found = ask(_PREDICATES.format(mark=mark))
        return [predicate for (predicate,) in found if predicate.value not in _DERIVED + _DERIVED_TIMES]

    yield from (ox.Quad(*row) for row in ask(_NAMES))
    # Events that have neither a case nor an id are fetched to be bad rows.
    unplaced = "?s a kg:Event FILTER NOT EXISTS { ?s kg:case [] } FILTER NOT EXISTS { ?s kg:eventId [] } "
    yield from values(unplaced + _within(log, "event"), [*map(ox.NamedNode, (RDF.type, KG.activity))])
    sizes = ask(_SIZES.format(condition=_within(log, "case")))
    loose = {mark: ask(f"SELECT ?s {{ ?s {mark} [] {_within(log, kind)} }}") for kind, mark in _LOOSE.items()}
    of_cases, of_events = predicates("kg:caseId"), predicates("kg:case")
    with progress.step("Fetching the events", len(sizes) + sum(map(len, loose.values()))) as advance:
        for cases in _grouped(sizes):
            listed = " ".join(map(str, cases))
            yield from values(f"VALUES ?s {{ {listed} }}", of_cases)
            yield from values(f"VALUES ?case {{ {listed} }} ?s kg:case ?case .", of_events)
            advance(len(cases))
        for mark, nodes in loose.items():
            own = predicates(mark) if nodes else []
            for first in range(0, len(nodes), _NODES_AT_ONCE):
                some = [str(node) for (node,) in nodes[first : first + _NODES_AT_ONCE]]
                yield from values(f"VALUES ?s {{ {' '.join(some)} }}", own)
                advance(len(some))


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
        if events >= _EVENTS_AT_ONCE or len(cases) == _NODES_AT_ONCE:
            yield cases
            cases, events = [], 0
    if cases:
        yield cases
