"""Time per event and peak memory of `kg build --workers`, on synthetic logs of two sizes.

python -m benchmarks.scale

It needs about 9 GB of disk, which it frees again. The exit status is 1 if a target is missed.
"""

import argparse
import contextlib
import dataclasses
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import kg
from benchmarks.synthetic import write_csv

MOST_BYTES = 4e9
MOST_SLOWDOWN = 1.5


@dataclasses.dataclass(frozen=True)
class Run:
    events: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # resident, of the build and all its workers at one moment
    log_bytes: int
    output_bytes: int

    def __str__(self) -> str:
        return (
            f"| {self.events:,} | {self.seconds:.1f} s | {self.seconds / self.events * 1e6:.2f} µs "
            f"| {self.cpu_seconds / self.events * 1e6:.2f} µs | {self.peak_bytes / 1e9:.2f} GB "
            f"| {self.log_bytes / 1e9:.2f} GB | {self.output_bytes / 1e9:.2f} GB |"
        )


def measure(events: int, folder: Path, flags: list[str]) -> Run:
    log, output = folder / "insurance.csv", folder / "out"
    write_csv(log, events=events)
    command = [sys.executable, "-m", "kg", "build", str(log), "-o", str(output), *flags]
    began, cpu_before, peak = time.perf_counter(), _cpu_of_children(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as build:
        while build.poll() is None:
            peak = max(peak, _resident(build))
            time.sleep(0.05)
    seconds, cpu = time.perf_counter() - began, _cpu_of_children() - cpu_before
    if build.returncode:
        sys.exit(f"The build of {events:,} events ended with status {build.returncode}.")
    if (built := kg.open(output).query("summary")["events"][0]) != events:
        sys.exit(f"The build has {built:,} events of {events:,}.")
    written = sum(path.stat().st_size for path in output.rglob("*"))
    return Run(events, seconds, cpu, peak, log.stat().st_size, written)


def _resident(root: psutil.Process) -> int:
    """Pages that processes share count once for each, so this errs on the high side."""
    total = 0
    for process in (root, *root.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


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
    runs = []
    for events in sorted(arguments.events):
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            runs.append(measure(events, Path(folder), flags))
        print(runs[-1], flush=True)

    small, large = runs[0], runs[-1]
    slowdown = (large.seconds / large.events) / (small.seconds / small.events)
    peak = max(run.peak_bytes for run in runs)
    print(f"\nTime per event, largest log to smallest: {slowdown:.2f}x (target: at most {MOST_SLOWDOWN}x)")
    print(f"Peak memory of all processes: {peak / 1e9:.2f} GB (target: at most {MOST_BYTES / 1e9:.0f} GB)")
    sys.exit(slowdown > MOST_SLOWDOWN or peak > MOST_BYTES)


if __name__ == "__main__":
    main()
