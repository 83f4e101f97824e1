"""The choice of e, the degree that a popular activity must exceed."""

import bisect
from collections.abc import Iterable
from fractions import Fraction

MINIMUM_CASE_SHARE = Fraction(1, 10)


def default_threshold(degrees: Iterable[int], *, activities: int) -> int:
    """The e ≥ 2 whose popular set is nearest in size to the paper's 7 in 24, up to 12, and not empty.

    `degrees` are those of the activities that occur in enough cases.

    >>> default_threshold([3, 3, 3, 3, 7, 2, 2, 2, 2], activities=9)
    3
    """
    ranked = sorted(degrees)
    wanted = min(Fraction(7 * activities, 24), Fraction(12))
    sizes = {e: len(ranked) - bisect.bisect_right(ranked, e) for e in range(2, max(ranked, default=0))}
    return min(sizes, key=lambda e: (abs(sizes[e] - wanted), sizes[e], e), default=2)
