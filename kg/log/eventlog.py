"""The columnar event log that every reader produces and every later step consumes."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg import arrays

if TYPE_CHECKING:
    from kg.log.objects import Objects

Datatype = Literal["string", "integer", "decimal", "double", "boolean", "dateTime"]
_Selection = slice | arrays.Ints


@dataclasses.dataclass(frozen=True)
class Coded:
    """A column of names as indices into the whole log's distinct names, which are in code-point order."""

    codes: NDArray[np.int32]  # -1 where the event has none
    names: pa.StringArray

    @classmethod
    def of(cls, text: arrays.Column, names: pa.StringArray | None = None) -> Self:
        own, names = arrays.encoded(text), arrays.distinct(text).sort() if names is None else names
        places = arrays.numpy(pc.index_in(own.dictionary, names), -1)
        return cls(np.append(places, np.int32(-1))[arrays.numpy(own.indices, -1)], names)

    @property
    def text(self) -> pa.DictionaryArray:
        return pa.DictionaryArray.from_arrays(arrays.codes(self.codes), self.names)


@dataclasses.dataclass(frozen=True)
class Attribute:
    """A further column. Values are valid lexical forms of the XSD datatype, and null where empty."""

    name: str
    datatype: Datatype
    values: pa.Array  # of strings, of dictionary-encoded strings, or of lists of strings


@dataclasses.dataclass(frozen=True)
class EventLog:
    """Whole cases, none of them empty, with each case's events adjacent and in order.

    It is a whole log or a partition of one. Partitions share their names, their attributes
    and the presence of each optional column.

    A log that has no cases holds each event as one, under the event's id. The traces of a type of object hold
    each object as one, and so an event may be in several.
    """

    case_ids: pa.StringArray
    case_copies: NDArray[np.int32]  # 0, or n for the n-th further XES trace with the same id
    offsets: NDArray[np.int64]  # case i holds the events offsets[i]:offsets[i + 1]
    activity: Coded
    originator: Coded
    lifecycle: Coded  # as spelt in the log
    mined: NDArray[np.bool_]  # False for the events that the lifecycle rule keeps out of mining
    time: pa.TimestampArray | None = None  # nanoseconds, in UTC or with no zone; never null
    start: pa.TimestampArray | None = None  # likewise, from a start column; null where the event has none
    # The minutes east of UTC of the clock that each time was written by. None where times have no zone.
    utc_offset: NDArray[np.int16] | None = None
    start_utc_offset: NDArray[np.int16] | None = None  # 0 where the event has no start
    event_attributes: tuple[Attribute, ...] = ()
    case_attributes: tuple[Attribute, ...] = ()
    unit: Literal["case", "event", "object"] = "case"  # what it holds as a case
    objects: "Objects | None" = None  # those of the whole log
    sequence: NDArray[np.int32] | None = None  # the number by which the objects know each event

    def __len__(self) -> int:
        return int(self.offsets[-1])

    @functools.cached_property
    def case(self) -> NDArray[np.int32]:
        """Each event's case, as an index into `case_ids`."""
        return np.repeat(np.arange(len(self.case_ids), dtype=np.int32), np.diff(self.offsets))

    @functools.cached_property
    def position(self) -> NDArray[np.int64]:
        """Each event's place in its case, from 1."""
        return np.arange(1, len(self) + 1) - self.offsets[self.case]

    def split(self, events: int | None) -> Iterator["EventLog"]:
        """Partitions of about so many events, or one of all, that share this log's memory."""
        cuts = np.searchsorted(self.offsets, np.arange(0, len(self), events or len(self) or 1))
        bounds = np.unique(np.append(cuts, len(self.case_ids)))
        for first, last in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
            rows = slice(int(self.offsets[first]), int(self.offsets[last]))
            yield self._select(slice(first, last), rows, self.offsets[first : last + 1] - rows.start)

    def take(self, cases: arrays.Ints) -> "EventLog":
        """Some cases, in the order given."""
        return self._select(cases, self.rows_of(cases), np.append(0, np.cumsum(np.diff(self.offsets)[cases])))

    def rows_of(self, cases: arrays.Ints) -> arrays.Ints:
        """The events of some cases."""
        return arrays.ranges(self.offsets[cases], np.diff(self.offsets)[cases])

    def at(self, rows: arrays.Ints) -> "EventLog":
        """Some events, in the order given, and as yet in no case."""
        return self._select(slice(0), rows, self.offsets[:1])

    def keys(self, cases: arrays.Ints, positions: arrays.Ints) -> pa.StructArray:
        """What identifies the events at these places, in any partitioning."""
        columns = self.case_ids.take(cases), self.case_copies[cases], positions
        return pa.StructArray.from_arrays(columns, ["case_id", "case_copy", "position"])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Partitions of one log, end to end."""
        columns = {
            name: _joined([getattr(part, name) for part in parts]) for name in (*_OF_CASES, *_OF_EVENTS)
        }
        sizes = np.concatenate([np.diff(part.offsets) for part in parts])
        return dataclasses.replace(parts[0], offsets=np.append(0, np.cumsum(sizes)), **columns)

    def _select(self, cases: _Selection, rows: _Selection, offsets: NDArray[np.int64]) -> "EventLog":
        columns = {name: _selected(getattr(self, name), cases) for name in _OF_CASES}
        columns |= {name: _selected(getattr(self, name), rows) for name in _OF_EVENTS}
        return dataclasses.replace(self, offsets=offsets, **columns)


_OF_CASES = ("case_ids", "case_copies", "case_attributes")
_OF_ALL = ("offsets", "unit", "objects")
_OF_EVENTS = [
    field.name for field in dataclasses.fields(EventLog) if field.name not in (*_OF_CASES, *_OF_ALL)
]


def _selected(column: Any, rows: _Selection) -> Any:
    if isinstance(column, tuple):
        return tuple(dataclasses.replace(one, values=_selected(one.values, rows)) for one in column)
    if isinstance(column, Coded):
        return Coded(column.codes[rows], column.names)
    if isinstance(column, pa.Array) and not isinstance(rows, slice):
        return column.take(rows)
    return None if column is None else column[rows]


def _joined(pieces: list[Any]) -> Any:
    if isinstance(first := pieces[0], tuple):
        values = (_joined([one.values for one in same]) for same in zip(*pieces, strict=True))
        return tuple(dataclasses.replace(one, values=own) for one, own in zip(first, values, strict=True))
    if isinstance(first, Coded):
        return Coded(np.concatenate([piece.codes for piece in pieces]), first.names)
    if isinstance(first, pa.Array):
        return pa.concat_arrays(pieces)
    return None if first is None else np.concatenate(pieces)
