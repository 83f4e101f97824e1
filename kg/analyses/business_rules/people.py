"""Rules about people: who may do an activity, and whether two activities take one person or two."""

from collections.abc import Iterator, Sequence

import numpy as np

from kg.analyses.business_rules.evidence import Proposal, is_beyond_chance, is_kept
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sample import Sample
from kg.analyses.clusters.names import ROLE_COLUMN
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, Mask, ratio
from kg.log.traces import NONE, Traces

STANDS_IN = 0.1  # who gives an activity less than this times the usual share of their work is not of its team
SHARED = 0.8  # two activities have one team if each one's people do this share of the other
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
                if self._sample.bears_out(rule, chance):
                    yield Proposal(rule, chance)

    def _groups(self, activities: Sequence[str]) -> list[list[str]]:
        """Activities that have one team. One too rare to show all of its team joins any that does it."""
        groups: list[tuple[list[str], Ints]] = []
        for label in activities:
            if not (own := self._events([label])).any():
                continue
            team, is_closed = self._team(own), self._is_closed(own)
            for labels, events in groups:
                is_within = (
                    own[events > 0].sum() >= SHARED * own.sum()
                    and own[self._team(events)].sum() >= SHARED * own.sum()
                )
                is_same = team.sum() > 5 or np.array_equal(team, self._team(events))
                if is_within and (not is_closed or (is_same and events[team].sum() >= SHARED * events.sum())):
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
        stands_in = share < STANDS_IN * (share @ events) / max(events.sum(), 1)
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

    party = np.arange(len(labels))  # activities that one person does have one number

    def candidates(broken: Floats, chance: Floats) -> Iterator[tuple[int, int]]:
        """The nearest first, and each with its earlier activity first."""
        holds = is_kept(both, broken, 2 * sample.tolerance) & is_beyond_chance(both, broken, chance)
        pairs = np.argwhere(np.triu(holds, k=1)).tolist()
        for a, b in sorted(pairs, key=lambda pair: abs(earliness[pair[0]] - earliness[pair[1]])):
            yield (a, b) if earliness[a] <= earliness[b] else (b, a)

    for a, b in candidates(both - same, np.where(coincidence <= SHARED, 1 - coincidence, 0)):
        rule = BusinessRule("same-person", labels[a], labels[b])
        if party[a] != party[b] and sample.bears_out(rule, 1 - coincidence[a, b]):
            party[party == party[b]] = party[a]
            yield Proposal(rule, 1 - coincidence[a, b])
    apart = set()
    for a, b in candidates(same, coincidence):
        rule, parties = BusinessRule("four-eyes", labels[a], labels[b]), frozenset(party[[a, b]])
        if parties not in apart and sample.bears_out(rule, coincidence[a, b]):
            apart.add(parties)
            yield Proposal(rule, 0.5)
