"""A job's log, read and ready to lift; and a further log, read as a build read its own."""

import contextlib
import dataclasses
import logging
from collections.abc import Sequence
from typing import Self

import pyarrow as pa

from kg.errors import InputError
from kg.execution.sites import Parts, Site
from kg.folder.folder import Folder
from kg.ingest.account import Account
from kg.ingest.mapping import Mapping
from kg.ingest.options import ReadOptions
from kg.ingest.read import read, read_whole
from kg.jobs.options import LiftOptions
from kg.log.eventlog import EventLog
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms, are_pseudonyms, as_in_build, fingerprint
from kg.rdf.vocabulary import DEFAULT_BASE, Home
from kg.sources.built import Built
from kg.sources.protocol import Source
from kg.sources.rdf.selection import NothingSelectedError, Selection
from kg.sources.registry import Given, default_name
from kg.text import counted

_LOG = logging.getLogger("kg")


@dataclasses.dataclass(frozen=True)
class Intake:
    """The log has its real names, which mining needs. All else is under pseudonyms if they are asked for."""

    log: Parts[EventLog]
    account: Account
    mapping: Mapping
    lifting: Lifting
    pseudonyms: Pseudonyms | None

    @classmethod
    def of(cls, sources: Sequence[Source], options: LiftOptions, site: Site) -> Self:
        first = _first_mapping(sources[0])
        ingested = read(sources, options, site, Mapping(timezone=first.timezone if first else None))
        home, notes = _home(ingested.home, default_name(sources), options)
        log, account, mapping = ingested.log, ingested.account.noting(*notes), ingested.mapping
        if options.select:  # its file may be gone when the next log comes
            select = {"select": Selection.of(options.select).query.text}
            mapping = dataclasses.replace(mapping, formats={sources[0].format: select})
        elif first:
            mapping = first.then(mapping, options)
        pseudonyms = Pseudonyms.of(log, account.people) if options.pseudonymize else None
        if len(account.people) and are_pseudonyms(account.people):
            mapping = dataclasses.replace(mapping, pseudonym_key=mapping.pseudonym_key or "")
        elif pseudonyms:
            mapping = dataclasses.replace(mapping, pseudonym_key=fingerprint(pseudonyms.key))
        if not pseudonyms:
            return cls(log, account, mapping, Lifting(home, log.first), None)
        lifting = Lifting(home, pseudonyms.in_log(next(log.first.split(1))))
        return cls(log, account.under(pseudonyms), mapping.under(pseudonyms), lifting, pseudonyms)


def further_log(folder: Folder, given: Given, options: ReadOptions, *, people: pa.Array) -> EventLog:
    """Read by the build's mapping wherever the options are silent. `people` are the build's originators."""
    mapping = Mapping(**folder.mapping())
    try:
        log, account = read_whole(given, options, mapping)
    except NothingSelectedError:  # the build's query is for another vocabulary, and this may be log2kg's
        log, account = read_whole(given, options, dataclasses.replace(mapping, formats={}))
    for role, (columns, *_) in mapping.roles.items():
        if columns and role not in account.columns and not getattr(options, role):
            _LOG.warning("This log lacks the %s, which the build had in %r.", role, " + ".join(columns))
    if account.bad_rows:
        _LOG.warning("Left out: %s.", counted(len(account.bad_rows), "bad row"))
    if mapping.pseudonym_key is None:
        return log
    names = as_in_build(log.originator.names, of_key=mapping.pseudonym_key, known=people)
    return dataclasses.replace(log, originator=dataclasses.replace(log.originator, names=names))


def _home(before: Home | None, stem: str, options: LiftOptions) -> tuple[Home, list[str]]:
    """A log that log2kg made keeps its name and its base, unless the options give others."""
    if before is None:
        return Home.of(options.name or stem, options.base), []
    base = before.base if options.base == DEFAULT_BASE else options.base
    if not options.name or before.is_called(options.name):
        return Home.of(before.name, base), []
    return Home.of(options.name, base), [f"The events are those of the source's only log, {before.name!r}."]


def _first_mapping(source: Source) -> Mapping | None:
    """How a build's events were first read, if it still says. The next file will be like that one."""
    with contextlib.suppress(InputError):
        return Mapping(**source.folder.mapping()) if isinstance(source, Built) else None
    return None
