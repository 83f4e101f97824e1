import json
import shutil
import zipfile

import pytest

import kg
from tests.support import DATA, rows, run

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


@pytest.mark.parametrize("stored", sorted((DATA / "formats").glob("*.zip")), ids=lambda path: path.stem)
def test_a_folder_and_a_curation_of_each_released_format_still_work(stored, tmp_path):
    with zipfile.ZipFile(stored) as archive:
        archive.extractall(tmp_path)
    log, graph = DATA / "reference" / "table1.csv", kg.open(tmp_path / "out")
    link = ("Bill", "Cr", "RegisterAccountAssignment", "register")
    assert link in rows(graph.query("concepts"))
    assert rows(graph.query(EVENTS)) == [(23,)]
    assert graph.validate().conforms
    assert len(graph.predict(log, top=1)) == 3
    assert link in rows(kg.build(log, tmp_path / "out", curation=tmp_path / "curation.ttl").query("concepts"))
