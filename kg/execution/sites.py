"""Where the parts of a log rest and steps run on them, so that one code serves a process and a cluster."""

import collections
import concurrent.futures
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import pyarrow as pa

from kg import progress

T = TypeVar("T", covariant=True)
Item = TypeVar("Item")
New = TypeVar("New")
Outcome = TypeVar("Outcome")

SLICE = 1 << 16  # events: so many keep a step efficient, and what it makes of them small


class Parts(Protocol[T]):
    """Values in a fixed order, in which outcomes come too. A step must be free to rerun elsewhere."""

    @property
    def first(self) -> T: ...

    def map(self, step: Callable[[T], Outcome], title: str) -> Iterator[Outcome]:
        """Look at each value."""

    def seen_as(self, change: Callable[[T], New]) -> "Parts[New]":
        """Other values to look at, each made of one of these."""

    def replace(
        self, step: Callable[[T], tuple[Iterable[New], Outcome]], title: str, *, are_small: bool = False
    ) -> "tuple[Parts[New], list[Outcome]]":
        """Give each value up for any number of new ones, which stay where they are made.

        If they `are_small`, one process may work on several at once.
        """

    def regroup(
        self, step: Callable[[T, int], tuple[pa.Table, Outcome]], title: str, *, by: str, size: int
    ) -> "tuple[Parts[pa.Table], list[Outcome]]":
        """Give each value, which the step gets with its number, up for rows: `size` bytes in all.

        Rows that agree in the column `by` end in one part.
        """


class Site(Protocol):
    @property
    def scratch(self) -> Path | None:
        """The folder through which steps hand on their work, if they run in other processes."""

    @property
    def unpacking(self) -> Path | None:
        """A folder for what a step unpacks, where files are divided and their text may lie open."""

    def piece_size(self, files: Sequence[Path]) -> int | None:
        """Into pieces of how many bytes to divide these files, which steps are about to read."""

    def part_size(self, events: int) -> int | None:
        """Into parts of how many events to divide a log of so many that is in this process."""

    def hold(self, values: Iterable[Item]) -> Parts[Item]: ...


@dataclasses.dataclass(frozen=True)
class InProcess:
    slice: int | None = 2 * SLICE  # with no worker's limit to keep, larger parts share the cost of a step
    scratch = unpacking = None

    def piece_size(self, files: Sequence[Path]) -> None:
        return None

    def part_size(self, events: int) -> int | None:
        return self.slice

    def hold(self, values: Iterable[Item]) -> Parts[Item]:
        return InMemory(values)


class InMemory(Parts[Item]):
    def __init__(self, values: Iterable[Item]) -> None:
        self._values = list(values)

    @property
    def first(self) -> Item:
        return self._values[0]

    def map(self, step: Callable[[Item], Outcome], title: str) -> Iterator[Outcome]:
        return self._on_threads(step, self._values, title)

    def _on_threads(
        self, step: Callable[[Item], Outcome], values: Iterable[Item], title: str
    ) -> Iterator[Outcome]:
        """Arrow and NumPy release the GIL."""
        threads = min(os.cpu_count() or 1, 8)
        with (
            progress.step(title, len(self._values)) as advance,
            concurrent.futures.ThreadPoolExecutor(threads) as pool,
        ):
            # Running only a little ahead of the consumer bounds the memory that outcomes hold.
            ahead: collections.deque[concurrent.futures.Future[Outcome]] = collections.deque()
            for value in values:
                ahead.append(pool.submit(step, value))
                ahead[-1].add_done_callback(lambda _: advance(1))
                if len(ahead) > threads:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def seen_as(self, change: Callable[[Item], New]) -> Parts[New]:
        return InMemory(self.map(change, "Reading the traces"))

    def replace(
        self, step: Callable[[Item], tuple[Iterable[New], Outcome]], title: str, *, are_small: bool = False
    ) -> tuple[Parts[New], list[Outcome]]:
        """Large ones go one at a time, so that a value's memory is free before the next one needs more."""
        if are_small:
            done = [*self._on_threads(step, (self._values.pop(0) for _ in range(len(self._values))), title)]
            return InMemory(new for values, _ in done for new in values), [outcome for _, outcome in done]
        made: list[New] = []
        outcomes = []
        with progress.step(title, len(self._values)) as advance:
            while self._values:
                values, outcome = step(self._values.pop(0))
                made += values
                outcomes.append(outcome)
                advance(1)
        return InMemory(made), outcomes

    def regroup(
        self, step: Callable[[Item, int], tuple[pa.Table, Outcome]], title: str, *, by: str, size: int
    ) -> tuple[Parts[pa.Table], list[Outcome]]:
        numbers = iter(range(len(self._values)))
        _, made = self.replace(lambda value: ((), step(value, next(numbers))), title)
        tables, outcomes = zip(*made, strict=True)
        return InMemory([pa.concat_tables(tables)]), list(outcomes)
