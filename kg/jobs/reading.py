"""A job's log, read and ready to lift; and a further log, read as a build read its own."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import pyarrow as pa

from kg.execution.sites import Parts, Site
from kg.folder.folder import Folder
from kg.ingest.account import Account
from kg.ingest.mapping import Mapping
from kg.ingest.options import ReadOptions
from kg.ingest.read import Ingested, read, read_whole
from kg.jobs.options import LiftOptions
from kg.log.eventlog import EventLog
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms, as_in_build, fingerprint
from kg.rdf.vocabulary import DEFAULT_BASE, Home
from kg.sources.built import Built
from kg.sources.protocol import Source
from kg.sources.rdf.selection import Selection
from kg.sources.registry import Given, default_name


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
        ingested = read(sources, options, site)
        home, notes = _home(ingested.home, default_name(sources), options)
        log, account = ingested.log, ingested.account.noting(*notes)
        mapping = _to_save(ingested, sources[0], options)
        if not options.pseudonymize:
            return cls(log, account, mapping, Lifting(home, log.first), None)
        pseudonyms = Pseudonyms.of(log, account.people)
        for given in mapping.formats.values():
            if "select" in given:
                given["select"] = pseudonyms.in_text(given["select"])
        # No one key leads from the real names to the pseudonyms of pseudonyms.
        key = fingerprint(pseudonyms.key) if mapping.pseudonym_key is None else ""
        mapping = dataclasses.replace(mapping, pseudonym_key=key)
        lifting = Lifting(home, pseudonyms.in_log(next(log.first.split(1))))
        return cls(log, account.under(pseudonyms), mapping, lifting, pseudonyms)


def further_log(folder: Folder, given: Given, options: ReadOptions, *, people: pa.Array) -> EventLog:
    """Read by the build's mapping wherever the options are silent. `people` are the build's originators."""
    mapping = Mapping(**folder.mapping())
    log, _ = read_whole(given, options, mapping)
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


def _to_save(ingested: Ingested, source: Source, options: LiftOptions) -> Mapping:
    """The next file will be like the one that the events first came from, wherever they were read now."""
    mapping = ingested.mapping
    if options.select:  # its file may be gone by then
        select = Selection.of(options.select).query.text
        return dataclasses.replace(mapping, formats={source.format: {"select": select}})
    if not isinstance(source, Built):
        return mapping
    first = Mapping(**source.folder.mapping())
    changed = {role: choices for role, choices in mapping.roles.items() if getattr(options, role)}
    return dataclasses.replace(first, roles=first.roles | changed)
