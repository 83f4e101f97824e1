"""`kg check`: a further log, held against a build's business rules."""

import dataclasses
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
from kg.analyses.business_rules.histories import Histories
from kg.analyses.business_rules.mine import IMPLIED, RULES, rules_in
from kg.analyses.business_rules.reasons import reasons
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.score import RARE_STEP, scores
from kg.analyses.business_rules.sentences import parse, statement
from kg.analyses.business_rules.templates import TEMPLATES, judge
from kg.analyses.counts.mine import TOTALS
from kg.analyses.dependency.mine import FOLLOWS
from kg.analyses.tally import Tally
from kg.arrays import Ints
from kg.errors import InputError
from kg.execution.placement import placed
from kg.execution.sites import SLICE
from kg.folder.folder import Folder
from kg.folder.manifest import result_file
from kg.ingest.options import WITHOUT
from kg.jobs.intake import further_log
from kg.jobs.options import CheckOptions
from kg.jobs.tables import answer_of
from kg.log.eventlog import EventLog
from kg.log.lifting import Lifting
from kg.rdf.vocabulary import Home
from kg.sources.registry import Given
from kg.sparql.answer import Answer
from kg.text import counted

if TYPE_CHECKING:
    from distributed import Client

_LOG = logging.getLogger("kg")
_BY_CASE = [("case", "ascending"), ("copy", "ascending")]


class Checked(NamedTuple):
    answer: Answer
    is_clean: bool
    summary: str


def check(folder: Folder, given: Given, options: CheckOptions, *, client: "Client | None" = None) -> Checked:
    inspector = _Inspector.of(folder, options)
    with (
        tempfile.TemporaryDirectory(prefix="log2kg-") as scratch,
        placed(options, client, Path(scratch), sealed=False) as site,
    ):
        log = further_log(folder, given, options, site)
        _require_columns(inspector.rules, sample := log.first, options)
        parts = [found for part in log.map(inspector.inspect, "Checking the rules") for found in part]
    breaches = pa.concat_tables(part.breaches for part in parts)
    breaches = breaches.sort_by([*_BY_CASE, ("position", "ascending"), ("rule", "ascending")])
    cases = pa.concat_tables(part.cases for part in parts).sort_by(_BY_CASE)
    applies, broken = np.sum([part.counts for part in parts], axis=0)
    ids = arrays.strings(rule.id for rule in inspector.rules)
    statements = arrays.strings(map(statement, inspector.rules))
    if options.report:
        home = Home.of(options.name or folder.manifest.home.name, folder.manifest.home.base)
        _write_report(
            options.report, breaches, inspector.rules, folder.manifest.home, Lifting(home, sample), given
        )

    if options.per == "case":
        table = cases.drop_columns("copy")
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
    failing = int(np.count_nonzero(arrays.numpy(cases["violations"])))
    summary = (
        f"{failing:,} of {counted(len(cases), 'case')} {'breaks' if failing == 1 else 'break'} "
        f"{np.count_nonzero(broken):,} of {counted(len(ids), 'rule')}."
    )
    return Checked(answer_of(table), not failing, summary)


class _Found(NamedTuple):
    counts: Ints  # for each rule the cases that it applies to, and then those that break it
    cases: pa.Table
    breaches: pa.Table  # events, of which the first in a case for a rule says why


