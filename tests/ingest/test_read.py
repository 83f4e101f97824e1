"""The whole chain: against a plain reference, cut into pieces and partitions, and at the extremes."""

import collections
import copy
import csv
import dataclasses
import datetime
import io
import itertools
import json
import pickle
import tempfile
from pathlib import Path

import cloudpickle
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.execution.dask.parts import OnDask
from kg.ingest.mapping import Mapping
from kg.ingest.options import ReadOptions
from kg.ingest.read import read
from kg.ingest.roles import header_of
from kg.sources.protocol import Request
from kg.sources.registry import classify
from tests.ingest.plain import (
    clock,
    directly_follows,
    everything,
    load,
    names,
    refusal,
    summary,
    values,
)

HEADER = ["case", "activity", "timestamp", "note"]
labels = (
    st.text(st.sampled_from(',;"\r\n \\') | st.characters(codec="utf-8"), min_size=1, max_size=6)
    .map(str.strip)
    .filter(bool)
)


@st.composite
def logs(draw):
    """Rows in any order, at distinct times."""
    cases, activities = (st.sampled_from(draw(st.lists(labels, min_size=1, max_size=5))) for _ in range(2))
    notes = st.sampled_from(
        draw(st.lists(st.sampled_from(["", "1", "2.5", "a\nb", "2024-03-04"]), min_size=1, max_size=3))
    )
    times = draw(st.lists(st.integers(0, 10**7), min_size=1, max_size=30, unique=True))
    start = datetime.datetime(2024, 1, 1)
    return [
        [draw(cases), draw(activities), str(start + datetime.timedelta(seconds=time)), draw(notes)]
        for time in times
    ]


def saved(rows, folder, kind):
    path = Path(folder, f"log.{kind}")
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    if kind == "parquet":
        pq.write_table(pa.Table.from_pylist(records), path, row_group_size=3)
    elif kind == "jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    else:
        text = io.StringIO()
        csv.writer(text).writerows([HEADER, *rows])
        path.write_bytes(text.getvalue().encode())
    return path


def sent(value):
    return pickle.loads(cloudpickle.dumps(value))


@dataclasses.dataclass
class Scattered:
    """Workers like a cluster's, in this process: everything that travels is pickled."""

    scratch: Path
    share: int
    key = None

    def map(self, step, items, title):
        return (sent(sent(step)(sent(item))) for item in items)


class InPieces(OnDask):
    def piece_size(self, files):
        return self.workers.share


def in_partitions(source, size, count, **given):
    options = ReadOptions(**given)
    with tempfile.TemporaryDirectory() as scratch:
        ingested = read(classify(source, options), options, InPieces(Scattered(Path(scratch), size), count))
        return list(ingested.log.map(copy.copy, "Fetching")), ingested.account


def by_case(*logs):
    cases = [everything(case) for log in logs for case in log.split(1)]
    return sorted(cases, key=lambda case: case["cases"])


@given(logs(), st.sampled_from(["csv", "jsonl", "parquet"]))
def test_any_labels_in_any_row_order_give_the_plain_directly_follows_counts(rows, kind):
    ordered = sorted(rows, key=lambda row: (row[0], row[2]))
    expected = collections.Counter((a[1], b[1]) for a, b in itertools.pairwise(ordered) if a[0] == b[0])
    with tempfile.TemporaryDirectory() as folder:
        log, _ = load(saved(rows, folder, kind))
    assert directly_follows(log) == expected
    assert names(log.activity) == [row[1] for row in ordered]
    assert log.case_ids.to_pylist() == sorted({row[0] for row in rows})
    assert log.activity.names.to_pylist() == sorted({row[1] for row in rows})


@given(
    logs(),
    st.sampled_from(["csv", "jsonl", "parquet"]),
    st.integers(1, 300),
    st.integers(1, 4),
    st.booleans(),
)
def test_pieces_and_partitions_give_the_log_that_one_process_reads(rows, kind, size, count, tied):
    rows = [[case, activity, "2024-01-01" if tied else time, note] for case, activity, time, note in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = saved(rows, folder, kind)
        (whole, account), (parts, parted_account) = load(path), in_partitions(path, size, count)
    assert by_case(*parts) == by_case(whole)
    assert all(part.activity.names == whole.activity.names for part in parts)
    assert parted_account == account


@pytest.mark.parametrize("size", [1, 30, 70])
def test_bad_rows_dates_and_filters_do_not_depend_on_the_cuts(write, size):
    path = write(
        '\ufeffTitle\n\ncase,activity,timestamp\r\nc1,"A\nc9,B,01/01/2024\n",01/02/2024\n'
        'c2,5" pipe,02/02/2024\n'
        'c2,"Open,03/02/2024\nc3,C,x,y\n\nc1,"D",13/02/2024\nc4,E,soon\nc5,Early,01/01/2024'
    )
    options = {"skip_bad_rows": True, "since": "2024-02-01"}
    (whole, account), (parts, parted_account) = load(path, **options), in_partitions(path, size, 3, **options)
    [source], plain = classify(path, ReadOptions()), ReadOptions()
    assert len(source.divide(Request(plain, header_of(plain, Mapping()), size)).pieces) > 1
    assert by_case(*parts) == by_case(whole)
    assert parted_account == account
    assert account.bad_rows["line"].to_pylist() == [8, 9, 12]


def test_one_event_is_a_log(write):
    log, _ = load(write("case,activity,cost\nc,A,1"))
    assert summary(log) == {"events": 1, "cases": 1, "activities": 1, "originators": 0}
    assert clock(log.time) is None
    assert values(log.event_attributes) == {"cost": ("integer", ["1"])}


def test_one_case_of_a_million_events_by_many_originators_is_put_in_order():
    moments = np.random.default_rng(0).permutation(1_000_000)
    table = pa.table(
        {
            "case": moments * 0,
            "activity": moments % 2000,
            "resource": moments % 100_000,
            "time": moments.astype("datetime64[s]"),
        }
    )
    log, _ = load(table)
    assert summary(log) == {"events": 1_000_000, "cases": 1, "activities": 2000, "originators": 100_000}
    assert (
        log.activity.names.cast(pa.int64()).to_numpy()[log.activity.codes] == np.arange(1_000_000) % 2000
    ).all()


def test_a_different_activity_on_every_row_is_taken_for_a_wrong_column():
    message = refusal(pa.table({"case": np.zeros(5001), "activity": np.arange(5001)}))
    assert "5,000" in message and "--activity" in message


def test_activities_that_never_repeat_are_a_wrong_column_only_in_many_rows_of_several_cases():
    def table(events, cases):
        return pa.table({"case": np.arange(events) % cases, "activity": np.arange(events)})

    assert "a different value on every row" in refusal(table(4900, 980))
    assert len(load(table(2000, 1))[0]) == 2000
    assert len(load(table(50, 10))[0]) == 50


def test_the_summary_points_out_names_that_may_mean_no_value(write):
    notes = " ".join(load(write("case,activity,user\nNA,A,NULL\n"))[1].notes)
    assert "The case 'NA' is taken as a name" in notes and "The originator 'NULL'" in notes
