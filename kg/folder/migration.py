"""What a folder of format 1 has in place of the mapping and the results. The folder itself is never changed.

Its Turtle files are as they are now. It has no stored log and no sections, so its Turtle is parsed, as it is
in a folder that was edited.
"""

import collections
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kg.rdf.parsing import load
from kg.rdf.vocabulary import PREFIXES

if TYPE_CHECKING:
    import pyarrow as pa

PREDICTOR = "predictor.parquet"

_ROLES = ("case", "activity", "timestamp", "start_timestamp", "originator", "lifecycle")
_ORDERS = {"day": "dmy", "month": "mdy", "year": "ymd"}
_RECORDS = """SELECT ?kind ?name ?value {
    { [] a kg:Setting ; kg:name ?name ; kg:value ?value BIND("setting" AS ?kind) }
    UNION { [] a kg:ColumnChoice ; kg:name ?name ; kg:value ?value BIND("column" AS ?kind) }
    UNION { [] kg:note ?value BIND("run" AS ?kind) BIND("note" AS ?name) }
    UNION { [] kg:inputFile ?value BIND("run" AS ?kind) BIND("file" AS ?name) }
    UNION {
        [] a kg:Run ; kg:eventCount ?all ; kg:minedEventCount ?value FILTER(?value < ?all)
        BIND("run" AS ?kind) BIND("left some out" AS ?name)
    }
}"""
_ACTIVITIES = "SELECT ?name { [] a kg:Activity ; rdfs:label ?name }"
_ORIGINATORS = """SELECT ?name ?cluster {
    ?who a kg:Originator ; rdfs:label ?name OPTIONAL { ?who kg:cluster/kg:number ?cluster }
}"""


def mapping(model: Path) -> dict[str, Any]:
    """As much of it as the provenance records."""
    records = collections.defaultdict(list)
    for kind, name, value in _rows(_store(model), _RECORDS):
        records[kind, name.replace("-", "_")].append(value)

    def given(*options: str) -> dict[str, str]:
        return {option: value for option in options for value in records["setting", option]}

    roles: dict[str, list[list[str]]] = {}
    for role in _ROLES:
        # The choice is in words, "Date + Time, ts", which a name with a comma in it does not survive.
        asked = [[name] for name in records["setting", role] if len(records["setting", role]) == 1]
        chosen = [names.split(" + ") for words in records["column", role] for names in words.split(", ")]
        if asked or chosen:
            roles[role] = [[]] if asked == [["none"]] else asked + chosen
    orders = (
        order for word, order in _ORDERS.items() if f"Dates were read {word} first." in records["run", "note"]
    )
    is_xes = any(".xes" in name.lower() for name in records["run", "file"])
    return {
        "roles": roles,
        "mine_all": False if records["run", "left some out"] else None,
        "date_order": next(orders, None),
        **given("time_unit", "timezone"),
        "formats": dict.fromkeys(
            ["XES"] if is_xes else ["CSV", "JSON Lines", "xlsx"], given("encoding", "separator", "sheet")
        ),
        "pseudonym_key": "" if records["setting", "pseudonymize"] == ["true"] else None,
    }


def result(table: str, model: Path, predictor: Path) -> "pa.Table":
    """The memberships or the precedents, whose codes count the model's names in code-point order."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from kg import arrays

    store = _store(model)
    people = sorted(_rows(store, _ORIGINATORS))
    originators = pa.array([name for name, _ in people], pa.string())
    if table == "membership":
        clusters = pa.array([cluster for _, cluster in people], pa.string()).cast(pa.int32())
        return pa.table({"originator": originators, "cluster": clusters})
    activities = pa.array(sorted(name for (name,) in _rows(store, _ACTIVITIES)), pa.string())
    coded = pq.read_table(predictor)
    names = {"activity": activities, "announced": activities, "originator": originators}
    named = {clue: known.take(arrays.codes(arrays.numpy(coded[clue]))) for clue, known in names.items()}
    return pa.table({**named, "pause": coded["pause"], "closes": coded["closes"]})


def _store(model: Path) -> ox.Store:
    store = ox.Store()
    load(store, model)
    return store


def _rows(store: ox.Store, query: str) -> list[tuple[Any, ...]]:
    solutions = store.query(query, prefixes=PREFIXES)
    assert isinstance(solutions, ox.QuerySolutions)
    return [tuple(term and term.value for term in row) for row in solutions]
