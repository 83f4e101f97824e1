import csv
import dataclasses
import gc
import json

import numpy as np
import pandas as pd
import pytest

import kg
from kg.jobs import build as job
from kg.jobs.options import BuildOptions
from kg.log.lifting import Lifting
from kg.rdf.terms import literals
from kg.rdf.vocabulary import KG
from tests.public import LOGS, public
from tests.support import DATA, ROOT, frame, rows, run, triples

CASES = json.loads((DATA / "cases" / "cases.json").read_text("utf-8"))
EXAMPLE = ROOT / "examples" / "insurance.csv"


def summary(graph):
    [counts] = graph.query("summary").to_dict("records")
    return counts


def follows(graph):
    return set(rows(graph.query("directly-follows"), "source", "target", "count"))


def check_summary(graph, folder, expected):
    assert summary(graph) == expected


def check_follows(graph, folder, expected):
    assert follows(graph) == set(map(tuple, expected))


def check_sums(graph, folder, expected):
    query = (
        "SELECT ?column (SUM(?value) AS ?sum) { ?p kg:columnName ?column . [] ?p ?value } GROUP BY ?column"
    )
    sums = dict(rows(graph.query(query)))
    assert {column: sums[column] for column in expected} == pytest.approx(expected, rel=1e-12)


def check_labels(graph, folder, expected):
    splits = {label: split for label, *split in rows(graph.query("labels"), "activity", "action", "object")}
    assert {label: splits[label] for label in expected} == expected


def check_events_hold(graph, folder, texts):
    assert [text for text in texts if text not in (folder / "events.ttl").read_text("utf-8")] == []


def check_ontology_lacks(graph, folder, texts):
    assert [text for text in texts if text in (folder / "ontology.ttl").read_text("utf-8")] == []


CHECKS = {
    "summary": check_summary,
    "directly_follows": check_follows,
    "sums": check_sums,
    "labels": check_labels,
    "holds": check_events_hold,
    "ontology_lacks": check_ontology_lacks,
}


@pytest.mark.parametrize("name", CASES)
def test_a_tiny_case_gives_its_result_or_its_refusal(name, tmp_path):
    case, folder = CASES[name], tmp_path / "out"
    result = run("build", DATA / "cases" / name, "-o", folder, *case.get("options", []))
    said = " ".join((result.stdout + result.stderr).split())
    assert all(words in said for words in case.get("mentions", []))
    if "refusal_mentions" in case or ("mentions" in case and result.returncode):
        assert (result.returncode, folder.exists(), "Traceback" in result.stderr) == (2, False, False)
        assert all(words in result.stderr for words in [name, *case.get("refusal_mentions", [])])
        return
    assert result.returncode == 0, result.stderr
    assert all(triples(path) for path in [*folder.glob("*.ttl"), folder / "ontology.owl"])
    graph = kg.open(folder)
    for key in case.keys() - {"note", "options", "mentions"}:
        CHECKS[key](graph, folder, case[key])


@pytest.mark.parametrize("name", LOGS)
def test_a_public_log_gives_its_counts(name, public_build):
    graph = kg.open(public_build(name))
    with public(f"logs/{LOGS[name]['directly_follows']}").open(encoding="utf-8", newline="") as file:
        expected = {(source, target, int(count)) for source, target, count, *_ in list(csv.reader(file))[1:]}
    assert (summary(graph), follows(graph)) == (LOGS[name]["summary"], expected)


def test_the_dependency_measure_is_asserted():
    table = kg.build(DATA / "cases" / "dependency.csv").query("directly-follows")
    assert list(table["dependency"]) == pytest.approx([1 / 2, 4 / 7, -4 / 7], abs=1e-12)


