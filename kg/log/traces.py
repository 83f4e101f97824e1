"""The traces of a partition: the events that take part in mining, and when each of them began."""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa

from kg.analyses.tally import Ints, Mask, places, run_starts
from kg.arrays import numpy
from kg.log.eventlog import EventLog

NONE = -1  # no activity, no originator or no cluster
UNKNOWN = np.iinfo(np.int64).min  # no instant


@dataclasses.dataclass(frozen=True)
class Traces:
    """Columns with a row per mined event. Instants are in nanoseconds, and None in a log without times."""

    log: EventLog
    rows: Ints  # where the events stand in the log
    case: Ints
    opens: Mask  # the first mined event of its case
    activity: Ints
    originator: Ints
    end: Ints | None
    start: Ints | None  # UNKNOWN where the log does not say

    @classmethod
    def of(cls, log: EventLog) -> Self:
        rows = np.flatnonzero(log.mined)
        case = log.case[rows]
        opens = np.zeros(len(rows), np.bool_)
        opens[run_starts(case)] = True
        end, start = (None, None) if log.time is None else (instants(log.time)[rows], _starts(log)[rows])
        return cls(log, rows, case, opens, log.activity.codes[rows], log.originator.codes[rows], end, start)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def closes(self) -> Mask:
        return np.roll(self.opens, -1)

    def previous(self, column: Ints) -> Ints:
        """The column's value at the event before, and NONE at a case's first."""
        return np.where(self.opens, NONE, np.roll(column, 1))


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
    """The rows of start events and of their complete events: first in, first out per case and activity."""
    effects = [{"start": 1, "complete": -1}.get(name.lower(), 0) for name in log.lifecycle.names.to_pylist()]
    if 1 not in effects:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    effect = np.array([*effects, 0])[log.lifecycle.codes]
    rows = np.flatnonzero(effect)
    queue = log.case[rows].astype(np.int64) * len(log.activity.names) + log.activity.codes[rows]
    order = np.argsort(queue, stable=True)
    rows, queue, effect = rows[order], queue[order], effect[rows[order]]

    # A complete event finds its queue empty just when it takes the balance to a new low. Sinking each
    # queue below all earlier ones lets one running minimum serve them all.
    balance = np.cumsum(effect) - np.cumsum(places(queue) == 0) * (len(rows) + 1)
    lowest_before = np.minimum.accumulate(balance - effect)
    served = (effect < 0) & (balance >= lowest_before)
    waiting = np.flatnonzero(effect > 0)
    turn = np.searchsorted(queue[waiting], queue[served]) + places(queue[served])
    return rows[waiting[turn]], rows[served]
