import contextlib
import io
import sqlite3

import pandas as pd
import pytest

import kg
from tests.ingest.plain import clock, everything, load, names, refusal, traces, values
from tests.support import ROOT, rows

ORDERS = """\
order_id,customer_id,created_at,created_by,approved_at,approved_by,Paid Date,due_date,updated_at,amount
A1,7,2024-03-04 09:00,Ann Moreau,2024-03-05 14:00,Bo Kessler,2024-03-08,2024-04-01,2024-03-09 10:00,12.5
A2,7,2024-03-06 09:00,Ann Moreau,2024-03-06 14:00,Bo Kessler,2024-03-06,2024-04-02,2024-03-09 10:00,30
A3,8,2024-03-07 09:00,Bo Kessler,,,,2024-04-03,2024-03-09 10:00,8
"""
TRACES = {"A1": ["created", "approved", "Paid"], "A2": ["created", "approved", "Paid"], "A3": ["created"]}


def test_each_time_is_an_event_with_its_originator_and_the_rest_is_the_cases(write):
    log, account = load(write(ORDERS), wide=True)
    assert traces(log) == TRACES
    assert names(log.originator) == [*["Ann Moreau", "Bo Kessler", None] * 2, "Bo Kessler"]
    assert ([*values(log.case_attributes)], log.event_attributes) == (
        ["amount", "customer_id", "due_date", "updated_at"],
        (),
    )
    assert any("stay attributes: 'due_date', 'updated_at'" in note for note in account.notes)


def test_a_step_that_has_only_days_follows_the_earlier_steps_of_its_day(write):
    log, _ = load(write(ORDERS), wide=True)
    assert [clock(log.time)[at] for at in (2, 5)] == ["2024-03-08T00:00:00", "2024-03-06T14:00:00"]


def test_equal_times_follow_the_usual_order_and_not_that_of_the_columns(write):
    table = "id,approved_on,created_on\n1,15.3.2024,14.3.2024\n2,16.3.2024,16.3.2024\n"
    assert traces(load(write(table), wide=True)[0]) == dict.fromkeys("12", ["created", "approved"])  # noqa: RUF024


@pytest.mark.parametrize("form", ["frame", "xlsx", "parquet", "sqlite"])
def test_every_kind_of_table_gives_the_same_log(write, tmp_path, form, monkeypatch):
    monkeypatch.setattr("kg.sources.database.source._BATCH", 10)  # a piece for each row
    dates = ["created_at", "approved_at", "Paid Date", "due_date", "updated_at"]
    given, options = pd.read_csv(io.StringIO(ORDERS), parse_dates=dates), {}
    if form == "sqlite":
        with contextlib.closing(sqlite3.connect(path := tmp_path / "shop.db")) as connection:
            given.to_sql("orders", connection, index=False)
        given, options = path, {"sql": "orders"}
    elif form != "frame":
        (given.to_excel if form == "xlsx" else given.to_parquet)(
            path := tmp_path / f"orders.{form}", index=False
        )
        given = path
    assert everything(load(given, wide=True, **options)[0]) == everything(load(write(ORDERS), wide=True)[0])


def test_a_day_is_joined_to_its_clock_and_digits_are_no_step(write):
    table = "Nr,Phone,Order Date,Order Time,ShipDate,ShipTime\n1,1710403507,2024-03-04,9:05,2024-03-05,\n"
    log, _ = load(write(table), wide=True)
    assert (traces(log), clock(log.time)) == (
        {"1": ["Order", "Ship"]},
        ["2024-03-04T09:05:00", "2024-03-05T00:00:00"],
    )


def test_what_stands_for_no_time_is_no_event_and_every_row_is_accounted_for(write):
    table = """\
id,created_at,closed_at,closed_by
1,2024-03-04,1900-01-01,
2,2024-03-04,NULL,Ann
,,,
id,created_at,closed_at,closed_by
3,2024-03-05,0000-00-00,
4,2024-03-05,2024-03-06,Bo
Total,,,
"""
    log, account = load(write(table), wide=True)
    assert [*map(len, traces(log).values())] == [1, 1, 1, 2]
    assert account.left_out == {"empty rows": 1, "rows with no step": 2}
    assert "A name in 'closed_by' beside no time makes no event: there are 1." in account.notes


