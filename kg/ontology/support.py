"""How often some activities go with others."""

import functools
from collections.abc import Sequence

import numpy as np

from kg import arrays
from kg.analyses.study import Study
from kg.arrays import Ints, Mask
from kg.log.traces import Traces

Pair = tuple[frozenset[int], frozenset[int]]  # of activities' codes. No first one stands for every case


def support(study: Study, pairs: Sequence[Pair]) -> Ints:
    """For each pair, the cases with one of its first activities, and those that have a second too."""
    return study.gather(functools.partial(_support, pairs))


def _support(pairs: Sequence[Pair], traces: Traces) -> Ints:
    activity, case = traces.activity, traces.case
    cases = [case[rows] for rows in arrays.groups(activity, len(traces.log.activity.names))]

    @functools.lru_cache(maxsize=64)
    def having(activities: frozenset[int]) -> Mask:
        found = np.zeros(len(traces.log.case_ids), np.bool_)
        found[np.concatenate([cases[one] for one in activities] or [case])] = True
        return found

    counts = ((having(first), having(first) & having(second)) for first, second in pairs)
    return np.array([[*map(np.count_nonzero, both)] for both in counts], np.int64).reshape(-1, 2)
