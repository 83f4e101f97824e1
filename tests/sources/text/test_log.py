"""A text log as records: what is one, what continues a line, and what is refused."""

import gzip
import pickle
import random

import pytest

from kg import limits
from kg.ingest.mapping import Mapping
from kg.ingest.options import ReadOptions
from kg.ingest.roles import header_of
from kg.sources.protocol import Request
from kg.sources.registry import classify
from kg.sources.text import log as text_log
from tests.ingest.messages.lines import listed, shop, syslog
from tests.ingest.plain import everything, load, refusal

TRACE = "java.io.IOException: no 2024-03-14 10:00:00\n\tat a.B.c(B.java:4)\n\nCaused by: x.Y\n\t... 3 more\n"
TRACED = shop().replace("shipped\n", "shipped\n" + TRACE)


def kind(path, **options):
    [source] = classify(path, ReadOptions(**options))
    return source.format


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("app.log", shop(), "text"),
        ("app.log.3", "Starting, please wait\n" + shop(), "text"),
        ("export.txt", shop(), "text"),
        ("web1", shop(header=syslog), "text"),
        ("app.log", "order 1 placed\norder 1 paid\n", "text"),
        ("app.log", shop().replace("shipped\n", 'shipped\n{"to": 1}\n'), "text"),
        ("app.log", "time,case,activity\n2024-03-14 09:05:07,1,A\n2024-03-14 09:05:08,1,B\n", "CSV"),
        ("app.log", "Export of March\n\ncase;activity\n1;Open it\n1;Close it\n", "CSV"),
        ("app.txt", "Case ID\tEnd time\tTask\n1\t2024-03-14 09:05:07\tA\n", "CSV"),
        ("app.log", "activity\nOpen\nClose\n", "CSV"),
        ("app.csv", "message\n" + shop(header=syslog), "CSV"),
        ("app.log", '{"case": 1, "event": "A", "ts": "2024-03-14 09:05:07"}\n', "JSON Lines"),
    ],
    ids=range(12),
)
def test_a_log_is_told_from_a_table_by_its_content(write, name, content, expected):
    assert kind(write(content, name)) == expected


def test_an_option_settles_what_a_file_is(write):
    assert kind(write(shop(), "a.log"), separator=" ") == "CSV"
    assert kind(write("a;1\nb;1\n", "a.dat"), pattern=r"(?P<activity>\w)") == "text"


def test_a_stack_trace_belongs_to_its_line_and_every_line_is_accounted_for(write):
    path = write(text := "Shop 2.1\n" + TRACED, "app.log")
    _, account = load(path)
    assert account.rows == text.count("\n")
    assert account.left_out == {"empty rows": 12, text_log.ABOVE_RECORDS: 1, text_log.CONTINUATIONS: 48}
    details = {(row["activity"], row.get("details")) for row in listed(path) if "details" in row}
    assert details == {("Order shipped", TRACE.strip())}


def test_without_times_indentation_continues_a_line(write):
    rows = listed(write("Job 1 failed\n  at a.B\nCaused by: C\nJob 2 failed\n", "app.log"))
    assert [(row["line"], row.get("details")) for row in rows] == [(1, "at a.B\nCaused by: C"), (4, None)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" INFO", "\u00a0INFO"),
        lambda text: text.replace("INFO", "\x1b[32mINFO\x1b[0m"),
        lambda text: text.replace("shipped\n", "shipped\0\0\0\n", 1).rstrip(),
    ],
)
def test_however_it_was_saved_it_is_the_same_log(write, saved):
    assert everything(load(write(saved(TRACED), "a.log"))[0]) == everything(load(write(TRACED, "b.log"))[0])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_pieces_end_between_records(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "FIELD_BYTES", 1000)
    [source] = classify(write(pack(TRACED.encode() * 2), "app.log"), options := ReadOptions())

    def records(size):
        pieces = source.divide(Request(options, header_of(options, Mapping()), size)).pieces
        raws = [pickle.loads(pickle.dumps(piece))() for piece in pieces]
        return len(raws), [
            one for raw in raws for one in zip(raw.lines, raw.columns["message"].to_pylist(), strict=True)
        ]

    (one, whole), (many, parted) = records(None), records(150)
    assert (one, many > 10, parted) == (1, True, whole)


def test_rotated_files_are_one_log_from_the_oldest_on(write, tmp_path):
    lines = shop(header=lambda time, message: f"INFO {message}").splitlines(keepends=True)
    write(gzip.compress("".join(lines[:20]).encode()), "logs/app.log.10.gz")
    write("".join(lines[20:34]), "logs/app.log.2")
    write("".join(lines[34:]), "logs/app.log.1")
    write("", "logs/app.log")
    whole, _ = load(write("".join(lines), "app.log"))
    assert everything(load(tmp_path / "logs" / "*")[0]) == everything(whole)


@pytest.mark.parametrize("name", ["app.log", "core.bin"])
def test_a_binary_file_is_refused(write, name):
    assert f"{name} is a binary file" in refusal(write(random.Random(1).randbytes(50_000), name))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_giant_line_is_refused(write, pack):
    content = shop() + "x" * 7 * limits.FIELD_BYTES + "\n" + shop()
    assert "app.log, line 37: a value is longer" in refusal(write(pack(content.encode()), "app.log"))


def test_text_that_repeats_no_pattern_is_refused(write):
    words = ["we", "saw", "tall", "green", "ships", "never", "leave", "before", "rain", "stops", "that"]
    pick = random.Random(1)
    content = "".join(" ".join(pick.sample(words, 7)) + "\n" for _ in range(300))
    assert "app.log has no repeating pattern" in refusal(write(content, "app.log"))
    assert "no repeating pattern" in refusal(
        write("".join(f"{pick.random()}\n" for _ in range(300)), "app.log")
    )