def test_a_heading_may_be_how_its_times_begin(write):
    assert traces(load(write("id,1,2\nA,2024-03-04,2024-03-05\n"), wide=True)[0]) == {"A": ["1", "2"]}


def test_a_cell_that_is_no_time_is_a_bad_row(write):
    assert "line 4: 'pending' is not a date" in refusal(
        write(ORDERS.replace(",,,,", ",pending,,,")), wide=True
    )


def test_an_id_that_repeats_is_not_taken_for_the_case(write):
    path = write(ORDERS.replace("order_id,", "region,").replace("A2", "A1"))
    assert [*traces(load(path, wide=True)[0])] == ["1", "2", "3"]
    log, account = load(path, wide=True, case="customer_id")
    assert [*traces(log)] == ["7", "8"] and any("repeat an id" in note for note in account.notes)


def test_timestamp_chooses_the_steps_and_originator_stands_in(write):
    log, _ = load(write(ORDERS), wide=True, timestamp=["approved_at", "due date"], originator="created_by")
    assert (traces(log)["A1"], names(log.originator)[:2]) == (
        ["approved", "due"],
        ["Bo Kessler", "Ann Moreau"],
    )


def test_exports_that_overlap_are_one_log(write):
    later = ORDERS.replace(",,,,", ",2024-03-08 09:00,Ann Moreau,,")
    log, _ = load([write(ORDERS, "march.csv"), write(later, "april.csv")], wide=True)
    assert traces(log) == TRACES | {"A3": ["created", "approved"]}


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("id,name\n1,Ann\n", {}, "finds no column with the times of a step"),
        (ORDERS, {"activity": "amount"}, "leave out --activity"),
        (ORDERS, {"timestamp": "aproved_at"}, "Did you mean 'approved_at'?"),
        (ORDERS, {"case": "nothing"}, "there is no column 'nothing'"),
    ],
)
def test_a_mistake_is_named(write, table, options, cause):
    assert cause in refusal(write(table), wide=True, **options)


def test_it_is_suggested_for_a_table_of_cases_only(write):
    assert "pass --wide" in refusal(write(ORDERS))
    _, account = load(write(ORDERS), case="order_id", activity="created_by", timestamp="created_at")
    assert any("pass --wide" in note for note in account.notes)
    assert "--wide" not in refusal(write(ORDERS.replace("order_id", "case").replace("A2", "A1")))


def test_the_next_table_is_read_as_the_builds_was_with_any_new_step(write):
    graph = kg.build(write(ORDERS), wide=True)
    later = pd.read_csv(io.StringIO(ORDERS)).assign(refunded_at=[None, "2024-03-20 09:00", None])
    assert graph.check(write(ORDERS)).empty
    assert set(rows(graph.check(later), "case", "activity")) == {("A2", "refunded")}


def test_under_pseudonyms_no_name_is_written_and_the_next_table_is_read(write, tmp_path, monkeypatch):
    monkeypatch.setenv("KG_PSEUDONYM_KEY", "a long secret")
    path = write(ORDERS.replace("Paid Date", "Sent to Kessler at").replace(",,,,", ",,Cyrus Vantongeren,,"))
    graph = kg.build(path, tmp_path / "out", wide=True, pseudonymize=True)
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert [name for name in (b"Vantongeren", b"Moreau", b"Kessler") if name in written] == []
    assert graph.check(path).empty


def test_the_example_without_its_loops_gives_the_same_counts_and_rules_as_a_sheet(tmp_path):
    events = pd.read_csv(ROOT / "examples" / "insurance.csv", parse_dates=["timestamp"], usecols=range(4))
    events = events.drop_duplicates(["case", "activity"])
    sheet = events.pivot(index="case", columns="activity", values=["timestamp", "originator"])
    sheet.columns = [f"{step}_{'at' if kind == 'timestamp' else 'by'}" for kind, step in sheet.columns]
    sheet.to_excel(tmp_path / "log.xlsx")
    graph, expected = kg.build(tmp_path / "log.xlsx", wide=True), kg.build(events)
    for query in ("directly-follows", "business-rules"):
        assert rows(graph.query(query)) == rows(expected.query(query))
    assert graph.check(events).equals(graph.check(tmp_path / "log.xlsx"))
