"""Time per event and peak memory of `kg build --workers`, on synthetic logs of two sizes.

python -m benchmarks.scale

It needs about 9 GB of disk, which it frees again. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import kg
from benchmarks.measure import KG, Measured, measure
from benchmarks.synthetic import insurance_chunks, write_csv

MOST_BYTES = 4e9
MOST_SLOWDOWN = 1.5


def build(events: int, folder: Path, flags: list[str]) -> Measured:
    """Print the row of one build, after checking that it has every event."""
    log, output = folder / "insurance.csv", folder / "out"
    write_csv(log, insurance_chunks(events))
    run = measure([*KG, "build", log, "-o", output, *flags])
    if (built := kg.open(output).query("summary")["events"][0]) != events:
        sys.exit(f"The build has {built:,} events of {events:,}.")
    written = sum(path.stat().st_size for path in output.rglob("*"))
    print(
        f"| {events:,} | {run.seconds:.1f} s | {run.seconds / events * 1e6:.2f} µs "
        f"| {run.cpu_seconds / events * 1e6:.2f} µs | {run.megabytes / 1e3:.2f} GB "
        f"| {log.stat().st_size / 1e9:.2f} GB | {written / 1e9:.2f} GB |",
        flush=True,
    )
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, nargs="+", default=[2_400_000, 24_000_000])
    parser.add_argument("--workers", default="2")
    parser.add_argument("--memory-limit", default="1500MB")
    parser.add_argument("--folder", type=Path, help="where to work (default: the temporary folder)")
    arguments = parser.parse_args()
    flags = ["--workers", arguments.workers, "--memory-limit", arguments.memory_limit]

    print("| Events | Time | Per event | CPU per event | Peak memory | CSV | Output |")
    print("|---:|---:|---:|---:|---:|---:|---:|")
    runs = {}
    for events in arguments.events:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            runs[events] = build(events, Path(folder), flags)

    small, large = min(runs), max(runs)
    slowdown = (runs[large].seconds / large) / (runs[small].seconds / small)
    peak = 1e6 * max(run.megabytes for run in runs.values())
    print(f"\nTime per event, largest log to smallest: {slowdown:.2f}x (target: at most {MOST_SLOWDOWN}x)")
    print(f"Peak memory of all processes: {peak / 1e9:.2f} GB (target: at most {MOST_BYTES / 1e9:.0f} GB)")
    sys.exit(slowdown > MOST_SLOWDOWN or peak > MOST_BYTES)


if __name__ == "__main__":
    main()
