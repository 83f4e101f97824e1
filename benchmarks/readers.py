"""Time and memory of each reader, at a usual size and at ten times that.

    python -m benchmarks.readers [FORMAT ...]

Each read runs in a fresh process, and its CPU time includes the imports.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from benchmarks.synthetic import insurance_log

# VmHWM is the peak of this process alone; ru_maxrss would start from that of its parent.
READ = """
import re, sys, time
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
log, _ = read_whole(sys.argv[1], ReadOptions())
print(len(log), time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def with_times(log: pa.Table, pattern: str) -> pa.Table:
    text = pc.strftime(log["timestamp"].cast(pa.timestamp("s"), safe=False), pattern)
    return log.set_column(log.column_names.index("timestamp"), "timestamp", text)


def write_csv(log: pa.Table, path: Path, pattern: str = "%Y-%m-%dT%H:%M:%S", quoting: str = "none") -> None:
    pa.csv.write_csv(with_times(log, pattern), path, pa.csv.WriteOptions(quoting_style=quoting))


def write_wide_csv(log: pa.Table, path: Path) -> None:
    random = np.random.default_rng(0)
    for number in range(5):
        draws = random.integers(0, 1000, len(log))
        log = log.append_column(f"count {number}", pa.array(draws))
        log = log.append_column(f"amount {number}", pa.array(draws / 8, mask=draws % 3 == 0))
        log = log.append_column(f"flag {number}", pa.array(draws % 2 == 0))
        log = log.append_column(f"day {number}", pa.array(draws.astype("datetime64[D]")))
    write_csv(log, path)


def write_jsonl(log: pa.Table, path: Path) -> None:
    with path.open("w") as stream:
        for batch in with_times(log, "%Y-%m-%dT%H:%M:%SZ").to_batches(100_000):
            stream.writelines(json.dumps(row) + "\n" for row in batch.to_pylist())


def write_xes(log: pa.Table, path: Path) -> None:
    rows = with_times(log, "%Y-%m-%dT%H:%M:%SZ").sort_by("case").to_pandas()
    with path.open("w") as stream:
        stream.write("<log>\n")
        for case, events in rows.groupby("case"):
            stream.write(f'<trace><string key="concept:name" value={quoteattr(str(case))}/>\n')
            stream.writelines(
                f'<event><string key="concept:name" value={quoteattr(activity)}/>'
                f'<string key="org:resource" value={quoteattr(originator)}/>'
                f'<date key="time:timestamp" value="{time}"/></event>\n'
                for activity, originator, time in zip(
                    events["activity"], events["originator"], events["timestamp"], strict=True
                )
            )
            stream.write("</trace>\n")
        stream.write("</log>\n")


def write_xlsx(log: pa.Table, path: Path) -> None:
    log.to_pandas(ignore_metadata=True).assign(
        timestamp=lambda rows: rows["timestamp"].dt.tz_localize(None)
    ).to_excel(path, index=False)


FORMATS = {  # the file's suffix, its writer, and the usual number of events
    "csv": ("csv", write_csv, 120_000),
    "csv-quoted": ("csv", lambda log, path: write_csv(log, path, quoting="all_valid"), 120_000),
    "csv-day-first": ("csv", lambda log, path: write_csv(log, path, "%d/%m/%Y %I:%M:%S %p"), 120_000),
    "csv-24-columns": ("csv", write_wide_csv, 120_000),
    "parquet": ("parquet", pa.parquet.write_table, 120_000),
    "jsonl": ("jsonl", write_jsonl, 120_000),
    "xes": ("xes", write_xes, 120_000),
    "xlsx": ("xlsx", write_xlsx, 12_000),
}


def measure(path: Path) -> tuple[int, float, float]:
    """The events, and the seconds and megabytes of the quickest of three reads."""
    command = [sys.executable, "-c", READ, path]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(3)]
    events, seconds, kilobytes = min(runs, key=lambda run: float(run[1]))
    return int(events), float(seconds), int(kilobytes) / 1024


def main(names: list[str]) -> None:
    sample = insurance_log()
    events_per_case = len(sample) / len(sample["case"].unique())
    print("| Format | Events | CPU s | MB | Events | CPU s | MB | Growth |\n|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as folder:
        for name in names or FORMATS:
            suffix, write, usual = FORMATS[name]
            path, results = Path(folder, f"log.{suffix}"), []
            for events in (usual, 10 * usual):
                write(insurance_log(cases=round(events / events_per_case)), path)
                results.append(measure(path))
            cells = " | ".join(
                f"{events:,} | {seconds:.2f} | {size:.0f}" for events, seconds, size in results
            )
            print(f"| {name} | {cells} | {results[1][1] / results[0][1]:.1f}x |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
