"""What format 2 records and a folder of format 1 does not, worked out from its files, which are not changed.

That format will never be written again, so the words and the spelling that are relied on here are fixed.
"""

import collections
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kg.folder.manifest import Section
from kg.rdf.vocabulary import KG, PREFIXES, RDFS

if TYPE_CHECKING:
    import pyarrow as pa

PREDICTOR = "predictor.parquet"
# The sections of the model with one of these hold all that the queries below can match.
TERMS = {KG.Run, KG.name, KG.value, KG.note, KG.inputFile, KG.cluster, KG.number, RDFS.label}

_ROLES = ("case", "activity", "timestamp", "start_timestamp", "originator", "lifecycle")
_ORDERS = {f"Dates were read {w} first.": o for w, o in (("day", "dmy"), ("month", "mdy"), ("year", "ymd"))}
_NOT_MARKS = bytes(set(range(256)) - set(b'";\n'))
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
_NAMES = "SELECT ?class ?name { VALUES ?class { kg:Activity kg:Originator } [] a ?class ; rdfs:label ?name }"
_MEMBERS = "SELECT ?name ?cluster { [] rdfs:label ?name ; kg:cluster/kg:number ?cluster }"


def mapping(model: ox.Store) -> dict[str, Any]:
    """As much of it as the provenance records."""
    records = collections.defaultdict(list)
    for kind, name, value in _rows(model, _RECORDS):
        records[kind, name.replace("-", "_")].append(value)

    def given(*options: str) -> dict[str, str]:
        return {option: value for option in options for value in records["setting", option]}

    roles: dict[str, list[list[str]]] = {}
    for role in _ROLES:
        # The choice is in words, "Date + Time, ts", which a name with a comma in it does not survive.
        words = " ".join(records["column", role])
        asked = [sorted(records["setting", role], key=words.find)] * bool(records["setting", role])
        chosen = [names.split(" + ") for names in words.split(", ") if names]
        if asked or chosen:
            roles[role] = [[]] if asked == [["none"]] else asked + chosen
    is_xes = any(".xes" in name.lower() for name in records["run", "file"])
    return {
        "roles": roles,
        "mine_all": False if records["run", "left some out"] else None,
        "date_order": next(filter(None, map(_ORDERS.get, records["run", "note"])), None),
        **given("time_unit", "timezone"),
        "formats": dict.fromkeys(
            ["XES"] if is_xes else ["CSV", "JSON Lines", "xlsx"], given("encoding", "separator", "sheet")
        ),
        "pseudonym_key": "" if records["setting", "pseudonymize"] == ["true"] else None,
    }


def event_sections(path: Path) -> list[Section]:
    """The names, and then the cases and events: a triple for each line and each semicolon outside quotes."""
    with path.open("rb") as file:
        head = list(itertools.takewhile(lambda line: not line.startswith(b"case:"), file))
        names, cases = sum(len(line) for line in head if line.startswith(b"@prefix")), sum(map(len, head))
        file.seek(cases)
        triples = 0
        while lines := file.read(1 << 20) + file.readline():
            marks = lines.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_MARKS)
            triples += sum(map(len, marks.split(b'"')[::2]))
        return [Section(names, cases, [], 0), Section(cases, file.tell(), [KG.Event], triples)]


def memberships(model: ox.Store) -> "pa.Table":
    import pyarrow as pa

    members = [{"originator": name, "cluster": int(number)} for name, number in _rows(model, _MEMBERS)]
    return pa.Table.from_pylist(members, pa.schema({"originator": pa.string(), "cluster": pa.int32()}))


def precedents(predictor: Path, names: ox.Store) -> "pa.Table":
    """Its codes count the names in code-point order. Both the model and the events have those."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    coded, labels = pq.read_table(predictor), _rows(names, _NAMES)
    table = {name: coded[name] for name in coded.column_names}
    for of_class, clues in ((KG.Activity, ("activity", "announced")), (KG.Originator, ("originator",))):
        known = pa.array([*sorted(name for of, name in labels if of == of_class), None], "string")
        table |= {clue: known.take(coded[clue].to_numpy() % len(known)) for clue in clues}  # -1 is the last
    return pa.table(table)


def _rows(store: ox.Store, query: str) -> list[tuple[Any, ...]]:
    solutions: Any = store.query(query, prefixes=PREFIXES)
    return [tuple(term.value for term in row) for row in solutions]
