"""The SPARQL constraints on whole cases, answered in columns: loading the events into a store takes too long.

Each function gives the solutions of the query of one packaged shape, for any graph, however damaged.
tests/validation/test_traces.py holds them to what plain pySHACL finds.
"""

import collections
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import rdflib

from kg import arrays
from kg.arrays import Floats, Mask
from kg.rdf.nodes import Nodes
from kg.rdf.vocabulary import KG, OWL, RDF, XSD
from kg.validation.columns import RESOURCE, ColumnGraph, Ids

Census = collections.Counter[str]  # how many nodes there are of each class
Solutions = Iterator[dict[str, Any]]  # of a query: the rdflib term of each variable

_SHAPE = rdflib.Namespace("https://w3id.org/log2kg/shapes#")
_COUNTED = {KG.Case: (KG.caseCount, "case"), KG.Event: (KG.eventCount, "event")}


def census(tables: Iterable[Nodes]) -> Census:
    """The cases and events of a part of a log, so that the run's totals can be checked without the part."""
    counts = Census()
    for table in tables:
        if table.type in _COUNTED:
            counts[table.type] += len(table)
    return counts


def _event_has_a_place(graph: ColumnGraph, elsewhere: Census) -> Solutions:
    placed = np.concatenate([graph.pairs(predicate)[0] for predicate in (KG.case, KG.position, KG.eventId)])
    events = _typed(graph, KG.Event)
    return _offenders(graph, events[~_marked(graph, placed)[events]])


def _positions_fill_the_case(graph: ColumnGraph, elsewhere: Census) -> Solutions:
    (events, cases), (placed, positions) = graph.pairs(KG.case), graph.pairs(KG.position)
    place = np.zeros(graph.size)
    place[placed] = _naturals(graph, positions)
    places = np.where(np.bincount(placed, minlength=graph.size)[events] == 1, place[events], 0)
    judged = _marked(graph, cases) & ~_marked(graph, cases[places == 0])

    # Sorted by case and place, each case's places must count 1, 2, 3 and so on.
    beyond = len(events) + 1
    order = np.argsort(cases * (beyond + 1) + places.clip(max=beyond).astype(np.int64), kind="stable")
    misplaced = _marked(graph, cases[order][places[order] != arrays.places(cases[order]) + 1])

    measured, stated = graph.pairs(KG.length)
    lengths = _naturals(graph, stated)
    wrong = misplaced[measured] | (np.bincount(cases, minlength=graph.size)[measured] != lengths)
    return _offenders(graph, measured[wrong & judged[measured] & (lengths > 0)])


def _next_stays_in_the_case(graph: ColumnGraph, elsewhere: Census) -> Solutions:
    sources, targets = graph.pairs(KG.next)
    least, most = _extremes(graph, *graph.pairs(KG.case))  # a damaged event may be in several cases
    return _offenders(graph, sources[(least[sources] < most[targets]) | (least[targets] < most[sources])])


def _next_runs_forward(graph: ColumnGraph, elsewhere: Census) -> Solutions:
    (sources, targets), (placed, positions) = graph.pairs(KG.next), graph.pairs(KG.position)
    places, left_out = _naturals(graph, positions), _left_out(graph)
    earliest, latest = _extremes(graph, placed[places > 0], places[places > 0])
    backward = earliest[targets] <= latest[sources]
    return _offenders(graph, sources[backward | left_out[sources] | left_out[targets]])


def _next_joins_the_case(graph: ColumnGraph, elsewhere: Census) -> Solutions:
    events, cases = graph.pairs(KG.case)
    is_end = ~(_marked(graph, graph.pairs(KG.next)[0]) | _left_out(graph))
    return _offenders(graph, np.flatnonzero(np.bincount(cases[is_end[events]]) > 1))


def _run_counts_the_log(graph: ColumnGraph, elsewhere: Census) -> Solutions:
    for run in np.setdiff1d(_typed(graph, KG.Run), _typed(graph, OWL.NamedIndividual)).tolist():
        found, home = Census(elsewhere), str(graph.term(run)).removesuffix("run")
        for of_class, (_, kind) in _COUNTED.items():
            iris = graph.texts[RESOURCE].take(_typed(graph, of_class))
            found[of_class] += pc.starts_with(iris, f"{home}{kind}/").true_count
        if not found.total():
            continue
        for of_class, (predicate, kind) in _COUNTED.items():
            if of_class == KG.Case and run in graph.pairs(KG.minedTypes)[0]:
                continue
            counted, counts = graph.pairs(predicate)
            numbers, value = _naturals(graph, counts), rdflib.Literal(found[of_class])
            for stated in counts[(counted == run) & (numbers > 0) & (numbers != found[of_class])].tolist():
                yield {"this": graph.term(run), "value": value, "stated": graph.term(stated), "kind": kind}


# Each takes the graph, and the census of the parts of the log that were checked apart from it.
IN_COLUMNS: dict[Any, Callable[[ColumnGraph, Census], Solutions]] = {
    _SHAPE.EventHasAPlace: _event_has_a_place,
    _SHAPE.PositionsFillTheCase: _positions_fill_the_case,
    _SHAPE.NextStaysInTheCase: _next_stays_in_the_case,
    _SHAPE.NextRunsForward: _next_runs_forward,
    _SHAPE.NextJoinsTheCase: _next_joins_the_case,
    _SHAPE.RunCountsTheLog: _run_counts_the_log,
}


def _typed(graph: ColumnGraph, of_class: str) -> Ids:
    nodes, types = graph.pairs(RDF.type)
    return np.compress(types == graph.number(RESOURCE, of_class), nodes)


def _left_out(graph: ColumnGraph) -> Mask:
    events, values = graph.pairs(KG.leftOut)
    return _marked(graph, events[values == graph.number(XSD.boolean, "true")])


def _naturals(graph: ColumnGraph, terms: Ids) -> Floats:
    """The value of each term that is an xsd:integer from 1; 0 for any other."""
    values = np.zeros(graph.size)
    if (texts := graph.texts.get(XSD.integer)) is not None:
        digits = pc.ascii_ltrim(arrays.only(texts, arrays.matches(texts, r"\+?[0-9]+")), "+")
        values[graph.first[XSD.integer] :][: len(texts)] = arrays.numpy(digits.cast(pa.float64()))
    return values[terms]


def _extremes(graph: ColumnGraph, nodes: Ids, values: Ids | Floats) -> tuple[Floats, Floats]:
    """For each term, the least and the greatest of the values beside it; inf and -inf if there are none."""
    least, most = np.full(graph.size, np.inf), np.full(graph.size, -np.inf)
    np.minimum.at(least, nodes, values.astype(float))
    np.maximum.at(most, nodes, values.astype(float))
    return least, most


def _marked(graph: ColumnGraph, terms: Ids) -> Mask:
    """For each term of the graph, whether it is one of these."""
    marks = np.zeros(graph.size, bool)
    marks[terms] = True
    return marks


def _offenders(graph: ColumnGraph, terms: Ids) -> Solutions:
    return ({"value": graph.term(term)} for term in np.unique(terms).tolist())
