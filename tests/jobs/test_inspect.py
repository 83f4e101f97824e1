import gzip
import json
import shlex

import pandas as pd
import pytest

import kg
from kg.sources import table, top
from tests.ingest.plain import keywords, load, step, xes
from tests.ingest.test_wide import ORDERS
from tests.support import rows, run

DOUBTFUL = "Ticket No;Who;Status;Changed\n" + "".join(
    f"T{case};{who};{status};0{day}/0{case}/2024 9:00\n"
    for case in range(1, 7)
    for day, who, status in ((1, "Ann", "New"), (2, "Bo", "Open"), (3, "Ann", "Solved"))
)
LINES = "".join(
    f"2024-03-04 09:{order:02}:0{at},000 INFO [main] shop.Orders - {message.format(f'ORD-{1000 + order}')}\n"
    for order in range(30)
    for at, message in enumerate(["Order {} placed", "Payment received for {}", "Shipped {} today"])
)


def of_kind(found, kind, *columns):
    return rows(found[found["kind"] == kind], *columns)


def test_it_gives_each_columns_role_and_the_reading_of_times(write):
    found = kg.inspect(
        write(
            "Case ID,Step,End Time,cost,zone,note\n1,Open,14.3.24 9:05,2,N,\n1,Close,15.3.24 9:05,3.5,N,\n"
        ),
        activity="step",
    )
    assert of_kind(found, "source", "reading", "detail") == [("CSV", "all 2 rows")]
    assert dict(of_kind(found, "column", "subject", "reading")) == {
        "Case ID": "case",
        "Step": "activity",
        "End Time": "timestamp",
        "cost": "event attribute, decimal",
        "zone": "case attribute, string",
        "note": "no values",
    }
    assert of_kind(found, "times", "reading", "detail") == [
        ("day first, no zone", "from 2024-03-14T09:05:00 to 2024-03-15T09:05:00")
    ]


def test_where_a_build_would_refuse_it_gives_all_the_options_that_one_needs(write):
    path = write(DOUBTFUL)
    doubts = [flags for (flags,) in of_kind(kg.inspect(path), "doubt", "subject")]
    assert doubts == ["--case 'Ticket No'", "--activity Status", "--timestamp Changed", "--date-order dmy"]
    assert len(load(path, **keywords(shlex.split(" ".join(doubts))))[0]) == 18


def test_what_no_option_settles_is_shown_below_the_columns(write):
    found = kg.inspect(write("case,activity,timestamp\n1,Open,soon\n"))
    assert len(of_kind(found, "column")) == 3 and found["reading"].iloc[-1] == "refused"
    assert any("line 2: 'soon' is not a date" in detail for (detail,) in of_kind(found, "fault", "detail"))


def test_a_wide_table_shows_its_steps(write):
    found = kg.inspect(write(ORDERS))
    assert of_kind(found, "doubt", "subject")[0] == ("--wide",)
    assert of_kind(found, "step", "subject", "reading", "detail")[1] == (
        "approved_at",
        "approved",
        "by 'approved_by'",
    )


def test_a_text_log_shows_its_templates_and_case_candidates(write):
    found = kg.inspect(write(LINES, "shop.log"))
    assert of_kind(found, "template", "subject") == [("30 lines",)] * 3
    assert "30 ids in 100% of the lines" in of_kind(found, "candidate", "detail")[0][0]


EVENTS = pd.DataFrame(
    [(case, name, f'one\n"two"\nthree {case}') for case in range(2000) for name in ("Open", "Close")],
    columns=["case", "activity", "note"],
)
LARGE = {
    "log.csv": lambda path: EVENTS.to_csv(path, index=False),
    "utf16.csv": lambda path: EVENTS.drop(columns="note").to_csv(path, index=False, encoding="utf-16"),
    "log.jsonl.gz": lambda path: path.write_bytes(
        gzip.compress(EVENTS.to_json(orient="records", lines=True).encode())
    ),
    "log.xes": lambda path: path.write_text(xes(*[[step("Open"), step("Close")]] * 2000, head=" " * 9000)),
    "log.xlsx": lambda path: EVENTS.to_excel(path, index=False),
    "log.parquet": EVENTS.to_parquet,
    "shop.log": lambda path: path.write_text(LINES * 40),
}


@pytest.mark.parametrize("name", LARGE)
def test_of_a_large_file_it_reads_a_sample_and_says_so(name, tmp_path, monkeypatch):
    monkeypatch.setattr("kg.files.BLOCK", 4096)
    monkeypatch.setattr(top, "SAMPLE", 8192)
    monkeypatch.setattr(table, "_SAMPLE_CELLS", 999)
    LARGE[name](tmp_path / name)
    found = kg.inspect(tmp_path / name)
    [(extent,)] = of_kind(found, "source", "detail")
    assert extent.startswith("a sample: the first ") and 10 < int(extent.split()[-2].replace(",", "")) < 1000
    assert found["reading"].iloc[-1] == "ready" and "Later rows may differ" in found["detail"].iloc[-1]


def test_rows_need_no_case_and_no_time_and_keep_the_files_order(write, caplog):
    found = kg.inspect(write("activity,line,When\nZ,a,01/02/2024\n\nA,,03/04/2024\nbroken\n"), rows=True)
    assert [*found.columns] == ["line", "activity", "line (2)", "When"]
    assert rows(found) == [(2, "Z", "a", "01/02/2024"), (4, "A", None, "03/04/2024")]
    assert "1 bad row. The first is log.csv, line 5" in caplog.text


def test_rows_have_their_times_as_read_and_their_file_among_several(write):
    paths = [write(f"case,activity,Date,Time\n1,Open,{day}.3.24,9:05\n", f"{day}.csv") for day in (14, 15)]
    assert rows(kg.inspect(paths, rows=True), "file", "Time") == [
        ("14.csv", "2024-03-14T09:05:00"),
        ("15.csv", "2024-03-15T09:05:00"),
    ]


def test_the_command_answers_in_the_formats_of_a_query(write, tmp_path):
    path = write('Case ID,activity,note\n1,Open,"=1+1"\n1,Close,"a,""b"""\n1,End,\n')
    result = run("inspect", path, "--rows", "--format", "csv")
    assert result.stdout.splitlines() == [
        "line,activity,Case ID,note",
        "2,Open,1,'=1+1",
        '3,Close,1,"a,""b"""',
        "4,End,1,",
    ]
    assert run("inspect", path, "--rows", "-o", tmp_path / "rows.json").returncode == 0
    assert json.loads((tmp_path / "rows.json").read_text())["head"]["vars"][2] == "Case_ID"


def test_what_gives_no_rows_is_refused(write):
    with pytest.raises(kg.InputError, match="is a PDF document"):
        kg.inspect(write(b"%PDF-1.7\n", "log.csv"))


def test_of_many_files_it_reads_three(write):
    found = kg.inspect([write(f"case,activity\n{n},Open\n", f"{n}.csv") for n in range(9)])
    assert [*found["subject"][:3], found["detail"][3]] == ["0.csv", "4.csv", "8.csv", "6 sources not read"]
