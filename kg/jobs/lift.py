"""`kg lift`: a log as RDF, with no mining."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pyarrow as pa

from kg.errors import InputError
from kg.execution.sites import InMemory, Partitions
from kg.folder.output import replacing
from kg.ingest.account import Account
from kg.ingest.read import Source
from kg.jobs.options import LiftOptions
from kg.jobs.reading import home_of, rdf_in, read_log
from kg.log.eventlog import EventLog
from kg.log.lifting import Lifting
from kg.rdf.nodes import Lines, Nodes, Syntax, Turtle
from kg.rdf.parsing import suffix_of
from kg.rdf.vocabulary import Home
from kg.text import csv_lines

if TYPE_CHECKING:
    from kg.log.pseudonyms import Pseudonyms


@dataclasses.dataclass(frozen=True)
class Lifter:
    """Turns any partition of one log into tables of triples, under pseudonyms if they are asked for."""

    lifting: Lifting
    pseudonyms: "Pseudonyms | None"

    @classmethod
    def of(cls, log: Partitions, account: Account, home: Home, options: LiftOptions) -> Self:
        if not options.pseudonymize:
            return cls(Lifting(home, log.sample), None)
        from kg.log.pseudonyms import Pseudonyms

        pseudonyms = Pseudonyms.of(log, account.people)
        return cls(Lifting(home, pseudonyms.in_log(next(log.sample.split(1)))), pseudonyms)

    def tables(self, part: EventLog) -> list[Nodes]:
        return self.lifting.lift(self.pseudonyms.in_log(part) if self.pseudonyms else part)

    def account(self, account: Account) -> Account:
        return self.pseudonyms.in_account(account) if self.pseudonyms else account

    @property
    def turtle(self) -> Turtle:
        return Turtle(self.lifting.names, *self.lifting.namespaces)

    def head(self, syntax: Syntax) -> list[bytes | pa.Buffer]:
        """The prefixes, and the activities, originators and attributes that events refer to."""
        return [syntax.header, *syntax.write(*self.lifting.names, self.lifting.declarations)]


def lift(source: Source, output: Path, options: LiftOptions) -> Account:
    if (suffix := suffix_of(output)) not in (".ttl", ".nt", ".nq"):
        raise InputError(f"{output}: the output's name must end in .ttl, .nt or .nq, or in that and .gz.")
    home = home_of(source, options)
    events, account = read_log(source, options)
    log = InMemory(events, events=1 << 14)
    lifter = Lifter.of(log, account, home, options)
    syntax = lifter.turtle if suffix == ".ttl" else Lines(home.graph("events") if suffix == ".nq" else None)
    account = lifter.account(account)
    with replacing(output, inputs=map(Path, rdf_in(source, options))) as file:
        file.writelines(lifter.head(syntax))
        for text in log.map(lambda part: list(syntax.write(*lifter.tables(part))), "Lifting the events"):
            file.writelines(text)
        if account.bad_rows.num_rows:
            aside = output.with_name(output.name + ".bad-rows.csv")
            with replacing(aside) as rows:
                rows.writelines(bad_rows_csv(account))
            account = dataclasses.replace(account, notes=(*account.notes, f"The bad rows are in {aside}."))
    return account


def bad_rows_csv(account: Account) -> list[bytes]:
    rows = account.bad_rows
    return [
        line.encode()
        for line in csv_lines([rows.column_names, *zip(*rows.to_pydict().values(), strict=True)])
    ]
