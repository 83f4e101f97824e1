"""What holds of an SQLite file and of a server alike."""

import contextlib
import dataclasses
import json
import sqlite3
from collections.abc import Callable

import pandas as pd
import pytest

import kg
from kg.sources.database import source
from tests.ingest.plain import everything, load, refusal, traces, values
from tests.support import ROOT, rows

AUDIT = """
CREATE TABLE audit (case_id INTEGER, activity TEXT, "timestamp" TIMESTAMP, resource TEXT);
INSERT INTO audit VALUES
    (1, 'Open', '2024-03-04 09:00:00', 'Ann Moreau'), (1, '50% done', '2024-03-04 10:00:00', 'Bo Kessler'),
    (2, 'Open', '2024-03-05 09:00:00', 'Ann Moreau'), (2, '50% done', '2024-03-05 10:00:00', 'Bo Kessler'),
    (3, 'Open', '2024-03-06 09:00:00', 'Cyrus Vantongeren');
"""
TRACES = {"1": ["Open", "50% done"], "2": ["Open", "50% done"], "3": ["Open"]}


@dataclasses.dataclass
class Place:
    address: object
    run: Callable[[str], object]
    put: Callable[[str, pd.DataFrame], object]


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def database(request, tmp_path):
    if request.param == "PostgreSQL":
        server = request.getfixturevalue("postgres")
        server.run(AUDIT)
        yield Place(server.address, server.run, server.put)
        return
    with contextlib.closing(sqlite3.connect(path := tmp_path / "shop.db")) as connection:
        connection.executescript(AUDIT)
        yield Place(
            path, connection.executescript, lambda name, rows: rows.to_sql(name, connection, index=False)
        )


@pytest.mark.parametrize(
    "sql",
    [
        "audit",
        "AUDIT",
        '"audit"',
        "SELECT * FROM audit WHERE activity LIKE '%' AND resource <> ':x;?' ORDER BY 3; -- all of it",
        "/* first */ WITH every AS (SELECT * FROM audit) SELECT * FROM every",
    ],
)
def test_sql_is_a_table_or_a_query(database, sql):
    assert traces(load(database.address, sql=sql)[0]) == TRACES


def test_a_view_and_a_table_with_an_odd_name_are_read(database):
    database.run('CREATE VIEW "Audit 100%; trail" AS SELECT * FROM audit')
    assert traces(load(database.address, sql="Audit 100%; trail")[0]) == TRACES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sql_may_be_a_file(database, write, encoding):
    query = write("SELECT *\r\nFROM audit WHERE resource <> 'Zoë';\r\n".encode(encoding), "events.sql")
    assert (
        traces(load(database.address, sql=query)[0])
        == traces(load(database.address, sql=str(query))[0])
        == TRACES
    )
    assert "absent.sql cannot be read" in refusal(database.address, sql="absent.sql")


def test_types_are_kept(database):
    database.run("""
        CREATE TABLE typed (case_id TEXT, activity TEXT, zip VARCHAR(9), count BIGINT, amount NUMERIC(9, 2),
            share DOUBLE PRECISION, urgent BOOLEAN, said TEXT, due DATE);
        INSERT INTO typed VALUES
            ('007', 'Open', '10115', 9007199254740993, 1.25, 0.5, TRUE, 'true', '2024-03-04'),
            ('007', 'Close', '75001', NULL, 3.75, NULL, FALSE, 'false', NULL)
    """)
    log, account = load(database.address, sql="SELECT * FROM typed", timestamp="none")
    assert (log.case_ids.to_pylist(), values(log.event_attributes)) == (
        ["007"],
        {
            "amount": ("decimal", ["1.25", "3.75"]),
            "count": ("integer", ["9007199254740993", None]),
            "due": ("dateTime", ["2024-03-04T00:00:00", None]),
            "said": ("string", ["true", "false"]),
            "share": ("decimal", ["0.5", None]),
            "urgent": ("boolean", ["true", "false"]),
            "zip": ("string", ["10115", "75001"]),
        },
    )
    assert any("'zip' stays text" in note for note in account.notes)


def test_a_table_of_nothing_but_text_is_read_as_its_csv_file(database, write):
    table = pd.DataFrame({"case": ["1", "1"], "activity": ["Open", "Close"], "cost": ["3", "4.5"]})
    database.put("imported", table)
    assert everything(load(database.address, sql="imported")[0]) == everything(
        load(write(table.to_csv(index=False)))[0]
    )


