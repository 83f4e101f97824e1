"""From the scored graph to the fuzzy model, in ProM's order of steps."""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa

from kg.analyses.fuzzy import aggregation
from kg.analyses.fuzzy.aggregation import DROPPED
from kg.analyses.fuzzy.conflicts import resolve_conflicts
from kg.analyses.fuzzy.edge_filter import filter_edges
from kg.analyses.fuzzy.graph import SLACK, Edges, ScoredGraph
from kg.analyses.options import MiningOptions
from kg.analyses.tables import codes, rounded, table
from kg.analyses.tally import Ints, Tally, run_starts

_FAINTEST_SELF_LOOP = 0.001


@dataclasses.dataclass(frozen=True)
class FuzzyModel:
    """An activity's node has the activity's code; aggregates are numbered on from the last code."""

    nodes: pa.Table  # node, significance, members, aggregate
    edges: pa.Table  # source, target, significance, correlation, count


@dataclasses.dataclass(frozen=True)
class SimplifiedGraph:
    """The scored graph after the steps that do not depend on the node cutoff."""

    scored: ScoredGraph
    resolved: Edges
    filtered: Edges

    @classmethod
    def of(cls, scored: ScoredGraph, options: MiningOptions) -> Self:
        size, edges = len(scored.activities), scored.edges
        resolved = resolve_conflicts(edges, size, options) if options.resolve_conflicts else edges
        return cls(scored, resolved, filter_edges(resolved, size, options))

    def model(self, *, node_cutoff: float, follows: Tally, activities: int) -> FuzzyModel:
        """The model at a node cutoff, for a log with so many activity codes."""
        node = aggregation.first_aggregates(self.scored.significance < node_cutoff - SLACK, self.resolved)
        node = aggregation.merge_aggregates(node, self.filtered)
        node = aggregation.drop_isolated(node, self.filtered)
        dissolved = aggregation.singletons(node)
        node[dissolved] = DROPPED
        edges = aggregation.collapse(node, aggregation.bridge(dissolved, node, self.filtered))
        edges = edges[~edges.self_loop | (edges.significance >= _FAINTEST_SELF_LOOP)]

        aggregates = np.unique(node[node >= len(node)])
        published = np.full(2 * len(node) + 1, DROPPED)  # the last entry answers for DROPPED itself
        published[: len(node)] = self.scored.activities
        published[aggregates] = activities + np.arange(len(aggregates))
        node_of = np.full(activities, DROPPED)
        node_of[self.scored.activities] = published[node]
        source, target = published[edges.source], published[edges.target]
        return FuzzyModel(
            self._nodes(published[node], activities),
            table(
                source=codes(source),
                target=codes(target),
                significance=rounded(edges.significance),
                correlation=rounded(edges.correlation),
                count=follows.by(*(node_of[end] for end in follows.keys)).at(source, target),
            ),
        )

    def _nodes(self, node: Ints, activities: int) -> pa.Table:
        members = np.argsort(node, stable=True)[np.count_nonzero(node == DROPPED) :]
        firsts = run_starts(node[members])
        offsets = np.append(firsts, len(members))
        return table(
            node=codes(node[members[firsts]]),
            significance=rounded(
                np.add.reduceat(self.scored.significance[members], firsts) / np.diff(offsets)
            ),
            members=pa.ListArray.from_arrays(codes(offsets), codes(self.scored.activities[members])),
            aggregate=node[members[firsts]] >= activities,
        )
