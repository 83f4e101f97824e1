"""Decisions: the conditions under which alone an activity happens, and those under which it always does.

A condition is learned on two cases in three, and must prove itself on the third.
"""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from kg.analyses.business_rules.conditions import Choice, Cut, Features
from kg.analyses.business_rules.evidence import LEAST_CASES, Proposal, is_beyond_chance, may_be_kept
from kg.analyses.business_rules.order import Order
from kg.analyses.business_rules.rule import BusinessRule, Comparison, Condition
from kg.analyses.business_rules.sample import Sample
from kg.analyses.business_rules.sentences import MOST_TERMS
from kg.arrays import Ints, Mask, changes, ratio
from kg.log.traces import NONE

MOST_DECIDED = 40  # activities, the commonest
MOST_WORK = 1_200  # activities times features: with many attributes, fewer activities are studied
LEAST_SHARE = 0.1  # of the other moments that a term must rule out, or of the activity's that it must bring
USUAL = 0.02  # of an activity's events, that follow one of its usual predecessors
FURTHER_SHARE = 0.3  # of the moments still left, that a second or third term must rule out
ERAS = 20  # into which the log's time is cut
OF_ITS_TIME = 0.7  # a condition that keeps less of its edge within eras only dates a case
SCARCE = 1 / 20  # of its share, below which a condition is absent from a stretch of time
SECOND_FLUKE = 1e-3  # for the one condition that is put to the cases held out


