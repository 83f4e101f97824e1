"""Rules about attributes: which activity records them, which values they take, and how they change."""

import collections
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from kg.analyses.business_rules.evidence import LEAST_CASES, Proposal
from kg.analyses.business_rules.histories import Values
from kg.analyses.business_rules.people import holds_roles
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sample import Sample
from kg.analyses.business_rules.templates import ABOUT, changes, recorded
from kg.arrays import Ints
from kg.log.traces import NONE

MOST_VALUES = 10
MOST_NUMBERS = 5  # more whole numbers than this are a quantity, and no list
RARER = 10  # values that are no part of a list are so many times rarer than any that is
LEAST_CHANCE = 0.2  # what holds of more than four events in five is no news about one activity


def of_data(sample: Sample) -> Iterator[Proposal]:
    yield from _records(sample)
    yield from _fixed(sample)
    for name in sample.columns:
        values, datatype = sample.values(name), sample.attributes[name].datatype
        found = [*_constant(sample, name, values), *_scales(sample, name, values)]
        if datatype in ("string", "integer") and set(values.names[:3].to_pylist()) != {"true", "false"}:
            found += _lists(sample, name, values, MOST_NUMBERS if values.is_number else MOST_VALUES)
        yield from (proposal for proposal in found if sample.bears_out(*proposal))


def _records(sample: Sample) -> Iterator[Proposal]:
    present = {name: sample.values(name).own != NONE for name in sorted(sample.columns)}
    # Of a column that is filled just where events have some type of object, `involves` says enough.
    types, every = sample.log.objects.types if sample.log.objects else [], np.arange(len(sample))
    involving = [sample.involved(name, every) > 0 for name in types]
    present = {name: own for name, own in present.items() if not any((own == one).all() for one in involving)}
    chances = {name: chance for name in present if LEAST_CHANCE <= (chance := 1 - present[name].mean()) < 1}
    for label in sample.common:
        rows, allowed = sample.own(label), sample.tolerance * sample.cases(sample.own(label))
        gaps = {name: ~present[name][rows] for name in chances}
        names, lacking = [], np.zeros(len(rows), np.bool_)
        for name in sorted((name for name in gaps if gaps[name].mean() < 0.5), key=lambda n: gaps[n].sum()):
            if sample.cases(rows[lacking | gaps[name]]) <= allowed:
                names.append(name)
                lacking |= gaps[name]
        if names:
            found = Proposal(
                BusinessRule("records", label, among=tuple(sorted(names))),
                max(map(chances.__getitem__, names)),
            )
            yield from [found] if sample.bears_out(*found) else []


def _fixed(sample: Sample) -> Iterator[Proposal]:
    """A table repeats a case's values in each row, so the next one can contradict itself."""
    columns = {name: values for name in sample.columns if (values := sample.values(name)).of_case}
    usual = [
        name for name, own in columns.items() if len(own.names) > 1 and (own.before != NONE).mean() > 0.5
    ]
    if usual:
        yield Proposal(BusinessRule("fixed", among=tuple(sorted(usual))), LEAST_CHANCE)


def _constant(sample: Sample, name: str, values: Values) -> Iterator[Proposal]:
    if len(own := values.own[values.own != NONE]):
        chance = 1 - ((np.bincount(own) / len(own)) ** 2).sum()
        yield from (
            [Proposal(BusinessRule("constant", attribute=name), chance)] if chance >= LEAST_CHANCE else []
        )


def _scales(sample: Sample, name: str, values: Values) -> Iterator[Proposal]:
    for label in sample.common if values.is_number and not values.of_case else ():
        _, before, now = changes(sample, label, name)
        if len(now) >= LEAST_CASES and len(np.unique(before)) >= 5 and (usual := np.median(now / before)) > 0:
            factor = Decimal(
                f"{usual:.1g}" if abs(float(f"{usual:.1g}") / usual - 1) < 0.04 else f"{usual:.2g}"
            )
            if abs(factor - 1) > ABOUT:
                # Chance pairs each new value with the old one of another case.
                chance = np.mean(
                    np.abs(now / np.roll(before, len(now) // 2) / float(factor) - 1) > float(ABOUT)
                )
                yield Proposal(BusinessRule("scales", label, attribute=name, number=factor), float(chance))


def _lists(sample: Sample, name: str, values: Values, most: int) -> Iterator[Proposal]:
    """The attribute's own list, and the shorter ones that it keeps to at some activities."""
    everywhere = recorded(values, sample.firsts if values.of_case else np.arange(len(sample)))
    if not (everywhere != NONE).any():
        return
    shares = np.bincount(everywhere[everywhere != NONE]) / (everywhere != NONE).sum()

    def spelt(codes: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(values.names.take(list(codes)).to_pylist())

    is_role = holds_roles(name)
    if len(values.names) > 1 and not is_role and (codes := _closed(everywhere, sample.tolerance, most)):
        yield Proposal(BusinessRule("values", attribute=name, among=spelt(codes)), 0.5)
    if values.of_case or (not is_role and (sample.describes_activities(name) or sample.holds_people(name))):
        return
    groups = collections.defaultdict(list)
    recording = [
        label for label in sample.common if (values.own[sample.own(label)] != NONE).sum() >= LEAST_CASES
    ]
    for label in recording:
        groups[_closed(values.own[sample.own(label)], sample.tolerance, MOST_NUMBERS)].append(label)
    for codes, labels in groups.items():
        if (
            codes
            and spelt(codes) != tuple(labels)
            and (chance := 1 - shares[list(codes)].sum()) >= LEAST_CHANCE
        ):
            rule = BusinessRule(
                "role" if is_role else "values-at",
                activities=tuple(labels),
                attribute=name,
                among=spelt(codes),
            )
            yield Proposal(rule, chance)


def _closed(codes: Ints, tolerance: float, most: int) -> tuple[int, ...]:
    """The values, if they are few and it is unlikely that more are to come. Stray ones are left out.

    >>> _closed(np.repeat([0, 1, 2], [300, 2, 100]), 0.02, 10)
    (0, 2)
    """
    values, counts = np.unique(codes[codes != NONE], return_counts=True)
    order = np.argsort(-counts, stable=True)
    counts = np.append(counts[order], 0)
    for size in range(1, min(most, len(values)) + 1):
        is_rest_stray = (
            counts[size:].sum() <= tolerance * counts.sum() and counts[size - 1] >= RARER * counts[size]
        )
        if is_rest_stray and counts[size - 1] >= 3:
            return tuple(sorted(values[order[:size]].tolist()))
    return ()
