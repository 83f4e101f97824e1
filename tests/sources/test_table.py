import datetime
import decimal
import uuid

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.ingest.plain import CASES, clock, everything, load, names, refusal, traces, values


@pytest.fixture
def frame():
    """As pm4py holds a log."""
    return pd.DataFrame(
        {
            "case:concept:name": [7, 7],
            "concept:name": pd.Categorical(["B", "A"]),
            "time:timestamp": pd.to_datetime(["2024-03-04 10:00", "2024-03-04 09:00"]).tz_localize(
                "Europe/Paris"
            ),
            "org:resource": [11.0, float("nan")],
            "case:region": ["North", "North"],
            "mixed": [1, "x"],
            "amount": [12345678901234.5, 1e-7],
        },
        index=[5, 3],
    )


def test_a_frame_keeps_its_instants_and_whole_numbers(frame):
    log, account = load(frame)
    assert traces(log) == {"7": ["A", "B"]}
    assert clock(log.time) == ["2024-03-04T08:00:00+00:00", "2024-03-04T09:00:00+00:00"]
    assert names(log.originator) == [None, "11"]
    assert values(log.case_attributes) == {"region": ("string", ["North"])}
    assert values(log.event_attributes) == {
        "amount": ("decimal", ["0.0000001", "12345678901234.5"]),
        "mixed": ("string", ["x", "1"]),
    }
    assert account.files == ()


def test_a_frame_and_its_parquet_file_give_one_log(frame, tmp_path):
    frame = frame.drop(columns="mixed")
    frame.to_parquet(tmp_path / "log.parquet")
    assert everything(load(tmp_path / "log.parquet")[0]) == everything(load(frame)[0])


def test_a_named_index_is_a_column(frame):
    assert everything(load(frame.set_index("case:concept:name"))[0]) == everything(load(frame)[0])


def test_the_digest_depends_on_the_values_alone(frame):
    alike = pd.concat([frame[:1], frame[1:]], ignore_index=True)
    assert load(alike)[1].digest == load(frame)[1].digest != load(frame.assign(mixed=["1x", ""]))[1].digest


def test_python_datetimes_with_and_without_zones_are_not_relabelled(frame):
    times = [datetime.datetime(2024, 3, 4, tzinfo=datetime.UTC), datetime.datetime(2024, 3, 5)]
    assert "--timezone" in refusal(frame.assign(**{"time:timestamp": times}))


def test_a_lone_surrogate_is_refused(frame):
    assert "not valid Unicode" in refusal(frame.assign(note=pd.Series(["\ud800", "a"], frame.index, object)))


def test_a_null_is_no_value_and_the_word_none_is_one():
    log, _ = load(CASES / "nulls.parquet")
    assert names(log.originator) == ["11", None, "11"]
    assert values(log.event_attributes) == {"note": ("string", ["None", None, "x"])}


def test_every_kind_of_arrow_column_is_lifted_or_reported():
    columns = {
        "ctx": [{"case": "c", "to": [{"n": [1, 2]}, {"n": [3]}]}],
        "activity": ["A"],
        "price": [decimal.Decimal("1.10")],
        "day": [datetime.date(2024, 3, 4)],
        "took": pa.array([90], pa.duration("s")),
        "id": pa.array([uuid.UUID(int=1).bytes], pa.uuid()),
        "map": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
        "nothing": [None],
        "blob": [b"\xff"],
    }
    log, account = load(pa.table(columns), case="ctx.case", timestamp="none")
    assert values(log.event_attributes) == {
        "ctx.to.n": ("integer", [["1", "2", "3"]]),
        "day": ("dateTime", ["2024-03-04T00:00:00"]),
        "id": ("string", [str(uuid.UUID(int=1))]),
        "map.key": ("string", [["k"]]),
        "map.value": ("integer", [["1"]]),
        "price": ("decimal", ["1.10"]),
        "took": ("string", ["90 s"]),
    }
    assert "'blob' is not lifted" in account.notes[0]


def test_tables_without_rows_and_damaged_files_are_refused(frame, write, tmp_path):
    pq.write_table(pa.table({"case": pa.array([], pa.string())}), tmp_path / "empty.parquet")
    for source in (frame[:0], pd.DataFrame(), tmp_path / "empty.parquet"):
        assert "no events" in refusal(source)
    assert "not a sound Parquet" in refusal(write((CASES / "nulls.parquet").read_bytes()[:-9], "cut.parquet"))


def test_an_unnamed_index_of_times_is_asked_about(frame, tmp_path):
    frame = frame.drop(columns="mixed").set_index("time:timestamp").rename_axis(None)
    frame.to_parquet(tmp_path / "log.parquet")
    for source in (frame, tmp_path / "log.parquet"):
        assert "'index' seems to hold times" in refusal(source)
        assert traces(load(source, timestamp="index")[0]) == {"7": ["A", "B"]}


def test_a_sparse_column_is_read_as_a_dense_one(frame):
    sparse, dense = (frame.assign(n=kind([1.5, float("nan")])) for kind in (pd.arrays.SparseArray, list))
    assert everything(load(sparse)[0]) == everything(load(dense)[0])


def test_the_folders_of_a_partitioned_table_are_columns(tmp_path):
    table = pa.table({"case": [1, 2], "activity": ["Pay/Bill", "Ship"], "user": ["ann", None]})
    pq.write_to_dataset(table, tmp_path, partition_cols=["activity", "user"])
    log, _ = load(tmp_path / "**" / "*.parquet")
    assert traces(log) == {"1": ["Pay/Bill"], "2": ["Ship"]}
    assert names(log.originator) == ["ann", None]
