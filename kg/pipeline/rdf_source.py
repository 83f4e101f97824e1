"""RDF as a job's source. Its rows go through the same stages as those of any log."""

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kg.errors import InputError
from kg.eventlog.account import Account
from kg.eventlog.cases import arrange
from kg.eventlog.census import Census, Schema
from kg.eventlog.datatypes import Reading
from kg.eventlog.date_order import DateSurvey
from kg.eventlog.events import interpret
from kg.eventlog.layout import Layout
from kg.eventlog.log import EventLog
from kg.eventlog.outline import Outline
from kg.eventlog.read import account_for
from kg.pipeline.options import LiftOptions
from kg.rdf.vocabulary import DEFAULT_BASE, XSD, Home
from kg.store.connection import Address
from kg.store.options import is_url
from kg.store.remote import is_called
from kg.store.rows import Rows
from kg.store.source import AtEndpoint, InFiles, Selection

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
    layout = Layout.decide([Outline.of(rows.raw)], dataclasses.replace(options, **settled))
    notes = []
    if rows.home and options.name and not is_called(rows.home, options.name):
        notes.append(f"The events are those of the source's only log, {rows.home.name!r}.")
    if source.selection and not source.selection.is_ordered:
        if not layout.has("timestamp"):
            raise InputError("The events that --select gives have no order. Add ?timestamp, or an ORDER BY.")
        notes.append(_UNORDERED)

    order = options.date_order or DateSurvey.of(rows.raw, layout).decide()
    events, tally = interpret(rows.raw, 0, layout, order)
    tally.check(layout)
    cases = arrange(events, layout, zoned=tally.zoned)
    census = Census.of(cases, layout)
    schema = _as_declared(census.decide(layout, order, zoned=tally.zoned), rows)
    account = account_for([], source.digest(rows), layout, order, tally, census, schema)
    account = dataclasses.replace(account, files=source.names, notes=(*account.notes, *notes))
    return schema.assemble(cases), account


def _source(given: Given, options: LiftOptions) -> InFiles | AtEndpoint:
    selection = Selection.of(options.select) if options.select else None
    if is_url(given[0]):
        return AtEndpoint(Address.of(os.fspath(given[0])), options.name, selection)
    return InFiles.of(given, options.name, selection)


def _as_declared(schema: Schema, rows: Rows) -> Schema:
    """A store spells the decimal 2.0 as 2, which alone would be read as an integer."""
    wider = {XSD.decimal: Reading("decimal"), XSD.double: Reading("double")}
    readings = {
        name: wider.get(rows.datatypes.get(name, ""), reading)
        if reading.name in ("integer", "decimal")
        else reading
        for name, reading in schema.readings.items()
    }
    return dataclasses.replace(schema, readings=readings)
