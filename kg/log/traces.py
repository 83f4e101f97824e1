"""The traces of a partition: the events that take part in mining, and when each of them began."""

import functools

import numpy as np
import pyarrow as pa

from kg.arrays import Ints, Mask, changes, numpy, places
from kg.log.eventlog import EventLog
from kg.log.lifecycle import Stage, stages

NONE = -1  # no activity, no originator or no cluster
UNKNOWN = np.iinfo(np.int64).min  # no instant


class Traces:
    """Columns with a row per mined event. Instants are in nanoseconds, and None in a log without times."""

    def __init__(self, log: EventLog) -> None:
        self.log = log
        self.rows = np.flatnonzero(log.mined)  # where the events stand in the log
        self.case = self._mined(log.case)
        self.opens = changes(self.case)  # the first mined event of its case
        self.activity = self._mined(log.activity.codes)
        self.originator = self._mined(log.originator.codes)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def closes(self) -> Mask:
        return np.roll(self.opens, -1)

    @functools.cached_property
    def end(self) -> Ints | None:
        return None if self.log.time is None else self._mined(instants(self.log.time))

    @functools.cached_property
    def start(self) -> Ints | None:
        """UNKNOWN where the log does not say."""
        return None if self.log.time is None else self._mined(_starts(self.log))

    def previous(self, column: Ints) -> Ints:
        """The column's value at the event before, and NONE at a case's first."""
        return np.where(self.opens, NONE, np.roll(column, 1))

    @functools.cached_property
    def distinct(self) -> Mask:
        """False where an earlier trace has the same event, as the traces of objects may."""
        return self.once(np.ones(len(self), np.bool_), back=0)

    @functools.cached_property
    def steps(self) -> Mask:
        """The rows that follow another in their trace, once for each pair of events."""
        return self.once(~self.opens, back=1)

    def once(self, rows: Mask, *, back: int) -> Mask:
        """Of the rows that have the same event, and the same event so many rows back, only the first."""
        if self.log.unit != "object" or self.log.sequence is None:
            return rows
        event, chosen = self._mined(self.log.sequence).astype(np.int64), np.flatnonzero(rows)
        firsts = np.zeros(len(self), np.bool_)
        firsts[chosen[np.unique(event[chosen - back] << 32 | event[chosen], return_index=True)[1]]] = True
        return firsts

    def position(self, rows: Ints) -> Ints:
        """In the case, from 1, among all its events."""
        return self.rows[rows] - self.log.offsets[self.case[rows]] + 1

    def keys(self, rows: Ints) -> pa.StructArray:
        """What identifies these events in the log, whichever trace they are seen in."""
        if self.log.objects and self.log.sequence is not None:
            return self.log.objects.events.take(self.log.sequence[self.rows[rows]])
        return self.log.keys(self.case[rows], self.position(rows))

    def _mined(self, column: Ints) -> Ints:
        return column if len(self.rows) == len(column) else column[self.rows]


def instants(times: pa.TimestampArray) -> Ints:
    return numpy(times.cast(pa.int64()), UNKNOWN)


def _starts(log: EventLog) -> Ints:
    """When each event began: by the start column, or else by its lifecycle start event."""
    time = instants(log.time)
    start = np.full(len(log), UNKNOWN)
    begun, completed = _paired(log)
    start[completed] = time[begun]
    if log.start is not None:
        stated = instants(log.start)
        start = np.where(stated == UNKNOWN, start, stated)
    return np.where(start > time, UNKNOWN, start)


def _paired(log: EventLog) -> tuple[Ints, Ints]:
    """The rows of start events and of their complete events: first in, first out per case and activity.

    An abort ends a start too. So does a skip or withdrawal that a new start follows; any other may be
    that of a further offer of the same work.
    """
    stage = stages(log.lifecycle.text)
    if Stage.START not in stage:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    rows = np.flatnonzero((stage != Stage.OTHER) & (stage != Stage.PENDING))
    queue = log.case[rows].astype(np.int64) * len(log.activity.names) + log.activity.codes[rows]
    order = np.argsort(queue, stable=True)
    rows, queue, stage = rows[order], queue[order], stage[rows[order]]
    effect = np.where(stage == Stage.START, 1, -1)
    effect[(stage == Stage.SKIPPED) & (np.roll(stage, -1) != Stage.START)] = 0

    # Count +1 for a start and -1 for a complete. A complete that takes the sum to a new low has no start to
    # pair with: in "start, complete, complete" the sums are 1, 0, -1. Each queue's sums are shifted below all
    # those before it, so that the lowest sum so far is always that of its own queue.
    balance = np.cumsum(effect) - np.cumsum(places(queue) == 0) * (len(rows) + 1)
    lowest_before = np.minimum.accumulate(balance - effect)
    served = (effect < 0) & (balance >= lowest_before)
    waiting = np.flatnonzero(effect > 0)
    turn = np.searchsorted(queue[waiting], queue[served]) + places(queue[served])
    completed = stage[served] == Stage.COMPLETE
    return rows[waiting[turn]][completed], rows[served][completed]
