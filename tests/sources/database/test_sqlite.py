import contextlib
import sqlite3

import pytest

from tests.ingest.plain import load, refusal, traces

STEPS = """
CREATE TABLE steps (case_id, activity);
CREATE INDEX covering ON steps (activity, case_id);
INSERT INTO steps VALUES (7, 'Open'), (7.0, 'Check'), ('7', 'Close');
"""


@pytest.fixture
def made(tmp_path):
    def made(script, name="shop.sqlite"):
        with contextlib.closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(script)
        return tmp_path / name

    return made


def test_rows_keep_their_order_and_an_id_is_one_however_it_is_stored(made):
    assert traces(load(f"sqlite:///{made(STEPS)}", sql="steps")[0]) == {"7": ["Open", "Check", "Close"]}


def test_the_file_and_its_folder_stay_as_they_are(made, tmp_path):
    before = (path := made(f"PRAGMA journal_mode = WAL; {STEPS}")).read_bytes()
    load(path, sql="SELECT * FROM steps")
    assert "only reads" in refusal(path, sql=f"VACUUM INTO '{tmp_path / 'copy.db'}'")
    assert ([*tmp_path.iterdir()], path.read_bytes()) == ([path], before)


def test_several_files_are_one_log(made):
    paths = [made(STEPS, "a.db"), made(STEPS.replace("7", "8"), "b.db")]
    assert [*traces(load(paths, sql="steps")[0])] == ["7", "8"]


def test_with_sql_an_ocel_is_a_database_like_any_other(made):
    path = made(f"CREATE TABLE event_map_type (ocel_type); {STEPS}")
    assert "no OCEL" in refusal(path)
    assert [*traces(load(path, sql="steps")[0])] == ["7"]


def test_sql_needs_a_database(write):
    assert "--sql needs an SQLite file" in refusal(write("case,activity\n1,Open\n"), sql="steps")
