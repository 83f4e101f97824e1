"""Rules of order and of count, without those that others imply.

Matrices are indexed by the places of two common activities. Chance is a log whose activities are as
common and whose cases are as long, but in which they come independently of each other and in any order.
"""

from collections.abc import Callable, Container
from decimal import Decimal

import numpy as np

from kg.analyses.business_rules.evidence import Proposal, is_beyond_chance, is_kept
from kg.analyses.business_rules.pairs import MOST_TIMES, Pairs
from kg.analyses.business_rules.rule import BusinessRule
from kg.arrays import Floats, Ints, Mask, ratio

MOST_LISTED = 5  # activities in one rule
STRAY = 0.1  # a rare step is an exception if it is less than this share of the ways to its activity

Spread = Callable[[int, int], Mask]  # the pairs that a rule about a and b settles


class Order:
    """`proposals` imply `implied`. What the expert `rejected`, by id, implies nothing."""

    def __init__(
        self, pairs: Pairs, labels: list[str], common: Ints, *, tolerance: float, rejected: Container[str]
    ) -> None:
        self.proposals: list[Proposal] = []
        self.implied: list[BusinessRule] = []
        self._pairs, self._labels, self._common = pairs, labels, common
        self._tolerance, self._rejected = tolerance, rejected
        self._names = [labels[code] for code in common]
        self._cases, self._finished = pairs.both.diagonal(), pairs.finished_both.diagonal()
        self._events = pairs.steps.by(pairs.steps.keys[1]).dense(len(labels)) + pairs.starts
        self._same = np.eye(len(common), dtype=np.bool_)

        # What is settled so far. Each is closed under its own implications.
        self._precedes = self._same.copy()  # b only after a
        self._follows = self._same.copy()  # a is followed by b
        self._needs = self._same.copy()
        self._ordered = np.zeros_like(self._same)  # no a after b; so [a, a] is "at most once"
        self._always = np.zeros(len(common), np.bool_)

        self._ends()
        self._presence()
        self._finals()
        self._limits()
        self._absence()
        self._nevers()
        self._repeats()
        self._steps()

    def requirements(self, label: str) -> list[str]:
        """The latest activities without which this one does not happen."""
        earlier = self._precedes & ~self._same
        own = earlier[:, self._names.index(label)]
        return [self._names[a] for a in np.flatnonzero(own & ~earlier[:, own].any(axis=1))]

    def usual_predecessors(self, label: str, share: float) -> list[str]:
        """The activities that directly precede at least this share of its events, the commonest first."""
        code, steps = self._labels.index(label), self._pairs.steps
        steps = steps[(steps.keys[1] == code) & (steps.counts >= share * self._events[code])]
        return [self._labels[before] for before in steps.keys[0][np.argsort(-steps.counts, stable=True)]]

    def _ends(self) -> None:
        pairs = self._pairs
        for template, counts, settled in (
            ("starts-with", pairs.starts, self._precedes),
            ("ends-with", pairs.finished_ends, self._follows.T),
        ):
            codes = self._list(template, "", counts, counts.sum())
            if len(codes) == 1:
                settled[self._common == codes[0]] = self._always[self._common == codes[0]] = True

    def _presence(self) -> None:
        pairs, cases, finished = self._pairs, self._cases, self._finished
        per_case = ratio(self._events[self._common], cases)
        earlier = ratio(per_case[:, None], per_case[:, None] + per_case)  # that a's first is before b's
        # [a, b]: that a case with a has b. A long case has everything.
        length, share = (
            2 ** (ratio(pairs.length, cases) - 0.5),
            self._events[self._common] / self._events.sum(),
        )
        present = np.maximum(cases / pairs.cases, 1 - (1 - share) ** length[:, None])

        self._chain("only-after", self._precedes, cases, pairs.before, 1 - present.T * earlier)
        self._chain(
            "followed-by", self._follows, finished[:, None], pairs.finished_after, 1 - present * earlier.T
        )
        self._needs = _closure(self._precedes.T | self._follows | self._always)
        self._always |= self._needs[self._always].any(axis=0)
        # The activity that needs most of the others goes first.
        for a in np.argsort(-self._needs.sum(axis=1), stable=True):
            chance = (1 - share[a]) ** (self._events.sum() / pairs.cases)
            if self._is_rule(pairs.finished, pairs.finished - finished[a], chance):
                self._always[a] = self._offer(BusinessRule("always", self._names[a]), chance, self._always[a])
                self._always |= self._needs[a] & self._always[a]
        self._needs = _closure(self._needs | self._always)
        self._chain("needs", self._needs, finished[:, None], pairs.finished_both, 1 - present)

    def _limits(self) -> None:
        """A limit is a cliff: there are far fewer cases past it than those before it lead one to expect."""
        times, cases = self._pairs.times, self._cases
        rate = self._events[self._common] / self._pairs.cases
        repeats = 1 - ratio(rate, np.expm1(np.minimum(rate, 50)))  # Poisson's chance of several, given one
        is_once = is_kept(cases, cases - times[:, 1], self._tolerance)
        is_striking = is_once & is_beyond_chance(cases, cases - times[:, 1], repeats)
        # Where the system plainly does most things once, that a rare one is never repeated is no accident.
        is_habit = is_striking.sum() >= 2 and is_once.mean() > 0.5
        for a, name in enumerate(self._names):
            if is_once[a] and (is_habit or is_striking[a]):
                if self._offer(
                    BusinessRule("at-most", name, number=Decimal(1)), repeats[a], self._ordered[a, a]
                ):
                    self._ordered |= self._in_order(a, a)
            elif not is_once[a]:
                beyond = cases[a] - np.cumsum(times[a, 1:MOST_TIMES])
                for n in np.flatnonzero(is_kept(cases[a], beyond, self._tolerance)) + 1:
                    chance = times[a, n] * min(1, times[a, n] / max(times[a, n - 1], 1)) / cases[a]
                    if self._is_rule(cases[a], beyond[n - 1], chance):
                        self._offer(BusinessRule("at-most", name, number=Decimal(int(n))), chance)
                        break

    def _absence(self) -> None:
        pairs, cases, needs = self._pairs, self._cases, self._needs
        chance = np.broadcast_to(cases / pairs.cases, pairs.both.shape)
        holds = self._are_rules(cases[:, None], pairs.both, chance)
        holds &= np.tri(len(cases), dtype=np.bool_) | ~holds.T  # of the rarer activity, if that is true too
        apart = np.zeros_like(holds)
        generality = needs.sum(axis=0)

        def exclusion(a: int, b: int) -> Mask:
            spread = np.outer(needs[:, a], needs[:, b])
            return spread | spread.T

        self._cover("excludes", holds, apart, exclusion, -np.outer(generality, generality), chance)
        self._ordered |= apart

    def _finals(self) -> None:
        steps, chance = self._pairs.steps, 1 - self._pairs.cases / self._events.sum()
        going_on = steps.dense(len(self._labels))[self._common]
        for a, name in enumerate(self._names):
            if self._is_rule(self._cases[a], going_on[a], chance) and self._offer(
                BusinessRule("final", name), chance
            ):
                self._ordered[:, self._precedes[a]] = True

    def _nevers(self) -> None:
        """What never comes after one activity is said in one rule, as far as its exceptions allow."""
        broken, start = (self._pairs.both - self._pairs.ordered).T, len(self.proposals)
        holds, chance = self._are_rules(self._pairs.both, broken, 0.5), np.full(broken.shape, 0.5)
        reach = np.outer(self._precedes.sum(axis=1), self._follows.sum(axis=0))
        self._cover(
            "never-after", holds, self._ordered.T, lambda a, b: self._in_order(b, a).T, -reach, chance
        )
        singles, self.proposals = self.proposals[start:], self.proposals[:start]
        for a, name in enumerate(self._names):
            own = {
                one: broken[a, self._names.index(one.rule.second)]
                for one in singles
                if one.rule.first == name
            }
            fewest = sorted(own, key=own.__getitem__)
            size = int(is_kept(self._cases[a], np.cumsum(sorted(own.values())), self._tolerance).sum())
            if size > 1:
                self._offer(
                    BusinessRule("none-after", name, among=tuple(one.rule.second for one in fewest[:size])),
                    0.5,
                )
                self.implied += (one.rule for one in fewest[:size])
            self.proposals += fewest[size if size > 1 else 0 :]

    def _repeats(self) -> None:
        pairs, finished = self._pairs, self._finished
        repeating = self._cases - pairs.times[:, 1]
        either = finished[:, None] + finished - pairs.finished_both
        unequal, half = either - pairs.finished_equal, np.full(either.shape, 0.5)
        holds = is_kept(either, unequal, self._tolerance) & self._are_rules(repeating, 0, 0.5)
        holds &= is_beyond_chance(repeating, unequal, 0.5) & np.tri(len(half), k=-1, dtype=np.bool_).T
        alike = self._same.copy()

        def equality(a: int, b: int) -> Mask:
            return np.outer(alike[a] | alike[b], alike[a] | alike[b])

        self._cover("as-often", holds, alike, equality, unequal, half)

        events = self._events[self._common] / self._cases
        chance = events / (events[:, None] + events)  # that b comes before a
        holds = self._are_rules(repeating, repeating - pairs.between, chance)
        # Of the activities in b's loop, the one that leads to it most directly says the most.
        grid = np.meshgrid(self._common, self._common, indexing="ij")
        directness = pairs.steps.at(*(codes.ravel() for codes in grid)).reshape(holds.shape)
        columns = np.arange(len(holds))
        self._cover(
            "alternates",
            holds,
            np.zeros_like(holds),
            lambda a, b: np.broadcast_to(columns == b, holds.shape),
            -directness,
            chance,
        )

    def _steps(self) -> None:
        """What can come next, where that bars at least as many steps as it allows, of those still open."""
        steps, before = self._pairs.steps, self._precedes & ~self._same
        after, ordered = self._follows & ~self._same, self._ordered & ~self._same
        is_barred = self._ordered.T | _joined(ordered, before) | _joined(after, ordered)
        for a, (code, name) in enumerate(zip(self._common, self._names, strict=True)):
            own = steps[steps.keys[0] == code]
            counts = own.by(own.keys[1]).dense(len(self._labels))
            is_unused = ~is_barred[a] & (counts[self._common] <= self._tolerance * self._cases[a])
            if is_unused.sum() >= max(1, (counts > self._tolerance * self._cases[a]).sum()):
                self._list("next-step", name, counts, min(counts.sum(), self._cases[a]))

    def _list(self, template: str, first: str, counts: Ints, cases: float) -> Ints:
        """Offer the short list that holds all but strays of these counts by activity, and give its codes."""
        codes = np.flatnonzero(counts)[np.argsort(counts[counts > 0], stable=True)]
        is_stray = counts[codes] < STRAY * self._events[codes]
        is_stray &= np.cumsum(counts[codes] * is_stray) <= self._tolerance * cases
        listed, broken = codes[~is_stray][::-1], counts[codes[is_stray]].sum()
        chance = 1 - self._events[listed].sum() / self._events.sum()
        is_closed = (
            0 < len(listed) <= MOST_LISTED and counts[listed].min() > 1
        )  # else the next case may add one
        # Where one activity starts nearly every case, the few others that do are no part of a rule.
        is_padded = not first and (counts[listed] < STRAY * np.minimum(self._events[listed], cases / 2)).any()
        if is_closed and not is_padded and self._is_rule(cases, broken, chance):
            rule = BusinessRule(template, first, among=tuple(self._labels[code] for code in listed))
            if self._offer(rule, chance):
                return listed
        return listed[:0]

    def _chain(self, template: str, settled: Mask, applies: Floats, kept: Floats, chance: Floats) -> None:
        """A transitive template: its nearest pairs imply the others."""
        holds = self._are_rules(applies, applies - kept, chance)
        links = holds.astype(np.float32)
        self._cover(
            template,
            holds,
            settled,
            lambda a, b: np.outer(settled[:, a], settled[b]),
            (links @ links).astype(np.int64),
            chance,
        )

    def _cover(
        self, template: str, holds: Mask, settled: Mask, spread: Spread, turn: Floats | Ints, chance: Floats
    ) -> None:
        """Offer the pairs that hold, by their turn, and keep `settled` up to date."""
        found = np.argwhere(holds)
        for a, b in found[np.argsort(turn[holds], stable=True)].tolist():
            rule, is_implied = BusinessRule(template, self._names[a], self._names[b]), bool(settled[a, b])
            if self._offer(rule, chance[a, b], is_implied) and not is_implied:
                settled |= spread(a, b)

    def _offer(self, rule: BusinessRule, chance: float, is_implied: bool = False) -> bool:
        if self._rejected and rule.id in self._rejected:
            return False
        if is_implied:
            self.implied.append(rule)
        else:
            self.proposals.append(Proposal(rule, float(chance)))
        return True

    def _in_order(self, a: int, b: int) -> Mask:
        """If no a comes after b, then nothing that a follows comes after anything that b precedes."""
        return np.outer(self._follows[:, a], self._precedes[b])

    def _is_rule(self, applies: float, broken: float, chance: float) -> bool:
        return bool(is_kept(applies, broken, self._tolerance) and is_beyond_chance(applies, broken, chance))

    def _are_rules(self, applies: Floats, broken: Floats | int, chance: Floats | float) -> Mask:
        """Among so many pairs, one in a hundred logs has a fluke."""
        applies, broken, chance, _ = np.broadcast_arrays(applies, broken, chance, self._same)
        holds: Mask = is_kept(applies, broken, self._tolerance) & ~self._same
        fluke = 0.01 / max(holds.size, 100)
        holds[holds] = is_beyond_chance(applies[holds], broken[holds], chance[holds], fluke=fluke)
        return holds


def _joined(left: Mask, right: Mask) -> Mask:
    """[a, b] if some m has left[a, m] and right[m, b]."""
    found: Mask = left.astype(np.float32) @ right.astype(np.float32) > 0
    return found


def _closure(relation: Mask) -> Mask:
    """Of a relation that holds of each activity and itself."""
    while not np.array_equal(wider := _joined(relation, relation), relation):
        relation = wider
    return relation
