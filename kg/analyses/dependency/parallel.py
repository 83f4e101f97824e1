"""The pairs of an activity's successors that enough cases take in either order, and so run in parallel."""

import numpy as np

from kg import arrays
from kg.analyses.counts.mine import MINED_ACTIVITIES, TOTALS
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, Rows, Table, Value
from kg.analyses.tally import Tally
from kg.arrays import Ints, Mask
from kg.log.traces import NONE, Traces
from kg.rdf.vocabulary import KG

PARALLEL_THRESHOLD = 0.65
# Each order must be seen in so many cases, and in this share of the cases that have the split.
LEAST_CASES = 5
LEAST_SHARE = 0.01

PARALLEL = Table(
    "parallel",
    KG.Parallelism,
    key={
        "split": ActivityCode(KG.split),
        "first": ActivityCode(KG.firstBranch),
        "second": ActivityCode(KG.secondBranch),
    },
    about={
        "measure": Value(KG.parallelMeasure),
        "first_then_second": Value(KG.firstThenSecond),
        "second_then_first": Value(KG.secondThenFirst),
    },
)


def parallel_marks(study: Study, follows: Tally, is_edge: Mask) -> Rows:
    least = _least_cases(study)
    source, target = follows.keys
    leads = np.zeros((len(least), len(least)), np.bool_)
    leads[source, target] = is_edge & (source != target) & (follows.counts >= least[source])

    orders = study.gather(lambda traces: _orders(traces, leads))
    a, b, c = orders.keys
    forth, back = orders.counts, orders.at(a, c, b)
    measure = (follows.at(b, c) + follows.at(c, b)) / (follows.at(a, b) + follows.at(a, c) + 1)
    holds = (b < c) & (np.minimum(forth, back) >= least[a]) & (measure >= PARALLEL_THRESHOLD)
    return PARALLEL.of(
        split=a[holds],
        first=b[holds],
        second=c[holds],
        measure=measure[holds],
        first_then_second=forth[holds],
        second_then_first=back[holds],
    )


def _least_cases(study: Study) -> Ints:
    """By split: the cases that each order needs. In a small log a tenth will do, but never a single one."""
    [totals], mined = study[TOTALS].to_pylist(), study[MINED_ACTIVITIES]
    cases = np.zeros(len(study.activities))
    cases[arrays.numpy(mined["activity"])] = arrays.numpy(mined["cases"])
    floor = np.clip(totals["mined_cases"] / 10, 2, LEAST_CASES)
    least: Ints = np.ceil(np.maximum(cases * LEAST_SHARE, floor)).astype(np.int64)
    return least


def _orders(traces: Traces, leads: Mask) -> Tally:
    """The cases that have a, b and c in a row, where a leads to both b and c."""
    c = traces.activity
    b = traces.previous(c)
    a = traces.previous(b)
    rows = traces.once((a != NONE) & (b != c) & leads[a, b] & leads[a, c], back=2)
    in_case = Tally.of(a[rows], b[rows], c[rows], traces.case[rows])
    return Tally.of(*in_case.keys[:3])
