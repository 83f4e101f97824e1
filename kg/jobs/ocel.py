"""`kg export` to OCEL: a build's events and objects, without what was mined."""

import dataclasses
from pathlib import Path

from kg import progress
from kg.errors import InputError
from kg.folder.export import Exported
from kg.folder.folder import Folder
from kg.folder.output import replacing
from kg.ingest.objects import in_sequence, without_objects
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.log.eventlog import Attribute, EventLog
from kg.log.object_centric import without_cases
from kg.log.ocel_json import document
from kg.rdf.terms import date_times
from kg.sources.raw import column_names

_NO_ZONE = (
    "The log's times have no zone, so the file's have none, and a strict reader may refuse them. "
    "To give them one, build with --timezone."
)


def export(folder: Folder, path: Path) -> Exported:
    log, _ = read_whole(folder.path, ReadOptions())
    if log.time is None:
        raise InputError("OCEL gives each event a time, and this log has none. Export it as RDF.")
    if not log.objects:
        log = in_sequence(log, None)
        log = dataclasses.replace(log, objects=without_objects(log))
    log = without_cases(_with_roles(log, folder.columns()))
    assert log.objects
    with progress.step("Exporting"), replacing(path) as file:
        file.writelines(document(log))
    objects = int((log.objects.type.codes >= 0).sum())
    return Exported(path, 0, events=len(log), objects=objects, note=_NO_ZONE * (log.utc_offset is None))


def _with_roles(log: EventLog, columns: dict[str, str]) -> EventLog:
    """OCEL has no place for these but among the attributes, under the names that the source had for them."""
    named = {"originator": log.originator, "lifecycle": log.lifecycle}
    roles = [Attribute(role, "string", own.text) for role, own in named.items() if len(own.names)]
    if log.start is not None:
        roles.append(
            Attribute("start_timestamp", "dateTime", date_times(log.start, log.start_utc_offset).texts)
        )
    own = log.event_attributes
    names = column_names([*(one.name for one in own), *(columns.get(one.name, one.name) for one in roles)])
    renamed = (dataclasses.replace(one, name=name) for one, name in zip([*own, *roles], names, strict=True))
    return dataclasses.replace(log, event_attributes=tuple(renamed))