@dataclasses.dataclass(frozen=True)
class _Inspector:
    rules: list[BusinessRule]
    implied: list[BusinessRule]  # for the score
    usual_steps: pa.Table | None  # likewise
    options: CheckOptions

    @classmethod
    def of(cls, folder: Folder, options: CheckOptions) -> "_Inspector":
        if result_file(RULES.name) not in folder.manifest.files:
            raise InputError(
                f"{folder.path} was built before log2kg learned rules. "
                f"Learn them with: kg build {folder.path} -o {folder.path}"
            )
        wanted = {"accepted", "written"} | (set() if options.accepted else {"proposed"})
        rules = [rule for rule, row in rules_in(folder.result(RULES.name)) if row["status"] in wanted]
        if not rules:
            raise InputError(
                "No rule of this build is accepted or written. Give verdicts in a --curation file."
            )
        if options.per != "case" or options.accepted:
            return cls(rules, [], None, options)
        implied = [*map(parse, folder.result(IMPLIED.name)["statement"].to_pylist())]
        steps, [cases] = folder.result(FOLLOWS.name), folder.result(TOTALS.name)["mined_cases"].to_pylist()
        return cls(rules, implied, steps.filter(pc.field("count") > RARE_STEP * cases), options)

    def inspect(self, log: EventLog) -> list[_Found]:
        return [self._inspect(Histories(some)) for some in log.split(4 * SLICE)]

    def _inspect(self, cases: Histories) -> _Found:
        log, applies, broken, whys = cases.log, [], [], []
        for rule in self.rules:
            rows, is_broken = judge(rule, cases)
            applies.append(cases.cases(rows))
            rows = rows[is_broken & self._binds(rule)]
            broken.append(rows if self.options.report else cases.first_of_each_case(rows))
            whys += [] if self.options.per else reasons(rule, cases, cases.first_of_each_case(rows))
        number, rows = np.repeat(np.arange(len(broken)), [*map(len, broken)]), np.concatenate(broken)
        case = cases.case[rows]
        is_first = arrays.changes(number, case)
        breaches = {
            "case": log.case_ids.take(case),
            "copy": log.case_copies[case],
            "rule": number,
            "position": cases.position(rows),
            "activity": log.activity.names.take(cases.activity[rows]),
            "why": arrays.strings(whys).take(arrays.masked(np.cumsum(is_first) - 1, is_first & bool(whys))),
        }
        violations = np.bincount(case[is_first], minlength=len(log.case_ids))
        of_cases = {"case": log.case_ids, "copy": log.case_copies, "violations": violations}
        if self.options.per == "case":
            rules = filter(self._binds, self.rules + self.implied)
            of_cases["score"] = scores(rules, cases, self._rare_steps(cases))
        counts = np.array([applies, np.bincount(number[is_first], minlength=len(broken))])
        return _Found(counts, pa.table(of_cases), pa.table(breaches))

    def _binds(self, rule: BusinessRule) -> bool:
        return not (self.options.running and TEMPLATES[rule.template].may_mend)

    def _rare_steps(self, cases: Histories) -> Ints:
        """By case."""
        is_rare, names = np.zeros(len(cases), np.bool_), cases.log.activity.names
        if self.usual_steps is not None:
            ends = (
                arrays.numpy(pc.index_in(self.usual_steps[end], names), -1) for end in ("source", "target")
            )
            is_rare = ~cases.opens & (Tally.of(*ends).at(cases.previous(cases.activity), cases.activity) == 0)
        return np.bincount(cases.case[is_rare], minlength=len(cases.log.case_ids))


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
    present = {one.name: one.datatype for one in log.event_attributes + log.case_attributes}
    for name in (name for rule in rules for name in rule.quantities if present.get(name) == "string"):
        raise InputError(
            f"Rules compare {name!r} as a number, and this log has text there. Correct it, or pass --type "
            f"{shlex.quote(name + '=decimal')}, which names the value or takes a word such as NA for none."
        )
    if absent := sorted({name for rule in rules for name in rule.named_attributes} - present.keys()):
        _LOG.warning("This log has no value of %s. Rules take it as unknown.", ", ".join(map(repr, absent)))


def _write_report(
    path: Path, breaches: pa.Table, rules: Sequence[BusinessRule], build: Home, lifting: Lifting, given: Given
) -> None:
    """The results that the build's shapes give on the lifted log."""
    import rdflib

    from kg.folder.output import replacing
    from kg.validation.findings import Finding, Validation

    cases = lifting.cases(breaches["case"], arrays.numpy(breaches["copy"]))
    events = lifting.events(cases, breaches["position"])
    focuses, values = (
        [rdflib.URIRef(space.iri + name) for name in terms.spread().to_pylist()]
        for space, terms in zip(map(lifting.home.namespace, ("case", "event")), (cases, events), strict=True)
    )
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