def of_decisions(sample: Sample, order: Order, unfinished: Mask) -> Iterator[Proposal]:
    features = Features(sample)
    size = len(features.attributes) + len(features.compared)
    for label in sample.common[: min(MOST_DECIDED, MOST_WORK // size) if size else 0]:
        required, usual = order.requirements(label), order.usual_predecessors(label, USUAL)
        passed = _passed_over(sample, label, required, usual)
        yield from _only_when(features, label, sample.own(label), passed[~unfinished[sample.case[passed]]])
        for context in dict.fromkeys([*required[:2], *usual[:2]]):
            if context != label and (found := list(_whenever(features, context, label, unfinished))):
                yield from found
                break


def _passed_over(sample: Sample, label: str, required: list[str], usual: list[str]) -> Ints:
    """The last moment of each case at which the activity could have come next, if it never did."""
    own = sample.of(label)
    starts = sample.firsts if sample.opens[own].mean() >= USUAL else sample.firsts[:0]
    rows = np.union1d(starts, sample.of(*usual) if usual else starts)
    rows = rows[np.roll(changes(sample.case[rows]), -1)]
    for earlier in map(sample.of, required):
        rows = rows[np.isin(rows, earlier) | (sample.latest(earlier, rows) != NONE)]
    came = (sample.soonest(own, rows) != NONE) | np.isin(rows, np.intersect1d(starts, own))
    return np.extract(~came & sample.drawn[rows], rows)


def _only_when(features: Features, label: str, rows: Ints, passed: Ints) -> Iterator[Proposal]:
    sample = features.sample
    if min(sample.cases(rows), len(passed)) < LEAST_CASES:
        return
    came = np.arange(len(rows) + len(passed)) < len(rows)
    choice = Choice(features, lambda values: np.append(values.before[rows], values.after[passed]), came)
    trial = _Trial(sample, np.append(rows, passed))
    if cuts := _each_needed(choice, trial):
        condition = _all_of(cuts)
    elif cuts := _together_enough(choice, trial):
        condition = Condition(_in_order(cut.term for cut in cuts), "or")
    else:
        return
    joins = (np.all, np.any) if condition.joint == "and" else (np.any, np.all)
    is_true = np.asarray(joins[0]([cut.is_true for cut in cuts], axis=0))
    is_false = np.asarray(joins[1]([cut.is_false for cut in cuts], axis=0))
    if (
        is_false[~came].mean() >= LEAST_SHARE
        and trial.lasts(is_false)
        and trial.proves(came, ~is_true, others=is_true | is_false, would_break=is_false)
    ):
        yield Proposal(BusinessRule("only-when", label, condition=condition), float(is_false.mean()))


def _each_needed(choice: Choice, trial: "_Trial") -> list[Cut]:
    """Terms that are all true nearly whenever the activity comes."""
    cuts: list[Cut] = []
    came, is_true = choice.came, np.ones(len(choice.came), np.bool_)
    while len(cuts) < MOST_TERMS:
        left, least = trial.is_learned & is_true, FURTHER_SHARE if cuts else LEAST_SHARE
        keeping = (cut for cut in choice.cuts(left) if trial.may_keep(came, ~(is_true & cut.is_true)))
        if not (best := next((cut for cut in keeping if cut.is_false[left & ~came].mean() >= least), None)):
            break
        cuts.append(best)
        is_true &= best.is_true
    return cuts


def _together_enough(choice: Choice, trial: "_Trial") -> list[Cut]:
    """Terms of which some one is true nearly whenever the activity comes."""
    cuts: list[Cut] = []
    is_true = np.zeros(len(choice.came), np.bool_)
    while len(cuts) < MOST_TERMS and not trial.may_keep(choice.came, ~is_true):
        positive = (cut for cut in choice.cuts(trial.is_learned & ~is_true) if cut.term.relation != "!=")
        if not (best := next(positive, None)):
            return []
        cuts.append(best)
        is_true |= best.is_true
    return cuts


def _whenever(features: Features, context: str, label: str, unfinished: Mask) -> Iterator[Proposal]:
    sample = features.sample
    rows = sample.own(context)
    rows = rows[~unfinished[sample.case[rows]]]
    came = sample.soonest(sample.of(label), rows) != NONE
    if (
        min(sample.cases(rows[came]), sample.cases(rows[~came])) < LEAST_CASES
        or came.mean() > 1 - 2 * sample.tolerance
    ):
        return
    choice, trial = Choice(features, lambda values: values.after[rows], came), _Trial(sample, rows)
    is_open = np.ones(len(rows), np.bool_)  # what no rule so far accounts for
    for _ in range(MOST_TERMS):
        cuts: list[Cut] = []
        is_true = np.ones(len(rows), np.bool_)
        while not cuts or not trial.may_keep(is_true & is_open, ~came):
            if len(cuts) == MOST_TERMS or not (found := choice.cuts(trial.is_learned & is_true & is_open)):
                return
            cuts.append(found[0])
            is_true &= found[0].is_true
        chance = float(1 - came[is_open].mean())
        applies = is_true & is_open
        if not (
            applies[came].mean() >= LEAST_SHARE
            and trial.proves(applies, ~came, others=is_open, would_break=~came)
            and trial.lasts(is_true)
        ):
            return
        yield Proposal(BusinessRule("whenever", context, label, condition=_all_of(cuts)), chance)
        is_open &= ~is_true


def _all_of(cuts: list[Cut]) -> Condition:
    """Without a term that a later one makes idle, as "above 6" does to "above 4"."""
    terms = [
        cut.term
        for at, cut in enumerate(cuts)
        if all((later.is_true & ~cut.is_true).any() for later in cuts[at + 1 :])
    ]
    for least in [term for term in terms if term.relation == ">="]:
        if (most := dataclasses.replace(least, relation="<=")) in terms:
            terms = [
                dataclasses.replace(least, relation="="),
                *(term for term in terms if term not in (least, most)),
            ]
    return Condition(_in_order(terms))


def _in_order(terms: Iterable[Comparison]) -> tuple[Comparison, ...]:
    """The terms of one attribute stay together: its lower bound first, and its values in order."""
    found = list(terms)
    names = [term.attribute for term in found]
    return tuple(
        sorted(found, key=lambda one: (names.index(one.attribute), one.relation[0] != ">", str(one.value)))
    )


class _Trial:
    """Counts the cases of some moments: those to learn from, or those held out."""

    def __init__(self, sample: Sample, rows: Ints) -> None:
        self._case, self._tolerance = sample.case[rows], sample.tolerance
        self.is_learned = self._case % 3 != 0
        time = np.zeros(len(rows)) if sample.end is None else sample.end[sample.firsts[self._case]]
        self._era = np.searchsorted(np.quantile(time, np.arange(1, ERAS) / ERAS), time)

    def may_keep(self, applies: Mask, is_broken: Mask) -> bool:
        cases, broken = self._counts(applies, is_broken)
        return broken <= self._tolerance * cases

    def lasts(self, telling: Mask) -> bool:
        """Whether each fifth of the log's time has its share of these moments. A price that was in force for
        one year only dates a case."""
        fifth = self._era * 5 // ERAS
        expected = np.bincount(fifth) * telling.mean()
        return not ((np.bincount(fifth, telling) < SCARCE * expected) & (expected >= LEAST_CASES)).any()

    def proves(self, applies: Mask, is_broken: Mask, *, others: Mask, would_break: Mask) -> bool:
        """Chance is how often the `others` of the same era would break it."""
        eras = [np.bincount(self._era[some], minlength=ERAS) for some in (others & would_break, others)]
        chance = ratio(*eras)[self._era[applies]].mean()
        if chance < OF_ITS_TIME * would_break[others].mean():
            return False
        counts = self._counts(applies & ~self.is_learned, is_broken)
        return bool(may_be_kept(*counts, self._tolerance, is_part=True)) and bool(
            is_beyond_chance(*counts, chance, fluke=SECOND_FLUKE)
        )

    def _counts(self, applies: Mask, is_broken: Mask) -> tuple[int, int]:
        """The moments that a rule applies to are in the order of their cases."""
        return int(changes(self._case[applies]).sum()), int(changes(self._case[applies & is_broken]).sum())
