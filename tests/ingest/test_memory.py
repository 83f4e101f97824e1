"""A log that cannot fit in one process is refused early, and no other is."""

import gzip
import resource
import sys

import pyarrow.parquet as pq
import pytest

import kg
from benchmarks.synthetic import insurance_log
from kg.ingest import memory
from kg.ingest.options import ReadOptions
from kg.sources.registry import divide, files
from tests.ingest.plain import load
from tests.support import frame, run

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux states its limits")


@pytest.mark.parametrize(
    "name", ["log.csv", "log.csv.gz", "log.jsonl", "log.jsonl.gz", "log.parquet", "log.xes"]
)
def test_the_bound_lies_between_the_finished_log_and_what_reading_must_hold(tmp_path, name):
    table, path = insurance_log(200), tmp_path / name
    if "parquet" in name:
        pq.write_table(table, path)
    elif "xes" in name:
        event = '<event><string key="concept:name" value="A"/></event>'
        path.write_text(f"<log><trace>{event * len(table)}</trace></log>")
    elif "csv" in name:
        table.to_pandas().to_csv(path, index=False)
    else:
        table.to_pandas().to_json(path, orient="records", lines=True, date_format="iso")
    [raw] = (piece() for piece in divide(path, ReadOptions()))
    text = len(gzip.decompress(path.read_bytes())) if "gz" in name else path.stat().st_size
    held = text + raw.lines.nbytes + sum(column.nbytes for column in raw.columns.values())
    assert memory.cannot_fit(files(path), 20 * len(load(path)[0]))
    assert not memory.cannot_fit(files(path), held)


@linux
def test_a_containers_limit_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [limit := tmp_path / "memory.max"])
    rooms = []
    for stated in ("1000000\n", "3000000\n", "max\n"):
        limit.write_text(stated)
        rooms.append(memory.available())
    assert rooms[0] + 2_000_000 == rooms[1] < rooms[2]


@linux
def test_a_log_beyond_ulimit_is_refused_unread_and_workers_are_named(tmp_path):
    with (tmp_path / "huge.csv").open("w") as file:
        file.write("case,activity\n" + "c,A\n" * 100_000)
        file.truncate(8 * 10**9)  # a hole, which takes no disk

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9, 6 * 10**9))

    result = run("build", tmp_path / "huge.csv", "-o", tmp_path / "out", preexec_fn=limit)
    assert result.returncode == 2
    assert "cannot fit" in result.stderr and "--workers" in result.stderr
    assert not (tmp_path / "out").exists()


def test_running_out_of_memory_later_gets_the_same_advice(monkeypatch):
    monkeypatch.setattr("kg.jobs.build.mine", lambda *arguments, **keywords: bytearray(2**62))
    with pytest.raises(kg.InputError, match=r"ran out of memory.*--workers"):
        kg.build(frame("ab"))
