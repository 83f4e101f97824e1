"""A log's partitions in the scratch folder, with steps on them run by the workers."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeVar

from kg.execution.dask.scratch import Shelf
from kg.execution.dask.tasks import Cluster
from kg.log.eventlog import EventLog

T = TypeVar("T")

_EVENTS = 500_000  # in each partition of a log that was read in this process


class OnCluster:
    """The `Partitions` with these numbers on a shelf."""

    def __init__(self, cluster: Cluster, logs: Shelf[EventLog], numbers: Sequence[int]) -> None:
        self.sample = logs.get(numbers[0])
        self._cluster = cluster
        self._logs = logs
        self._numbers = numbers

    @classmethod
    def of(cls, log: EventLog, cluster: Cluster, *, partitions: int | None) -> Self:
        """Hand the workers a log that is in memory already."""
        logs = Shelf[EventLog](cluster.scratch, "log")
        parts = list(log.split(math.ceil(len(log) / partitions) if partitions else _EVENTS))
        for number, part in enumerate(parts):
            logs.put(number, part)
        return cls(cluster, logs, range(len(parts)))

    def map(self, step: Callable[[EventLog], T], title: str) -> Iterator[T]:
        return self._cluster.map(functools.partial(self._logs.apply, step), self._numbers, title)
