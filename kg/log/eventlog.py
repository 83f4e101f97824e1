"""The columnar event log that every reader produces and every later step consumes."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg import arrays

Datatype = Literal["string", "integer", "decimal", "double", "boolean", "dateTime"]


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

    def __getitem__(self, rows: slice) -> Self:
        return dataclasses.replace(self, codes=self.codes[rows])


@dataclasses.dataclass(frozen=True)
class Attribute:
    """A further column. Values are valid lexical forms of the XSD datatype, and null where empty."""

    name: str
    datatype: Datatype
    values: pa.Array  # of strings, of dictionary-encoded strings, or of lists of strings

    def __getitem__(self, rows: slice) -> Self:
        return dataclasses.replace(self, values=self.values[rows])


@dataclasses.dataclass(frozen=True)
class EventLog:
    """Whole cases, none of them empty, with each case's events adjacent and in order.

    It is a whole log or a partition of one. Partitions share their names, their attributes
    and the presence of each optional column.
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
            cases, rows = slice(first, last), slice(int(self.offsets[first]), int(self.offsets[last]))
            yield EventLog(
                case_ids=self.case_ids[cases],
                case_copies=self.case_copies[cases],
                offsets=self.offsets[first : last + 1] - rows.start,
                activity=self.activity[rows],
                originator=self.originator[rows],
                lifecycle=self.lifecycle[rows],
                mined=self.mined[rows],
                time=None if self.time is None else self.time[rows],
                start=None if self.start is None else self.start[rows],
                utc_offset=None if self.utc_offset is None else self.utc_offset[rows],
                start_utc_offset=None if self.start_utc_offset is None else self.start_utc_offset[rows],
                event_attributes=tuple(attribute[rows] for attribute in self.event_attributes),
                case_attributes=tuple(attribute[cases] for attribute in self.case_attributes),
            )
