"""Conflict resolution: two opposed edges are a loop, a rule and its exception, or concurrency."""

import numpy as np

from kg.analyses.fuzzy.graph import SLACK, Edges
from kg.analyses.fuzzy.options import FuzzyOptions
from kg.analyses.tally import Tally

_ONE = 2.0**48  # significances as integers, so that taking edges out of a sum leaves no residue


def resolve_conflicts(edges: Edges, nodes: int, options: FuzzyOptions) -> Edges:
    """Each decision sees the removals before it, as in ProM, so the pairs are visited one by one."""
    rows = np.flatnonzero((edges.significance > 0) & ~edges.self_loop)
    source, target = edges.source[rows], edges.target[rows]
    weights = Tally((source, target), np.ceil(edges.significance[rows] * _ONE).astype(np.int64))
    leaving, entering = weights.dense(nodes).tolist(), weights.by(target).dense(nodes).tolist()
    opposite = weights.find(target, source)
    down = np.flatnonzero((opposite >= 0) & (source > target))
    up = opposite[down]

    preserve, alike = options.preserve_threshold + SLACK, options.ratio_threshold - SLACK
    keep = np.ones(len(edges), np.bool_)
    columns = (source[down], target[down], weights.counts[down], weights.counts[up], rows[down], rows[up])
    for x, y, there, back, there_row, back_row in zip(*(column.tolist() for column in columns), strict=True):
        p = there / leaving[x] + there / entering[y]
        q = back / leaving[y] + back / entering[x]
        if p > preserve and q > preserve:
            continue
        if q >= p * alike:
            keep[there_row] = False
            leaving[x] -= there
            entering[y] -= there
        if p >= q * alike:
            keep[back_row] = False
            leaving[y] -= back
            entering[x] -= back
    return edges[keep]
