"""Where a job's events come from."""

from kg.eventlog.account import Account
from kg.eventlog.log import EventLog
from kg.eventlog.read import Source, default_name, read
from kg.pipeline.options import LiftOptions
from kg.rdf.vocabulary import Home


def home_of(source: Source, options: LiftOptions) -> Home:
    return Home.of(options.name or default_name(source), options.base)


def read_log(source: Source, options: LiftOptions) -> tuple[EventLog, Account]:
    return read(source, options)
