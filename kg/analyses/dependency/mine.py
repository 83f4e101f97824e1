"""The dependency graph: which activities cause which, and which run in parallel."""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa

from kg.analyses.options import MiningOptions
from kg.analyses.tables import codes, table
from kg.analyses.tally import Floats, Ints, Mask, Tally, places, run_starts
from kg.arrays import arrow, strings

LOOP_THRESHOLD = 0.9
PARALLEL_THRESHOLD = 0.65
# The marks grow with the cube of the activities, so a tangled log keeps only the best attested.
MOST_SUCCESSORS = 128
MOST_PARALLEL = 20_000


def dependency_measure(forward: Ints, backward: Ints, *, self_loop: Mask) -> Floats:
    """DM from DF(a,b) and DF(b,a).

    >>> dependency_measure(np.array([8, 4]), np.array([1, 4]), self_loop=np.array([False, True])).tolist()
    [0.7, 0.8]
    """
    against = np.where(self_loop, 0, backward)
    measure: Floats = (forward - against) / (forward + against + 1)
    return measure


@dataclasses.dataclass(frozen=True)
class DependencyGraph:
    """Each array has an entry per row of `follows`."""

    follows: Tally
    dependency: Floats
    loops: Ints
    by_dependency: Mask
    is_edge: Mask

    @classmethod
    def of(cls, follows: Tally, loops: Tally, options: MiningOptions) -> Self:
        source, target = follows.keys
        measure = dependency_measure(follows.counts, follows.at(target, source), self_loop=source == target)
        frequent = follows.counts >= options.min_count
        by_dependency = frequent & (measure > options.dependency_threshold)
        returns = loops.at(source, target)
        either_way = returns + loops.at(target, source)
        by_loop = frequent & (either_way / (either_way + 1) >= LOOP_THRESHOLD)
        is_edge = by_dependency | by_loop if options.length_two_loops else by_dependency
        return cls(follows, measure, returns, by_dependency, is_edge)

    @property
    def edges(self) -> Tally:
        return self.follows[self.is_edge]

    @property
    def rules(self) -> pa.StringArray:
        rule = arrow(np.where(self.by_dependency, 0, 1), self.is_edge)
        return strings(["dependency", "length-two loop"]).take(rule)


@dataclasses.dataclass(frozen=True)
class Parallel:
    """The pairs of an activity's successors that occur in both orders."""

    marks: pa.Table
    notes: tuple[str, ...]

    @classmethod
    def of(cls, graph: DependencyGraph, activities: int) -> Self:
        source, target = graph.follows.keys
        backward = graph.follows.at(target, source)
        swaps = (backward > 0) & (source < target)
        both_orders = np.zeros((activities, activities), np.uint32)
        both_orders[source[swaps], target[swaps]] = (graph.follows.counts + backward)[swaps]

        swapping = np.isin(target, np.append(source[swaps], target[swaps]))
        edges = graph.follows[graph.is_edge & swapping & (source != target)]
        busiest = np.lexsort((-edges.counts, edges.keys[0]))
        chosen = edges[np.sort(busiest[places(edges.keys[0]) < MOST_SUCCESSORS])]

        batch: list[Ints] = []  # of five rows: split, first, second, swapped and support
        floor = marks = held = 0
        for rows in np.split(np.arange(len(chosen)), run_starts(chosen.keys[0])[1:]):
            successors, counts = chosen.keys[1][rows], chosen.counts[rows]
            swapped, support = both_orders[np.ix_(successors, successors)], counts[:, None] + counts + 1
            parallel = swapped / support >= PARALLEL_THRESHOLD
            marks += int(parallel.sum())
            i, j = np.nonzero(parallel & (support > floor))
            split = chosen.keys[0][rows[i]]
            batch.append(np.stack([split, successors[i], successors[j], swapped[i, j], support[i, j]]))
            held += len(split)
            if held > 2 * MOST_PARALLEL:
                batch = [_best_supported(batch)]
                floor, held = batch[0][-1].min(), MOST_PARALLEL
        split, first, second, swapped, support = _best_supported(batch)
        note = (
            f"Parallel marks were cut to the {len(split):,} most frequent, among each activity's "
            f"{MOST_SUCCESSORS} most frequent successors."
        )
        return cls(
            table(split=codes(split), first=codes(first), second=codes(second), measure=swapped / support),
            (note,) if len(chosen) < len(edges) or marks > len(split) else (),
        )


def _best_supported(batch: list[Ints]) -> Ints:
    found = np.concatenate(batch, axis=1)
    return found[:, np.sort(np.argsort(-found[-1], stable=True)[:MOST_PARALLEL])]
