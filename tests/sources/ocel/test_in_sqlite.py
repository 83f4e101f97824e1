import contextlib
import shutil
import sqlite3

import pandas as pd
import pytest

from tests.ingest.plain import load, refusal
from tests.sources.ocel.encodings import database, expected, found, relational


def changed(write, script):
    return write(database(relational(), script), "log.sqlite")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("declared", ["INTEGER", "REAL", ""])
def test_ids_may_be_numbers_in_one_table_and_text_in_another(write, declared):
    tables = relational()
    del tables["object_object"]
    script = f"""CREATE TABLE Object_Object (OCEL_SOURCE_ID {declared}, ocel_target_id);
        INSERT INTO Object_Object VALUES (7, 'o1'), (7, 7), (7, 7.0)"""
    assert found(write(database(tables, script), "log.db"))["links"] == {("7", "o1", None), ("7", "7", None)}


def test_a_change_says_nothing_of_the_other_columns(write):
    script = 'ALTER TABLE object_order ADD "x""; --" BOOLEAN DEFAULT 0'
    new = found(changed(write, script))["values"] - expected("2.0")["values"]
    assert new == {("o1", 'x"; --', None, "false"), ("7", 'x"; --', None, "false")}


def test_what_only_one_table_has_is_not_lost(write):
    path = changed(write, "DELETE FROM event WHERE ocel_id = '3'; DELETE FROM object WHERE ocel_id = '7'")
    assert found(path) == expected("2.0")
    assert "log.sqlite, line 2: it has no time" in refusal(changed(write, "DROP TABLE event_審査"))


def test_a_database_that_is_no_ocel_is_told_from_one(write):
    message = refusal(write(database({"log": pd.DataFrame({"case": [1]})}), "log.db"))
    assert "log.db is a database. Pass --sql" in message and "Other tables: 'log'" in message
    assert "but no OCEL" in refusal(changed(write, "DROP TABLE event; CREATE VIEW event AS SELECT 1"))
    assert "lacks the column 'ocel_time'" in refusal(changed(write, "ALTER TABLE event_審査 DROP ocel_time"))
    assert "in one table" in refusal(changed(write, "INSERT INTO object_map_type VALUES ('Order', 'Order')"))


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_the_folder_is_left_as_it_is(write, mode):
    path = write(database(relational()), "50% #1?/log.db")
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA journal_mode = {mode}")
    before = contents(path.parent)
    assert (found(path), contents(path.parent)) == (expected("2.0"), before)


def test_what_is_still_in_the_write_ahead_log_counts(write, tmp_path):
    path = changed(write, "")
    before = load(path)[1].digest
    with contextlib.closing(sqlite3.connect(path)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM object_object")
        assert found(path)["links"] == set()
        shutil.copytree(tmp_path, copy := tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm", "copy"))
        digest = load(path)[1].digest
        writer.executescript("DELETE FROM event_object WHERE ocel_event_id = 'e2'")
        assert len({before, digest, load(path)[1].digest}) == 3
    before = contents(copy)
    assert (found(copy / path.name)["links"], contents(copy)) == (set(), before)
