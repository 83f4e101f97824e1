"""A build's rules, put to the cases of one part of a log."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.analyses.business_rules.histories import Histories
from kg.analyses.business_rules.mine import IMPLIED, RULES, rules_in
from kg.analyses.business_rules.reasons import reasons
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.score import RARE_STEP, scores
from kg.analyses.business_rules.sentences import parse
from kg.analyses.business_rules.templates import TEMPLATES, judge
from kg.analyses.counts.mine import TOTALS
from kg.analyses.dependency.mine import FOLLOWS
from kg.analyses.tally import Tally
from kg.arrays import Ints
from kg.errors import InputError
from kg.execution.sites import SLICE
from kg.folder.folder import Folder
from kg.folder.manifest import result_file
from kg.jobs.options import VerdictOptions
from kg.log.eventlog import EventLog

_NOWHERE = np.zeros(0, np.int64), np.zeros(0, np.bool_)


class Audit(NamedTuple):
    counts: Ints  # for each rule the cases that it applies to, and then those that break it
    cases: pa.Table
    breaches: pa.Table  # events, of which the first in a case for a rule says why


@dataclasses.dataclass(frozen=True)
class Auditor:
    rules: list[BusinessRule]
    implied: list[BusinessRule]  # for the score
    usual_steps: pa.Table | None  # likewise
    options: VerdictOptions

    @classmethod
    def of(cls, folder: Folder, options: VerdictOptions) -> Self:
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

    @property
    def types(self) -> list[str]:
        """Those whose objects are judged in place of cases."""
        return sorted({rule.of_type for rule in self.rules if rule.of_type})

    def audit(self, log: EventLog, of_type: str = "") -> list[Audit]:
        """`log` has cases, or the traces of this type."""
        return [self._audit(Histories(some), of_type) for some in log.split(4 * SLICE)]

    def _audit(self, cases: Histories, of_type: str) -> Audit:
        log, applies, broken, whys = cases.log, [], [], []
        for rule in self.rules:
            rows, is_broken = judge(rule, cases) if rule.of_type == of_type else _NOWHERE
            applies.append(cases.cases(rows))
            rows = rows[is_broken & self._binds(rule)]
            broken.append(rows if self.options.report else cases.first_of_each_case(rows))
            if len(rows) and not self.options.per:
                whys += reasons(rule, cases, cases.first_of_each_case(rows))
        number, rows = np.repeat(np.arange(len(broken)), [*map(len, broken)]), np.concatenate(broken)
        case = cases.case[rows]
        is_first = arrays.changes(number, case)
        breaches = {
            "case": log.case_ids.take(case),
            "copy": log.case_copies[case],
            "type": pa.repeat(of_type, len(rows)),
            "event": cases.keys(rows),
            "rule": number,
            "position": cases.position(rows),
            "activity": log.activity.names.take(cases.activity[rows]),
            "why": arrays.strings(whys).take(arrays.masked(np.cumsum(is_first) - 1, is_first & bool(whys))),
        }
        violations = np.bincount(case[is_first], minlength=len(log.case_ids))
        of_cases = {"case": log.case_ids, "copy": log.case_copies, "violations": violations}
        if self.options.per == "case":
            rules = (
                rule for rule in self.rules + self.implied if rule.of_type == of_type and self._binds(rule)
            )
            of_cases["score"] = scores(rules, cases, self._rare_steps(cases))
        of_cases["type"] = pa.repeat(of_type, len(violations))
        counts = np.array([applies, np.bincount(number[is_first], minlength=len(broken))])
        return Audit(counts, pa.table(of_cases), pa.table(breaches))

    def _binds(self, rule: BusinessRule) -> bool:
        return not (self.options.running and TEMPLATES[rule.template].may_mend)

    def _rare_steps(self, cases: Histories) -> Ints:
        """By case."""
        is_rare, names = np.zeros(len(cases), np.bool_), cases.log.activity.names
        if self.usual_steps is not None and cases.log.unit == "case":
            ends = (
                arrays.numpy(pc.index_in(self.usual_steps[end], names), -1) for end in ("source", "target")
            )
            is_rare = ~cases.opens & (Tally.of(*ends).at(cases.previous(cases.activity), cases.activity) == 0)
        return np.bincount(cases.case[is_rare], minlength=len(cases.log.case_ids))
