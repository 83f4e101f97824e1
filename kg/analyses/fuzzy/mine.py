"""From the traces to the fuzzy model, in ProM's order of steps."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.analyses.counts.mine import ACTIVITIES
from kg.analyses.dependency.mine import FOLLOWS
from kg.analyses.fuzzy import aggregation
from kg.analyses.fuzzy.aggregation import DROPPED
from kg.analyses.fuzzy.conflicts import resolve_conflicts
from kg.analyses.fuzzy.edge_filter import filter_edges
from kg.analyses.fuzzy.graph import SLACK, Edges, ScoredGraph
from kg.analyses.fuzzy.metrics import score
from kg.analyses.fuzzy.observations import Observer
from kg.analyses.fuzzy.options import FuzzyOptions
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, Result, Table, Value
from kg.arrays import Ints, Mask, rounded, run_starts
from kg.rdf.vocabulary import KG

_FAINTEST_SELF_LOOP = 0.001

# A node's members are no other node's, so the first of them identifies it.
_NODE = "fuzzy-node"

SIGNIFICANCE = Table(
    "significance", key={"activity": ActivityCode()}, about={"significance": Value(KG.significance)}
)
NODES = Table(
    _NODE,
    KG.FuzzyNode,
    key={"node": ActivityCode(node=_NODE)},
    about={"name": Value(KG.name), "significance": Value(KG.significance)},
)
MEMBERS = Table(
    "fuzzy-member", key={"node": ActivityCode(node=_NODE)}, about={"member": ActivityCode(KG.member)}
)
EDGES = Table(
    "fuzzy-edge",
    KG.FuzzyEdge,
    key={"source": ActivityCode(KG.source, node=_NODE), "target": ActivityCode(KG.target, node=_NODE)},
    about={
        "significance": Value(KG.significance),
        "correlation": Value(KG.correlation),
        "count": Value(KG.count),
    },
)
# The edges at node cutoff 0, where each activity is a node.
UNAGGREGATED = Table("unaggregated-edge", about={"source": ActivityCode(), "target": ActivityCode()})


def mine(study: Study, options: FuzzyOptions) -> Result:
    scored = scored_graph(study, options)
    activities, size = scored.activities, len(scored.activities)
    resolved = resolve_conflicts(scored.edges, size, options) if options.resolve_conflicts else scored.edges
    filtered = filter_edges(resolved, size, options)
    _, unaggregated = _aggregated(np.zeros(size, np.bool_), resolved, filtered)
    node, edges = _aggregated(scored.significance < options.node_cutoff - SLACK, resolved, filtered)

    members = np.argsort(node, stable=True)[np.count_nonzero(node == DROPPED) :]
    firsts = run_starts(node[members])
    bounds = np.append(firsts, len(members))
    first_member = np.full(2 * size + 1, DROPPED)  # by node; the last entry answers for DROPPED itself
    first_member[node[members[firsts]]] = activities[members[firsts]]
    node_of = np.full(len(study.activities), DROPPED)
    node_of[activities] = first_member[node]
    source, target, follows = first_member[edges.source], first_member[edges.target], study.tally(FOLLOWS)
    labels = pa.ListArray.from_arrays(arrays.codes(bounds), study.activities.take(activities[members]))
    return Result(
        [
            SIGNIFICANCE.of(activity=activities, significance=rounded(scored.significance)),
            NODES.of(
                node=activities[members[firsts]],
                name=pc.binary_join(labels, " + "),
                significance=rounded(np.add.reduceat(scored.significance[members], firsts) / np.diff(bounds)),
            ),
            MEMBERS.of(node=first_member[node[members]], member=activities[members]),
            EDGES.of(
                source=source,
                target=target,
                significance=rounded(edges.significance),
                correlation=rounded(edges.correlation),
                count=follows.by(*(node_of[end] for end in follows.keys)).at(source, target),
            ),
            UNAGGREGATED.of(source=activities[unaggregated.source], target=activities[unaggregated.target]),
        ]
    )


def scored_graph(study: Study, options: FuzzyOptions) -> ScoredGraph:
    observer = Observer.of(study.sample, options)
    events = arrays.numpy(study[ACTIVITIES]["mined_events"])
    observations = study.gather(observer.observations)
    return score(events, observations, measured=observer.metrics, labels=study.activities, options=options)


def _aggregated(victims: Mask, resolved: Edges, filtered: Edges) -> tuple[Ints, Edges]:
    """Each activity's node once the victims are grouped or left out, and the edges between the nodes."""
    node = aggregation.first_aggregates(victims, resolved)
    node = aggregation.merge_aggregates(node, filtered)
    node = aggregation.drop_isolated(node, filtered)
    dissolved = aggregation.singletons(node)
    node[dissolved] = DROPPED
    edges = aggregation.collapse(node, aggregation.bridge(dissolved, node, filtered))
    return node, edges[~edges.self_loop | (edges.significance >= _FAINTEST_SELF_LOOP)]
