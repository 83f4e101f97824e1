"""Every kind of broken trace is found, and the columns find what plain pySHACL finds."""

import collections
import itertools
import random
import shutil
import zipfile

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from rdflib import SH

import kg
from kg.rdf.parsing import from_rdflib
from kg.rdf.vocabulary import KG, PREFIXES, RDF, XSD
from kg.validation.columns import tables_of
from kg.validation.shapes import Shapes
from kg.validation.traces import IN_COLUMNS
from tests.support import DATA, ROOT, frame, store_of, triples

POSITIONS, STAYS, FORWARD, JOINS, COUNTS = (
    *("PositionsFillTheCase", "NextStaysInTheCase", "NextRunsForward", "NextJoinsTheCase"),
    "RunCountsTheLog",
)
HOME = "https://w3id.org/log2kg/log/table1/"


def delete(event):
    """As a careful editor would: what led to the event leads to its next."""
    return f"""DELETE {{ ?before kg:next {event} . {event} ?p ?o }} INSERT {{ ?before kg:next ?after }}
        WHERE {{ {event} ?p ?o OPTIONAL {{ ?before kg:next {event} }}
            OPTIONAL {{ {event} kg:next ?after }} }}"""


def put(node, predicate, value=None):
    return f"DELETE WHERE {{ {node} {predicate} ?old }}" + (
        f" ; INSERT DATA {{ {node} {predicate} {value} }}" if value else ""
    )


def link(*events):
    return [put(event, "kg:next", following) for event, following in itertools.pairwise(events)]


# The cases of Table 1 have 8, 7 and 8 events.
FAULTS = {
    "first event deleted": ([delete("e:1.1")], {(POSITIONS, "case/1"), (COUNTS, "22")}),
    "middle event deleted": ([delete("e:1.4")], {(POSITIONS, "case/1"), (COUNTS, "22")}),
    "last event deleted": ([delete("e:1.8")], {(POSITIONS, "case/1"), (COUNTS, "22")}),
    "last event deleted, and not counted": ([delete("e:1.8"), put("c:1", "kg:length", 7)], {(COUNTS, "22")}),
    "case deleted": (
        ["DELETE { ?node ?p ?o } WHERE { ?node kg:case? c:2 ; ?p ?o }"],
        {(COUNTS, "2"), (COUNTS, "16")},
    ),
    "two at one position": (
        [put("e:2.3", "kg:position", 2)],
        {(POSITIONS, "case/2"), (FORWARD, "event/2.2")},
    ),
    "gap in the positions": ([put("e:2.7", "kg:position", 8)], {(POSITIONS, "case/2")}),
    "positions swapped": (
        [put("e:2.3", "kg:position", 4), put("e:2.4", "kg:position", 3)],
        {(FORWARD, "event/2.3")},
    ),
    "next in another case": (link("e:1.8", "e:2.1"), {(STAYS, "event/1.8"), (FORWARD, "event/1.8")}),
    "cycle": (link("e:3.8", "e:3.1"), {(FORWARD, "event/3.8")}),
    "loop": ([*link("e:3.7", None), *link("e:3.8", "e:3.8")], {(FORWARD, "event/3.8")}),
    "next missing": (link("e:3.4", None), {(JOINS, "case/3")}),
    "next skips": ([*link("e:3.4", "e:3.6"), *link("e:3.5", None)], {(JOINS, "case/3")}),
    "next runs backwards": (link("e:3.3", "e:3.5", "e:3.4", "e:3.6"), {(FORWARD, "event/3.5")}),
    "linked event left out": (
        [put("e:3.4", "kg:leftOut", "true")],
        {(FORWARD, "event/3.3"), (FORWARD, "event/3.4")},
    ),
}


@pytest.fixture(scope="module", params=["today", "format 1"])
def built(request, table1, tmp_path_factory):
    if request.param == "today":
        return table1
    with zipfile.ZipFile(DATA / "formats" / "1.zip") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("format1"))
    return folder / "out"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_trace_is_found(built, tmp_path, fault):
    updates, expected = FAULTS[fault]
    events = shutil.copytree(built, tmp_path / "out") / "events.ttl"
    store = store_of(events)
    store.update(" ; ".join(updates), prefixes={**PREFIXES, "e": f"{HOME}event/", "c": f"{HOME}case/"})
    store.dump(events, ox.RdfFormat.TURTLE, from_graph=ox.DefaultGraph())
    findings = kg.validate(events.parent).findings
    assert {(found.shape.fragment, found.value.removeprefix(HOME)) for found in findings} == expected


