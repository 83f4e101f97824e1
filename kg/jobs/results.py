"""The rest of a build: the model as triples, the ontology, their validation and the report."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kg import progress
from kg.analyses.study import Model
from kg.analyses.triples import ModelTables
from kg.folder import manifest as names
from kg.folder.folder import Folder
from kg.folder.manifest import Manifest, Section
from kg.folder.staging import Staging
from kg.ingest.account import Account
from kg.jobs.lift import Lifter, bad_rows_csv
from kg.jobs.options import BuildOptions
from kg.jobs.provenance import Provenance
from kg.log.eventlog import EventLog
from kg.ontology.learn import Learner
from kg.rdf.document import Document
from kg.rdf.nodes import Nodes, Turtle
from kg.rdf.terms import lexical
from kg.rdf.vocabulary import KG, Home
from kg.validation.columns import tables_of
from kg.validation.findings import Finding, Validation
from kg.validation.shapes import Shapes
from kg.web.page import report_html


@dataclasses.dataclass(frozen=True)
class Results:
    """All that is learned from a log, under pseudonyms if they were asked for."""

    home: Home
    account: Account
    model: list[Nodes]
    ontology: Document
    predictor: pa.Table

    @classmethod
    def of(
        cls,
        mined: Model,
        sample: EventLog,
        account: Account,
        *,
        lifter: Lifter,
        learner: Learner,
        options: BuildOptions,
    ) -> "Results":
        lifting, account, settings, model = lifter.lifting, lifter.account(account), options.recorded(), mined
        if pseudonyms := lifter.pseudonyms:
            model = pseudonyms.in_model(mined)
            settings |= {flag: list(map(pseudonyms.in_text, settings[flag])) for flag in ("where", "select")}
        provenance = Provenance(lifting.home, account, settings)
        tables = [
            *provenance.tables(model),
            *lifting.names,
            *ModelTables(model, lifting, sample.activity.names),
        ]
        learned = learner.learn(mined, tables, sample, provenance)
        notes = provenance.each(KG.note, lexical([*account.notes, *model.notes, *learned.notes]))
        return cls(
            lifting.home, account, [*tables, *learned.premises, notes], learned.document, model.predictor
        )

    def check(self) -> set[Finding]:
        with progress.step("Validating the model and the ontology"):
            return Shapes.packaged("model", "ontology").check(
                [*self.model, *tables_of(self.ontology.triples)]
            )

    def write(self, stage: Staging, validation: Validation) -> Manifest:
        sections = _write_sections(self.model, stage)
        stage.write(names.ONTOLOGY, [self.ontology.turtle()])
        stage.write(names.ONTOLOGY_XML, [self.ontology.rdf_xml()])
        stage.write(names.VALIDATION, [validation.turtle()])
        stage.write(names.PREDICTOR, [_parquet(self.predictor)])
        if self.account.bad_rows.num_rows:
            stage.write(names.BAD_ROWS, bad_rows_csv(self.account))
        manifest = Manifest(self.home, validation.conforms, {names.MODEL: sections}, stage.files)
        with progress.step("Drawing the report"):
            stage.write(names.REPORT, [report_html(Folder(stage.path, manifest))])
        return dataclasses.replace(manifest, files=dict(sorted(stage.files.items())))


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
            sections.append(Section(start, end, sorted(table.terms), table.triples))

    stage.write(names.MODEL, text())
    return sections


def _parquet(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue()
