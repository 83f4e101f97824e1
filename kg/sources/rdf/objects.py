"""The objects of a log that is RDF, with their values and links."""

import numpy as np
import pandas as pd
import pyarrow as pa

from kg.arrays import Ints
from kg.rdf.vocabulary import KG, RDFS
from kg.sources.raw_objects import COLUMNS, RawObjects
from kg.sources.rdf.statements import Statements

_PAIR = ["subject", "object"]


def of_objects(statements: Statements, objects: Ints, events: Ints) -> RawObjects:
    """An object's key is its IRI. So is an event's, unless it has an id."""
    spelt, labels = statements.spelt, statements.value(RDFS.label)
    types = _labelled(statements.stated(KG.objectType), labels)

    def links(general: str, sources: Ints, names: Ints) -> list[pa.Array]:
        found = _links(statements, general, sources)
        return [spelt(names[found["subject"]]), spelt(found["object"]), spelt(found["qualifier"])]

    ids, values = statements.value(KG.objectId), _values(statements, objects)
    alike = values.assign(type=types[values["subject"]]).groupby(["type", "name"])["object"]
    datatypes = {
        (spelt([of_type])[0].as_py() or "", spelt([name])[0].as_py()): datatype
        for (of_type, name), own in alike
        if (datatype := statements.datatype(own))
    }
    return RawObjects(
        objects=pa.table([spelt(objects), spelt(types[objects]), spelt(ids[objects])], COLUMNS["objects"]),
        values=pa.table(
            [spelt(values[c]) for c in ("subject", "name", "since", "object")], COLUMNS["values"]
        ),
        of_events=pa.table(links(KG.concerns, events, statements.value(KG.eventId)), COLUMNS["of_events"]),
        links=pa.table(links(KG.linksTo, objects, np.arange(len(ids))), COLUMNS["links"]),
        datatypes=datatypes,
        case_type=_case_type(statements, events, types),
    )


def _labelled(terms: Ints, labels: Ints) -> Ints:
    return np.where(terms < 0, terms, labels[terms])


def _links(statements: Statements, general: str, sources: Ints) -> pd.DataFrame:
    """A row for each qualifier of a pair, or else one with -1 for it."""
    plain, qualifiers = statements.of[general], statements.stated(KG.qualifier)
    found = pd.concat([plain, *(statements.of[predicate] for predicate in statements.qualified)])
    found = found[found["subject"].isin(sources)]
    found = found.assign(qualifier=qualifiers[found["predicate"]])
    return found[(found["qualifier"] >= 0) | ~found.duplicated(_PAIR, keep=False)]


def _values(statements: Statements, objects: Ints) -> pd.DataFrame:
    """An attribute's history where an object has one, or else its own values, as there from the start."""
    nodes = statements.of[KG.attributeValue]
    about = {"subject": KG.valueOf, "name": KG.attributeName, "since": KG.since}
    timed = nodes.assign(**{c: statements.stated(p)[nodes["subject"]] for c, p in about.items()})
    timed = timed[timed["subject"].isin(objects) & (timed["name"] >= 0)]
    stated = (statements.of[predicate] for predicate in statements.attributes)
    own = pd.concat([nodes[:0], *(triples[triples["subject"].isin(objects)] for triples in stated)])
    own = own.assign(name=statements.value(KG.columnName)[own["predicate"]], since=-1)
    has_history = own.set_index(["subject", "name"]).index.isin(timed.set_index(["subject", "name"]).index)
    return pd.concat([timed, own[~has_history]])


def _case_type(statements: Statements, events: Ints, types: Ints) -> str | None:
    """The type of which each event concerns the object that has the id of its case."""
    links, case_ids = statements.of[KG.concerns], statements.stated(KG.caseId)[statements.value(KG.case)]
    links = links[links["subject"].isin(events)]
    own = links[statements.value(KG.objectId)[links["object"]] == case_ids[links["subject"]]]
    counts = own["subject"].groupby(types[own["object"]]).nunique()
    return min(statements.spelt(counts.index[counts == len(events)]).drop_null().to_pylist(), default=None)
