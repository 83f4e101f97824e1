"""`kg build`: the steps from a log to a build folder, joined."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kg import progress
from kg.errors import InputError
from kg.eventlog.account import Account
from kg.eventlog.log import EventLog
from kg.eventlog.partitions import InMemory, Partitions
from kg.eventlog.read import Source
from kg.mining.model import Model, mine
from kg.ontology import rules
from kg.ontology.curation import Curation
from kg.ontology.learn import Learner
from kg.pipeline.lift import Lifter, bad_rows_csv
from kg.pipeline.options import BuildOptions
from kg.pipeline.source import home_of, read_log
from kg.rdf.model import ModelTables
from kg.rdf.nodes import Nodes, Turtle
from kg.rdf.parsing import quads
from kg.rdf.provenance import Provenance
from kg.rdf.terms import lexical
from kg.rdf.vocabulary import KG
from kg.store import manifest as names
from kg.store.folder import Folder
from kg.store.manifest import Manifest, Section
from kg.store.staging import Staging, staging
from kg.validation.columns import tables_of
from kg.validation.findings import Finding, Validation
from kg.validation.shapes import Shapes


def build(source: Source, output: Path, options: BuildOptions) -> Folder:
    """Write the build folder. If anything fails, whatever was there stays as it was."""
    home = home_of(source, options)
    learner = Learner(
        options=options,
        paper=options.paper,
        curation=_curation(options.curation),
        own_rules=rules.users(options.rules),
    )
    with staging(output) as stage:
        stage.claim(
            [names.EVENTS, names.MODEL, names.ONTOLOGY, names.ONTOLOGY_XML, names.VALIDATION, names.REPORT]
        )
        events, account = read_log(source, options)
        log = InMemory(events)
        lifter = Lifter.of(log, home, options)
        findings = _write_events(log, lifter, stage)
        model = mine(log, options)
        manifest = _write_model(model, log.sample, account, lifter, learner, options, findings, stage)
        stage.commit(manifest)
    return Folder(output, manifest)


def _curation(path: Path | None) -> Curation:
    if path is None:
        return Curation()
    triples = [quad.triple for quad in quads(path)]
    if not (validation := Validation(Shapes.packaged("curation").check(tables_of(triples)))).conforms:
        raise InputError(f"{path} is not a valid curation file. {validation}")
    return Curation.of(path, triples)


@dataclasses.dataclass(frozen=True)
class _LiftedPart:
    turtle: list[pa.Buffer]
    findings: set[Finding]

    @classmethod
    def of(cls, part: EventLog, lifter: Lifter) -> "_LiftedPart":
        tables = lifter.tables(part)
        findings = Shapes.packaged("events").check([*lifter.lifting.names, *tables])
        return cls(list(lifter.turtle.write(*tables)), findings)


def _write_events(log: Partitions, lifter: Lifter, stage: Staging) -> set[Finding]:
    findings: set[Finding] = set()

    def text() -> Iterator[Any]:
        yield from lifter.head(lifter.turtle)
        for lifted in log.map(lambda part: _LiftedPart.of(part, lifter), "Lifting and validating the events"):
            findings.update(lifted.findings)
            yield from lifted.turtle

    stage.write(names.EVENTS, text())
    return findings


def _write_model(
    model: Model,
    sample: EventLog,
    account: Account,
    lifter: Lifter,
    learner: Learner,
    options: BuildOptions,
    findings: set[Finding],
    stage: Staging,
) -> Manifest:
    lifting, settings, shown = lifter.lifting, options.recorded(), model
    account = lifter.account(account)
    if lifter.pseudonyms:
        shown = lifter.pseudonyms.in_model(model)
        settings["where"] = list(map(lifter.pseudonyms.in_text, settings["where"]))
    provenance = Provenance(lifting.home, account, settings)
    tables = [*provenance.tables(shown), *lifting.names, *ModelTables(shown, lifting, sample.activity.names)]
    learned = learner.learn(model, tables, sample, provenance)
    notes = [*account.notes, *model.notes, *learned.notes]
    tables += [*learned.premises, provenance.each(KG.note, lexical(notes))]

    with progress.step("Validating the model and the ontology"):
        ontology = tables_of(learned.document.triples)
        validation = Validation(findings | Shapes.packaged("model", "ontology").check([*tables, *ontology]))
    sections = _write_sections(tables, stage)
    stage.write(names.ONTOLOGY, [learned.document.turtle()])
    stage.write(names.ONTOLOGY_XML, [learned.document.rdf_xml()])
    stage.write(names.VALIDATION, [validation.turtle()])
    stage.write(names.PREDICTOR, [_parquet(shown.predictor)])
    if account.bad_rows.num_rows:
        stage.write(names.BAD_ROWS, bad_rows_csv(account))
    return Manifest(lifting.home, validation.conforms, sections, stage.files)


def _write_sections(tables: Sequence[Nodes], stage: Staging) -> list[Section]:
    turtle = Turtle(tables)
    sections: list[Section] = []

    def text() -> Iterator[Any]:
        yield turtle.header
        end = len(turtle.header)
        for table in filter(len, tables):
            start = end
            for piece in (b"\n", *turtle.write(table)):
                end += len(piece)
                yield piece
            sections.append(Section(start, end, sorted(table.terms)))

    stage.write(names.MODEL, text())
    return sections


def _parquet(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue()
