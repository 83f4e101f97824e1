"""The wall time and the peak memory of a command, with all its child processes."""

import contextlib
import dataclasses
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

KG = [Path(sys.executable).with_name("kg")]


@dataclasses.dataclass(frozen=True, order=True)
class Measured:
    seconds: float
    cpu_seconds: float
    megabytes: float  # the greatest sum of resident sets, sampled ten times a second

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s" + (f", {self.megabytes:,.0f} MB" if self.seconds >= 1 else "")


def measure(command: Sequence[object]) -> Measured:
    sizes, done = [0], threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            with contextlib.suppress(psutil.Error):  # a process has just ended
                parent = psutil.Process(process.pid)
                sizes.append(sum(p.memory_info().rss for p in (parent, *parent.children(recursive=True))))

    with tempfile.TemporaryFile("w+") as errors:
        began, cpu_before = time.perf_counter(), cpu_of_children()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        threading.Thread(target=sample, daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - began
        done.set()
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-3000:]}")
    return Measured(seconds, cpu_of_children() - cpu_before, max(sizes) / 1e6)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best(command: Sequence[object], runs: int, before: Callable[[], None] = lambda: None) -> Measured:
    measured = []
    for _ in range(runs):
        before()
        measured.append(measure(command))
    return min(measured)
