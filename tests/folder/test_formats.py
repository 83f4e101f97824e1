"""What each release stored opens, whole, in every command.

Each archive has a build of the paper's Table 1 with its curation file. `N-mapped.zip` has a build of
`orders.csv` that needed options to read it, under the pseudonyms of the key "stored", and what that release
predicted for `running.csv`. `N-objects.zip` has a synthetic OCEL and its build.
"""

import zipfile

import httpx
import pandas as pd
import pyoxigraph as ox
import pytest

import kg
from kg.folder import migration
from kg.folder.manifest import FORMAT
from kg.log.pseudonyms import KEY_VARIABLE
from kg.rdf.parsing import quads
from tests.folder.test_export import assert_is_the_graph
from tests.support import DATA, frame, rows, run, triples
from tests.web.serve.running import serving

EVENTS = "SELECT (COUNT(?e) AS ?n) { ?e a kg:Event }"
LINK = ("Bill", "Cr", "RegisterAccountAssignment", "register")
LOG = DATA / "reference" / "table1.csv"


@pytest.fixture(params=range(1, FORMAT + 1))
def unpacked(request, tmp_path):
    def unpack(variant=""):
        with zipfile.ZipFile(DATA / "formats" / f"{request.param}{variant}.zip") as archive:
            archive.extractall(tmp_path)
        return tmp_path / "out"

    return unpack


def contents(folder):
    files = (path for path in folder.rglob("*.*") if path.is_file() and ".index" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_it_answers_validates_draws_and_predicts_and_is_not_changed(unpacked, tmp_path):
    before, graph = contents(folder := unpacked()), kg.open(folder)
    assert LINK in rows(graph.query("concepts").drop(columns="support"))
    assert rows(graph.query(EVENTS)) == [(23,)]
    assert graph.validate().conforms and "23 events" in graph.summary()
    assert len(graph.predict(LOG, top=1)) == 3
    for figure in ("concepts", "profiles"):
        assert run("draw", folder, figure, "-o", tmp_path / "figure.svg").returncode == 0
        assert "RegisterAccount" in (tmp_path / "figure.svg").read_text("utf-8")
    graph.save(tmp_path / "copy")
    assert contents(tmp_path / "copy") == contents(folder) == before


def test_it_is_exported_loaded_and_served_whole(unpacked, tmp_path, oxigraph):
    graph = kg.open(folder := unpacked())
    exported = graph.export(tmp_path / "all.nq")
    assert_is_the_graph(found := list(quads(tmp_path / "all.nq")), folder)
    assert (exported.triples, graph.export(tmp_path / "some.owl", cases=2).cases) == (len(found), 2)
    assert graph.load(oxigraph.graph_store).outcome == "loaded"
    assert rows(kg.query(oxigraph.query, "concepts")) == rows(graph.query("concepts"))
    with serving(folder) as (_, address):
        answer = httpx.get(
            f"{address}sparql", params={"query": EVENTS}, headers={"Accept": "text/csv"}, timeout=60
        )
    assert answer.text.split() == ["n", "23"]


@pytest.mark.parametrize("source", [LOG, "itself"])
def test_it_is_built_again_in_todays_format_with_its_curation(unpacked, tmp_path, source):
    folder = unpacked()
    events = len(triples(folder / "events.ttl")) + 23  # each event gains its kg:elapsed
    graph = kg.build(folder if source == "itself" else source, folder, curation=tmp_path / "curation.ttl")
    assert LINK in rows(graph.query("concepts").drop(columns="support"))
    assert (graph.name, len(triples(folder / "events.ttl"))) == ("table1", events)
    assert f'"format": {FORMAT}' in (folder / "build.json").read_text()
    assert not (folder / "predictor.parquet").exists()


@pytest.mark.parametrize("rebuilt", [False, True])
def test_it_reads_a_further_log_as_it_read_its_own_and_knows_its_key(
    unpacked, tmp_path, monkeypatch, rebuilt
):
    folder = unpacked("-mapped")
    graph = kg.build(folder) if rebuilt else kg.open(folder)
    monkeypatch.setenv(KEY_VARIABLE, "stored")
    expected = pd.read_csv(tmp_path / "predicted.csv", dtype={"case": str})
    pd.testing.assert_frame_equal(graph.predict(tmp_path / "running.csv"), expected)
    monkeypatch.setenv(KEY_VARIABLE, "another")
    with pytest.raises(kg.InputError, match=r"not (give )?the build's"):
        graph.predict(tmp_path / "running.csv")


def test_the_sections_of_format_1_count_no_semicolon_in_a_literal(tmp_path):
    kg.lift(frame("AB", note=['x ; "y" ; \\', '\\" ;\n']), path := tmp_path / "events.ttl")
    names, events = migration.event_sections(path)
    before = len(list(ox.parse(path.read_bytes()[: names.end], ox.RdfFormat.TURTLE)))
    assert (before + events.triples, events.end) == (len(triples(path)), path.stat().st_size)


def test_an_edited_label_in_the_model_changes_no_prediction(unpacked):
    expected = rows(kg.open(folder := unpacked()).predict(LOG))
    model = folder / "model.ttl"
    model.write_bytes(model.read_bytes().replace(b'"ConcretizeProject"', b'"Zoning"'))
    assert b"Zoning" in model.read_bytes() and rows(kg.open(folder).predict(LOG)) == expected


@pytest.mark.parametrize("number", range(2, FORMAT + 1))
def test_its_objects_and_rules_answer_check_and_are_mined_again(number, tmp_path):
    with zipfile.ZipFile(DATA / "formats" / f"{number}-objects.zip") as archive:
        archive.extractall(tmp_path)
    graph, again = kg.open(tmp_path / "out"), kg.build(tmp_path / "out")
    assert graph.validate().conforms
    for query in ("object-summary", "object-types", "relations", "life-cycles"):
        assert rows(again.query(query)) == rows(graph.query(query)) != []
    checked, book = graph.check(tmp_path / "orders.json", per="rule"), graph.query("business-rules")
    assert rows(checked, "rule", "applies", "holds") == rows(book, "rule", "applies", "holds")
    assert set(book["type"].dropna()) == {"order", "item"}
