"""`kg lift`: a log as RDF, with no mining."""

from pathlib import Path

import pyarrow as pa

from kg.errors import InputError
from kg.execution.sites import InProcess
from kg.files import suffix_of
from kg.folder.output import replacing
from kg.ingest.account import Account
from kg.jobs.intake import Intake
from kg.jobs.options import LiftOptions
from kg.jobs.preamble import preamble
from kg.log.eventlog import EventLog
from kg.rdf.nodes import Lines
from kg.sources.registry import Given, classify

_SLICE = 1 << 14  # events: their N-Triples stay in the processor's cache


def lift(given: Given, output: Path, options: LiftOptions) -> Account:
    if (suffix := suffix_of(output)) not in (".ttl", ".nt", ".nq"):
        raise InputError(f"{output}: the output's name must end in .ttl, .nt or .nq, or in that and .gz.")
    sources = classify(given, options)
    intake = Intake.of(sources, options, InProcess(_SLICE))
    lifting, account, pseudonyms = intake.lifting, intake.account, intake.pseudonyms
    graph = lifting.home.graph("events") if suffix == ".nq" else None
    syntax = lifting.turtle if suffix == ".ttl" else Lines(graph)

    def spelt(part: EventLog) -> list[pa.Buffer]:
        return list(syntax.write(*lifting.lift(pseudonyms.in_log(part) if pseudonyms else part)))

    with replacing(output, inputs=(file.path for source in sources for file in source.files)) as file:
        file.writelines([syntax.header, *syntax.write(*preamble(intake))])
        for nodes in lifting.objects.tables() if lifting.objects else ():
            file.writelines(syntax.write(nodes))
        for text in intake.log.map(spelt, "Lifting the events"):
            file.writelines(text)
        if account.bad_rows.num_rows:
            aside = output.with_name(output.name + ".bad-rows.csv")
            with replacing(aside) as rows:
                rows.writelines(account.bad_rows_csv())
            account = account.noting(f"The bad rows are in {aside}.")
    return account
