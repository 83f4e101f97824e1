"""A build replaces an earlier one whole or not at all, and never costs the user a file."""

import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import kg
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
    before, rename, calls = contents(folder), Path.rename, iter(range(99))

    def interrupted(self, target):
        rename(self, target)
        if next(calls) == failing:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        kg.build(OTHER, folder)
    assert contents(folder) == before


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
