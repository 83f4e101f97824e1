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

    @property
    def scratch(self) -> Path:
        return self.workers.scratch

    @property
    def unpacking(self) -> Path | None:
        return None if self.workers.key else self.scratch

    def piece_size(self, files: Sequence[Path]) -> int:
        self.workers.require(files)
        stored = sum(file.stat().st_size for file in files)
        return min(self.workers.share, stored // (self.partitions or 1) + 1)

    def part_size(self, events: int) -> int:
        return math.ceil(events / self.partitions) if self.partitions else _EVENTS

    def hold(self, values: Iterable[Item]) -> Parts[Item]:
        return self.shelved(_put(_new_name(self.scratch), values, self.workers.key))

    def shelved(self, files: Sequence[Path]) -> Parts[Any]:
        return _Shelved(self, partial(scratch.get, key=self.workers.key), files, files)


@dataclasses.dataclass(frozen=True)
class _Shelved(Parts[Item]):
    site: OnDask
    load: Callable[[Any], Item]
    places: Sequence[Any]  # what `load` takes to give each value
    files: Sequence[Path]  # of no use once the values are given up

    @cached_property
    def first(self) -> Item:
        return self.load(self.places[0])

    def map(self, step: Callable[[Item], Outcome], title: str) -> Iterator[Outcome]:
        load = self.load  # a task takes along all that it refers to, and `self` holds the client
        return self.site.workers.map(lambda place: step(load(place)), self.places, title)

    def seen_as(self, change: Callable[[Item], New]) -> Parts[New]:
        load = self.load
        return _Shelved(self.site, lambda place: change(load(place)), self.places, ())

    def replace(
        self, step: Callable[[Item], tuple[Iterable[New], Outcome]], title: str, *, are_small: bool = False
    ) -> tuple[Parts[New], list[Outcome]]:
        key = self.site.workers.key

        def task(value: Item, _: int, name: Path) -> tuple[list[Path], Outcome]:
            values, outcome = step(value)
            return _put(name, values, key), outcome

        files, outcomes = self._give_up(task, title)
        return self.site.shelved(files), outcomes

    def regroup(
        self, step: Callable[[Item, int], tuple[pa.Table, Outcome]], title: str, *, by: str, size: int
    ) -> tuple[Parts[pa.Table], list[Outcome]]:
        count = self.site.partitions or math.ceil(size / self.site.workers.share)
        key = self.site.workers.key

        def task(value: Item, number: int, name: Path) -> tuple[list[Path], Outcome]:
            rows, outcome = step(value, number)
            shuffle.deal(rows, by, count, name, key)
            return [name], outcome

        files, outcomes = self._give_up(task, title)
        return _Shelved(self.site, partial(shuffle.collect, files, key=key), range(count), files), outcomes

    def _give_up(
        self, task: Callable[[Item, int, Path], tuple[list[Path], Outcome]], title: str
    ) -> tuple[list[Path], list[Outcome]]:
        """Each task gets a value, its number, and a name for what it writes, the same if it reruns."""
        load, items = (
            self.load,
            [(one, at, _new_name(self.site.scratch)) for at, one in enumerate(self.places)],
        )
        done = list(self.site.workers.map(lambda item: task(load(item[0]), *item[1:]), items, title))
        for file in self.files:
            file.unlink()
        return [file for files, _ in done for file in files], [outcome for _, outcome in done]


def _new_name(folder: Path) -> Path:
    return folder / f"part-{secrets.token_hex(8)}"


def _put(name: Path, values: Iterable[object], key: bytes | None) -> list[Path]:
    return [scratch.put(name.with_suffix(f".{number}"), value, key) for number, value in enumerate(values)]