def test_batches_give_the_same_log_and_count_rows_through(database, monkeypatch):
    whole = everything(load(database.address, sql="audit")[0])
    monkeypatch.setattr(source, "_BATCH", 8)
    assert everything(load(database.address, sql="audit")[0]) == whole
    database.run("INSERT INTO audit VALUES (NULL, 'Open', '2024-03-07 09:00:00', NULL)")
    assert "line 6: it has no case id" in refusal(database.address, sql="audit")


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM audit RETURNING *",
        "DROP TABLE audit",
        "SELECT * FROM audit; DELETE FROM audit",
        "SELECT 1; COMMIT; DELETE FROM audit; COMMIT",
        "WITH gone AS (DELETE FROM audit RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM audit RETURNING *",
        "SELECT * INTO copied FROM audit",
    ],
)
def test_a_query_that_writes_is_refused_and_changes_nothing(database, sql):
    message = refusal(database.address, sql=sql)
    assert "only reads" in message or "refused the query" in message
    assert traces(load(database.address, sql="audit")[0]) == TRACES


def test_without_sql_the_tables_that_look_like_logs_are_listed(database):
    database.run("""
        CREATE TABLE customers (id INTEGER, name TEXT, created_at TIMESTAMP, updated_at TIMESTAMP);
        CREATE TABLE orders (id INTEGER, created_at TIMESTAMP, approved_at TIMESTAMP);
        CREATE TABLE order_history (order_id INTEGER, new_status TEXT, changed_at TEXT)
    """)
    assert refusal(database.address).splitlines()[1:] == [
        "These tables look like logs:",
        "  --sql audit: activities in 'activity', times in 'timestamp'",
        "  --sql order_history: activities in 'new_status', times in 'changed_at'",
        "  --sql orders --wide: steps in 'created_at', 'approved_at'",
        "Other tables: 'customers'.",
    ]
    assert kg.inspect(database.address)["detail"].iloc[-1].startswith("With --sql audit: 5 events in 3 cases")


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("audti", "has no table 'audti'. Did you mean 'audit'?"),
        ("SELECT nothing_such FROM audit", "nothing_such"),
        ("SELECT * FROM audit WHERE case_id > 7", "finds no rows"),
    ],
)
def test_a_mistake_is_named(database, sql, cause):
    assert cause in refusal(database.address, sql=sql)


def test_the_saved_query_reads_the_next_rows(database, write):
    query = write("SELECT case_id, activity FROM audit WHERE case_id <> 3", "events.sql")
    graph = kg.build(database.address, sql=query)
    query.unlink()
    database.run("INSERT INTO audit VALUES (4, 'Reopen', '2024-03-07 09:00:00', NULL)")
    assert set(graph.check(database.address)["case"]) == {"4"}


def test_under_pseudonyms_a_query_that_may_name_someone_is_not_saved(database, tmp_path, monkeypatch):
    monkeypatch.setenv("KG_PSEUDONYM_KEY", "a long secret")
    sql = "SELECT * FROM audit WHERE resource <> 'Cyrus Vantongeren'"
    graph = kg.build(database.address, tmp_path / "out", sql=sql, pseudonymize=True)
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert [name for name in (b"Vantongeren", b"Moreau", b"Kessler") if name in written] == []
    with pytest.raises(kg.InputError, match="Pass --sql"):
        graph.check(database.address)
    assert graph.check(database.address, sql=sql).empty
    kg.build(database.address, tmp_path / "out", sql="audit", pseudonymize=True)
    assert json.loads((tmp_path / "out" / "mapping.json").read_text())["formats"] == {"SQL": {"sql": "audit"}}


def test_the_example_gives_the_same_counts_and_rules_as_its_csv(database, example):
    table = pd.read_csv(ROOT / "examples" / "insurance.csv", parse_dates=["timestamp"]).convert_dtypes()
    database.put("insurance", table)
    graph, expected = kg.build(database.address, sql="insurance", name="insurance"), kg.open(example)
    for query in ("directly-follows", "business-rules"):
        assert rows(graph.query(query)) == rows(expected.query(query))


def test_inspect_fetches_only_a_sample(database, monkeypatch):
    monkeypatch.setattr(source, "_SAMPLE", 8)
    assert kg.inspect(database.address, sql="audit")["detail"][0] == "a sample: the first 3 rows"
