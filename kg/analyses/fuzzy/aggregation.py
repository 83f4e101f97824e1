"""Aggregation and abstraction: activities below the node cutoff are grouped, or left out.

A grouping is an array that gives each activity's node: its own number, an aggregate's number
(counted on from the last activity, in order of creation), or DROPPED.
"""

import numpy as np

from kg.analyses.fuzzy.graph import Edges
from kg.arrays import Ints, Mask, rounded, run_starts

DROPPED = -1


def first_aggregates(victims: Mask, pairs: Edges) -> Ints:
    """Put each victim with the activity that it is most correlated with."""
    size = len(victims)
    linked = pairs[
        (pairs.correlation > 0) & ~pairs.self_loop & (victims[pairs.source] | victims[pairs.target])
    ]
    this, other = np.append(linked.source, linked.target), np.append(linked.target, linked.source)
    order = np.lexsort((-other, -np.tile(rounded(linked.correlation), 2), this))
    best = order[run_starts(this[order])]
    partners = np.arange(size)
    partners[this[best]] = other[best]

    node = np.arange(size)
    created = size
    for victim in np.flatnonzero(victims)[::-1]:
        partner = partners[victim]
        if node[victim] >= size:
            continue
        if node[partner] >= size:
            node[victim] = node[partner]
        else:
            node[[victim, partner] if victims[partner] else victim] = created
            created += 1
    return node


def merge_aggregates(grouping: Ints, edges: Edges) -> Ints:
    """Move an aggregate into its most correlated neighbour on a side that holds only aggregates."""
    node, size = grouping.copy(), len(grouping)
    for aggregate in np.unique(node[node >= size]):
        members = node == aggregate
        crossing = edges[members[edges.source] != members[edges.target]]
        leaves = members[crossing.source]
        neighbour = node[np.where(leaves, crossing.target, crossing.source)]
        affinity = np.bincount(neighbour, crossing.correlation).astype(np.float64)
        sides = [np.unique(neighbour[leaves]), np.unique(neighbour[~leaves])]
        candidates = [
            int(other) for side in sides if (side >= size).all() for other in side if affinity[other]
        ]
        if candidates:
            node[members] = candidates[np.argmax(rounded(affinity[candidates]))]
    return node


def drop_isolated(node: Ints, edges: Edges) -> Ints:
    """Leave out the aggregates that no edge enters or leaves."""
    source, target = node[edges.source], node[edges.target]
    connected = np.append(source[source != target], target[source != target])
    return np.where((node >= len(node)) & ~np.isin(node, connected), DROPPED, node)


def singletons(node: Ints) -> Ints:
    """The activities that are alone in their aggregate, in order of its creation."""
    nodes, member, sizes = np.unique(node, return_index=True, return_counts=True)
    alone: Ints = member[(nodes >= len(node)) & (sizes == 1)]
    return alone


def bridge(dissolved: Ints, node: Ints, edges: Edges) -> Edges:
    """Add the edges that lead past the dissolved activities, between activities that stand alone."""
    if not len(dissolved):
        return edges
    size = len(node)
    plain = node == np.arange(size)
    joined = np.zeros((size, size), np.bool_)
    joined[edges.source, edges.target] = True
    parts = [edges]
    for activity in dissolved:
        into = edges[(edges.target == activity) & plain[edges.source]]
        out = edges[(edges.source == activity) & plain[edges.target]]
        i, j = np.nonzero(~joined[np.ix_(into.source, out.target)])
        into, out = into[i], out[j]
        joined[into.source, out.target] = True
        significance, correlation = into.significance + out.significance, into.correlation + out.correlation
        parts.append(Edges(into.source, out.target, significance / 2, correlation / 2))
    every = Edges(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
    return every[np.lexsort((every.target, every.source))]


def collapse(node: Ints, edges: Edges) -> Edges:
    """The edges between nodes. Several that coincide give the greatest of their values."""
    source, target = node[edges.source], node[edges.target]
    inside = (source == target) & (source >= len(node))
    moved = Edges(source, target, edges.significance, edges.correlation)
    moved = moved[(source != DROPPED) & (target != DROPPED) & ~inside]
    moved = moved[np.lexsort((moved.target, moved.source))]
    firsts = run_starts(moved.source, moved.target)
    greatest = (np.maximum.reduceat(values, firsts) for values in (moved.significance, moved.correlation))
    return Edges(moved.source[firsts], moved.target[firsts], *greatest)
