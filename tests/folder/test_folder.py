import concurrent.futures
import json
import os
import shutil
from pathlib import Path

import pytest

import kg
from kg.folder.folder import Folder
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


def scramble(path):
    """As a fault would that keeps the file's size and date."""
    stat = path.stat()
    path.write_bytes(path.read_bytes()[::-1])
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.mark.parametrize("files", ["*.sst", "CURRENT", "MANIFEST-*", "*"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b""), scramble])
def test_a_damaged_index_is_made_again(folder, files, damage):
    (in_use := kg.open(folder)).query(EVENTS)
    [index] = (folder / ".index").iterdir()
    for path in list(index.glob(files)):
        damage(path)
    assert rows(kg.open(folder).query(EVENTS)) == rows(in_use.query(EVENTS)) == [(23,)]
    assert len(list((folder / ".index").iterdir())) == 1
    assert not index.exists()


def test_a_file_in_the_place_of_the_index_gives_way(folder):
    (folder / ".index").write_text("")
    assert rows(kg.open(folder).query(EVENTS)) == [(23,)]


def test_several_first_queries_at_once_share_one_index(folder):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: rows(kg.open(folder).query(EVENTS)), range(4)))
    assert (answers, len(list((folder / ".index").iterdir()))) == ([[(23,)]] * 4, 1)


def test_a_folder_that_takes_no_index_answers_all_the_same(folder):
    (folder / ".index").symlink_to("absent")  # root could write to a folder that is merely read-only
    assert rows(kg.open(folder).query(EVENTS)) == [(23,)]


def test_an_open_graph_answers_from_the_new_build_after_a_rebuild(folder):
    graph = kg.open(folder)
    graph.query(EVENTS), graph.query("summary")
    new = kg.build(frame("ab", "ac"), folder, name="new")
    for query in (EVENTS, "summary", "directly-follows", "SELECT ?n { case:c0 kg:length ?n }"):
        assert rows(graph.query(query)) == rows(new.query(query)) != []


def test_what_a_rebuild_interrupts_is_read_again(folder, example):
    opened, names = Folder.open(folder), []

    def read():
        names.append(opened.manifest.home.name)
        if len(names) == 1:
            kg.open(example).save(folder)
            raise FileNotFoundError
        return names

    assert opened.steadily(read) == ["table1", "insurance"]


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
