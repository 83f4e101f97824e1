"""Whether one process can hold a log, judged before it is read.

The need is a lower bound and the supply an upper one, so that no log that would fit is refused.
"""

import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from kg import limits
from kg.files import File, readable
from kg.sources.registry import format_of

_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_PER_EVENT = 48  # bytes while events are sorted: four codes, a row number, two keys and the order
_ONCE_PER_EVENT = {"jsonl": (b"}\n", b"}\r\n"), "xes": (b"</event>",)}
_SHORTEST_EVENT = 16  # bytes of JSON or XML


def available() -> float:
    """The most bytes that this process could have, swap included. Only Linux says."""
    if sys.platform != "linux":
        return math.inf
    import resource

    sizes = dict(re.findall(r"(\w+): +(\d+) kB", Path("/proc/meminfo").read_text()))
    stated = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.exists()]
    memory = min([int(sizes["MemTotal"]) << 10, *(int(limit) for limit in stated if limit != "max")])
    addresses, _ = resource.getrlimit(resource.RLIMIT_AS)
    with_swap = memory + (int(sizes["SwapTotal"]) << 10)
    return with_swap if addresses == resource.RLIM_INFINITY else min(with_swap, addresses)


def cannot_fit(found: Sequence[File], room: float) -> bool:
    """Whether reading these files as one log surely takes more than so many bytes."""
    cells = events = 0
    sizes = list(map(_unpacked_size, found))
    worth_counting = sum(sizes) // _SHORTEST_EVENT * _PER_EVENT > room
    for file, size in zip(found, sizes, strict=True):
        with readable(file.name):
            kind = format_of(file)
            if kind == "delimited":  # its text is held whole, beside its cells and those of earlier files
                cells += _cell_bytes(file, size)
            elif kind == "parquet":
                from kg.sources import parquet

                events += parquet.row_count(file)
            elif kind in _ONCE_PER_EVENT and worth_counting:
                events += _count(file, _ONCE_PER_EVENT[kind], enough=room / _PER_EVENT - events)
            held_whole = kind == "delimited" or (kind == "jsonl" and file.gzipped)
            if max(cells + size * held_whole, events * _PER_EVENT) > room:
                return True
    return False


def _unpacked_size(file: File) -> int:
    """At least. Gzip ends with the size of its last member, modulo 4 GiB."""
    with readable(file.name), file.path.open("rb") as stream:
        if (size := file.path.stat().st_size) < 4 or not file.gzipped:
            return size
        stream.seek(size - 4)
        stated = int.from_bytes(stream.read(), "little")
    return max(size, stated) if stated <= limits.INFLATION * size else size


def _cell_bytes(file: File, size: int) -> int:
    """Doubled quotes shrink to half, and UTF-32 to a quarter. Spaces after separators may all go."""
    head = file.head()
    if re.search(rb"[,;\t|] ", head.partition(b"\n")[0]):
        return 0
    return size // (8 if b"\0" in head else 2)


def _count(file: File, marks: Sequence[bytes], *, enough: float) -> int:
    found = 0
    for block in file.blocks():
        if (found := found + sum(map(block.count, marks))) > enough:
            break
    return found
