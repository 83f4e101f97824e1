"""RDF as a job's source. Its rows go through the same stages as those of any log."""

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kg.errors import InputError
from kg.ingest.account import Account
from kg.ingest.read import read_pieces
from kg.jobs.options import LiftOptions
from kg.log.eventlog import Attribute, Datatype, EventLog
from kg.rdf.vocabulary import DEFAULT_BASE, XSD, Home
from kg.remote.connection import Address
from kg.remote.logs import is_called
from kg.remote.options import is_url
from kg.sources.rdf.graphs import AtEndpoint, InFiles, Selection
from kg.sources.rdf.statements import Rows

Given = Sequence[str | os.PathLike[str]]

_UNORDERED = "The query has no ORDER BY, so events with equal times are in the order of their other values."


def home_of(given: Given, options: LiftOptions) -> Home:
    """A log that log2kg lifted keeps its name and its base, unless the options give others."""
    source = _source(given, options)
    if (home := source.home()) is None:
        stem = Path(source.names[0].removesuffix(".gz")).stem if isinstance(source, InFiles) else "log"
        return Home.of(options.name or stem, options.base)
    name = home.name if not options.name or is_called(home, options.name) else options.name
    return Home.of(name, re.sub("[^/#:]+/$", "", home.iri) if options.base == DEFAULT_BASE else options.base)


def read_log(given: Given, options: LiftOptions) -> tuple[EventLog, Account]:
    source = _source(given, options)
    rows = source.rows()
    settled: dict[str, Any] = {role: name for role, name in rows.roles.items() if not getattr(options, role)}
    log, account = read_pieces([lambda: rows.raw], [], dataclasses.replace(options, **settled))
    notes = list(account.notes)
    if rows.home and options.name and not is_called(rows.home, options.name):
        notes.append(f"The events are those of the source's only log, {rows.home.name!r}.")
    if source.selection and not source.selection.is_ordered:
        if log.time is None:
            raise InputError("The events that --select gives have no order. Add ?timestamp, or an ORDER BY.")
        notes.append(_UNORDERED)
    log = dataclasses.replace(
        log,
        event_attributes=tuple(_as_declared(attribute, rows) for attribute in log.event_attributes),
        case_attributes=tuple(_as_declared(attribute, rows) for attribute in log.case_attributes),
    )
    return log, dataclasses.replace(
        account, files=source.names, digest=source.digest(rows), notes=tuple(notes)
    )


def _source(given: Given, options: LiftOptions) -> InFiles | AtEndpoint:
    selection = Selection.of(options.select) if options.select else None
    if is_url(given[0]):
        return AtEndpoint(Address.of(os.fspath(given[0])), options.name, selection)
    return InFiles.of(given, options.name, selection)


def _as_declared(attribute: Attribute, rows: Rows) -> Attribute:
    """A store spells the decimal 2.0 as 2, which alone would be read as an integer."""
    wider: dict[str | None, Datatype] = {XSD.decimal: "decimal", XSD.double: "double"}
    declared = wider.get(rows.datatypes.get(attribute.name))
    if declared and attribute.datatype in ("integer", "decimal"):
        return dataclasses.replace(attribute, datatype=declared)
    return attribute
