"""What a step may return, and how that adds up."""

import collections

import pyarrow as pa
import pytest

from kg.execution.totals import total

Pair = collections.namedtuple("Pair", "count names")


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([Pair(1, {"a"}), Pair(2, {"b"})], Pair(3, {"a", "b"})),
        ([collections.defaultdict(int, a=1), collections.defaultdict(int, a=1, b=2)], {"a": 2, "b": 2}),
        ([collections.Counter("a"), collections.Counter("ab")], collections.Counter("aab")),
        ([pa.array(["a", "b"]), pa.array(["b", "c"])], pa.array(["a", "b", "c"])),
        ([(n,) for n in range(20)], tuple(range(20))),
    ],
)
def test_each_kind_of_finding_adds_up(parts, expected):
    found = total(parts)
    assert (found, isinstance(found, type(expected))) == (expected, True)
