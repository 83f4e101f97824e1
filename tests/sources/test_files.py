import gzip
import hashlib

import pandas as pd
import pytest

from kg.ingest.options import ReadOptions
from kg.sources.registry import classify, default_name
from tests.ingest.plain import load, refusal, step, traces, xes


def test_several_files_in_any_formats_are_one_log(write):
    paths = [
        write("Case ID;Activity\nc1;A\n", "a/day.csv"),
        write("activity,case\nB,c1\n", "b/day.csv"),
        write("case,activity\n", "idle.csv"),
        write(gzip.compress(b'{"case": "c1", "event": "C"}'), "more.jsonl.gz"),
        write(xes([step("D")]), "old.xes"),
    ]
    log, account = load(paths)
    assert traces(log) == {"c1": ["A", "B", "C"], "trace 1": ["D"]}
    assert account.files == ("day.csv", "day.csv", "idle.csv", "more.jsonl.gz", "old.xes")


def test_a_glob_is_read_in_order_of_name_and_no_file_twice(write, tmp_path):
    write("case,activity\nc,B\n", "2.csv")
    first = write("case,activity\nc,A\n", "1.csv")
    assert traces(load([str(tmp_path / "*.csv"), first])[0]) == {"c": ["A", "B"]}


def test_a_file_without_times_beside_one_with_them_has_bad_rows(write):
    paths = [write("case,activity,time\nc,A,2024-03-04\n"), write("case,activity\nc,B\n", "untimed.csv")]
    assert "untimed.csv, line 2: it has no time" in refusal(paths)


def test_the_digest_is_that_of_the_content(write):
    content = b"case,activity\nc,A\n"
    assert load(write(content, "[x] y.CSV"))[1].digest == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (["Sepsis 2.1.XES.gz"], "Sepsis 2.1"),
        (["app-2024-01.csv", "app-2024-02.csv"], "app"),
        (["sales_may.csv", "sales_march.csv"], "sales"),
        (["north.csv", "south.csv"], "log"),
    ],
)
def test_the_default_name_is_what_the_stems_share(write, files, name):
    assert default_name(classify([write("", file) for file in files], ReadOptions())) == name


def test_a_frame_is_called_log():
    assert default_name(classify(pd.DataFrame(), ReadOptions())) == "log"


def test_a_parquet_folder_is_answered_with_the_glob_for_its_files(write):
    assert "log.parquet/**/*.parquet" in refusal(write("", "log.parquet/part-0.parquet").parent)


def test_what_is_no_log_file_is_refused(write, tmp_path):
    assert "no file" in refusal(tmp_path / "absent.csv")
    assert "is a folder" in refusal(tmp_path)
    assert "A log is a path" in refusal(7)
    assert "cut short" in refusal(write(b"PK\x03\x04", "log.zip"))
    assert "cut short" in refusal(write(gzip.compress(b"case,activity\nc,A\n")[:-9], "log.csv.gz"))
