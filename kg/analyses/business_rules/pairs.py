"""How the common activities stand to each other in the cases of a whole log, as counts that add up."""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, Mask
from kg.log.traces import NONE, Traces

MOST_TIMES = 12  # counts from here on are not told apart


@dataclasses.dataclass(frozen=True)
class Pairs:
    """Numbers of cases, by the places of activities a and b among the common ones.

    What an export may have cut off is counted over finished cases alone.
    """

    cases: float
    finished: float
    times: Floats  # [a, n]: with exactly n times a
    length: Floats  # [a]: the sum of the bit lengths of the numbers of events of the cases with a
    both: Floats  # with a and b; so [a, a] is those with a
    before: Floats  # with an a before the first b
    ordered: Floats  # with every a before every b, and at least one of each
    between: Floats  # with several b, and an a between any two of them
    finished_both: Floats
    finished_after: Floats  # with a b after the last a
    finished_equal: Floats  # with a, and as many b
    steps: Tally  # events, by their activity's code and the next one's
    starts: Ints  # by the activity's code
    finished_ends: Ints

    @classmethod
    def of(cls, traces: Traces, common: Ints, unfinished: Mask) -> Self:
        """`common` has the activities' codes, and `unfinished` an entry for each case."""
        size, codes = len(common), len(traces.log.activity.names)
        lasts = np.flatnonzero(traces.closes)
        is_finished = ~unfinished[traces.case[lasts]]
        variant_of_case, variant, activity = _variants(traces.activity, lasts)
        cases = np.bincount(variant_of_case).astype(np.float64)
        finished = np.bincount(variant_of_case, is_finished)
        bits = np.frexp(np.bincount(variant))[1]

        place = np.full(codes, size)  # all other activities share a last place
        place[common] = np.arange(size)
        activity = place[activity]
        cell, at = variant * (size + 1) + activity, np.arange(len(activity), dtype=np.int32)
        tables = [np.full(len(cases) * (size + 1), none, np.int32) for none in (len(at), NONE, 0)]
        np.minimum.at(tables[0], cell, at)
        np.maximum.at(tables[1], cell, at)
        np.add.at(tables[2], cell, np.int32(1))
        first, last, count = (table.reshape(-1, size + 1)[:, :size] for table in tables)

        before, ordered, after, equal = np.zeros((4, size, size))
        for a in range(size):
            has = np.flatnonzero(count[:, a])
            firsts, lasts_of, counts = first[has], last[has], count[has]
            before[:, a] = cases[has] @ (firsts < firsts[:, a, None])
            ordered[a] = cases[has] @ ((firsts > lasts_of[:, a, None]) & (counts > 0))
            after[a] = finished[has] @ (lasts_of > lasts_of[:, a, None])
            equal[a] = finished[has] @ (counts == counts[:, a, None])
        present = (count > 0).astype(np.float64)
        times = [np.bincount(np.minimum(own, MOST_TIMES), cases, MOST_TIMES + 1) for own in count.T]
        going_on = ~traces.opens[1:]
        return cls(
            cases=cases.sum(),
            finished=finished.sum(),
            times=np.reshape(times, (size, MOST_TIMES + 1)),
            length=(cases * bits) @ present,
            both=(present.T * cases) @ present,
            before=before,
            ordered=ordered,
            between=_between(variant, activity, cases, size),
            finished_both=(present.T * finished) @ present,
            finished_after=after,
            finished_equal=equal,
            steps=Tally.of(traces.activity[:-1][going_on], traces.activity[1:][going_on]),
            starts=np.bincount(traces.activity[traces.opens], minlength=codes),
            finished_ends=np.bincount(traces.activity[lasts[is_finished]], minlength=codes),
        )


def _variants(activity: Ints, lasts: Ints) -> tuple[Ints, Ints, Ints]:
    """Each case's variant; and the events of the distinct variants, by their variant and their activity."""
    bounds, codes = np.append(0, lasts + 1) * 2, activity.astype(np.int16)
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(codes)]
    traces = pa.Array.from_buffers(pa.large_binary(), len(lasts), buffers).dictionary_encode()
    lengths = np.diff(arrays.offsets(traces.dictionary)) // 2
    events = np.frombuffer(arrays.content(traces.dictionary), np.int16)
    return arrays.numpy(traces.indices), np.repeat(np.arange(len(lengths)), lengths), events


def _between(variant: Ints, activity: Ints, cases: Floats, size: int) -> Floats:
    order = np.argsort(activity.astype(np.int16), stable=True)
    again = ~arrays.changes(activity[order], variant[order]) & (activity[order] < size)
    repeat, previous = order[again], np.roll(order, 1)[again]
    runs = arrays.run_starts(activity[repeat], variant[repeat])  # of one activity's repeats in one variant
    repeated, weights = activity[repeat[runs]], cases[variant[repeat[runs]]]
    found = np.zeros((size, size))
    for a in range(size if len(runs) else 0):
        so_far = np.cumsum(activity == a, dtype=np.int32)
        always = np.logical_and.reduceat(so_far[repeat] > so_far[previous], runs)
        found[a] = np.bincount(repeated, weights * always, size)
    return found
