"""Where a job's events come from: a log in one of the usual formats, or RDF."""

import os
from pathlib import Path
from typing import Any

from kg.errors import InputError
from kg.folder.manifest import MANIFEST
from kg.ingest.account import Account
from kg.ingest.read import Source, default_name, read
from kg.jobs.options import LiftOptions
from kg.log.eventlog import EventLog
from kg.rdf.parsing import FORMATS, suffix_of
from kg.rdf.vocabulary import Home
from kg.remote.options import is_url


def home_of(source: Source, options: LiftOptions) -> Home:
    if given := rdf_in(source, options):
        from kg.jobs import rdf_source

        return rdf_source.home_of(given, options)
    return Home.of(options.name or default_name(source), options.base)


def read_log(source: Source, options: LiftOptions) -> tuple[EventLog, Account]:
    if given := rdf_in(source, options):
        from kg.jobs import rdf_source

        return rdf_source.read_log(given, options)
    return read(source, options)


def rdf_in(source: Source, options: LiftOptions) -> list[str | os.PathLike[str]]:
    """The RDF files, build folders or endpoint that the source names; none if it is an ordinary log."""
    given: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    rdf = list(filter(_is_rdf, given))
    if len(given) > 1 and any(map(is_url, given)):
        raise InputError("An endpoint must be the only source of a log. Give one URL and nothing else.")
    if rdf and len(rdf) < len(given):
        raise InputError("RDF and other formats cannot be read as one log. Lift the others first: kg lift.")
    if options.select and not rdf:
        raise InputError(f"--select needs an endpoint, or a file that ends in one of {', '.join(FORMATS)}.")
    return rdf


def _is_rdf(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and (
        is_url(given)
        or suffix_of(Path(given)) in FORMATS
        or os.path.isfile(os.path.expanduser(Path(given, MANIFEST)))  # noqa: PTH111, PTH113 (these never raise)
    )
