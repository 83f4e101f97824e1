import collections
import dataclasses

import numpy as np
import pytest

from kg.analyses.tally import Tally
from kg.execution.totals import total


def rows(tally):
    return dict(
        zip(zip(*(key.tolist() for key in tally.keys), strict=True), tally.counts.tolist(), strict=True)
    )


@pytest.mark.parametrize("size", [0, 1, 300])
@pytest.mark.parametrize("spread", [1, 10**4, 2**60], ids=["dense", "sparse", "too wide to pack"])
def test_counts_and_sums_equal_a_counters_however_wide_the_keys(spread, size):
    random = np.random.default_rng(size)
    keys, amounts = random.integers(-1, 4, (2, size)) * spread, random.integers(0, 2**63, size)
    sums = collections.Counter()
    for *key, amount in zip(*keys.tolist(), amounts.tolist(), strict=True):
        sums[tuple(key)] += amount
    counts = sorted(collections.Counter(zip(*keys.tolist(), strict=True)).items())

    parts = (Tally.of(*keys[:, part::20], amounts=[amounts[part::20]]) for part in range(20))
    assert list(rows(Tally.of(*keys)).items()) == counts
    for tally in (Tally.of(*keys, amounts=[amounts]), total(parts)):
        assert list(rows(tally).items()) == counts
        assert tally.sums(0).tolist() == pytest.approx([sums[key] for key, _ in counts], rel=1e-15)


def test_a_billion_of_the_largest_amounts_do_not_overflow():
    tally = Tally.of(np.array([0]), amounts=[np.array([2**64 - 1], np.uint64)])
    for _ in range(30):
        tally = total([tally, tally])
    assert (tally.counts.tolist(), tally.sums(0).tolist()) == ([2**30], [2.0**94])


def test_a_key_outside_the_counted_range_is_not_mistaken_for_one_inside():
    tally = Tally.of(np.array([0, 1, 1]), np.array([1, 0, 0]))
    assert tally.at(np.array([1, 0, 1, 2, 1]), np.array([0, 2, -1, -2, 1])).tolist() == [2, 0, 0, 0, 0]


def test_records_add_up_field_by_field():
    record = dataclasses.make_dataclass("Record", ["number", "array", "tally"])
    added = total(record(1, np.array([n, 1]), Tally.of(np.array([n % 2]))) for n in range(21))
    assert (added.number, added.array.tolist(), rows(added.tally)) == (21, [210, 21], {(0,): 11, (1,): 10})
