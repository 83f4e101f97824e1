"""Rules of time: timers, deadlines and waiting periods, each between the two activities that it binds."""

import dataclasses
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from kg.analyses.business_rules.cliffs import Waits
from kg.analyses.business_rules.evidence import LEAST_CASES, Proposal
from kg.analyses.business_rules.histories import SECOND
from kg.analyses.business_rules.pairs import Pairs
from kg.analyses.business_rules.rule import DAY, HOUR, BusinessRule
from kg.analyses.business_rules.sample import Sample
from kg.arrays import Floats, Ints, changes

MOST_PAIRS = 600  # those that most cases have
MOST_STEPS = 3  # that a waiting period spans; more take some time without any rule
ALIKE = 0.3  # two waits are one if their difference varies less than this share of their own spread
NEAR = 0.25  # a wait within this share of its limit is one of those that make the cliff
MOSTLY = 2 / 3
CHANCE = 0.75  # for the ranking: a limit is as surprising as a rule can be


@dataclasses.dataclass(frozen=True)
class _Limit:
    rule: BusinessRule
    strength: float
    cases: Ints
    since: Ints  # in each of those cases, the rows between which the first wait lies
    until: Ints
    waits: Floats

    def explains(self, other: "_Limit") -> bool:
        """Whether the other is only an echo of this one."""
        mine, theirs = self.rule, other.rule
        _, here, there = np.intersect1d(self.cases, other.cases, assume_unique=True, return_indices=True)
        if mine.template == "timer" and self._is_most_of(other, here, there):
            return True
        if mine.template not in (theirs.template, "timer") or 2 * len(there) < len(other.cases):
            return False
        if mine.template == "timer":
            is_twin = (mine.template, mine.first, mine.number) == (
                theirs.template,
                theirs.first,
                theirs.number,
            )
            return is_twin or mine.second == theirs.second
        return _spread(self.waits[here] - other.waits[there]) <= ALIKE * _spread(other.waits[there])

    def _is_most_of(self, other: "_Limit", here: Ints, there: Ints) -> bool:
        """Whether the waits that come near the other's limit are mostly spent in this one."""
        is_near = np.abs(other.waits / float(other.rule.number) - 1) <= NEAR
        is_within = (other.since[there] <= self.since[here]) & (self.until[here] <= other.until[there])
        is_spent = is_within & (self.waits[here] >= MOSTLY * other.waits[there])
        return bool((is_spent & is_near[there]).sum() >= MOSTLY * is_near.sum())


def of_time(sample: Sample, pairs: Pairs) -> list[Proposal]:
    if sample.end is None:
        return []
    # In a loop each activity follows the other, but only the usual order reads right.
    in_order = (
        (pairs.both - pairs.ordered.T) * (pairs.before >= pairs.before.T) * (1 - np.eye(len(pairs.both)))
    )
    chosen = np.argsort(-in_order, axis=None, stable=True)[: min(MOST_PAIRS, (in_order >= LEAST_CASES).sum())]
    places = zip(*np.unravel_index(chosen, in_order.shape), strict=True)
    found = [one for a, b in places for one in _limits(sample, sample.common[a], sample.common[b])]
    kept: list[_Limit] = []
    for one in sorted(found, key=lambda one: (one.rule.template != "timer", -one.strength)):
        if not any(earlier.explains(one) for earlier in kept):
            kept = [*(earlier for earlier in kept if not one.explains(earlier)), one]
    return [Proposal(one.rule, CHANCE) for one in kept]


def _limits(sample: Sample, first: str, second: str) -> Iterator[_Limit]:
    since, until = sample.spans(first, second)
    is_first = changes(sample.case[until])
    since, until = since[is_first], until[is_first]
    is_drawn = sample.drawn[since] | sample.drawn[until]
    if is_drawn.sum() < LEAST_CASES:
        return
    elapsed, in_days = (sample.waits(since, until, calendar=calendar) / SECOND for calendar in (False, True))

    def limit(template: str, period: int, strength: float, *, calendar: bool) -> _Limit:
        rule = BusinessRule(template, first, second, number=Decimal(period), calendar=calendar)
        return _Limit(rule, strength, sample.case[until], since, until, in_days if calendar else elapsed)

    # Dates that were turned into UTC fall on two hours of the day, by the season.
    are_dates = bool(np.isin(elapsed - in_days, [-HOUR, 0, HOUR]).all() and (elapsed != in_days).any())
    waits = Waits((in_days if are_dates else elapsed)[is_drawn], sample.tolerance)
    if period := waits.timer():
        yield limit("timer", period, -period, calendar=are_dates)
    elif np.median(in_days) > 2 * DAY and (period := Waits(in_days[is_drawn], sample.tolerance).timer()):
        yield limit("timer", period, -period, calendar=True)
    else:
        if cliff := waits.deadline():
            yield limit("deadline", *cliff, calendar=are_dates)
        if np.median(until - since) <= MOST_STEPS and (cliff := waits.waiting_period()):
            yield limit("waiting-period", *cliff, calendar=are_dates)


def _spread(values: Floats) -> float:
    return float(np.median(np.abs(values - np.median(values))))