def test_two_runs_under_different_hash_seeds_write_the_same_bytes(tmp_path):
    for seed in "12":
        curation = ROOT / "examples" / "curation.ttl"
        run(
            "build",
            EXAMPLE,
            "-o",
            tmp_path / seed,
            "--curation",
            curation,
            env={"PYTHONHASHSEED": seed},
            check=True,
        )
    one, two = ({path.name: path.read_bytes() for path in (tmp_path / seed).rglob("*.*")} for seed in "12")
    assert one == two
    assert str(tmp_path).encode() not in b"".join(one.values())


def test_the_provenance_has_the_input_the_version_and_every_setting():
    graph = kg.build(EXAMPLE, ends_with="SettleClaim", edge_cutoff=0.5)
    facts = set(rows(graph.query("provenance")))
    assert facts >= {
        ("input", "file", "insurance.csv"),
        ("software", "log2kg", kg.__version__),
        ("setting", "ends-with", "SettleClaim"),
        ("setting", "edge-cutoff", "0.5"),
        ("column", "case", "case"),
    }
    assert len(graph.query("SELECT ?s { ?s a kg:Setting }")) == len(BuildOptions().recorded()) > 50
    assert summary(graph)["events"] + sum(int(n) for kind, _, n in facts if kind == "left out") == 8222


def test_skipped_rows_are_kept_in_the_folder_and_named_in_the_summary(tmp_path):
    result = run("build", DATA / "cases" / "bad-times.csv", "-o", tmp_path, "--skip-bad-rows")
    assert "3 bad rows" in result.stdout
    assert list(pd.read_csv(tmp_path / "bad-rows.csv")["line"]) == [3, 6, 9]
    kg.build(DATA / "cases" / "ties.csv", tmp_path)
    assert not (tmp_path / "bad-rows.csv").exists()


@pytest.mark.parametrize(
    "log",
    [
        frame("A"),
        frame("AAA", "AA", originator="r"),
        frame("AB", lifecycle="start"),
        frame("AB", "C", lifecycle=["complete", "complete", "start"], originator=["r", None, "s"]),
    ],
)
def test_a_degenerate_log_builds_and_conforms(log):
    graph = kg.build(log)
    assert (graph.conforms, graph.validate().conforms, summary(graph)["events"]) == (True, True, len(log))


def test_a_build_validates_every_event_that_it_writes(tmp_path, monkeypatch):
    lift = Lifting.lift

    def with_one_fault(self, log):
        cases, events = lift(self, log)
        positions = np.where(
            (log.position == 2) & (np.asarray(log.case_ids)[log.case] == "c39999"), 0, log.position
        )
        return [
            cases,
            dataclasses.replace(events, properties={**events.properties, KG.position: literals(positions)}),
        ]

    monkeypatch.setattr(Lifting, "lift", with_one_fault)
    folder = job.build(frame(*["AB"] * 40_000), tmp_path, BuildOptions())
    assert not folder.manifest.conforms
    offenders = [
        t.object.value
        for t in triples(tmp_path / "validation.ttl")
        if t.predicate.value.endswith("focusNode")
    ]
    assert offenders == ["https://w3id.org/log2kg/log/log/event/c39999.2"]


def test_a_graph_can_be_saved_and_opened_and_leaves_no_temporary_files(tmp_path, monkeypatch):
    (scratch := tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    graph = kg.build(DATA / "cases" / "ties.csv")
    graph.save(tmp_path / "out")
    assert len(graph.to_rdflib()) == len(triples(*(tmp_path / "out").glob("[emo]*.ttl")))
    del graph
    gc.collect()
    assert (summary(kg.open(tmp_path / "out"))["events"], list(scratch.iterdir())) == (20, [])


def test_a_misspelt_or_impossible_option_is_refused():
    with pytest.raises(TypeError, match="Did you mean 'dependency_threshold'"):
        kg.build(EXAMPLE, dependency_treshold=0.5)
    with pytest.raises(kg.InputError, match="--dependency-threshold must be at most 1"):
        kg.build(EXAMPLE, dependency_threshold=30)
