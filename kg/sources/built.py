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
from kg.log.storage import StoredPart
from kg.rdf.terms import date_times
from kg.sources.lifted import Typed, raw_events
from kg.sources.protocol import Contents, Match, Request, Source
from kg.sources.raw import Raw
from kg.sources.rdf.in_files import RdfFiles


class Built(Source):
    """Where the stored log is absent, or the events have been edited, they are read from their Turtle."""

    format = "build folder"

    def __init__(self, path: Path) -> None:
        self.folder = Folder.open(path.absolute())
        self._stored = self.folder.stored_log()
        self.on_workers = bool(self._stored)
        paths = [path for pair in self._stored for path in pair]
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
        pieces = [functools.partial(_read, StoredPart(*pair)) for pair in self._stored]
        digests = [self.folder.built_digest(file.path) for file in self.files]
        return Contents(pieces, joint_digest(digests), self.folder.manifest.home)


def _read(part: StoredPart) -> Raw:
    log = part.read()
    roles = {
        "case": log.case_ids.take(log.case),
        "activity": log.activity.text,
        "timestamp": _spelt(log.time, log.utc_offset),
        "start_timestamp": _spelt(log.start, log.start_utc_offset),
        "originator": log.originator.text if len(log.originator.names) else None,
        "lifecycle": log.lifecycle.text if len(log.lifecycle.names) else None,
    }
    further = [Typed(one.name, one.values, one.datatype) for one in log.event_attributes]
    further += [Typed(one.name, one.values, one.datatype).of_traces(log.case) for one in log.case_attributes]
    return raw_events("the stored log", log.case.astype(np.int64), roles, further)


def _spelt(times: pa.TimestampArray | None, utc_offset: Ints | None) -> pa.StringArray | None:
    return None if times is None else date_times(times, utc_offset).texts.cast(pa.string())
