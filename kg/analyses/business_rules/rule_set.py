"""The rules of a log's cases, or of one type's objects: proposed on a sample, and counted on all."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.business_rules.data import of_data
from kg.analyses.business_rules.decisions import of_decisions
from kg.analyses.business_rules.evidence import Proposal, is_kept
from kg.analyses.business_rules.histories import Histories
from kg.analyses.business_rules.involvement import of_objects
from kg.analyses.business_rules.order import Order
from kg.analyses.business_rules.pairs import Pairs
from kg.analyses.business_rules.people import Teams, of_pairs, work_of
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sample import Sample
from kg.analyses.business_rules.templates import OF_EVENTS, TEMPLATES, judge
from kg.analyses.business_rules.unfinished import Horizon
from kg.analyses.business_rules.verdicts import Status, Verdicts
from kg.analyses.business_rules.waits import of_time
from kg.analyses.study import Study
from kg.analyses.tally import Tally
from kg.arrays import Ints
from kg.execution.sites import SLICE
from kg.execution.totals import total
from kg.log.traces import Traces

MOST_EXCEPTIONS = 100_000  # that are listed for one rule

_BY_CASE = [(name, "ascending") for name in ("rule", "case_id", "case_copy")]


@dataclasses.dataclass(frozen=True)
class CountedRule:
    rule: BusinessRule
    status: Status
    applies: int
    holds: int
    unfinished: int  # cases that break it so far, and that the export cut off
    exceptions: pa.Table
    chance: float = 0.5  # that a case would break it, if the system knew no such rule


@dataclasses.dataclass(frozen=True)
class RuleSet:
    entries: list[CountedRule]
    implied: list[BusinessRule]
    cases: float

    @classmethod
    def of(cls, study: Study, verdicts: Verdicts, tolerance: float, unsettled: Collection[str]) -> Self:
        published = study.published
        unfit = {*unsettled, *study.subjects.incidental}
        sample = Sample.of_study(study, tolerance, verdicts.parts("rejected"), unfit)
        horizon = Horizon.of(sample)
        common = np.array([sample.activity[sample.of(label)[0]] for label in sample.common], np.int64)

        def survey(traces: Traces) -> _Survey:
            slices = map(Traces, traces.log.split(SLICE)) if len(traces) > 2 * SLICE else [traces]
            pairs = total(Pairs.of(some, common, horizon.unfinished(some)) for some in slices)
            return _Survey(pairs, work_of(Traces(published(traces.log))))

        pairs, work = study.gather(survey)
        teams, known = Teams(work, sample), tuple(sample.labels)
        order = Order(pairs, sample.labels, common, tolerance=tolerance, rejected=sample.rejected)
        judged = verdicts.parts("accepted", "rejected", "written")
        found = _proposals(sample, teams, order, pairs, horizon)
        proposals = [Proposal(left, chance) for rule, chance in found if (left := rule.without(judged))]
        chances = {rule.id: chance for rule, chance in reversed(proposals)}

        candidates: dict[str, tuple[BusinessRule, Status]] = {}
        for rule, status in verdicts.by_id.values():
            if rule.template in ("known", "done-by") and not rule.among:
                among = teams.names(rule.activities) if rule.activities else known
                rule = dataclasses.replace(rule, among=among)
            candidates[rule.id] = rule, status
        for rule, _ in proposals:
            candidates.setdefault(rule.id, (rule, "proposed"))
        if not (rules := [rule for rule, _ in candidates.values()]):
            return cls([], [], pairs.cases)
        counts = study.gather(
            lambda traces: _Findings.of(rules, traces, Histories(published(traces.log)), horizon)
        )
        entries = (
            counts.entry(number, rule, status, chances.get(rule.id, 0.5))
            for number, (rule, status) in enumerate(candidates.values())
        )
        implied = [] if sample.log.unit == "event" else order.implied
        return cls([entry for entry in entries if _stands(entry, tolerance)], implied, pairs.cases)


def _proposals(sample: Sample, teams: Teams, order: Order, pairs: Pairs, horizon: Horizon) -> list[Proposal]:
    """What is true of single events is said once, of the log, and not of each type of object."""
    unit, of_attributes = sample.log.unit, list(of_data(sample))
    of_events: list[Proposal] = []
    if unit == "object":
        own = {one.name for one in sample.log.case_attributes}
        of_attributes = [
            one for one in of_attributes if one.rule.template == "scales" or one.rule.attribute in own
        ]
    else:
        with_role = {
            label for rule, _ in of_attributes if rule.template == "role" for label in rule.activities
        }
        of_events = [
            Proposal(BusinessRule("known", among=tuple(sample.labels)), 0),
            *teams.proposals([label for label in sample.common if label not in with_role]),
            *of_objects(sample),
        ]
    if unit == "event":
        return [*of_events, *(one for one in of_attributes if one.rule.template in OF_EVENTS)]
    return [
        *of_events,
        *order.proposals,
        *of_time(sample, pairs),
        *of_pairs(sample),
        *of_attributes,
        *of_decisions(sample, order, horizon.unfinished(sample)),
    ]


def _stands(entry: CountedRule, tolerance: float) -> bool:
    if entry.status != "proposed" or entry.rule.template == "known":
        return True
    finished = entry.applies - entry.unfinished
    return bool(is_kept(finished, finished - entry.holds, tolerance))


class _Survey(NamedTuple):
    pairs: Pairs
    work: Tally


@dataclasses.dataclass(frozen=True)
class _Findings:
    counts: Ints  # for each rule: the cases that it applies to, that break it, and that break it unfinished
    exceptions: pa.Table  # the first event in each case that breaks each rule

    @classmethod
    def of(cls, rules: Sequence[BusinessRule], traces: Traces, cases: Histories, horizon: Horizon) -> Self:
        """`cases` is the published form of `traces`."""
        applies, broken = [], []
        for rule in rules:
            rows, is_broken = judge(rule, cases)
            applies.append(cases.cases(rows))
            broken.append(cases.first_of_each_case(rows[is_broken]))
        number, rows = np.repeat(np.arange(len(rules)), [*map(len, broken)]), np.concatenate(broken)
        log, case = traces.log, traces.case[rows]
        may_mend = np.array([TEMPLATES[one.template].may_mend for one in rules])
        unfinished = may_mend[number] & horizon.unfinished(traces)[case]
        exceptions = {
            "rule": number,
            "case_id": log.case_ids.take(case),
            "case_copy": log.case_copies[case],
            "position": cases.position(rows),
            "event": traces.keys(rows),
            "activity": traces.activity[rows],
            "unfinished": unfinished,
        }
        counts = [applies, [*map(len, broken)], np.bincount(number[unfinished], minlength=len(rules))]
        return cls(np.array(counts).T, pa.table(exceptions))

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        exceptions = pa.concat_tables([part.exceptions for part in parts]).sort_by(_BY_CASE)
        is_listed = arrays.places(arrays.numpy(exceptions["rule"])) < MOST_EXCEPTIONS
        return cls(np.sum([part.counts for part in parts], axis=0), exceptions.filter(is_listed))

    def entry(self, number: int, rule: BusinessRule, status: Status, chance: float) -> CountedRule:
        applies, broken, unfinished = self.counts[number].tolist()
        first = np.minimum(self.counts[:number, 1], MOST_EXCEPTIONS).sum()
        exceptions = self.exceptions.slice(first, min(broken, MOST_EXCEPTIONS))
        return CountedRule(rule, status, applies, applies - broken, unfinished, exceptions, chance)
