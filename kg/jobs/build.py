"""`kg build`: the steps from a log to a build folder, joined."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from kg import progress
from kg.analyses.business_rules.mine import RULES, rules_in
from kg.analyses.business_rules.verdicts import Verdicts
from kg.analyses.registry import ANALYSES
from kg.analyses.study import Study
from kg.analyses.tables import Rows
from kg.errors import InputError
from kg.execution.placement import placed
from kg.folder import manifest as names
from kg.folder.folder import Folder
from kg.folder.staging import Staging, staging
from kg.ingest.id_headings import case_type
from kg.jobs.intake import Intake
from kg.jobs.options import BuildOptions
from kg.jobs.provenance import about_run, provenance, published
from kg.jobs.writing import write_events
from kg.ontology import rules
from kg.ontology.alignment import Glossary
from kg.ontology.curation import Curation
from kg.ontology.learn import Guidance, Learner
from kg.rdf.document import Document
from kg.rdf.nodes import Nodes, Turtle
from kg.rdf.parsing import quads
from kg.rdf.terms import lexical
from kg.rdf.vocabulary import KG
from kg.sources.registry import Given, classify
from kg.validation.columns import tables_of
from kg.validation.findings import Validation
from kg.validation.rule_shapes import shapes_of
from kg.validation.shapes import Shapes
from kg.web.page import report_html

if TYPE_CHECKING:
    from distributed import Client


def build(given: Given, output: Path, options: BuildOptions, *, client: "Client | None" = None) -> Folder:
    """Write the build folder. If anything fails, whatever was there stays as it was."""
    in_parts = options.wants_dask(has_client=client is not None)
    sources = classify(given, options)
    glossary = Glossary.of(options.align) if options.align else Glossary()
    guidance = Guidance(
        options, options.paper, _curation(options.curation), rules.users(options.rules), glossary
    )
    with staging(output) as stage:
        stage.claim(names.ALWAYS_WRITTEN)
        with placed(options, client, stage.scratch, sealed=options.pseudonymize) as site:
            intake = Intake.of(sources, options, site, guidance.curation.templates)
            rules.refuse_events(guidance.own_rules, intake.lifting.own_terms)
            findings, written = write_events(intake, stage, in_parts=in_parts)
            of_cases = case_type(intake.decided.roles["case"][0])
            learner = Learner(guidance, intake.lifting, intake.pseudonyms, case_type=of_cases)
            study = _study(intake, learner, guidance.curation.verdicts).run(ANALYSES, options)
            results = [rows.under(intake.pseudonyms) if intake.pseudonyms else rows for rows in study.tables]
            model, ontology = _graph(intake, study, results, learner, options)

        with progress.step("Validating the model and the ontology"):
            tables = [*model, *tables_of(ontology.triples)]
            findings |= Shapes.packaged("model", "ontology").check(tables, elsewhere=written)
        validation = Validation(findings)
        _write(stage, intake, results, model, ontology)
        book = shapes_of(rules_in(study[RULES]), intake.lifting.home, has_cases=study.recorded is study)
        stage.write(names.BUSINESS_RULES, [book])
        stage.write(names.VALIDATION, [validation.turtle()])

        home, conforms = intake.lifting.home, validation.conforms
        with progress.step("Drawing the report"):
            stage.write(names.REPORT, [report_html(stage.describe(home, conforms=conforms))])
        stage.commit(manifest := stage.describe(home, conforms=conforms).manifest)
    return Folder(output, manifest)


def _study(intake: Intake, learner: Learner, verdicts: Verdicts) -> Study:
    if pseudonyms := intake.pseudonyms:
        verdicts = verdicts.under(pseudonyms, set(intake.lifting.activity_names.to_pylist()))
    ids, of_cases = intake.decided.ids, intake.decided.of_cases
    subjects = learner.reading.subjects(
        {of_cases.get(c, c) for own in (*ids.types.values(), ids.twins) for c in own},
        text.loggers_fields if (text := intake.decided.text) else (),
    )
    return Study.of_log(intake.log, pseudonyms=pseudonyms, verdicts=verdicts, subjects=subjects)


def _graph(
    intake: Intake, study: Study, results: Sequence[Rows], learner: Learner, options: BuildOptions
) -> tuple[list[Nodes], Document]:
    """The model as tables of triples, and the ontology that the rules learn from it."""
    lifting, account, settings = intake.lifting, intake.account, options.recorded()
    if pseudonyms := intake.pseudonyms:
        settings = published(settings, pseudonyms)
    tables = [*provenance(lifting, account, settings), *lifting.names, *(r.nodes(lifting) for r in results)]
    learned = learner.learn(study, tables, made_from=(account.digest, settings))
    notes = [*account.notes, *(note for one in study.results.values() for note in one.notes), *learned.notes]
    return [*tables, *learned.premises, about_run(lifting, KG.note, lexical(notes))], learned.document


def _write(stage: Staging, intake: Intake, results: list[Rows], model: list[Nodes], owl: Document) -> None:
    turtle = Turtle(model)
    stage.write_turtle(names.MODEL, turtle.header, map(turtle.passage, filter(len, model)))
    stage.write(names.ONTOLOGY, [owl.turtle()])
    stage.write(names.ONTOLOGY_XML, [owl.rdf_xml()])
    stage.write(names.MAPPING, [json.dumps(dataclasses.asdict(intake.mapping), indent=1).encode(), b"\n"])
    for rows in results:
        sink = pa.BufferOutputStream()
        pq.write_table(rows.named(intake.lifting), sink, compression="zstd")
        stage.write(names.result_file(rows.table.name), [sink.getvalue()])
    if intake.account.bad_rows.num_rows:
        stage.write(names.BAD_ROWS, intake.account.bad_rows_csv())


def _curation(path: Path | None) -> Curation:
    if path is None:
        return Curation()
    triples = [quad.triple for quad in quads(path)]
    if not (validation := Validation(Shapes.packaged("curation").check(tables_of(triples)))).conforms:
        raise InputError(f"{path} is not a valid curation file. {validation}")
    return Curation.of(path, triples)
