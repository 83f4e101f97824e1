import sys
import urllib.parse

import pytest

import kg
from kg.errors import InputError
from kg.sources.database import sql
from tests.ingest.plain import load, refusal, traces, values, written
from tests.servers import free_ports
from tests.support import run

STEPS = """
CREATE TABLE steps (id SERIAL PRIMARY KEY, case_id INTEGER, activity TEXT);
INSERT INTO steps (case_id, activity) VALUES (1, 'Open'), (1, 'Check'), (1, 'Close')
"""


def test_its_own_types_are_kept(postgres):
    postgres.run("""
        CREATE SCHEMA sales;
        CREATE TABLE sales.log (case_id UUID, activity CHAR(9), "timestamp" TIMESTAMPTZ, valid_to TIMESTAMP,
            tags TEXT[], detail JSONB, total NUMERIC, scan BYTEA);
        INSERT INTO sales.log VALUES
            ('6f1ed002-ab55-4e5d-9c1b-000000000001', 'Open', '2024-03-04 09:00:00.25+01', 'infinity', '{a,b}',
                '{"to": {"floor": 3}, "ok": true}', 12345678901234567.89, '\\xc0ffee'),
            ('6f1ed002-ab55-4e5d-9c1b-000000000001', 'Close', '2024-07-04 09:00+02', '2025-01-01', NULL,
                NULL, 0.10, decode(repeat('00', 99), 'hex'))
    """)
    settings = urllib.parse.quote("-c TimeZone=Europe/Paris -c DateStyle=German")
    log, _ = load(f"{postgres.address}?options={settings}", sql="sales.log")
    assert traces(log) == {"6f1ed002-ab55-4e5d-9c1b-000000000001": ["Open", "Close"]}
    assert written(log) == ["2024-03-04T09:00:00.25+01:00", "2024-07-04T09:00:00+02:00"]
    assert values(log.event_attributes) == {
        "detail.ok": ("boolean", ["true", None]),
        "detail.to.floor": ("integer", ["3", None]),
        "scan": ("string", ["c0ffee", None]),
        "tags": ("string", [["a", "b"], None]),
        "total": ("decimal", ["12345678901234567.89", "0.10"]),
        "valid_to": ("dateTime", [None, "2025-01-01T00:00:00"]),
    }
    assert "--sql sales.log: activities in 'activity'" in refusal(postgres.address)


def test_a_table_is_read_in_the_order_of_its_key_and_a_query_says_that_it_has_none(postgres):
    postgres.run(f"{STEPS}; UPDATE steps SET case_id = 1 WHERE activity = 'Open'")
    assert traces(load(postgres.address, sql="steps")[0]) == {"1": ["Open", "Check", "Close"]}
    assert any("no ORDER BY" in note for note in load(postgres.address, sql="TABLE steps")[1].notes)


def test_a_function_that_writes_meets_a_read_only_transaction(postgres):
    postgres.run(
        f"{STEPS}; CREATE FUNCTION wipe() RETURNS INT LANGUAGE SQL AS 'DELETE FROM steps RETURNING 1'"
    )
    for call in ("wipe()", "nextval('steps_id_seq')"):
        assert "read-only transaction" in refusal(postgres.address, sql=f"SELECT *, {call} FROM steps")
    assert postgres.run("SELECT count(*), (SELECT last_value FROM steps_id_seq) FROM steps") == [(3, 3)]


def test_where_no_transaction_is_read_only_a_word_that_writes_is_refused():
    query = "SELECT replace(note, 'delete', ''), [update] FROM log"
    assert sql.single(query, is_guarded=False) == query
    with pytest.raises(InputError, match="this has DELETE"):
        sql.single("SELECT 1 DELETE FROM log COMMIT", is_guarded=False)


def test_credentials_in_the_address_work_and_reach_no_file(postgres, tmp_path, monkeypatch):
    postgres.run(STEPS)
    for name in postgres.env:
        monkeypatch.delenv(name)
    password, place = urllib.parse.quote(postgres.password, safe=""), postgres.address.partition("//")[2]
    assert (
        len(load(f"jdbc:postgresql://{place}?user={postgres.user}&password={password}", sql="steps")[0]) == 3
    )
    graph = kg.build(f"postgres://{postgres.user}:{password}@{place}", tmp_path, sql="steps")
    text = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    text += graph.summary().encode()
    assert [one for one in (postgres.user, "s3cr", "127.0.0.1") if one.encode() in text] == []


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("postgresql://ann_m:hunter2@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://ann_m:hunter2@hunter2@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://ann_m:hunter2@127.0.0.1:{closed}/postgres", "cannot be reached"),
        ("postgresql://127.0.0.1:{port}/postgres?pwd=hunter2", "invalid connection option"),
        ("postgresql://ann_m:1/hunter2@127.0.0.1:{port}/postgres", "must have the form"),
        ("postgresql://ann_m:1?hunter2=@127.0.0.1:{port}/postgres", "must have the form"),
        ("postgresql://ann_m:hunter2#@127.0.0.1:{port}/postgres", "must have the form"),
        ("host=127.0.0.1 port={port} user=ann_m password=hunter2", "must have the form"),
        ("nosuch://ann_m:hunter2@127.0.0.1:{closed}/shop", "no kind of database"),
    ],
)
def test_a_failure_names_its_cause_and_no_credentials(postgres, address, cause):
    message = refusal(address.format(port=postgres.port, closed=free_ports(1)[0]), sql="steps")
    assert cause in message and "hunter2" not in message and "ann_m" not in message


def test_an_address_in_the_place_of_a_folder_is_not_quoted(tmp_path):
    result = run("check", "postgresql://ann:hunter2@db.invalid/shop", tmp_path, cwd=tmp_path)
    assert result.returncode == 2 and "hunter2" not in result.stderr


def test_a_server_needs_the_extra(postgres, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    monkeypatch.delitem(sys.modules, "kg.sources.database.server", raising=False)
    assert "log2kg[sql]" in refusal(postgres.address, sql="steps")


def test_a_database_without_an_encoding_is_read_as_utf_8_unless_its_address_says_otherwise(postgres):
    with postgres.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql("CREATE DATABASE old ENCODING SQL_ASCII TEMPLATE template0")
    address, query = (
        postgres.address.removesuffix("postgres") + "old",
        r"SELECT 1 AS case, E'Pr\374fen' AS activity",
    )
    assert "invalid byte sequence" in refusal(address, sql=query)
    assert traces(load(f"{address}?client_encoding=latin1", sql=query)[0]) == {"1": ["Prüfen"]}
