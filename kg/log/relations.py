"""The links between objects that their shared events show."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from kg import arrays
from kg.arrays import Ints
from kg.log.eventlog import Coded
from kg.log.objects import Links, Objects

_Types = frozenset[str]  # the two that a relation joins


@dataclasses.dataclass(frozen=True)
class _Relation:
    """Pairs of objects, none twice."""

    ends: dict[str, Ints]  # by type
    determining: frozenset[str]  # the types of which no object is in two pairs

    def __len__(self) -> int:
        return len(next(iter(self.ends.values())))


def shared_events(objects: Objects) -> Links:
    """Each points from the one to its many, or else from the object that tends to come first.

    An event with two orders and five items does not say which item is whose, and so shows no link.
    """
    relations, size = dict(_relations(objects)), len(objects.ids)
    first_event = np.full(size, len(objects.events))
    np.minimum.at(first_event, objects.of_events.target, objects.of_events.source)
    sources: list[Ints] = [np.zeros(0, np.int32)]
    targets = [*sources]
    for relation in _not_implied(relations, size):
        (one, ones), (other, others) = relation.ends.items()
        lead = np.sign(first_event[others] - first_event[ones]).sum()
        is_forward = (other in relation.determining, lead >= 0) > (one in relation.determining, lead < 0)
        sources.append(ones if is_forward else others)
        targets.append(others if is_forward else ones)
    source = np.concatenate(sources)
    return Links.of(source, np.concatenate(targets), Coded(np.zeros_like(source), arrays.strings([""])))


def _relations(objects: Objects) -> Iterator[tuple[_Types, _Relation]]:
    links = {name: objects.taking_part(name) for name in objects.types}
    only = {name: np.full(len(objects.events), -1, np.int32) for name in links}  # by event
    for name, own in links.items():
        only[name][own.source] = np.where(objects.involved(name)[own.source] == 1, own.target, -1)
    for one, other in itertools.combinations(links, 2):
        ones, others = distinct_pairs(
            np.append(links[one].target, only[one][links[other].source]),
            np.append(only[other][links[one].source], links[other].target),
        )
        if len(ones):
            ends = {one: ones, other: others}
            determining = (name for name, own in ends.items() if np.bincount(own).max() == 1)
            yield frozenset(ends), _Relation(ends, frozenset(determining))


def distinct_pairs(ones: Ints, others: Ints) -> tuple[Ints, Ints]:
    """In order, each once, and none with a -1."""
    both = (ones >= 0) & (others >= 0)
    pairs = np.sort(ones[both].astype(np.int64) << 32 | others[both])
    pairs = pairs[arrays.changes(pairs)]
    return (pairs >> 32).astype(np.int32), (pairs & 0xFFFF_FFFF).astype(np.int32)


def _not_implied(relations: dict[_Types, _Relation], size: int) -> Iterator[_Relation]:
    """The largest go first: a customer's items follow from its orders, and not its orders from its items."""
    grounds = {types: {types} for types in relations}  # the remaining relations that give each one
    every = sorted(set().union(*relations))
    for types in sorted(relations, key=lambda types: -len(relations[types])):
        for (far, near), middle in itertools.product(itertools.permutations(sorted(types)), every):
            up, down = frozenset([far, middle]), frozenset([middle, near])
            if not (up in grounds and down in grounds) or types in (own := grounds[up] | grounds[down]):
                continue
            if _follows(relations[types], relations[up], relations[down], (far, middle, near), size):
                grounds = {key: old - {types} | own if types in old else old for key, old in grounds.items()}
                break
        else:
            yield relations[types]


def _follows(whole: _Relation, up: _Relation, down: _Relation, path: tuple[str, str, str], size: int) -> bool:
    """Whether each order has one customer, say, and a customer's items are those of its orders."""
    far, middle, near = path
    is_chain = near in down.determining
    # That each order has one customer is a fact of its own, although the customers of its items show it.
    if middle not in up.determining or (whole.determining and not is_chain):
        return False
    parent = np.full(size, -1, np.int32)
    parent[up.ends[middle]] = up.ends[far]
    steps = parent[down.ends[middle]], down.ends[near]
    given = len(distinct_pairs(*steps)[0])
    if (
        len(distinct_pairs(np.append(steps[0], whole.ends[far]), np.append(steps[1], whole.ends[near]))[0])
        > given
    ):
        return False
    return is_chain or given == len(whole)
