"""When a regularity is a rule: it has enough cases, few exceptions, and chance does not explain it."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtr

from kg.analyses.business_rules.rule import BusinessRule

LEAST_CASES = 20
FAR_FEWER = 1 / 4  # a rule is broken at most this many times as often as chance would break it
FLUKE = 1e-5  # the probability with which chance may pass for a rule
_WHOLE = 1_000  # no more cases than this are all that the log has, unless the caller took a part


class Proposal(NamedTuple):
    rule: BusinessRule
    chance: float  # that a case would break it, if the system knew no such rule


def is_kept(applies: Any, broken: Any, tolerance: float) -> Any:
    """For numbers of cases, or arrays of them."""
    return (applies >= LEAST_CASES) & (broken <= tolerance * applies + 1e-9)


def is_beyond_chance(applies: Any, broken: Any, chance: Any, *, fluke: float = FLUKE) -> Any:
    """
    >>> [bool(is_beyond_chance(cases, 0, 1 / 459)) for cases in (670, 67_000)]
    [False, True]
    """
    tail = bdtr(np.minimum(broken, applies), np.asarray(applies, np.int64), np.clip(chance, 0, 1))
    return (broken <= FAR_FEWER * applies * chance) & (tail < fluke)


def may_be_kept(applies: int, broken: Any, tolerance: float, *, is_part: bool = False) -> Any:
    """A sample may hold two standard deviations more exceptions than its log. A few cases are no sample."""
    expected = tolerance * applies
    return applies > 0 and broken <= expected + (2 * expected**0.5 if applies > _WHOLE or is_part else 1e-9)
