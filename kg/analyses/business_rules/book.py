"""The rule book: what the sample suggests and the expert demands, counted on the whole log, and ranked."""

import collections
import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.business_rules.data import of_data
from kg.analyses.business_rules.decisions import of_decisions
from kg.analyses.business_rules.evidence import Proposal, is_kept
from kg.analyses.business_rules.histories import Histories
from kg.analyses.business_rules.order import Order
from kg.analyses.business_rules.pairs import Pairs
from kg.analyses.business_rules.people import Teams, of_pairs, work_of
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sample import Sample
from kg.analyses.business_rules.templates import TEMPLATES, judge
from kg.analyses.business_rules.unfinished import Horizon
from kg.analyses.business_rules.verdicts import Status
from kg.analyses.business_rules.waits import of_time
from kg.analyses.study import Study
from kg.analyses.tally import Tally
from kg.arrays import Ints
from kg.execution.sites import SLICE
from kg.execution.totals import total
from kg.log.traces import Traces

MOST_EXCEPTIONS = 100_000  # that are listed for one rule

# How much an expert wants to hear of a template, where that is not 1. A map of the process shows the others.
_INTEREST = {
    **dict.fromkeys(("timer", "only-when", "whenever"), 8),
    **dict.fromkeys(("deadline", "waiting-period", "scales", "four-eyes"), 6),
    **dict.fromkeys(("only-after", "followed-by", "excludes", "done-by", "role", "same-person"), 3),
    "known": 0,
}
_BY_CASE = [(name, "ascending") for name in ("rule", "case_id", "case_copy")]


@dataclasses.dataclass(frozen=True)
class CountedRule:
    rule: BusinessRule
    status: Status
    applies: int
    holds: int
    unfinished: int  # cases that break it so far, and that the export cut off
    exceptions: pa.Table


@dataclasses.dataclass(frozen=True)
class Book:
    entries: list[CountedRule]  # the expert's, then the most telling first, and lastly the rejected
    implied: list[BusinessRule]
    notes: list[str]

    @classmethod
    def of(cls, study: Study, tolerance: float) -> Self:
        published, verdicts = study.published, study.verdicts
        sample = Sample.of_study(study, tolerance)
        horizon = Horizon.of(sample)
        common = np.array([sample.activity[sample.of(label)[0]] for label in sample.common], np.int64)

        def survey(traces: Traces) -> _Survey:
            slices = map(Traces, traces.log.split(SLICE)) if len(traces) > 2 * SLICE else [traces]
            pairs = total(Pairs.of(some, common, horizon.unfinished(some)) for some in slices)
            return _Survey(pairs, work_of(Traces(published(traces.log))))

        pairs, work = study.gather(survey)
        teams, known = Teams(work, sample), tuple(sample.labels)
        order = Order(pairs, sample.labels, common, tolerance=tolerance, rejected=sample.rejected)
        of_attributes = list(of_data(sample))
        with_role = {
            label for rule, _ in of_attributes if rule.template == "role" for label in rule.activities
        }
        proposals = [
            Proposal(BusinessRule("known", among=known), 0),
            *order.proposals,
            *of_time(sample, pairs),
            *teams.proposals([label for label in sample.common if label not in with_role]),
            *of_pairs(sample),
            *of_attributes,
            *of_decisions(sample, order, horizon.unfinished(sample)),
        ]

        candidates: dict[str, tuple[BusinessRule, Status]] = {}
        for rule, status in verdicts.by_id.values():
            if rule.template in ("known", "done-by") and not rule.among:
                rule = dataclasses.replace(
                    rule, among=teams.names(rule.activities) if rule.activities else known
                )
            candidates[rule.id] = rule, status
        judged = verdicts.parts("accepted", "rejected", "written")
        proposals = [Proposal(left, chance) for rule, chance in proposals if (left := rule.without(judged))]
        for rule, _ in proposals:
            candidates.setdefault(rule.id, (rule, "proposed"))
        rules = [rule for rule, _ in candidates.values()]
        found = study.gather(
            lambda traces: _Findings.of(rules, traces, Histories(published(traces.log)), horizon)
        )
        entries = [found.entry(number, *verdict) for number, verdict in enumerate(candidates.values())]
        entries = [entry for entry in entries if _stands(entry, tolerance)]
        notes = [*verdicts.unmatched(sample.labels, [*sample.attributes])]
        if any(entry.applies - entry.holds > MOST_EXCEPTIONS for entry in entries):
            notes.append(
                f"Only {MOST_EXCEPTIONS:,} exceptions to a rule are listed. kg check gives them all."
            )
        chances = {rule.id: chance for rule, chance in reversed(proposals)}
        return cls(_ranked(entries, chances, pairs.cases), order.implied, notes)


def _stands(entry: CountedRule, tolerance: float) -> bool:
    if entry.status != "proposed" or entry.rule.template == "known":
        return True
    finished = entry.applies - entry.unfinished
    return bool(is_kept(finished, finished - entry.holds, tolerance))


def _ranked(entries: list[CountedRule], chances: dict[str, float], cases: float) -> list[CountedRule]:
    """A rule tells much if it governs many cases, chance would often break it, and a few cases do.

    The second of a template tells half as much as it would alone, and the third a third.
    """

    def telling(entry: CountedRule) -> float:
        bits = -math.log2(1 - min(chances.get(entry.rule.id, 0.5), 0.75))
        bits *= 1.5 if entry.holds < entry.applies else 1
        return round(
            _INTEREST.get(entry.rule.template, 1) * bits * math.pow(entry.holds / max(cases, 1), 0.25), 9
        )

    turns: collections.Counter[str] = collections.Counter()
    worth = {}
    for entry in sorted(entries, key=lambda entry: (-telling(entry), entry.rule.id)):
        turns[entry.rule.template] += 1
        worth[entry.rule.id] = telling(entry) / turns[entry.rule.template]
    place = {"written": 0, "accepted": 0, "proposed": 1, "rejected": 2}
    return sorted(entries, key=lambda entry: (place[entry.status], -worth[entry.rule.id], entry.rule.id))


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

    def entry(self, number: int, rule: BusinessRule, status: Status) -> CountedRule:
        applies, broken, unfinished = self.counts[number].tolist()
        first = np.minimum(self.counts[:number, 1], MOST_EXCEPTIONS).sum()
        exceptions = self.exceptions.slice(first, min(broken, MOST_EXCEPTIONS))
        return CountedRule(rule, status, applies, applies - broken, unfinished, exceptions)
