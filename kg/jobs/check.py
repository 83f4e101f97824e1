"""`kg check`: a further log, held against a build's business rules."""

import logging
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sentences import statement
from kg.analyses.business_rules.templates import OF_EVENTS, TEMPLATES
from kg.errors import InputError
from kg.execution.placement import placed
from kg.folder.folder import Folder
from kg.ingest.options import WITHOUT
from kg.jobs.auditor import Auditor
from kg.jobs.intake import further_log
from kg.jobs.options import CheckOptions
from kg.jobs.tables import answer_of
from kg.log.eventlog import EventLog
from kg.log.lifting import Lifting
from kg.log.lives import Lives
from kg.rdf.terms import Terms, iris
from kg.rdf.vocabulary import Home, Namespace
from kg.sources.registry import Given
from kg.sparql.answer import Answer
from kg.text import counted

if TYPE_CHECKING:
    from distributed import Client

_LOG = logging.getLogger("kg")
_BY_CASE = [(key, "ascending") for key in ("type", "case", "copy")]


class Checked(NamedTuple):
    answer: Answer
    is_clean: bool
    summary: str


def check(folder: Folder, given: Given, options: CheckOptions, *, client: "Client | None" = None) -> Checked:
    auditor = Auditor.of(folder, options)
    with (
        tempfile.TemporaryDirectory(prefix="log2kg-") as scratch,
        placed(options, client, Path(scratch), sealed=False) as site,
    ):
        log = further_log(folder, given, options, site)
        _require_columns(auditor.rules, sample := log.first, options)
        _require_objects(auditor.rules, sample)
        parts = [found for part in log.map(auditor.audit, "Checking the rules") for found in part]
        if auditor.types:
            lives = Lives(log)
            parts += (found for name in auditor.types for found in auditor.audit(lives.of(name), name))
    breaches = pa.concat_tables(part.breaches for part in parts)
    breaches = breaches.sort_by([*_BY_CASE, ("position", "ascending"), ("rule", "ascending")])
    cases = pa.concat_tables(part.cases for part in parts).sort_by(_BY_CASE)
    applies, broken = np.sum([part.counts for part in parts], axis=0)
    ids = arrays.strings(rule.id for rule in auditor.rules)
    statements = arrays.strings(map(statement, auditor.rules))
    if options.report:
        home = Home.of(options.name or folder.manifest.home.name, folder.manifest.home.base)
        _write_report(
            options.report, breaches, auditor.rules, folder.manifest.home, Lifting(home, sample), given
        )

    is_failing, is_typed = (
        arrays.numpy(cases["violations"]) > 0,
        arrays.numpy(pc.not_equal(cases["type"], "")),
    )
    if options.per == "case":
        listed = cases if sample.unit == "case" else cases.filter(is_typed | is_failing)
        table = listed.drop_columns(["copy", *["type"] * (not auditor.types)])
    elif options.per == "rule":
        table = pa.table(
            {"rule": ids, "statement": statements, "applies": applies, "holds": applies - broken}
        )
    else:
        firsts = breaches.filter(breaches["why"].is_valid())
        named = {"rule": ids.take(firsts["rule"]), "statement": statements.take(firsts["rule"])}
        table = pa.table(
            {"case": firsts["case"], **named, **{n: firsts[n] for n in ("position", "activity", "why")}}
        )
    verdicts = [
        (is_failing[~is_typed], sample.unit),
        *[(is_failing[is_typed], "object")] * bool(auditor.types),
    ]
    who = " and ".join(f"{own.sum():,} of {counted(len(own), unit)}" for own, unit in verdicts)
    verb = "breaks" if is_failing.sum() == 1 else "break"
    summary = f"{who} {verb} {np.count_nonzero(broken):,} of {counted(len(ids), 'rule')}."
    return Checked(answer_of(table), not is_failing.any(), summary)


def _require_columns(rules: Sequence[BusinessRule], log: EventLog, options: CheckOptions) -> None:
    """A rule that cannot be judged would pass for one that is kept."""
    needed = {TEMPLATES[rule.template].kind for rule in rules if rule.template != "role"}
    for kind, is_there, role, given in (
        ("time", log.time is not None, "timestamp", options.timestamp == (WITHOUT,)),
        ("people", len(log.originator.names), "originator", options.originator == WITHOUT),
    ):
        if kind in needed and not is_there and not given:
            raise InputError(
                f"This log has no {role}s, so the rules of {kind} cannot be checked. Name their column with "
                f"--{role}, or pass --{role} {WITHOUT} to check the other rules."
            )
    of_objects = tuple(one.attribute for one in log.objects.histories) if log.objects else ()
    present = {one.name: one.datatype for one in of_objects + log.event_attributes + log.case_attributes}
    for name in (name for rule in rules for name in rule.quantities if present.get(name) == "string"):
        raise InputError(
            f"Rules compare {name!r} as a number, and this log has text there. Correct it, or pass --type "
            f"{shlex.quote(name + '=decimal')}, which names the value or takes a word such as NA for none."
        )
    if absent := sorted({name for rule in rules for name in rule.named_attributes} - present.keys()):
        _LOG.warning("This log has no value of %s. Rules take it as unknown.", ", ".join(map(repr, absent)))


def _require_objects(rules: Sequence[BusinessRule], log: EventLog) -> None:
    named = {name for rule in rules for name in (rule.of_type, rule.involved) if name}
    if named and not log.objects:
        raise InputError(
            f"The rules are about objects of the types {', '.join(map(repr, sorted(named)))}, and this log "
            "has none. Give a log of the build's kind, or name their columns with --object."
        )
    for rule in (rule for rule in rules if log.unit == "event" and not rule.of_type):
        if rule.template not in OF_EVENTS:
            raise InputError(f"This log has no cases, which rules such as this need: {statement(rule)}")
    for name in (name for name in sorted(named) if log.objects and not log.objects.involved(name).any()):
        _LOG.warning("No event of this log has an object of the type %r.", name)


def _write_report(
    path: Path, breaches: pa.Table, rules: Sequence[BusinessRule], build: Home, lifting: Lifting, given: Given
) -> None:
    """The results that the build's shapes give on the lifted log."""
    import rdflib

    from kg.folder.output import replacing
    from kg.validation.findings import Finding, Validation

    def nodes(terms: Terms) -> list[rdflib.URIRef]:
        assert isinstance(terms.kind, Namespace)
        return [rdflib.URIRef(terms.kind.iri + name) for name in terms.spread().to_pylist()]

    ids, copies, positions = arrays.whole(breaches["event"]).flatten()
    cases = lifting.cases(ids, copies)
    values = nodes(lifting.events(cases, positions))
    objects = nodes(iris(lifting.home.namespace("entity"), breaches["type"], breaches["case"]))
    untyped = nodes(cases) if lifting.has_cases else values
    types = breaches["type"].to_pylist()
    focuses = [own if name else other for name, own, other in zip(types, objects, untyped, strict=True)]
    about = [
        Finding(
            focus=None,
            shape=rdflib.URIRef(build.namespace("rule").iri + rule.id),
            component=rdflib.SH.SPARQLConstraintComponent,
            message=statement(rule),
        )
        for rule in rules
    ]
    findings = map(Finding.about, map(about.__getitem__, breaches["rule"].to_pylist()), focuses, values)
    inputs = given if isinstance(given, list | tuple) else [given]
    with replacing(path, inputs=[Path(one) for one in inputs if isinstance(one, str | Path)]) as file:
        file.write(Validation(findings).turtle())
