import json
import re
import shutil
import subprocess
import sys

import pytest

import kg
from kg.folder.export import export
from kg.folder.folder import Folder
from kg.folder.options import ExportOptions
from kg.rdf.parsing import FORMATS
from tests.log.shop import AWKWARD, shop
from tests.public import public
from tests.remote.moving import ROW_LIMIT, load
from tests.remote.relay import relay
from tests.support import DATA, frame, rows, run

CASES = [
    "ties.csv",
    "lifecycle.xes",
    "same-trace-name.xes",
    "offsets.xes",
    "na-ids.csv",
    "awkward-labels.csv",
]
FOREIGN = (
    "@prefix x: <https://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
    + "".join(
        f'[] x:ticket x:t{case} ; x:step x:{step} ; x:by "{who}" ; '
        f'x:at "2024-03-0{day}T09:00:00Z"^^xsd:dateTime .\n'
        for case in range(120)
        for step, who, day in (("Close", "bo", 3), ("Open", "ann", 1), ("Check%20form", "ann", 2))
    )
)
SELECT = """PREFIX x: <https://example.org/> SELECT ?case ?activity ?timestamp ?originator {dataset}
    {{ [] x:ticket ?case ; x:step ?activity ; x:at ?timestamp ; x:by ?originator }}"""
FOLLOWS = {("Open", "Check form", 120), ("Check form", "Close", 120)}


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    """The build of a log with starts, equal times, and attributes of every type and level."""
    folder = tmp_path_factory.mktemp("rich")
    events = [
        {
            "case": f"c{case}",
            "activity": f"Step {(7 * step + case) % 12}",
            "start time": f"2024-03-01T08:00:00.{step + 1}5",
            "end time": f"2024-03-0{1 + step // 6}T09:00:00",
            "resource": f"clerk {step % 3}" if step else None,
            "originator group": "007",
            "Amount (€)": case + 0.25,
            "rate": [1.234567891e-30, 2.5e30][step % 2],
            "is urgent": step % 2 == 0,
            "items": step,
        }
        for case in range(15)
        for step in range(12)
    ]
    (folder / "rich.jsonl").write_text("\n".join(map(json.dumps, events)))
    kg.build(folder / "rich.jsonl", folder / "out", name="Rich log", base="https://w3id.org/test#")
    return folder / "out"


@pytest.fixture(scope="module")
def with_objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    kg.build(shop(folder), folder / "out")
    return folder / "out"


def lifted(source, tmp_path, **options):
    kg.lift(source, tmp_path / "again.ttl", **options)
    return (tmp_path / "again.ttl").read_text("utf-8")


def events_of(folder):
    return (folder / "events.ttl").read_text("utf-8")


def lines_of(turtle):
    """RDF keeps no order among an attribute's values, and stores spell doubles in their own ways."""
    return sorted(re.sub(r'"\S+"\^\^xsd:double', "", turtle).splitlines())


def exported(folder, path):
    export(Folder.open(folder), path, ExportOptions())
    return path


def follows(graph):
    return set(rows(graph.query("directly-follows"), "source", "target", "count"))


@pytest.mark.parametrize("log", [*CASES, "control-characters.csv", "decimals.csv"])
def test_lifted_events_lift_to_the_same_bytes(tmp_path, log):
    kg.lift(DATA / "cases" / log, tmp_path / "renamed.nq.gz")
    assert lifted(tmp_path / "renamed.nq.gz", tmp_path) == lifted(DATA / "cases" / log, tmp_path)


def test_a_public_log_with_many_attributes_lifts_to_the_same_bytes(tmp_path):
    kg.lift(public("logs/sepsis.xes.gz"), tmp_path / "first.ttl")
    assert lifted(tmp_path / "first.ttl", tmp_path) == (tmp_path / "first.ttl").read_text("utf-8")


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_in_any_format_gives_the_log_back(rich, tmp_path, suffix):
    assert lifted(exported(rich, tmp_path / f"all{suffix}"), tmp_path) == events_of(rich)


def test_neither_the_order_of_triples_nor_their_repeats_matter(tmp_path):
    log = frame(*["ABCDEFGHIJKL"] * 2, tags=[["a"], ["b"]] * 12)
    kg.lift(log, tmp_path / "log.nt")
    lines = (tmp_path / "log.nt").read_text("utf-8").splitlines(keepends=True)
    (tmp_path / "log.nt").write_text("".join(sorted(lines * 2, reverse=True)), "utf-8")
    assert follows(kg.build(tmp_path / "log.nt")) == follows(kg.build(log))


