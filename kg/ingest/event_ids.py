"""The events of a table without cases: what they are called, and which rows are one."""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Ints
from kg.ingest.id_columns import IdColumns
from kg.ingest.rows import ROW
from kg.ingest.usual_names import EVENT_IDS
from kg.log.eventlog import Attribute, EventLog
from kg.log.relations import distinct_pairs
from kg.log.traces import instants
from kg.sources.raw import plain


@dataclasses.dataclass(frozen=True)
class EventIds:
    column: str | None  # None if events go by the numbers of their rows
    names: pa.StringArray
    firsts: Ints  # each event's first row
    event: Ints  # of each row

    @classmethod
    def of(cls, table: IdColumns) -> Self:
        """An id may repeat where a table has a row for each of an event's objects."""
        rows = np.arange(len(table.log))
        for name in (
            name for usual in EVENT_IDS.split() for name in table.attributes if plain(name) == usual
        ):
            column = table.written(name)
            if pa.types.is_list(column.type) or column.null_count:
                continue
            first = np.full(len(column.dictionary), len(rows))
            np.minimum.at(first, codes := arrays.numpy(column.indices), rows)
            is_first = (first := first[codes]) == rows
            if is_first.all() or _agree(table.log, first):
                names = column.filter(is_first).cast(pa.string())
                return cls(name, names, rows[is_first], np.cumsum(is_first)[first] - 1)
        return cls(None, arrays.whole(table.cases.events[ROW]).cast(pa.string()), rows, rows)

    @property
    def repeats(self) -> int:
        return len(self.event) - len(self.firsts)

    def once(self, log: EventLog) -> EventLog:
        """With each event once, and every value that its rows have."""
        attributes = [one for one in log.event_attributes if one.name != self.column]
        if not self.repeats:
            return dataclasses.replace(log, event_attributes=tuple(attributes))
        return dataclasses.replace(
            log.at(self.firsts),
            offsets=np.array([0, len(self.firsts)]),
            event_attributes=tuple(map(self._gathered, attributes)),
        )

    def _gathered(self, attribute: Attribute) -> Attribute:
        values = arrays.encoded(arrays.leaves(attribute.values))
        events, codes = distinct_pairs(
            self.event[arrays.owners(attribute.values)], arrays.numpy(values.indices, -1)
        )
        if not arrays.changes(events).all():
            lists = arrays.lists(events, values.dictionary.take(codes), len(self.firsts))
            return dataclasses.replace(attribute, values=lists)
        only = np.full(len(self.firsts), -1)
        only[events] = codes
        single = pa.DictionaryArray.from_arrays(arrays.codes(only), values.dictionary)
        return dataclasses.replace(attribute, values=single)


def _agree(log: EventLog, first: Ints) -> bool:
    """Whether each row has the activity, the people and the times of its id's first."""
    names = (log.activity.codes, log.originator.codes, log.lifecycle.codes)
    times = (instants(own) for own in (log.time, log.start) if own is not None)
    return log.time is not None and all(np.array_equal(own, own[first]) for own in (*names, *times))
