import collections
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ingest.plain import load, step, traces, values, xes
from tests.ingest.test_read import by_case, in_partitions, saved

ROWS = st.tuples(*map(st.sampled_from, ("12", "AB", ["2024-03-14", "2024-03-15"], "xy")))
COPIES = "rows that another file has too"


@pytest.fixture
def exports(write):
    return lambda *texts: [write(text, f"{number}.csv") for number, text in enumerate(texts)]


@given(st.lists(st.lists(ROWS, min_size=1, max_size=12), min_size=2, max_size=3), st.integers(40, 300))
def test_a_row_counts_as_often_as_in_the_file_that_has_it_most(files, size):
    expected = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for rows, kind in zip(files, ["csv", "jsonl", "parquet"], strict=False):
            saved(rows, folder, kind)
            expected |= collections.Counter(rows)
        paths = sorted(Path(folder).iterdir())
        (whole, account), (parts, parted_account) = load(paths), in_partitions(paths, size, 2)
    found = collections.Counter((case, step) for case, steps in traces(whole).items() for step in steps)
    assert found == collections.Counter(row[:2] for row in expected.elements())
    assert (by_case(*parts), parted_account) == (by_case(whole), account)


def test_a_row_is_the_same_under_other_headings_spellings_and_row_numbers(exports):
    log, account = load(
        exports(
            ",case,activity,time,items\n0,c,A,2024-03-14,1\n1,c,B,2024-03-15,2\n",
            ",Case ID,Activity,Timestamp,items\n0,c,B,15.03.2024 00:00,2.0\n1,c,C,16.03.2024,\n",
        )
    )
    assert (traces(log), account.left_out) == ({"c": ["A", "B", "C"]}, {COPIES: 1})


@pytest.mark.parametrize("attributes", [(), "none"])
def test_rows_that_differ_in_any_column_stay_and_are_pointed_out(exports, attributes):
    texts = [f"case,activity,time,item\nc,Pick,2024-03-14,{item}\n" for item in "xy"]
    log, account = load(exports(*texts, "case,activity,time\nc,Ship,2024-03-15\n"), attributes=attributes)
    assert traces(log) == {"c": ["Pick", "Pick", "Ship"]}
    assert "differ in some other column, were kept: there are 1." in account.notes[-1]


def test_where_an_export_has_gained_a_column_its_rows_stay(exports):
    log, _ = load(
        exports(
            "case,activity,time\nc,A,2024-03-14\nc,B,2024-03-15\n",
            "case,activity,time,cost\nc,B,2024-03-15,7\n",
        )
    )
    assert values(log.event_attributes) == {"cost": ("integer", [None, "7"])}


def test_each_export_may_leave_another_column_empty(exports):
    header = "case,activity,time,cost,reason\nc,B,2024-03-15,,\n"
    log, _ = load(
        exports(f"{header}c,A,2024-03-14,7,\n", f"{header}c,B,2024-03-15,,\nc,C,2024-03-16,,late\n")
    )
    assert traces(log) == {"c": ["A", "B", "B", "C"]}


def test_without_times_no_row_is_taken_for_a_copy(exports):
    assert len(load(exports(*["case,activity\nc,A\n"] * 2))[0]) == 2


def test_traces_that_share_a_row_are_one_case_and_other_namesakes_stay_apart(write):
    def export(activities):
        time = '<date key="time:timestamp" value="2024-03-{}T00:00:00Z"/>'
        events = (f"<event>{step(name)}{time.format(ord(name) - 55)}</event>" for name in activities)
        return write(xes(step("c") + "".join(events)), f"{activities}.xes")

    log, account = load(list(map(export, ["AB", "CD", "BC", "EF"])))
    assert (log.offsets.tolist(), account.left_out) == ([0, 4, 6], {COPIES: 2})


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("20.00", "20", 1),
        ("1.300,50", "1300.5", 1),
        ("1E-05", "0.00001", 1),
        ("false", "FALSE", 1),
        ("21.04.2024", "2024-04-21 00:00:00", 1),
        ("200", "20", 2),
        ("Open", "open", 2),
    ],
)
def test_values_are_compared_by_what_they_mean(exports, one, other, count):
    texts = (f'case,activity,time,x\nc,A,2024-03-14,"{value}"\n' for value in (one, other))
    assert len(load(exports(*texts))[0]) == count


@pytest.mark.parametrize(
    ("name", "second", "expected"), [("Row", 2, "ABC"), ("Row", 7, "ABBC"), ("item", 2, "ABBC")]
)
def test_a_column_that_counts_the_rows_is_not_compared(exports, name, second, expected):
    text = f"{name},case,activity,time\n1,c,{{}}\n{second},c,{{}}\n"
    log, _ = load(
        exports(text.format("A,2024-03-13", "B,2024-03-14"), text.format("B,2024-03-14", "C,2024-03-15"))
    )
    assert traces(log) == {"c": list(expected)}


@pytest.mark.parametrize("cuts", [("ABC", "CDE"), ("ABCDE", "BC"), ("AB", "BCD", "DE")])
def test_equal_times_follow_the_order_that_the_files_show_together(exports, cuts):
    def export(steps):
        return "case,activity,time\n" + "".join(
            f"{case},{one},2024-03-14\n" for one in steps for case in "cd"
        )

    files = exports(*map(export, cuts))
    for paths in (files, files[::-1]):
        whole, (parts, _) = load(paths)[0], in_partitions(paths, 40, 2)
        assert traces(whole) == {"c": list("ABCDE"), "d": list("ABCDE")}
        assert by_case(*parts) == by_case(whole)
