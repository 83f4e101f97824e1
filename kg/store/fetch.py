"""The triples of a log's cases and events, from a store that holds them in log2kg's vocabulary."""

from collections.abc import Iterator

import pyoxigraph as ox

from kg import progress
from kg.errors import InputError
from kg.rdf.vocabulary import KG, PREFIXES, RDF
from kg.store.answer import Row
from kg.store.clauses import Clauses
from kg.store.endpoint import Endpoint
from kg.store.remote import StoredLog

_EVENTS_AT_ONCE = 800  # their triples mostly fit in the 10,000 rows that Virtuoso's stock setup allows

_NAMES = """SELECT ?s ?p ?o {
    { ?s a kg:Activity ; rdfs:label ?o BIND (rdfs:label AS ?p) }
    UNION { ?s a kg:Originator ; rdfs:label ?o BIND (rdfs:label AS ?p) }
    UNION { ?s kg:columnName ?o BIND (kg:columnName AS ?p) }
}"""
# Virtuoso gives a double to six digits, and its text in full.
_ABOUT = """SELECT ?s ?p ?o (IF(isNumeric(?o), STR(?o), "") AS ?digits) {{
    {pattern} ?s ?p ?o
    FILTER (?p NOT IN (rdf:type, kg:next, kg:leftOut))
    FILTER (?p NOT IN (kg:length, kg:variant, kg:opened, kg:closed, kg:duration))
}}"""
_SIZES = "SELECT ?case (COUNT(*) AS ?size) {{ ?event kg:case ?case {condition} }} GROUP BY ?case"
_WITHOUT_A_CASE = (
    "SELECT ?event {{ ?event a kg:Event FILTER NOT EXISTS {{ ?event kg:case [] }} {condition} }}"
)


def fetch_events(endpoint: Endpoint, log: StoredLog | None) -> Iterator[ox.Quad]:
    """A few cases at a time, since a store sorts a whole answer again for each of its pages."""

    def ask(query: str) -> list[Row]:
        found = endpoint.rows(Clauses(query).declaring(PREFIXES).text, log.graphs[:1] if log else ())
        if any(isinstance(row[0], ox.BlankNode) for row in found):
            raise InputError(f"{endpoint.address} has cases or events that are blank nodes. Pass --select.")
        return found

    def about(pattern: str) -> Iterator[ox.Quad]:
        for subject, predicate, value, digits in ask(_ABOUT.format(pattern=pattern)):
            exact = ox.Literal(digits.value, datatype=value.datatype) if digits and digits.value else value
            yield ox.Quad(subject, predicate, exact)

    def of_this_log(variable: str, kind: str) -> str:
        if log is None or log.is_alone:
            return ""
        return f"FILTER STRSTARTS(STR({variable}), {ox.Literal(log.home.namespace(kind).iri)})"

    yield from (ox.Quad(*row) for row in ask(_NAMES))
    for (event,) in ask(_WITHOUT_A_CASE.format(condition=of_this_log("?event", "event"))):
        yield ox.Quad(event, ox.NamedNode(RDF.type), ox.NamedNode(KG.Event))
    sizes = ask(_SIZES.format(condition=of_this_log("?case", "case")))
    with progress.step("Fetching the events", len(sizes)) as advance:
        for cases in _grouped(sizes):
            listed = " ".join(map(str, cases))
            yield from about(f"VALUES ?s {{ {listed} }}")
            yield from about(f"VALUES ?case {{ {listed} }} ?s kg:case ?case .")
            advance(len(cases))


def _grouped(sizes: list[Row]) -> Iterator[list[ox.NamedNode]]:
    cases, events = [], 0
    for case, size in sizes:
        cases.append(case)
        if (events := events + int(size.value)) >= _EVENTS_AT_ONCE:
            yield cases
            cases, events = [], 0
    if cases:
        yield cases
