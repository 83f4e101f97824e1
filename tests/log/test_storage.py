import shutil

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kg
from kg.log.storage import StoredPart
from tests.analyses.logs import log_of, random_traces
from tests.ingest.plain import CASES, everything, load, traces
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


def test_an_event_can_belong_to_objects_of_several_types(part):
    stored(part, load(frame(["order", "pick", "pick", "ship"]))[0])
    cases = pq.read_table(part.objects)
    items = {"type": ["item"] * 2, "id": ["i1", "i2"], "copy": [0, 0], "events": [[0, 1, 3], [0, 2, 3]]}
    pq.write_table(pa.concat_tables([cases, pa.table(items, cases.schema)]), part.objects)
    assert traces(part.read("item")) == {"i1": ["order", "pick", "ship"], "i2": ["order", "pick", "ship"]}
    assert traces(part.read()) == {"c0": ["order", "pick", "pick", "ship"]}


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