def test_each_log_in_a_graph_is_counted_by_itself(table1, tmp_path):
    kg.build(frame("AB", "C"), other := tmp_path / "other", name="other")
    assert kg.validate(table1, other).conforms
    assert kg.validate(table1 / "events.ttl", table1 / "model.ttl", other / "model.ttl").conforms
    lines = (other / "events.ttl").read_text("utf-8").splitlines(keepends=True)
    (other / "events.ttl").write_text("".join(line for line in lines if ":c1" not in line), "utf-8")
    assert [found.message for found in kg.validate(table1, other).findings] == [
        "The run's case count is 2, but the graph holds 1.",
        "The run's event count is 3, but the graph holds 2.",
    ]


@pytest.mark.parametrize("name", ["some.owl", "some.ttl"])
def test_an_export_of_the_first_cases_conforms(table1, tmp_path, name):
    assert kg.open(table1).export(tmp_path / name, cases=2).cases == 2
    assert kg.validate(tmp_path / name).conforms


ODD = [
    *(
        ox.Literal(text, datatype=ox.NamedNode(XSD.integer))
        for text in ("0", "-1", "+2", "03", "x", "9" * 30)
    ),
    *(ox.Literal("2"), ox.Literal("2.0", datatype=ox.NamedNode(XSD.decimal)), ox.Literal(False)),
    ox.NamedNode("urn:nowhere"),
]
WATCHED = (KG.case, KG.position, KG.next, KG.leftOut, KG.length, KG.caseCount, KG.eventCount, RDF.type)


def damaged(whole, rng):
    """For each property of a trace, drop a few values, and put in odd ones or those of other nodes."""
    kept, events = set(whole), sorted({t.subject for t in whole if t.predicate.value == KG.case}, key=str)
    for predicate in map(ox.NamedNode, WATCHED):
        own = sorted((triple for triple in whole if triple.predicate == predicate), key=str)
        for triple in rng.sample(own, min(len(own), rng.randrange(5))):
            if (kind := rng.randrange(6)) < 3:
                kept.remove(triple)
            if kind:
                subject = rng.choice(events) if kind == 4 else triple.subject
                value = rng.choice(ODD) if kind in (1, 3) else rng.choice(own).object
                kept.add(ox.Triple(subject, predicate, value))
    return kept


def test_random_damage_gives_the_results_of_plain_pyshacl(tmp_path, monkeypatch):
    rng = random.Random(0)
    log = frame(*(rng.choices("ABC", k=rng.randint(1, 4)) for _ in range(10)))
    kg.build(log.assign(lifecycle=rng.choices(["start", "complete"], [1, 3], k=len(log))), tmp_path)
    whole = triples(tmp_path / "events.ttl")
    whole |= {triple for triple in triples(tmp_path / "model.ttl") if triple.subject.value.endswith("/run")}
    shapes = rdflib.Graph().parse(ROOT / "shapes" / "events.ttl").parse(ROOT / "shapes" / "counts.ttl")

    fired = collections.Counter()
    for _ in range(12):
        data = damaged(whole, rng)
        findings = Shapes.packaged("events", "model").check(tables_of(data))
        ours = {
            (f.shape, f.focus, from_rdflib(f.value), f.message) for f in findings if f.shape in IN_COLUMNS
        }

        monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
        graph = rdflib.Graph().parse(data=ox.serialize(data, format=ox.RdfFormat.N_TRIPLES), format="nt")
        report = pyshacl.validate(graph, shacl_graph=shapes, use_shapes=list(map(str, IN_COLUMNS)))[1]
        parts = (SH.sourceShape, SH.focusNode, SH.value, SH.resultMessage)
        results = ([report.value(of, part) for part in parts] for of in report.objects(None, SH.result))
        assert ours == {
            (shape, focus, from_rdflib(value), str(text)) for shape, focus, value, text in results
        }
        fired.update({shape for shape, *_ in ours})
    assert min(fired[shape] for shape in IN_COLUMNS) >= 3, fired
