"""Logs whose structure is known: the synthetic example, and public logs."""

import csv
import functools

import pytest

from benchmarks import behaviour, synthetic
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from tests.analyses.logs import Mined
from tests.public import LOGS, public

XES_LOGS = [name for name in LOGS if ".xes" in name]


@functools.cache
def insurance():
    return read_whole(synthetic.insurance_log(), ReadOptions())[0]


@functools.cache
def public_log(name):
    return read_whole(public(f"logs/{name}"), ReadOptions())[0]


def test_the_examples_are_the_generators_output(tmp_path, pytestconfig):
    for name, log in synthetic.examples().items():
        synthetic.write_csv(tmp_path / name, [log])
        assert (tmp_path / name).read_bytes() == (pytestconfig.rootpath / "examples" / name).read_bytes()


def test_the_generator_makes_exactly_the_events_asked_for_in_chunks_of_disjoint_cases(monkeypatch):
    monkeypatch.setattr(synthetic, "_CHUNK", 50)
    first, second = synthetic.insurance_chunks(1000)
    assert len(first) + len(second) == 1000
    assert set(first["case"].to_pylist()).isdisjoint(second["case"].to_pylist())


def test_the_examples_size_and_planted_roles_are_found():
    model = Mined(insurance())
    assert tuple(model.totals[name] for name in ("cases", "activities", "originators")) == (670, 24, 459)
    assert model.members() == [
        {name for name in synthetic.ROLES if synthetic.ROLES[name] == role} for role in synthetic.HEADCOUNT
    ]


@pytest.mark.parametrize("kind", ["fuzzy", "dependency"])
def test_both_models_show_the_examples_retry_loop_and_its_one_independent_activity(kind):
    transitions = Mined(insurance(), model=kind, clusters=1).rows("transition", "source", "target")
    connected = {end for edge in transitions if edge[0] != edge[1] for end in edge}
    assert set(synthetic.ACTIVITIES) - connected == {synthetic.INDEPENDENT}
    assert {synthetic.RETRY_LOOP, synthetic.RETRY_LOOP[::-1]} <= set(transitions)


def test_clusters_complete_the_example_better_than_popularity():
    recall = behaviour.completing(insurance(), seed=0)
    assert recall["clusters"] > 0.9 > 0.5 > recall["popularity"]


def test_clusters_flag_reassigned_events_of_the_example_better_than_their_absence():
    found = behaviour.flagging(insurance(), seed=0)
    assert found["clusters"] >= 0.8 > max(found["one group"], found["each alone"])


@pytest.mark.parametrize("name", XES_LOGS)
def test_directly_follows_counts_of_public_logs_are_exact(name):
    with public(f"logs/{LOGS[name]['directly_follows']}").open(encoding="utf-8", newline="") as file:
        expected = sorted((row["source"], row["target"], int(row["count"])) for row in csv.DictReader(file))
    assert Mined(public_log(name), clusters=1).rows("follows", "source", "target", "count") == expected


def test_the_four_roles_of_the_repair_log_are_found():
    model = Mined(public_log("repair_example.xes.gz"))
    roles = [{name.rstrip("0123456789") for name in members} for members in model.members()]
    assert roles == [{"Tester"}, {"SolverC"}, {"SolverS"}, {"System"}]
    assert max(model["clustering"]["silhouette"].to_pylist()) == pytest.approx(0.904, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "least"), [("bpic2012.xes.gz", 0.8), ("receipt.xes.gz", 0.889), ("sepsis.xes.gz", 0.591)]
)
def test_prediction_on_public_logs_beats_counting_the_last_three_activities(name, least):
    accuracy = behaviour.predicting(public_log(name))
    assert accuracy["clusters"] > max(least, accuracy["last three"])
