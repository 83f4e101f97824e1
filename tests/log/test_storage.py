import shutil

import pandas as pd
import pytest

import kg
from kg.log.storage import StoredPart
from tests.analyses.logs import log_of, random_traces
from tests.ingest.plain import CASES, everything, load
from tests.log.shop import shop
from tests.support import ROOT, frame, rows


@pytest.fixture
def part(tmp_path):
    return StoredPart(tmp_path / "events", tmp_path / "objects")


def stored(part, log, events=None):
    with part.writing() as append:
        for cases in log.split(events):
            append(cases)
    return part.read()


@pytest.mark.parametrize("seed", range(5))
def test_a_log_comes_back_whole_however_it_was_sliced(part, seed):
    log = log_of(random_traces(seed))
    assert everything(stored(part, log, 1 + 7 * seed)) == everything(log)


@pytest.mark.parametrize("name", ["same-trace-name.xes", "offsets.xes", "decimals.csv", "nulls.parquet"])
def test_copies_zones_digits_and_gaps_are_kept(part, name):
    log, _ = load(CASES / name)
    assert everything(stored(part, log)) == everything(log)


def test_lists_and_the_attributes_of_cases_are_kept(part):
    log, _ = load(frame("ab", "c", tags=[["x", "y"], None, ["z"]], region=["N", "N", "S"]))
    assert everything(stored(part, log, 1)) == everything(log)


def test_a_build_is_mined_again_from_its_stored_log_alone(example, tmp_path, monkeypatch):
    monkeypatch.setattr("kg.sources.built.RdfFiles", None)
    folder = shutil.copytree(example, tmp_path / "out")
    again = kg.build(folder, folder, dependency_threshold=0.9)
    direct = kg.build(ROOT / "examples" / "insurance.csv", tmp_path / "direct", dependency_threshold=0.9)
    assert (folder / "events.ttl").read_bytes() == (tmp_path / "direct" / "events.ttl").read_bytes()
    for query in ("dependency-graph", "clusters", "concepts"):
        assert rows(again.query(query)) == rows(direct.query(query))


def test_events_that_were_edited_are_mined_as_they_now_stand(tmp_path):
    kg.build(frame("ab", "ab"), tmp_path)
    events = tmp_path / "events.ttl"
    events.write_text(events.read_text().replace('rdfs:label "b"', 'rdfs:label "z"'))
    assert rows(kg.build(tmp_path).query("directly-follows"), "source", "target") == [("a", "z")]


def test_the_stored_log_and_the_results_open_in_pandas(table1):
    events, cases = (
        pd.read_parquet(table1 / "log" / f"{name}-00000.parquet") for name in ("events", "objects")
    )
    joined = cases.explode("events").join(events, on="events")
    assert list(joined[joined["id"] == "1"]["activity"]) == list(
        kg.open(table1).query("timeline", case="1")["activity"]
    )
    pairs = pd.read_parquet(table1 / "results" / "follows.parquet")
    columns = ("source", "target", "count")
    assert sorted(rows(pairs, *columns)) == sorted(rows(kg.open(table1).query("directly-follows"), *columns))


def graph_of(folder):
    model = (folder / "model.ttl").read_text("utf-8").splitlines()
    mined = [line for line in model if not line.startswith(("log:run", "column:", "setting:", "omission:"))]
    return (folder / "events.ttl").read_text("utf-8"), mined


def test_objects_are_mined_again_from_the_stored_log_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("kg.sources.built.RdfFiles", None)
    assert kg.build(shop(tmp_path), tmp_path / "first").conforms
    kg.build(tmp_path / "first", tmp_path / "again")
    assert graph_of(tmp_path / "again") == graph_of(tmp_path / "first")
    for stored in (tmp_path / "first" / "log").iterdir():
        assert stored.read_bytes() == (tmp_path / "again" / "log" / stored.name).read_bytes()


@pytest.mark.parametrize("options", [{"case": "item"}, {"originator": "clerk"}], ids=str)
def test_a_type_of_object_can_take_a_role_afterwards(tmp_path, options):
    kg.build(shop(tmp_path), tmp_path / "first")
    kg.build(tmp_path / "first", tmp_path / "again", **options)
    kg.build(shop(tmp_path), tmp_path / "direct", **options)
    assert graph_of(tmp_path / "again") == graph_of(tmp_path / "direct") != graph_of(tmp_path / "first")


def test_objects_are_lifted_and_validated_alike_in_any_slices(tmp_path, monkeypatch):
    kg.build(shop(tmp_path), tmp_path / "whole")
    monkeypatch.setattr("kg.log.object_lifting.SLICE", 2)
    assert kg.build(shop(tmp_path), tmp_path / "sliced").conforms
    whole, sliced = (graph_of(tmp_path / name)[0].splitlines() for name in ("whole", "sliced"))
    assert (whole == sliced, sorted(whole)) == (False, sorted(sliced))


def test_the_stored_objects_open_in_pandas(tmp_path):
    kg.build(shop(tmp_path), tmp_path)
    ids, links, events = (
        pd.read_parquet(tmp_path / "log" / f"{name}.parquet")
        for name in ("object-ids", "event-links", "events-00000")
    )
    joined = links.join(ids, on="object").merge(events, on="sequence")
    assert rows(joined[joined["id"] == "o2"], "activity", "qualifier") == [("Place order", "order")]


def test_a_folder_with_objects_is_refused_in_partitions(tmp_path):
    kg.build(shop(tmp_path), tmp_path / "first")
    with pytest.raises(kg.InputError, match="objects cannot be built in partitions"):
        kg.build(tmp_path / "first", workers=1)
