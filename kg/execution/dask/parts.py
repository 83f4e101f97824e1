"""The `Site` of a Dask cluster. Parts rest in the scratch folder, and workers run the steps on them."""

import dataclasses
import math
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from kg.execution.dask import scratch, shuffle
from kg.execution.dask.tasks import Workers
from kg.execution.sites import Item, New, Outcome, Parts

_EVENTS = 500_000  # in each partition of a log that was read in one process


@dataclasses.dataclass(frozen=True)
class OnDask:
    workers: Workers
    partitions: int | None  # as many as the user asked for
    slice = None

    @property
    def scratch(self) -> Path:
        return self.workers.scratch

    def piece_size(self, files: Sequence[Path]) -> int:
        self.workers.require(files)
        stored = sum(file.stat().st_size for file in files)
        return (
            min(self.workers.share, stored // self.partitions + 1) if self.partitions else self.workers.share
        )

    def part_size(self, events: int) -> int:
        return math.ceil(events / self.partitions) if self.partitions else _EVENTS

    def hold(self, values: Iterable[Item]) -> Parts[Item]:
        files = _put(_new_name(self.scratch), values)
        return _Shelved(self, scratch.get, files, files)


@dataclasses.dataclass(frozen=True)
class _Shelved(Parts[Item]):
    site: OnDask
    load: Callable[[Any], Item]
    keys: Sequence[Any]  # what `load` takes to give each value
    files: Sequence[Path]  # of no use once the values are given up

    @cached_property
    def first(self) -> Item:
        return self.load(self.keys[0])

    def map(self, step: Callable[[Item], Outcome], title: str) -> Iterator[Outcome]:
        return self.site.workers.map(partial(_look, self.load, step), self.keys, title)

    def replace(
        self, step: Callable[[Item], tuple[Iterable[New], Outcome]], title: str
    ) -> tuple[Parts[New], list[Outcome]]:
        made, outcomes = zip(*self._give_up(partial(_replace, self.load, step), title), strict=True)
        files = [file for of_one in made for file in of_one]
        return _Shelved(self.site, scratch.get, files, files), list(outcomes)

    def regroup(
        self, step: Callable[[Item, int], tuple[pa.Table, Outcome]], title: str, *, by: str, size: int
    ) -> tuple[Parts[pa.Table], list[Outcome]]:
        count = self.site.partitions or math.ceil(size / self.site.workers.share)
        files, outcomes = zip(*self._give_up(partial(_deal, self.load, step, by, count), title), strict=True)
        return _Shelved(self.site, partial(shuffle.collect, files), range(count), files), list(outcomes)

    def _give_up(self, task: Callable[[tuple[int, Any, Path]], Outcome], title: str) -> list[Outcome]:
        """Each task gets a value's number and key, and a name for what it writes, the same if it reruns."""
        items = [(number, key, _new_name(self.site.scratch)) for number, key in enumerate(self.keys)]
        outcomes = list(self.site.workers.map(task, items, title))
        for file in self.files:
            file.unlink()
        return outcomes


def _new_name(folder: Path) -> Path:
    return folder / f"part-{secrets.token_hex(8)}"


def _put(name: Path, values: Iterable[object]) -> list[Path]:
    return [scratch.put(name.with_suffix(f".{number}"), value) for number, value in enumerate(values)]


def _look(load: Callable[[Any], Item], step: Callable[[Item], Outcome], key: Any) -> Outcome:
    return step(load(key))


def _replace(
    load: Callable[[Any], Item],
    step: Callable[[Item], tuple[Iterable[New], Outcome]],
    item: tuple[int, Any, Path],
) -> tuple[list[Path], Outcome]:
    _, key, name = item
    values, outcome = step(load(key))
    return _put(name, values), outcome


def _deal(
    load: Callable[[Any], Item],
    step: Callable[[Item, int], tuple[pa.Table, Outcome]],
    by: str,
    count: int,
    item: tuple[int, Any, Path],
) -> tuple[Path, Outcome]:
    number, key, name = item
    rows, outcome = step(load(key), number)
    shuffle.deal(rows, by, count, name)
    return name, outcome
