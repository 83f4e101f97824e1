"""The edge filter: each node chooses among its edges, and an edge that neither end chose goes."""

import numpy as np

from kg.analyses.fuzzy.graph import SLACK, Edges
from kg.analyses.fuzzy.options import FuzzyOptions
from kg.arrays import Mask, rounded, run_starts


def filter_edges(pairs: Edges, nodes: int, options: FuzzyOptions) -> Edges:
    edges = pairs[pairs.significance > 0]
    chosen = _best(edges) if options.edge_filter == "best" else _useful(edges, nodes, options)
    return edges[chosen | edges.self_loop]


def _useful(edges: Edges, nodes: int, options: FuzzyOptions) -> Mask:
    """The edges near the top of the range of utilities at either of their ends."""
    utility = options.utility_ratio * edges.significance + (1 - options.utility_ratio) * edges.correlation
    ranked = ~edges.self_loop if options.ignore_self_loops else slice(None)
    # A group is a node's outgoing or its incoming edges, or with `absolute` both together.
    outgoing, incoming = edges.source, edges.target + (0 if options.absolute else nodes)
    high, low = np.zeros(2 * nodes), np.ones(2 * nodes)
    for group in (outgoing, incoming):
        np.maximum.at(high, group[ranked], utility[ranked])
        np.minimum.at(low, group[ranked], utility[ranked])
    limit = high - (high - low) * options.edge_cutoff - SLACK
    chosen: Mask = (utility >= limit[outgoing]) | (utility >= limit[incoming])
    return chosen


def _best(edges: Edges) -> Mask:
    """Each node's most significant edge in and out; a tie goes to the lowest neighbour."""
    chosen = np.zeros(len(edges), np.bool_)
    significance = np.where(edges.self_loop, -1, rounded(edges.significance))
    for node in (edges.source, edges.target):
        order = np.lexsort((-significance, node))
        chosen[order[run_starts(node[order])]] = True
    return chosen
