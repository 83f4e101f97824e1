import json
import shutil

import pytest

import kg
from tests.support import frame, rows, run

EVENTS = "SELECT (COUNT(?e) AS ?n) { ?e a kg:Event }"


@pytest.fixture
def folder(table1, tmp_path):
    return shutil.copytree(table1, tmp_path / "out", ignore=shutil.ignore_patterns(".index"))


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_only_a_query_over_events_builds_the_index_and_only_once(folder):
    kg.open(folder).query("concepts")
    kg.open(folder).query("SELECT * { ?cluster kg:size ?size }")
    assert not (folder / ".index").exists()
    assert rows(kg.open(folder).query(EVENTS)) == [(23,)]
    [index] = (folder / ".index").iterdir()
    built = index.stat().st_ino
    assert "23" in run("query", folder, EVENTS).stdout
    assert index.stat().st_ino == built


def test_an_edit_shows_in_the_next_answer(folder):
    kg.open(folder).query(EVENTS)
    append(folder / "events.ttl", "event:new a kg:Event .\n")
    append(folder / "model.ttl", "<urn:extra> kg:size 77 .\n")
    assert rows(kg.open(folder).query(EVENTS)) == [(24,)]
    assert 77 in set(kg.open(folder).query("SELECT ?size { ?cluster kg:size ?size }")["size"])
    assert len(list((folder / ".index").iterdir())) == 1


def test_a_missing_file_is_an_error_not_a_smaller_answer(folder):
    (folder / "events.ttl").unlink()
    with pytest.raises(kg.InputError, match=r"events\.ttl is missing"):
        kg.open(folder).query(EVENTS)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "later version"), ({"files": {"../outside": ""}}, "outside the folder")],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(folder, change, message):
    (folder / "build.json").write_text(json.dumps(json.loads((folder / "build.json").read_text()) | change))
    with pytest.raises(kg.InputError, match=message):
        kg.open(folder)


def test_a_query_of_the_attributes_finds_them():
    graph = kg.build(frame("ab", **{"Unit price": ["1", "2"]}))
    assert rows(graph.query("SELECT ?name { ?property kg:columnName ?name }")) == [("Unit price",)]
    assert len(kg.build(frame("ab", cost=["1", "2"])).query("SELECT * { ?e attribute:cost ?cost }")) == 2
