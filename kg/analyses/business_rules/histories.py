"""Some cases as rules read them: mined events, found by their activity, with the values known at each."""

import dataclasses
import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.analyses.business_rules.rule import DAY, MINUTE
from kg.arrays import Floats, Ints, Mask
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.traces import NONE, Traces

SECOND = 10**9

_NO_ROWS = np.zeros(0, np.int64)


@dataclasses.dataclass(frozen=True)
class Values:
    """An attribute at each mined event. Its codes index its `names`, and NONE stands for no value."""

    names: pa.StringArray
    own: Ints  # the value that the event records
    before: Ints  # the case's, or else the last that an earlier event recorded
    is_number: bool
    of_case: bool

    @functools.cached_property
    def after(self) -> Ints:
        return np.where(self.own == NONE, self.before, self.own)

    @property
    def changes(self) -> Mask:
        """The events that record another value than was known. 1.0 is 1.00."""
        rows = np.flatnonzero((self.own != self.before) & (self.own != NONE) & (self.before != NONE))
        found = np.zeros(len(self.own), np.bool_)
        found[rows] = self.numbers[self.own[rows]] != self.numbers[self.before[rows]]
        return found

    @functools.cached_property
    def numbers(self) -> Floats:
        """By code, with NaN for NONE and for text."""
        known = arrays.numpy(self.names.cast(pa.float64())) if self.is_number else [np.nan] * len(self.names)
        return np.append(known, np.nan)


class Histories(Traces):
    """A *row* is the number of a mined event. Rows that are given or returned ascend."""

    def __init__(self, log: EventLog) -> None:
        super().__init__(log)
        self.labels: list[str] = log.activity.names.to_pylist()
        self.firsts, self.lasts = np.flatnonzero(self.opens), np.flatnonzero(self.closes)
        self._rows = dict(zip(self.labels, arrays.groups(self.activity, len(self.labels)), strict=True))
        self._values: dict[str, Values] = {}

    def of(self, *labels: str) -> Ints:
        """The rows of these activities."""
        rows = [self._rows.get(label, _NO_ROWS) for label in dict.fromkeys(labels)]
        return rows[0] if len(rows) == 1 else np.sort(np.concatenate(rows), stable=True)

    def cases(self, rows: Ints) -> int:
        """In how many cases these rows are."""
        return int(np.count_nonzero(arrays.changes(self.case[rows])))

    def first_of_each_case(self, rows: Ints) -> Ints:
        return rows[arrays.changes(self.case[rows])]

    def latest(self, among: Ints, rows: Ints) -> Ints:
        """For each row, the last of some others that is before it in its case, or NONE."""
        return self._in_case(np.append(among, NONE)[np.searchsorted(among, rows) - 1], rows)

    def soonest(self, among: Ints, rows: Ints) -> Ints:
        """For each row, the first of some others that is after it in its case, or NONE."""
        return self._in_case(np.append(among, NONE)[np.searchsorted(among, rows, "right")], rows)

    def count(self, among: Ints, rows: Ints) -> Ints:
        """For each row, how many of some others are in its case."""
        return np.bincount(self.case[among], minlength=len(self.log.case_ids))[self.case[rows]]

    def involved(self, of_type: str, rows: Ints) -> Ints:
        """For each row, how many objects of a type its event has."""
        if not self.log.objects or self.log.sequence is None:
            return np.zeros(len(rows), np.int32)
        return self.log.objects.involved(of_type)[self.log.sequence[self.rows[rows]]]

    def spans(self, first: str, second: str) -> tuple[Ints, Ints]:
        """The rows of each `first` and of the `second` after it, with neither in between, if timed."""
        rows = _NO_ROWS if self.end is None else self.of(second)
        since = self.latest(self.of(first), rows)
        is_next = (since != NONE) & (since >= np.append(NONE, rows[:-1]))
        return since[is_next], rows[is_next]

    def waits(self, since: Ints, until: Ints, *, calendar: bool) -> Ints:
        """Nanoseconds. They are whole days if by the `calendar`, and from midnight to midnight."""
        if self.end is None:
            return _NO_ROWS
        day, start, end = DAY * SECOND, self._clock[since], self._clock[until]
        elapsed = self.end[until] - self.end[since]
        return np.where(
            calendar | (start + end == 0), (elapsed + start - end + day // 2) // day * day, elapsed
        )

    @functools.cached_property
    def attributes(self) -> dict[str, Attribute]:
        """Those with a single value at a time."""
        both = self.log.event_attributes + self.log.case_attributes
        return {one.name: one for one in both if not pa.types.is_list(one.values.type)}

    def values(self, name: str) -> Values:
        """An attribute that the log lacks has no value anywhere."""
        if name not in self._values:
            absent = Attribute(name, "string", pa.nulls(len(self.log), pa.string()))
            self._values[name] = self._read(self.attributes.get(name, absent))
        return self._values[name]

    def _read(self, attribute: Attribute) -> Values:
        coded, is_number = Coded.of(attribute.values), attribute.datatype in ("integer", "decimal", "double")
        if any(attribute is one for one in self.log.case_attributes):
            none = np.broadcast_to(np.int32(NONE), len(self))
            return Values(coded.names, none, coded.codes[self.case], is_number, of_case=True)
        own = self._mined(coded.codes)
        setter = np.maximum.accumulate(np.where((own != NONE) | self.opens, np.arange(len(self)), 0))
        return Values(coded.names, own, self.previous(own[setter]), is_number, of_case=False)

    @functools.cached_property
    def _clock(self) -> Ints:
        """The nanoseconds since midnight, where the event took place."""
        assert self.end is not None
        east = 0 if self.log.utc_offset is None else self._mined(self.log.utc_offset).astype(np.int64)
        return (self.end + east * MINUTE * SECOND) % (DAY * SECOND)

    def _in_case(self, found: Ints, rows: Ints) -> Ints:
        return np.where(self.case[found] == self.case[rows], found, NONE)


def listed(names: pa.StringArray, among: tuple[str, ...]) -> Mask:
    """By code, whether a name is on a list. NONE is not."""
    return np.append(arrays.numpy(pc.is_in(names, arrays.strings(among))), False)
