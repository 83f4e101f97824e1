"""Rules of time: timers, and the cliffs in waiting times that deadlines and waiting periods make."""

import dataclasses
from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from scipy.special import pdtr

from kg.analyses.business_rules.evidence import FLUKE, LEAST_CASES, Proposal, may_be_kept
from kg.analyses.business_rules.histories import SECOND
from kg.analyses.business_rules.pairs import Pairs
from kg.analyses.business_rules.rule import DAY, HOUR, MINUTE, BusinessRule
from kg.analyses.business_rules.sample import Sample
from kg.analyses.business_rules.templates import allowed_wait
from kg.arrays import Floats, Ints, changes

MOST_PAIRS = 600  # those that most cases have
STEEPEST = 2.5  # waits that thin out faster than this towards a limit are a tail that was ending anyway
LEAST_NEAR = 0.05  # of the waits, that must run up to a limit
ALIKE = 0.3  # two waits are one if their difference varies less than this share of their own spread

# The periods that people set.
_PERIODS = np.array(
    [
        *(n * MINUTE for n in (1, 2, 3, 5, 10, 15, 20, 30, 45, 90)),
        *(n * HOUR for n in (1, 2, 3, 4, 5, 6, 8, 10, 12, 18, 36)),
        *(
            n * DAY
            for n in (
                *range(1, 17),
                18,
                20,
                21,
                24,
                25,
                28,
                30,
                31,
                35,
                40,
                42,
                45,
                50,
                56,
                60,
                70,
                75,
                80,
                84,
                90,
                100,
                120,
                150,
            )
        ),
        *(n * DAY for n in (180, 270, 360, 365, 540, 730, 1095, 1825)),
    ],
    np.float64,
)


@dataclasses.dataclass(frozen=True)
class _Found:
    proposal: Proposal
    strength: float
    cases: Ints
    since: Ints  # in each of those cases, the rows between which the first wait lies
    until: Ints
    waits: Floats

    def explains(self, other: "_Found") -> bool:
        """Whether the other rule is this one seen from a neighbouring activity, or a timer and a bit."""
        mine, theirs = self.proposal.rule, other.proposal.rule
        _, here, there = np.intersect1d(self.cases, other.cases, assume_unique=True, return_indices=True)
        is_within = (other.since[there] <= self.since[here]) & (self.until[here] <= other.until[there])
        is_near = np.abs(other.waits / float(theirs.number) - 1) <= 1 / 4
        is_most = is_within & is_near[there] & (self.waits[here] >= 2 / 3 * other.waits[there])
        if mine.template == "timer" and is_most.sum() >= 0.8 * is_near.sum():
            return True
        if mine.template not in (theirs.template, "timer") or 2 * len(there) < len(other.cases):
            return False
        if mine.second == theirs.second:
            return True
        if mine.template == "timer":
            return (mine.template, mine.first, mine.number) == (theirs.template, theirs.first, theirs.number)
        return _spread(self.waits[here] - other.waits[there]) <= ALIKE * _spread(other.waits[there])


def of_time(sample: Sample, pairs: Pairs) -> list[Proposal]:
    if sample.end is None:
        return []
    in_order = (pairs.both - pairs.ordered.T) * (1 - np.eye(len(pairs.both)))
    chosen = np.argsort(-in_order, axis=None, stable=True)[: min(MOST_PAIRS, (in_order >= LEAST_CASES).sum())]
    places = zip(*np.unravel_index(chosen, in_order.shape), strict=True)
    found = [one for a, b in places for one in _of_pair(sample, sample.common[a], sample.common[b])]
    kept: list[_Found] = []
    for one in sorted(found, key=lambda one: (one.proposal.rule.template != "timer", -one.strength)):
        if not any(earlier.explains(one) for earlier in kept):
            kept = [*(earlier for earlier in kept if not one.explains(earlier)), one]
    return [one.proposal for one in kept]