def test_a_build_folder_gives_the_same_model_and_ontology(rich, tmp_path):
    again, first = kg.build(rich, tmp_path), kg.open(rich)
    assert (again.name, again.conforms) == ("Rich log", True)
    ours, theirs = (set((folder / "ontology.ttl").read_bytes().splitlines()) for folder in (tmp_path, rich))
    assert all(b"owl:versionIRI" in line for line in ours ^ theirs)  # which names the input
    for query in ("summary", "directly-follows", "fuzzy-model", "clusters"):
        assert rows(again.query(query)) == rows(first.query(query))


def test_the_options_of_reading_apply(rich, tmp_path):
    graph = kg.build(rich, name="part", where="Amount (€)=3.25", originator="originator group")
    assert (graph.name, rows(graph.query("summary"))) == ("part", [(12, 1, 12, 1)])
    assert "only log, 'Rich log'" in " ".join(graph.summary().split())


def test_an_endpoint_gives_the_log_back_past_its_row_limit(store, rich, tmp_path):
    assert events_of(rich).count("a kg:Event") > ROW_LIMIT
    load(rich, store.graph_store)

    kg.build(store.query, tmp_path)
    numbers = "SELECT ?e ?rate { ?e attribute:rate ?rate FILTER (DATATYPE(?rate) = xsd:double) } ORDER BY ?e"
    assert rows(kg.open(tmp_path).query(numbers)) == rows(kg.open(rich).query(numbers))
    others = [
        "items",
        "is urgent",
        "Amount (€)",
        "originator group",
    ]  # stores spell doubles in their own ways
    assert lifted(tmp_path, tmp_path, attributes=others) == lifted(rich, tmp_path, attributes=others)


@pytest.mark.parametrize("log", CASES[:3])
def test_order_lifecycle_and_repeated_traces_survive_a_store(store, tmp_path, log):
    kg.build(DATA / "cases" / log, tmp_path / "out")
    load(tmp_path / "out", store.graph_store)
    assert lifted(store.query, tmp_path) == events_of(tmp_path / "out")


def test_several_logs_are_never_mixed(oxigraph, orders, tmp_path):
    both = [orders(), orders(3, "bills")]
    (dump := tmp_path / "both.ttl").write_text("".join(map(events_of, both)), "utf-8")
    oxigraph.put(None, dump.read_bytes())

    def check(source):
        with pytest.raises(kg.InputError, match="--name: 'bills', 'orders'"):
            lifted(source, tmp_path)
        assert lifted(source, tmp_path, name="bills") == events_of(both[1])

    for source in (dump, both, oxigraph.query):
        check(source)
    for folder in both:
        load(folder, oxigraph.graph_store)
    check(oxigraph.query)

    select = (
        "SELECT ?case ?activity { ?e kg:case ?case ; kg:activity ?activity ; kg:position ?n } ORDER BY ?n"
    )
    for source in (dump, oxigraph.query):
        with pytest.raises(kg.InputError, match="several logs"):
            lifted(source, tmp_path, select=select)
        assert lifted(source, tmp_path, select=select, name="bills").count("a kg:Event") == 9


def test_an_event_that_lacks_its_activity_or_case_is_a_bad_row(oxigraph, orders, tmp_path):
    damaged = events_of(orders()).replace("; kg:activity activity:Open%20order", "", 1)
    (tmp_path / "log.ttl").write_text(damaged := damaged.replace("; kg:case case:c1 ", "", 1), "utf-8")
    oxigraph.put(None, damaged.encode())
    for source in (tmp_path / "log.ttl", oxigraph.query):
        with pytest.raises(kg.InputError, match="2 rows cannot be read"):
            lifted(source, tmp_path)
        assert lifted(source, tmp_path, skip_bad_rows=True).count("a kg:Event") == 58


@pytest.mark.parametrize("suffix", [".nq", ".jsonld", ".rdf"])
def test_an_export_gives_objects_back(with_objects, tmp_path, suffix):
    kg.build(exported(with_objects, tmp_path / f"all{suffix}"), tmp_path / "again")
    assert events_of(tmp_path / "again") == events_of(with_objects)


def test_lifted_objects_are_read_back_in_any_order(tmp_path):
    kg.lift(shop(tmp_path), tmp_path / "log.nt")
    lines = (tmp_path / "log.nt").read_text("utf-8").splitlines(keepends=True)
    (tmp_path / "log.nt").write_text("".join(sorted(lines * 2, reverse=True)), "utf-8")
    assert lines_of(lifted(tmp_path / "log.nt", tmp_path)) == lines_of(lifted(shop(tmp_path), tmp_path))


def test_objects_survive_a_store(store, with_objects, tmp_path, monkeypatch):
    monkeypatch.setattr("kg.sources.rdf.fetch._NODES_AT_ONCE", 4)
    load(with_objects, store.graph_store)
    kg.build(store.query, tmp_path)
    assert lines_of(events_of(tmp_path)) == lines_of(events_of(with_objects))


