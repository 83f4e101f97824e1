"""The comparisons that best tell the moments at which an activity came from those at which it did not."""

import dataclasses
import itertools
import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal

import numpy as np
from scipy.special import xlogy

from kg.analyses.business_rules.histories import Values
from kg.analyses.business_rules.people import holds_roles
from kg.analyses.business_rules.rule import Comparison, Relation
from kg.analyses.business_rules.sample import Sample
from kg.analyses.business_rules.templates import difference
from kg.arrays import Floats, Ints, Mask
from kg.log.traces import NONE

LEAST_GAIN = 15  # in nats: among thousands of comparisons, chance gains about 8
CLOSE = 2  # nats within which a rounder threshold is as good
MOST_QUANTITIES = 8  # that are compared with each other
MOST_SUMS = 12
BALANCED = 0.05  # quantities that are equal so often are meant to be, as a payment and a debt are

_NO_QUANTITY = re.compile(r"(?i)(^|[\W_]|(?-i:(?<=[a-z])(?=[A-Z])))(id|no|nr|number|code|index|key)(\W\d+)?$")

Moments = Callable[[Values], Ints]  # an attribute's codes at the moments in question


@dataclasses.dataclass(frozen=True)
class Cut:
    """A comparison that is true where the activity is more likely."""

    term: Comparison
    gain: float
    is_true: Mask  # at each moment
    is_false: Mask  # neither, where a value is unknown


