"""A build replaces an earlier one whole or not at all, and never costs the user a file."""

import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import kg
from kg.folder.folder import Folder
from kg.folder.staging import staging
from tests.support import DATA, ROOT, run

OTHER = DATA / "cases" / "lifecycle.xes"
EXAMPLE = ROOT / "examples" / "insurance.csv"


@pytest.fixture
def folder(table1, tmp_path):
    folder = shutil.copytree(table1, tmp_path / "out", ignore=shutil.ignore_patterns(".index"))
    (folder / "notes.txt").write_text("mine")
    return folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_rebuild_replaces_its_own_files_and_its_index_and_keeps_the_users(folder):
    kg.open(folder).query("SELECT * { ?e kg:next ?f }")
    kg.build(OTHER, folder)
    assert (kg.open(folder).name, (folder / "notes.txt").read_text()) == ("lifecycle", "mine")
    assert not list(folder.glob(".*"))


def test_bad_input_changes_nothing(folder):
    before = contents(folder)
    with pytest.raises(kg.InputError):
        kg.build(DATA / "cases" / "bad-times.csv", folder)
    assert contents(folder) == before


def test_a_disk_that_fills_up_changes_nothing(folder):
    before = contents(folder)
    result = run(
        "build",
        EXAMPLE,
        "-o",
        folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000,) * 2),
    )
    assert (result.returncode, "Traceback" in result.stderr, contents(folder)) == (2, False, before)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_changes_nothing(folder, stop):
    before = contents(folder)
    command = [sys.executable, "-m", "kg", "build", EXAMPLE, "-o", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(folder.glob(".staging-*/new/events.ttl")):
            pass
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert (process.returncode, contents(folder)) == (130, before)


@pytest.mark.parametrize("failing", [0, 3, 9, 13])
def test_a_failure_among_the_renames_is_undone(folder, monkeypatch, failing):
    before, rename, calls = contents(folder), Path.replace, iter(range(99))

    def interrupted(self, target):
        rename(self, target)
        if next(calls) == failing:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        kg.build(OTHER, folder)
    assert contents(folder) == before


# Saves one build over another, and dies as by kill -9 before its nth rename.
KILLED = """
import itertools, os, sys, kg
source, target, fatal = sys.argv[1:]
replace, calls = os.replace, itertools.count()
os.replace = lambda *paths: os._exit(9) if next(calls) == int(fatal) else replace(*paths)
kg.open(source).save(target)
"""


def kill_while_saving(source, target, fatal):
    assert subprocess.run([sys.executable, "-c", KILLED, source, target, str(fatal)]).returncode == 9


def files_of(folder):
    return len(Folder.open(folder).manifest.files)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.7, 1])
def test_a_kill_among_the_renames_is_undone_by_whoever_opens_the_folder(folder, example, share):
    before = contents(folder)
    kill_while_saving(example, folder, int(share * (files_of(folder) + files_of(example))))
    assert kg.open(folder).name == "table1"
    assert contents(folder) == before


def test_a_kill_while_undoing_is_undone_too(folder, example):
    before = contents(folder)
    kill_while_saving(example, folder, files_of(folder) + 5)
    for fatal in (2, 6):
        kill_while_saving(folder, folder, fatal)
    kg.open(folder)
    assert contents(folder) == before


def test_a_folder_is_mined_into_itself_after_a_kill(folder, example):
    kill_while_saving(example, folder, files_of(folder) + 5)
    assert kg.build(folder, folder).query("summary")["events"].tolist() == [23]
    assert not list(folder.glob(".*"))


def test_a_first_build_is_made_again_after_a_kill(table1, tmp_path):
    kill_while_saving(table1, tmp_path, 5)
    assert kg.build(OTHER, tmp_path).name == "lifecycle"
    assert not list(tmp_path.glob(".*"))


def test_a_second_build_is_refused_and_leaves_the_first_alone(folder):
    with staging(folder) as stage:
        stage.write("draft.txt", [b"first"])
        result = run("build", OTHER, "-o", folder)
        assert (result.returncode, "Another build is writing" in result.stderr) == (2, True)
        assert (stage.path / "draft.txt").read_bytes() == b"first"
        assert kg.open(folder).name == "table1"


@pytest.mark.parametrize("name", ["ontology.ttl", "ontology.owl", "events.ttl"])
def test_an_edited_output_stops_a_build_and_a_save(folder, name):
    with (folder / name).open("a") as file:
        file.write("\n")
    before = contents(folder)
    for overwrite in (lambda: kg.build(OTHER, folder), lambda: kg.build(OTHER).save(folder)):
        with pytest.raises(kg.InputError, match=f"{name} was edited"):
            overwrite()
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["model.ttl", "mapping.json", "build.json"])
def test_a_users_file_with_an_outputs_name_stops_a_build(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(kg.InputError, match=name):
        kg.build(OTHER, tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"{}"}
