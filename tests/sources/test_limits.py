"""Files that would exhaust a careless reader, each read in a process with capped memory and CPU time."""

import gzip
import io
import subprocess
import sys

import openpyxl
import pytest

from kg import limits
from tests.ingest.plain import load, step, values, xes
from tests.sources.test_archive import zipped

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from kg.errors import InputError
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
try:
    read_whole(sys.argv[1], ReadOptions())
except InputError as error:
    print(error)
"""
MB = 1 << 20


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE log [<!ENTITY e0 "ha">{entities}]>' + xes([step("&e10;")])


def bomb(head, filler):
    """Four gigabytes, as gzip members end to end."""
    return gzip.compress(head) + gzip.compress(filler * (MB // len(filler))) * 4096


def far_cell():
    book, packed = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(packed)
    return packed.getvalue()


def many_keys(count):
    return "".join(f'{{"case": 1, "event": "A", "k{n}": 1}}\n' for n in range(count))


FILES = {
    "entities.xes": (laughs, "DOCTYPE"),
    "external.xes": (lambda: '<!DOCTYPE log [<!ENTITY x SYSTEM "other.txt">]><log>&x;</log>', "DOCTYPE"),
    "external-dtd.xes": (lambda: '<!DOCTYPE log SYSTEM "other.dtd">' + xes([step("A&x;")]), "DOCTYPE"),
    "deep.xes": (lambda: xes([step("A") + '<list key="k">' * MB]), "line 3: values are nested deeper"),
    "deep.jsonl": (lambda: '{"a":' * 100 + "1" + "}" * 100, "line 1: values are nested deeper"),
    "deeper.jsonl": (lambda: '{"a":' * MB, "line 1: values are nested deeper"),
    "bomb.csv.gz": (lambda: bomb(b"case,activity\n", b"c,A\n"), "unpacks to more than"),
    "bomb.jsonl.gz": (lambda: bomb(b'{"case": 1}', b"\n"), "unpacks to more than"),
    "bomb.xes.gz": (lambda: bomb(b"<log>", b" "), "unpacks to more than"),
    "bomb.xlsx": (lambda: zipped({"xl/sharedStrings.xml": b" " * 40 * MB}), "unpacks to more than"),
    "bomb.zip": (lambda: zipped({"a.csv": b"case,activity\n" + b"c,A\n" * 10 * MB}), "unpacks to more than"),
    "twice.zip": (lambda: zipped({"a.parquet.gz": bomb(b"PAR1", b" ")}), "unpacks to more than"),
    "far.xlsx": (far_cell, "over the limit"),
    "long.csv": (lambda: f"case,activity\nc,A\nc,{'x' * 3 * MB}\n", "line 3: a value is longer"),
    "giant.csv": (lambda: f'case,activity\nc,A\nc,"{"x" * 40 * MB}"\nc,B\n', "line 3: a value is longer"),
    "giant.jsonl": (lambda: f'{{"case": 1}}\n{{"a": ["b", "{"x" * 40 * MB}"]}}', "line 2: a value is longer"),
    "giant.xes": (lambda: xes([step("x" * 40 * MB)]), "line 3: a value is longer"),
    "keys.jsonl": (lambda: many_keys(50_000), "2,000 columns or keys"),
    "sparse.jsonl": (lambda: many_keys(1900) + "{}\n" * 300_000, "empty cells"),
    "entities.xmlocel": (laughs, "DOCTYPE"),
    "deep.xmlocel": (lambda: "<log><events>\n" + "<event>" * MB, "line 2: values are nested deeper"),
    "deep.jsonocel": (lambda: '{"events":\n' + "[" * MB, "line 2: values are nested deeper"),
    "bomb.jsonocel.gz": (lambda: bomb(b'{"events": [{"id": "', b"x"), "unpacks to more than"),
    "bomb.sqlite.gz": (lambda: bomb(b"SQLite format 3\0", b" "), "unpacks to more than"),
    "bomb.ocel.zip": (
        lambda: zipped({"ocel-meta.json": "{}", "a.csv": b" " * 40 * MB}),
        "unpacks to more than",
    ),
    "misshapen.jsonocel": (lambda: '{"events": [' + "[]," * MB + "[]]}", "more than 1,000 events or objects"),
    "giant.jsonocel": (lambda: f'{{"objects": [{{"id": "{"x" * 3 * MB}"}}]}}', "a value is longer"),
    "blank.csv": (lambda: "case,activity" + ",x" * 1900 + "\n" * MB, "empty cells"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("name", FILES)
def test_a_file_beyond_a_limit_is_refused_within_the_caps(write, name):
    content, words = FILES[name]
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, write(content(), name)], capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert name in run.stdout and words in run.stdout


def test_a_value_at_the_limit_is_kept_whole(write):
    value = "x" * limits.FIELD_BYTES
    log, _ = load(write(f"case,activity,note\nc,A,{value}\n"))
    assert values(log.event_attributes) == {"note": ("string", [value])}
