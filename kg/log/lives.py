"""A log as one type of object sees it: a trace for each object, of the events that it takes part in."""

import dataclasses
import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints, Mask
from kg.errors import InputError
from kg.execution.sites import Parts
from kg.log.eventlog import Attribute, EventLog
from kg.log.objects import History
from kg.rdf.terms import date_times

MILESTONE = 0.9  # of the objects that have an activity, so many have it only once
BRIEF = 0.25  # of the log's events, so many at most pass while an object is around


class Lives:
    def __init__(self, parts: Parts[EventLog]) -> None:
        """Of a log with objects, which is always in this process."""
        log = EventLog.joined([*parts.map(lambda part: part, "Joining the events")])
        assert log.objects
        assert log.sequence is not None
        self.log, self._objects, self._rows = log, log.objects, np.argsort(log.sequence)

    def of(self, name: str) -> EventLog:
        """Its cases are the type's objects that have events, with their latest values as attributes."""
        objects, events = self._taking_part(name)
        own = objects[firsts := arrays.run_starts(objects)]
        histories = (history for history in self._objects.histories if history.type == name)
        return dataclasses.replace(
            self.log.at(self._rows[events]),
            unit="object",
            case_ids=self._objects.ids.take(own),
            case_copies=np.zeros(len(own), np.int32),
            offsets=np.append(firsts, len(objects)),
            case_attributes=tuple(_latest(history, own) for history in histories),
        )

    @functools.cached_property
    def living(self) -> list[str]:
        """The types that have a life of their own. Others only take part, as products and employees do."""
        return [name for name in self._objects.types if self._has_life(name)]

    @property
    def mined(self) -> list[str]:
        """The types whose traces stand for the cases of a log that has none."""
        if self._objects.focus:
            return [self._objects.focus]
        if found := self.living or [
            name for name in self._objects.types if self._objects.involved(name).any()
        ]:
            return found
        raise InputError(
            "The log has no cases, and no event has an object of a known type, so there is nothing to mine. "
            "Check its links. kg lift still gives it as RDF."
        )

    def as_cases(self) -> EventLog:
        """The traces of all the types that are mined."""
        return EventLog.joined(
            [dataclasses.replace(self.of(name), case_attributes=()) for name in self.mined]
        )

    def unsettled(self, name: str) -> set[str]:
        """The attributes whose latest value a type's objects did not have all their lives.

        They change, or are given later, or only some objects have them, as with a reason for cancelling.
        """
        objects, events = self._taking_part(name)
        births, found = np.full(len(self._objects.ids), -1), set()
        births[objects[::-1]] = self._rows[events[::-1]]
        for history in (history for history in self._objects.histories if history.type == name):
            rows = births[history.objects]
            is_late = self._are_after(history.since, rows) & (rows >= 0)
            if history.changes.any() or (~is_late).sum() < MILESTONE * self._objects.are_of(name).sum():
                found.add(history.attribute.name)
        return found

    def _are_after(self, times: pa.StringArray, rows: Ints) -> Mask:
        """Whether each is later than the event in its row, to the second and by the clock."""
        if self.log.time is None or times.null_count == len(times):
            return arrays.present(times)
        offsets = None if self.log.utc_offset is None else self.log.utc_offset[rows]
        own = date_times(self.log.time.take(np.maximum(rows, 0)), offsets).texts
        return arrays.numpy(pc.greater(*(pc.utf8_slice_codeunits(t, 0, 19) for t in (times, own))))

    def _has_life(self, name: str) -> bool:
        """Most objects pass some milestone, once each; or else they come and go within the log."""
        objects, events = self._taking_part(name)
        if not (is_mined := self.log.mined[self._rows[events]]).any():
            return False
        objects, events = objects[is_mined], events[is_mined]
        firsts, size = arrays.run_starts(objects), len(self.log.activity.names)
        activities = self.log.activity.codes[self._rows[events]]
        pairs, times = np.unique(objects.astype(np.int64) * size + activities, return_counts=True)
        having, once = (np.bincount(some % size, minlength=size) for some in (pairs, pairs[times == 1]))
        if ((once >= MILESTONE * having) & (2 * once >= len(firsts))).any():
            return True
        lengths = np.diff(firsts, append=len(objects))
        is_brief = events[firsts + lengths - 1] - events[firsts] <= BRIEF * len(self.log)
        return bool(2 * lengths[is_brief].sum() > len(objects))

    def _taking_part(self, name: str) -> tuple[Ints, Ints]:
        """The objects of a type and their events, by object and then by time."""
        links = self._objects.taking_part(name)
        order = np.argsort(links.target, stable=True)
        return links.target[order], links.source[order]


def _latest(history: History, objects: Ints) -> Attribute:
    rows = np.searchsorted(history.objects, objects, "right") - 1
    values = history.attribute.values.take(arrays.masked(rows, history.objects[rows] == objects))
    return dataclasses.replace(history.attribute, values=values)
