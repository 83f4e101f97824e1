"""A build folder, whose stored log can be mined again without the files that it came from."""

import functools
import os
from pathlib import Path

import numpy as np
import pyarrow as pa

from kg.arrays import Ints
from kg.files import File, joint_digest
from kg.folder.folder import Folder
from kg.folder.manifest import MANIFEST
from kg.log.eventlog import EventLog
from kg.log.objects import History, Links, Objects
from kg.log.storage import StoredObjects, StoredPart
from kg.rdf.terms import date_times
from kg.sources.lifted import Linked, Typed, raw_events
from kg.sources.protocol import Contents, Match, Request, Source
from kg.sources.raw import Raw
from kg.sources.raw_objects import COLUMNS, RawObjects
from kg.sources.rdf.in_files import RdfFiles


class Built(Source):
    """Where the stored log is absent, or the events have been edited, they are read from their Turtle."""

    format = "build folder"

    def __init__(self, path: Path) -> None:
        self.folder = Folder.open(path.absolute())
        self._stored = self.folder.stored_log()
        self.on_workers = bool(self._stored)
        self.has_objects = bool(self.folder.stored_objects)
        paths = [path for pair in self._stored for path in pair]
        paths += self.folder.stored_objects if paths else []
        self.files = [File(path, path.name) for path in paths] or self.graph(whole=False)

    @classmethod
    def match(cls, given: object) -> Match:
        return Match.CERTAIN if isinstance(given, Path) and os.path.isfile(given / MANIFEST) else Match.NO  # noqa: PTH113 (it never raises)

    def graph(self, *, whole: bool) -> list[File]:
        paths = self.folder.graph_files if whole else self.folder.layer("events")
        return [File(path, path.name) for path in paths]

    def divide(self, request: Request) -> Contents:
        if not self._stored:
            return RdfFiles(*self.files).divide(request)
        read = functools.partial(_read_with_objects, self.folder) if self.has_objects else _read
        pieces = [functools.partial(read, StoredPart(*pair)) for pair in self._stored]
        if request.is_sample and len(pieces) > 1:
            return Contents(pieces[:1], "", is_whole=False)
        digests = [self.folder.built_digest(file.path) for file in self.files]
        return Contents(pieces, joint_digest(digests), self.folder.manifest.home)


def _read(part: StoredPart) -> Raw:
    log = part.read()
    return _raw(log, log, log.case)


def _read_with_objects(folder: Folder, part: StoredPart) -> Raw:
    """The rows are in the order of the events' sequence."""
    log = part.read()
    assert log.sequence is not None
    rows, objects = np.argsort(log.sequence), StoredObjects(*folder.stored_objects).read(log)
    event_ids = log.case_ids.take(rows) if log.unit == "event" else _numbers(len(log))
    linked = Linked(event_ids, _raw_objects(objects, event_ids), folder.columns())
    return _raw(log.at(rows), log, log.case[rows], linked)


def _raw(events: EventLog, cases: EventLog, case: Ints, linked: Linked | None = None) -> Raw:
    roles = {
        "case": cases.case_ids.take(case),
        "activity": events.activity.text,
        "timestamp": _spelt(events.time, events.utc_offset),
        "start_timestamp": _spelt(events.start, events.start_utc_offset),
        "originator": events.originator.text if len(events.originator.names) else None,
        "lifecycle": events.lifecycle.text if len(events.lifecycle.names) else None,
    }
    further = [Typed(one.name, one.values, one.datatype) for one in events.event_attributes]
    further += [Typed(one.name, one.values, one.datatype).of_traces(case) for one in cases.case_attributes]
    traces = case.astype(np.int64) if cases.unit == "case" else None
    return raw_events("the stored log", traces, roles, further, linked)


def _raw_objects(objects: Objects, event_ids: pa.StringArray) -> RawObjects:
    """An object's key is its number."""
    keys = _numbers(len(objects.ids))

    def links(own: Links, sources: pa.StringArray) -> list[pa.Array]:
        ends = (own.source, sources), (own.target, keys)
        return [*(pa.DictionaryArray.from_arrays(*end) for end in ends), own.qualifier.text]

    def values(history: History) -> pa.Table:
        names = pa.repeat(history.attribute.name, len(history.objects))
        columns = [keys.take(history.objects), names, history.since, history.attribute.values]
        return pa.table(columns, COLUMNS["values"])

    return RawObjects(
        objects=pa.table([keys, objects.type.text, objects.ids], COLUMNS["objects"]),
        values=pa.concat_tables([RawObjects.of().values, *map(values, objects.histories)]),
        of_events=pa.table(links(objects.of_events, event_ids), COLUMNS["of_events"]),
        links=pa.table(links(objects.links, keys), COLUMNS["links"]),
        datatypes={(one.type, one.attribute.name): one.attribute.datatype for one in objects.histories},
        case_type=objects.case_type,
    )


def _numbers(count: int) -> pa.StringArray:
    return pa.array(np.arange(count)).cast(pa.string())


def _spelt(times: pa.TimestampArray | None, utc_offset: Ints | None) -> pa.StringArray | None:
    return None if times is None else date_times(times, utc_offset).texts.cast(pa.string())
