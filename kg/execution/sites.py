"""A log as disjoint sets of whole cases, so that one step serves one process and a cluster alike."""

import collections
import concurrent.futures
import os
from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from kg import progress
from kg.log.eventlog import EventLog

T = TypeVar("T")

SLICE = 1 << 16  # events: so many keep a step efficient, and what it makes of them small


class Partitions(Protocol):
    """Somewhere that holds a log's partitions and runs steps on them."""

    @property
    def sample(self) -> EventLog:
        """Some cases of the log: read the names and columns that all partitions share from it."""

    def map(self, step: Callable[[EventLog], T], title: str) -> Iterator[T]:
        """Each partition's result, always in the same order. `step` must be picklable and free to rerun."""


class InMemory:
    """A log in this process. Steps run on threads, since Arrow and NumPy release the GIL."""

    def __init__(self, log: EventLog, *, events: int = SLICE) -> None:
        self.sample = log
        self._parts = list(log.split(events))

    def map(self, step: Callable[[EventLog], T], title: str) -> Iterator[T]:
        threads = min(os.cpu_count() or 1, 8)
        with (
            progress.step(title, len(self._parts)) as advance,
            concurrent.futures.ThreadPoolExecutor(threads) as pool,
        ):
            # Running only a little ahead of the consumer bounds the memory that results hold.
            ahead: collections.deque[concurrent.futures.Future[T]] = collections.deque()
            for part in self._parts:
                ahead.append(pool.submit(step, part))
                ahead[-1].add_done_callback(lambda _: advance(1))
                if len(ahead) > threads:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
