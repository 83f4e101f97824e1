"""The events of a log that is RDF in log2kg's vocabulary."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.rdf.vocabulary import KG, RDFS, Home
from kg.sources.lifted import NAMED_ROLES, Linked, raw_events
from kg.sources.raw import Raw
from kg.sources.rdf.objects import of_objects
from kg.sources.rdf.statements import Statements

_ROLES = {
    "activity": KG.activity,
    "timestamp": KG.time,
    "start_timestamp": KG.startTime,
    "originator": KG.originator,
    "lifecycle": KG.lifecycle,
}


def of_events(statements: Statements, events: Ints, objects: Ints, home: Home | None, where: str) -> Raw:
    """A row for each of these events."""
    case, ids = statements.value(KG.case), statements.value(KG.eventId)
    has_cases = (case[events] != events).any() or (ids[events] == events).all()
    rank = _natural_ranks(statements.texts)  # of two traces with one id, the later has the longer IRI
    order = (statements.value(KG.position), case) if has_cases else (statements.value(KG.sequence),)
    events = events[np.lexsort([rank[events], *(rank[key[events]] for key in order)])]
    traces, cases = pd.factorize(case[events])
    if has_cases and len(objects):
        rows = _in_turns(traces, rank[statements.value(KG.sequence)[events]])
        events, traces = events[rows], traces[rows]

    attributes = []
    for predicate in statements.attributes:
        if of_event := statements.attribute(events, predicate):
            attributes.append(of_event)
        if has_cases and (of_case := statements.attribute(cases, predicate)):
            attributes.append(of_case.of_traces(traces))
    labels = statements.value(RDFS.label)
    roles = {role: statements.column(events, predicate, labels) for role, predicate in _ROLES.items()}
    roles["case"] = statements.column(events, KG.case, statements.value(KG.caseId))
    linked = None
    if len(objects) or not has_cases:
        own = of_objects(statements, objects, events)
        linked = Linked(statements.texts.take(ids[events]), own, _columns(statements, home) if home else {})
    title = f"the table of events from {where}"
    return raw_events(title, traces if has_cases else None, roles, attributes, linked)


def _in_turns(traces: Ints, sequence: Ints) -> Ints:
    """The rows in sequence, but each trace's in the order that they have. `traces` is sorted.

    >>> _in_turns(np.array([0, 0, 1, 1]), np.array([9, 2, 1, 5])).tolist()
    [2, 0, 3, 1]
    """
    return np.argsort(sequence[np.lexsort((sequence, traces))], stable=True)


def _columns(statements: Statements, home: Home) -> dict[str, str]:
    roles = {home.namespace("column").iri + role: role for role in NAMED_ROLES}
    stated = (statements.spelt(statements.of[KG.value][end]).to_pylist() for end in ("subject", "object"))
    return {roles[choice]: name for choice, name in zip(*stated, strict=True) if choice in roles}


def _natural_ranks(texts: pa.StringArray) -> Ints:
    """Shorter texts first, which puts numbers in their order."""
    table = pa.table({"length": pc.binary_length(texts), "text": texts})
    return np.argsort(arrays.numpy(pc.sort_indices(table, [("length", "ascending"), ("text", "ascending")])))
