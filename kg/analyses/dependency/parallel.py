"""The pairs of an activity's successors that occur in both orders, and so run in parallel."""

import numpy as np

from kg.analyses.tables import ActivityCode, Result, Table, Value
from kg.analyses.tally import Tally
from kg.arrays import Ints, Mask, places, run_starts
from kg.rdf.vocabulary import KG

PARALLEL_THRESHOLD = 0.65
# The marks grow with the cube of the activities, so a tangled log keeps only the best attested.
MOST_SUCCESSORS = 128
MOST_PARALLEL = 20_000

PARALLEL = Table(
    "parallel",
    KG.Parallelism,
    key={
        "split": ActivityCode(KG.split),
        "first": ActivityCode(KG.firstBranch),
        "second": ActivityCode(KG.secondBranch),
    },
    about={"measure": Value(KG.parallelMeasure)},
)


def parallel_marks(follows: Tally, is_edge: Mask, activities: int) -> Result:
    source, target = follows.keys
    backward = follows.at(target, source)
    swaps = (backward > 0) & (source < target)
    both_orders = np.zeros((activities, activities), np.uint32)
    both_orders[source[swaps], target[swaps]] = (follows.counts + backward)[swaps]

    swapping = np.isin(target, np.append(source[swaps], target[swaps]))
    edges = follows[is_edge & swapping & (source != target)]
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
    found = PARALLEL.of(split=split, first=first, second=second, measure=swapped / support)
    return Result([found], [note] if len(chosen) < len(edges) or marks > len(split) else [])


def _best_supported(batch: list[Ints]) -> Ints:
    found = np.concatenate(batch, axis=1)
    return found[:, np.sort(np.argsort(-found[-1], stable=True)[:MOST_PARALLEL])]