def _of_pair(sample: Sample, first: str, second: str) -> Iterator[_Found]:
    rows, nanoseconds = sample.waits(first, second)
    is_first = changes(sample.case[rows])
    rows, seconds = rows[is_first], nanoseconds[is_first] / SECOND
    since = sample.latest(sample.of(first), rows)
    waits = seconds[sample.drawn[rows] | sample.drawn[since]]
    if len(waits) < LEAST_CASES:
        return

    def found(template: str, period: float, strength: float) -> _Found:
        rule = BusinessRule(template, first, second, number=Decimal(int(period)))
        return _Found(Proposal(rule, 0.75), strength, sample.case[rows], since, rows, seconds)

    ascending = np.sort(waits)
    if period := _timer(ascending, sample.tolerance):
        yield found("timer", period, -period)
        return
    if len(waits) < 5 * LEAST_CASES or not ascending[-1]:
        return
    tick = next((unit for unit in (DAY, HOUR, MINUTE) if np.mean(waits % unit == 0) > 0.9), 1)
    periods = _PERIODS[_PERIODS % tick == 0]
    finest = np.subtract(*np.quantile(ascending, [0.75, 0.25])) / 3
    if cliff := _cliff(ascending, periods, (periods / 10).clip(max=finest).clip(tick), sample.tolerance):
        yield found("deadline", *cliff)
    periods = periods[periods > tick]
    if cliff := _cliff(
        -ascending[::-1], -periods, (periods / 4).clip(max=finest).clip(tick), sample.tolerance
    ):
        yield found("waiting-period", -cliff[0], cliff[1])


def _timer(ascending: Floats, tolerance: float) -> int:
    """The period that nearly all waits have, or 0."""
    usual = ascending[len(ascending) // 2]
    for unit in (DAY, HOUR, MINUTE):
        period = round(usual / unit) * unit
        least, most = map(float, allowed_wait(BusinessRule("timer", number=Decimal(period))))
        off = np.abs(ascending - period)
        is_sharp = np.median(off) <= (most - least) / 10
        if period and is_sharp and may_be_kept(len(off), int((off > most - period).sum()), tolerance):
            return int(period)
    return 0


def _cliff(ascending: Floats, limits: Floats, widths: Floats, tolerance: float) -> tuple[float, float] | None:
    """The limit at which the values stop most abruptly, and how abruptly.

    Three windows of equal width lie side by side: two before a limit, and one past it. If the first two hold
    60 and 30 values, a smooth tail has 15 in the third. A cliff has far fewer, in narrow windows and in wide.
    """
    count, within = len(ascending), np.searchsorted(ascending, limits, "right")

    def windows(width: Floats) -> tuple[Ints, Floats, Ints]:
        """The values just before each limit, those that a tail would have past it, and those that are."""
        bounds = np.searchsorted(ascending, limits + np.outer([-2, -1, 0, 1], width), "right")
        far, near, past = np.diff(bounds, axis=0)
        is_level = far <= STEEPEST * near + 3
        return near, np.where(is_level, near * np.minimum(1, near / np.maximum(far, 1)), 0), past

    _, expected, past = windows(widths)
    is_cliff = (past <= expected / 5) & (pdtr(past, expected) < 10 * FLUKE)
    is_cliff &= may_be_kept(count, count - within, tolerance)
    strength = expected / (past + 1 + count / 500)
    # People rest at night, so a window of less than a day would find a cliff every evening.
    near, expected, past = windows(np.maximum(2.5 * widths, np.minimum(DAY, np.abs(limits) / 3)))
    is_cliff &= (near >= LEAST_NEAR * count) & (past <= expected / 8) & (pdtr(past, expected) < FLUKE)
    best = np.argmax(strength * is_cliff)
    return (float(limits[best]), float(strength[best])) if is_cliff.any() else None


def _spread(values: Floats) -> float:
    return float(np.median(np.abs(values - np.median(values))))