def test_edited_objects_are_mined_as_they_now_stand(with_objects, tmp_path):
    folder = shutil.copytree(with_objects, tmp_path / "out")
    added = "entity:order.o2 kg:linksTo entity:clerk.bo, <urn:x:far> ; attribute:code 'x' ."
    (folder / "events.ttl").write_text(events_of(folder) + added, "utf-8")
    graph = kg.build(folder)
    facts = "SELECT ?id ?code { ?o kg:objectId 'o2' ; kg:linksTo/kg:objectId ?id ; attribute:code ?code }"
    assert set(rows(graph.query(facts))) == {("bo", "x"), ("urn:x:far", "x"), (AWKWARD, "x")}


def test_the_objects_of_several_logs_are_never_mixed(oxigraph, with_objects, orders, tmp_path):
    kg.lift(shop(tmp_path), tmp_path / "other.ttl", name="other")
    other = (tmp_path / "other.ttl").read_text("utf-8").replace('"idle"', '"busy"').replace('"red"', '"tan"')
    (dump := tmp_path / "all.ttl").write_text(other + events_of(with_objects) + events_of(orders()), "utf-8")
    oxigraph.put(None, dump.read_bytes())
    for source in (dump, oxigraph.query):
        assert lifted(source, tmp_path, name="orders") == events_of(orders())
        own = lifted(source, tmp_path, name="shop", attributes="zip")
        assert own == lifted(with_objects, tmp_path, attributes="zip")


def test_another_vocabulary_needs_a_select(tmp_path):
    (tmp_path / "tickets.ttl").write_text(FOREIGN)
    (tmp_path / "events.rq").write_text(SELECT.format(dataset=""))
    refused = run("build", tmp_path / "tickets.ttl", "-o", tmp_path / "out")
    assert (refused.returncode, "--select" in refused.stderr) == (2, True)
    graph = kg.build(tmp_path / "tickets.ttl", select=str(tmp_path / "events.rq"))
    assert (graph.name, follows(graph)) == ("tickets", FOLLOWS)


def test_a_select_at_an_endpoint_is_fetched_whole(store):
    store.put("urn:test:tickets", FOREIGN.encode())
    graph = kg.build(store.query, select=SELECT.format(dataset="FROM <urn:test:tickets>"), name="tickets")
    assert (rows(graph.query("summary")), follows(graph)) == ([(360, 120, 3, 2)], FOLLOWS)


def test_iris_that_end_alike_stay_apart(tmp_path):
    (tmp_path / "log.ttl").write_text("<urn:a:1> <urn:did> <urn:Open> . <urn:b:1> <urn:did> <urn:Open> .")
    text = lifted(tmp_path / "log.ttl", tmp_path, select="SELECT * { ?case ?did ?activity } ORDER BY ?case")
    assert ('kg:caseId "urn:a:1"' in text, 'kg:caseId "urn:b:1"' in text, '"Open"' in text) == (True,) * 3


@pytest.mark.parametrize(
    ("select", "remedy"),
    [
        ("ASK { ?s ?p ?o }", "must be a SELECT"),
        ("SELECT * { ?case <urn:test:none> ?activity }", "finds nothing"),
        ("SELECT * { ?case <https://example.org/step> ?activity }", "ORDER BY"),
        ("SELECT * { ?s ?p ?o }", "--case"),
        ("SELECT * { ?s ?p }", "not a valid SPARQL"),
    ],
)
def test_a_select_that_gives_no_log_is_refused(tmp_path, select, remedy):
    (tmp_path / "log.ttl").write_text(FOREIGN)
    with pytest.raises(kg.InputError, match=remedy):
        lifted(tmp_path / "log.ttl", tmp_path, select=select)


def test_rdf_and_other_formats_are_not_read_together(orders, tmp_path):
    with pytest.raises(kg.InputError, match="as one log"):
        lifted([orders(), DATA / "cases" / "ties.csv"], tmp_path)
    with pytest.raises(kg.InputError, match="--select needs"):
        lifted(DATA / "cases" / "ties.csv", tmp_path, select="SELECT * {}")


def test_no_secret_of_an_endpoint_reaches_the_build(oxigraph, orders, tmp_path, monkeypatch):
    def answer(request):
        request.url = request.url.copy_with(raw_path=b"/query")

    monkeypatch.setenv("KG_STORE_TOKEN", "hunter2")
    load(orders(), oxigraph.graph_store)
    with relay(oxigraph, answer) as store:
        kg.build(f"{store.root}/hunter2/query?key=hunter2", tmp_path)
    assert events_of(tmp_path) == events_of(orders())
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_an_ordinary_log_imports_nothing_for_stores(tmp_path):
    script = "import sys, kg; kg.lift(*sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, DATA / "cases" / "ties.csv", tmp_path / "log.ttl"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {"httpx", "SPARQLWrapper", "kg.remote.connection"}.isdisjoint(modules)
