"""Rules about people: who may do an activity, and whether two activities take one person or two."""

from collections.abc import Iterator, Sequence

import numpy as np

from kg.analyses.business_rules.evidence import Proposal, is_beyond_chance, is_kept
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sample import Sample
from kg.analyses.business_rules.sentences import MOST_NAMED
from kg.analyses.clusters.names import PLACEHOLDER, ROLE_COLUMN
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, Mask, ratio
from kg.log.traces import NONE, Traces

STANDS_IN = 0.1  # times the share of their work that an activity is for its usual people
SHARED = 0.8  # two activities have one team if each one's people do this share of the other
IMPLIED = 0.99  # other rules imply one if they do in this share of its cases
LARGEST_TEAM = 2 / 3  # of everyone


def holds_roles(attribute: str) -> bool:
    return bool(ROLE_COLUMN.fullmatch(attribute)) or attribute == "org:group"


def work_of(traces: Traces) -> Tally:
    """Events by activity and originator."""
    signed = traces.originator != NONE
    return Tally.of(traces.activity[signed], traces.originator[signed])


class Teams:
    """Who does what, in the whole log."""

    def __init__(self, work: Tally, sample: Sample) -> None:
        self._work, self._sample = work, sample
        self._people = sample.log.originator.names
        self._load = work.by(work.keys[1]).dense(len(self._people))

    def names(self, activities: Sequence[str]) -> tuple[str, ...]:
        """The team of these activities."""
        return tuple(self._people.filter(self._team(self._events(activities))).to_pylist())

    def proposals(self, activities: Sequence[str]) -> Iterator[Proposal]:
        for group in self._groups(activities):
            events = self._events(group)
            team, count = self._team(events), int(events.sum())
            chance = 1 - self._load[team].sum() / self._load.sum()
            is_part = team.sum() <= LARGEST_TEAM * np.count_nonzero(self._load) and chance >= 1 - SHARED
            # The team was chosen to fit, so each member's first event is no evidence.
            if (
                is_part
                and self._is_closed(events)
                and is_beyond_chance(count - team.sum(), events[~team].sum(), chance)
            ):
                rule = BusinessRule("done-by", activities=tuple(group), among=self.names(group))
                if not all(map(PLACEHOLDER.fullmatch, rule.among)) and self._sample.bears_out(rule, chance):
                    yield Proposal(rule, chance)

    def _groups(self, activities: Sequence[str]) -> list[list[str]]:
        """Activities that have one team. One too rare to show all of its team joins any that does it."""
        groups: list[tuple[list[str], Ints]] = []
        for label in activities:
            if not (own := self._events([label])).any():
                continue
            team, is_closed = self._team(own), self._is_closed(own)
            for labels, events in groups:
                theirs = self._team(events)
                is_same = np.array_equal(team, theirs) or (
                    team.sum() > MOST_NAMED and events[team].sum() >= SHARED * events.sum()
                )
                if own[theirs].sum() >= SHARED * own.sum() and (is_same or not is_closed):
                    labels.append(label)
                    events += own
                    break
            else:
                groups.append(([label], own))
        return [labels for labels, _ in groups]

    def _events(self, activities: Sequence[str]) -> Ints:
        """By originator."""
        codes = [code for code, label in enumerate(self._sample.labels) if label in activities]
        own = self._work[np.isin(self._work.keys[0], codes)]
        return own.by(own.keys[1]).dense(len(self._people))

    def _team(self, events: Ints) -> Mask:
        """All who do them, but for those who only stand in, if these are few enough to be exceptions."""
        share = ratio(events, self._load)
        usual_share, usual_events = (own @ events / max(events.sum(), 1) for own in (share, events))
        is_seldom = events < STANDS_IN * usual_events
        stands_in = share < STANDS_IN * usual_share * np.where(is_seldom, 3, 1)
        are_few = events[stands_in].sum() <= self._sample.tolerance * events.sum()
        team: Mask = (events > 0) & ~(stands_in & are_few)
        return team

    def _is_closed(self, events: Ints) -> bool:
        """As many people as were seen once are still unseen, and the next log would bring them."""
        return bool((events[self._team(events)] == 1).sum() <= events.sum() / 200)


def of_pairs(sample: Sample) -> Iterator[Proposal]:
    """Chance is that each of the two is done by any of its people, as often as they do it."""
    labels, people = sample.common, len(sample.log.originator.names)
    if not people or not labels:
        return
    at = sample.first_rows(labels)
    doers = np.append(sample.originator, NONE)[at]
    both, same = np.zeros((2, len(labels), len(labels)))
    for a, own in enumerate(doers):
        others = doers[:, own != NONE]
        both[a], same[a] = (others != NONE).sum(axis=1), (others == own[own != NONE]).sum(axis=1)
    shares = np.array([np.bincount(own[own != NONE], minlength=people) for own in doers])
    shares = ratio(shares, shares.sum(axis=1, keepdims=True))
    coincidence = (shares @ shares.T).round(9)
    earliness = np.array([sample.position(rows[rows != NONE]).mean() for rows in at])

    # By activity and case. Those that the rules so far give to one person have one number.
    party = np.broadcast_to(np.arange(len(labels), dtype=np.int16)[:, None], doers.shape).copy()

    def candidates(template: str, broken: Floats, chance: Floats) -> Iterator[tuple[Proposal, int, int]]:
        """Those of most cases first, and then the nearest. Each has its earlier activity first."""
        holds = is_kept(both, broken, 2 * sample.tolerance) & is_beyond_chance(both, broken, chance)
        pairs = [
            sorted(pair, key=earliness.__getitem__) for pair in np.argwhere(np.triu(holds, k=1)).tolist()
        ]
        for a, b in sorted(pairs, key=lambda ab: (-both[ab[0], ab[1]], earliness[ab[1]] - earliness[ab[0]])):
            rule = BusinessRule(template, labels[a], labels[b])
            yield from [] if rule.id in sample.rejected else [(Proposal(rule, chance[a, b]), a, b)]

    def shared(a: int, b: int) -> Mask:
        has_both: Mask = (doers[a] != NONE) & (doers[b] != NONE)
        return has_both

    for found, a, b in candidates(
        "same-person", both - same, np.where(coincidence <= SHARED, 1 - coincidence, 0)
    ):
        if (party[a] == party[b])[shared(a, b)].mean() < IMPLIED and sample.bears_out(*found):
            party = np.where(shared(a, b) & (party == party[b]), party[a], party)
            yield found
    apart: list[tuple[int, int]] = []
    for found, a, b in candidates("four-eyes", same, coincidence):
        is_implied = np.zeros(doers.shape[1], np.bool_)
        for x, y in apart:
            is_implied |= (np.sort(party[[a, b]], axis=0) == np.sort(party[[x, y]], axis=0)).all(axis=0)
        if is_implied[shared(a, b)].mean() < IMPLIED and sample.bears_out(*found):
            apart.append((a, b))
            yield found._replace(chance=0.5)
