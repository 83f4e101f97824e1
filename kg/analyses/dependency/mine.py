"""The dependency graph: which activities directly follow each other, and which of those cause which."""

import dataclasses
from typing import Self

import numpy as np

from kg import arrays
from kg.analyses.dependency import DependencyOptions
from kg.analyses.dependency.parallel import parallel_marks
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, Result, Seconds, Table, Value
from kg.analyses.tally import Tally
from kg.analyses.timing import Histogram, Spans
from kg.arrays import Floats, Ints, Mask
from kg.log.traces import Traces
from kg.rdf.vocabulary import KG

LOOP_THRESHOLD = 0.9
_RULES = arrays.strings(["dependency", "length-two loop"])

FOLLOWS = Table(
    "follows",
    KG.DirectlyFollows,
    key={"source": ActivityCode(KG.source), "target": ActivityCode(KG.target)},
    about={
        "count": Value(KG.count),
        "dependency": Value(KG.dependency),
        "rule": Value(KG.dependencyRule),  # null unless the pair is an edge
        "loops": Value(KG.loopCount),
        "mean_wait": Seconds(KG.meanWait),
        "median_wait": Seconds(KG.medianWait),
    },
)


def mine(study: Study, options: DependencyOptions) -> Result:
    steps = study.gather(_Steps.of)
    follows = steps.follows
    source, target = follows.keys
    measure = dependency_measure(follows.counts, follows.at(target, source), self_loop=source == target)
    frequent = follows.counts >= options.min_count
    by_dependency = frequent & (measure > options.dependency_threshold)
    returns = steps.loops.at(source, target)
    either_way = returns + steps.loops.at(target, source)
    by_loop = frequent & (either_way / (either_way + 1) >= LOOP_THRESHOLD)
    is_edge = by_dependency | by_loop if options.length_two_loops else by_dependency
    pairs = FOLLOWS.of(
        source=source,
        target=target,
        count=follows.counts,
        dependency=measure,
        rule=_RULES.take(arrays.masked(np.where(by_dependency, 0, 1), is_edge)),
        loops=returns,
        mean_wait=steps.waits.means(source, target),
        median_wait=steps.waits.medians(study, Spans.waits, source, target),
    )
    return Result([pairs, parallel_marks(study, follows, is_edge)])


def dependency_measure(forward: Ints, backward: Ints, *, self_loop: Mask) -> Floats:
    """DM from DF(a,b) and DF(b,a).

    >>> dependency_measure(np.array([8, 4]), np.array([1, 4]), self_loop=np.array([False, True])).tolist()
    [0.7, 0.8]
    """
    against = np.where(self_loop, 0, backward)
    measure: Floats = (forward - against) / (forward + against + 1)
    return measure


@dataclasses.dataclass(frozen=True)
class _Steps:
    follows: Tally  # DF, by source and target
    loops: Tally  # a, b, a in a row, by a and b
    waits: Histogram

    @classmethod
    def of(cls, traces: Traces) -> Self:
        activity, before = traces.activity, traces.previous(traces.activity)
        returns = traces.once((traces.previous(before) == activity) & (before != activity), back=2)
        return cls(
            Tally.of(before[traces.steps], activity[traces.steps]),
            Tally.of(activity[returns], before[returns]),
            Histogram.of(Spans.waits(traces)),
        )