class Features:
    """What a condition may look at: attributes, and how quantities compare. Who did a step is no reason."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.attributes = [
            name
            for name in sample.columns
            if len(sample.values(name).names) > 1
            and not (holds_roles(name) or sample.holds_people(name) or sample.describes_activities(name))
        ]
        self.quantities = [
            n for n in self.attributes if sample.values(n).is_number and not _NO_QUANTITY.search(n)
        ]
        compared = self.quantities[:MOST_QUANTITIES]
        ends = {
            name: (values := sample.values(name)).numbers[values.after[sample.lasts]] for name in compared
        }

        def matches(names: tuple[str, ...]) -> int:
            """In how many cases the first is the sum of the others, which shows that they go together."""
            left, *others = (ends[name] for name in names)
            return int(((difference(left, np.sum(others, axis=0)) == 0) & np.all(others, axis=0)).sum())

        sums = [
            (a, b, c) for a in compared for b, c in itertools.combinations(compared, 2) if a not in (b, c)
        ]
        self.compared = [
            *itertools.combinations(compared[::-1], 2),  # the one that comes later in a case has fewer values
            *sorted(sums, key=matches, reverse=True)[:MOST_SUMS],
        ]


class Choice:
    """Some moments, at each of which an activity came or did not."""

    def __init__(self, features: Features, at: Moments, came: Mask) -> None:
        self.came = came
        sample, self._columns = features.sample, list[_Column]()
        numbers = {}
        for name in features.attributes:
            values = sample.values(name)
            codes = at(values)
            numbers[name] = values.numbers[codes]
            self._columns.append(_Column.of(name, values, codes, is_quantity=name in features.quantities))
        for name, *others in features.compared:
            gap = difference(numbers[name], np.sum([numbers[other] for other in others], axis=0))
            is_equal = (gap == 0) & np.all([numbers[other] for other in others], axis=0)
            weight = 2 if is_equal.mean() >= BALANCED else 0.9 ** len(others)
            self._columns.append(_Column.of_gap(name, tuple(others), gap, weight))
        self._columns = [column for column in self._columns if column.size > 1]

    def cuts(self, among: Mask) -> list[Cut]:
        """The best of each feature at these moments, the best first. None is a matter of chance."""
        found = (cut for column in self._columns for cut in column.cut(self.came, among))
        return sorted(found, key=lambda cut: -cut.gain)


@dataclasses.dataclass(frozen=True)
class _Column:
    """A feature at each moment, as the rank of its value."""

    ranks: Ints  # `size` where it is unknown
    size: int
    equal: Callable[[int], Comparison] | None  # to the value of this rank
    at_most: Callable[[Ints], tuple[int, Comparison]] | None  # the plainest for any of these ranks
    weight: float = 1  # of its gain: a plainer or more meaningful feature wins where it does about as well

    @classmethod
    def of(cls, name: str, values: Values, codes: Ints, *, is_quantity: bool) -> "_Column":
        known = codes != NONE
        distinct, inverse = np.unique(
            (values.numbers[codes] if values.is_number else codes)[known], return_inverse=True
        )
        ranks = np.full(len(codes), len(distinct))
        ranks[known] = inverse

        def equal(rank: int) -> Comparison:
            value = distinct[rank]
            return Comparison(
                name, "=", Decimal(str(value)) if values.is_number else values.names[value].as_py()
            )

        def at_most(choices: Ints) -> tuple[int, Comparison]:
            bounds = {rank: _threshold(distinct[rank], distinct[rank + 1]) for rank in choices.tolist()}
            rank = min(bounds, key=lambda rank: _digits(bounds[rank][1]))
            return rank, Comparison(name, *bounds[rank])

        is_code = not is_quantity or (len(distinct) <= 100 and not (distinct % 1).any())
        return cls(ranks, len(distinct), equal if is_code else None, at_most if is_quantity else None)

    @classmethod
    def of_gap(cls, name: str, others: tuple[str, ...], gap: Floats, weight: float) -> "_Column":
        """Its three values are below, equal and above."""
        ranks = np.nan_to_num(np.sign(gap), nan=2).astype(np.int64) + 1
        return cls(ranks, 3, lambda rank: Comparison(name, ("<", "=", ">")[rank], others), None, weight)

    def cut(self, came: Mask, among: Mask) -> Iterator[Cut]:
        cells = np.bincount(self.ranks[among] * 2 + came[among], minlength=2 * self.size + 2)
        table = cells.reshape(-1, 2)[:-1]  # by known value: where the activity did not come, and did
        total, none = table.sum(axis=0), np.zeros(1)
        if total.min() < 3 or total.sum() == table.sum(axis=1).max():
            return
        equal = _gains(table, total) if self.equal else none
        ordered = _gains(np.cumsum(table, axis=0)[:-1], total) if self.at_most else none
        if (gain := max(equal.max(), ordered.max())) < LEAST_GAIN:
            return
        if self.at_most and ordered.max() >= gain - CLOSE:
            close = np.flatnonzero(ordered >= ordered.max() - CLOSE)
            rank, term = self.at_most(close[np.argsort(-ordered[close], stable=True)][:50])
            is_true = self.ranks <= rank
        else:
            assert self.equal
            # Of two values, name the one that goes with the activity.
            best = np.flatnonzero(equal >= equal.max() - 1e-6)
            rank = int(best[np.argmax(table[best, 1] / table[best].sum(axis=1))])
            term, is_true = self.equal(rank), self.ranks == rank
        is_false = ~is_true & (self.ranks < self.size)
        if came[among & is_true].mean() < came[among & is_false].mean():
            term, is_true, is_false = term.opposite, is_false, is_true
        yield Cut(term, round(gain * self.weight, 6), is_true, is_false)


def _gains(inside: Ints, total: Ints) -> Floats:
    """How much each division tells. A row has the moments at which the activity did not come, and did."""

    def entropy(counts: Ints) -> Floats:
        size = counts.sum(axis=-1)
        found: Floats = xlogy(size, size) - xlogy(counts, counts).sum(axis=-1)
        return found

    return entropy(total) - entropy(inside) - entropy(total - inside)


def _threshold(low: float, high: float) -> tuple[Relation, Decimal]:
    """The roundest comparison that is true of one number and false of the next.

    >>> _threshold(4987.5, 5012), _threshold(17, 18), _threshold(99, 100)
    (('<=', Decimal('5E+3')), ('<=', Decimal('17')), ('<', Decimal('1E+2')))
    >>> _threshold(7, math.inf)
    ('<=', Decimal('7'))
    """
    if math.isinf(low) or math.isinf(high):
        finite = [Decimal(str(bound)) for bound in (low, high, 0) if math.isfinite(bound)]
        return "<" if math.isinf(low) else "<=", finite[0]
    least, most = Decimal(str(low)), Decimal(str(high))
    for exponent in itertools.count(max(least.adjusted(), most.adjusted()) + 1, -1):
        for step in (Decimal(10) ** exponent, Decimal(10) ** exponent / 2):
            if (bound := (math.ceil(least / step) * step).normalize()) <= most:
                return "<" if bound == most else "<=", bound
    raise AssertionError


def _digits(number: Decimal) -> float:
    """How far from round it is: 5,000 is rounder than 4,500, and that than 4,700."""
    *digits, last = number.normalize().as_tuple().digits
    return len(digits) + (last not in (0, 1, 5)) / 2
