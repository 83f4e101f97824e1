"""Reading on a cluster gives the log, the account and the refusals of reading in one process."""

import contextlib
import gzip
import io
import json
import sqlite3
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.errors import InputError
from kg.execution.dask import scratch
from kg.execution.dask.parts import OnDask
from kg.execution.dask.tasks import Workers
from kg.ingest.options import ReadOptions
from kg.ingest.read import read
from kg.sources.registry import classify
from tests.execution.running import EXAMPLE
from tests.ingest.plain import CASES, keywords, load
from tests.ingest.test_read import by_case, logs, saved
from tests.ingest.test_wide import ORDERS

KNOWN = json.loads((CASES / "cases.json").read_text("utf-8"))


def on_cluster(client, source, partitions, **options):
    options = ReadOptions(**options)
    with tempfile.TemporaryDirectory() as folder:
        cluster = Workers(client, Path(folder))
        try:
            ingested = read(classify(source, options), options, OnDask(cluster, partitions))
            return *ingested.log.map(by_case, "Listing"), ingested.account
        finally:
            cluster.stop()


def assert_same_outcome(client, source, partitions, **options):
    try:
        whole, expected = load(source, **options)
    except InputError as refusal:
        with pytest.raises(InputError) as raised:
            on_cluster(client, source, partitions, **options)
        assert str(raised.value) == str(refusal)
        return str(refusal)
    *parts, account = on_cluster(client, source, partitions, **options)
    assert sorted((case for part in parts for case in part), key=lambda case: case["cases"]) == by_case(whole)
    assert account == expected
    return account


@settings(max_examples=15)
@given(logs(), st.sampled_from(["csv", "jsonl", "parquet"]), st.integers(1, 5), st.booleans())
def test_any_log_in_two_files_is_read_alike_in_any_number_of_partitions(client, rows, kind, partitions, tied):
    rows = [[case, activity, "2024-01-01" if tied else time, note] for case, activity, time, note in rows]
    with tempfile.TemporaryDirectory() as folder:
        for number, half in enumerate(filter(None, [rows[::2], rows[1::2]])):
            saved(half, folder, kind).rename(Path(folder, f"log-{number}.{kind}"))
        assert assert_same_outcome(client, f"{folder}/*", partitions).rows == len(rows)


@pytest.mark.parametrize("name", KNOWN)
def test_awkward_inputs_are_read_or_refused_alike(client, name):
    assert_same_outcome(client, CASES / name, 2, **keywords(KNOWN[name].get("options", [])))


@pytest.mark.parametrize("name", ["late.csv", "late.csv.gz"])
def test_a_bad_row_in_a_late_piece_is_named_by_its_file_and_line(client, tmp_path, name):
    text = EXAMPLE.read_bytes() + b"9,Pay,soon,Ann,,,\n"
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    assert f"{name}, line 8224: 'soon'" in assert_same_outcome(client, tmp_path / name, 2)


def test_one_date_in_the_last_piece_decides_the_order_for_all(client, tmp_path):
    rows = [f"c{n},Open,01/02/2024" for n in range(50)] + ["c0,Close,02/13/2024"]
    (tmp_path / "log.csv").write_text("\n".join(["case,activity,timestamp", *rows]))
    assert "Dates were read month first." in assert_same_outcome(client, tmp_path / "log.csv", 4).notes


def test_a_wide_table_in_a_database_is_read_alike(client, tmp_path):
    with contextlib.closing(sqlite3.connect(path := tmp_path / "shop.db")) as connection:
        pd.read_csv(io.StringIO(ORDERS)).to_sql("orders", connection, index=False)
    assert assert_same_outcome(client, path, 2, sql="orders", wide=True, object="none").rows == 7


def test_the_unpacked_size_of_a_gzipped_file_decides_how_it_is_divided(client, tmp_path):
    (tmp_path / "log.csv.gz").write_bytes(gzip.compress(EXAMPLE.read_bytes()))
    cluster = Workers(client, tmp_path)
    cluster.share = EXAMPLE.stat().st_size // 4
    log = read(classify(tmp_path / "log.csv.gz", ReadOptions()), ReadOptions(), OnDask(cluster, None)).log
    sizes = list(log.map(len, "Counting"))
    assert sum(sizes) == 8222 and max(sizes) < 8222 / 4
    assert {path.name.split("-")[0] for path in tmp_path.glob("*-*")} == {"part", "step"}
    assert len(list(tmp_path.glob("part-*"))) == len(sizes)


def test_a_slice_is_shelved_without_the_rest_of_its_array(tmp_path):
    path = scratch.put(tmp_path / "ids", pa.array(map(str, range(100_000)))[500:503])
    assert scratch.get(path).to_pylist() == ["500", "501", "502"]
    assert path.stat().st_size < 1000
