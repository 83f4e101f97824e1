"""A process model per cluster, and the hand-overs that join these models into the whole."""

import pyarrow as pa

from kg.analyses.dependency.mine import dependency_measure
from kg.analyses.tables import codes, table
from kg.analyses.tally import Ints, Tally
from kg.log.traces import NONE, Traces


def cluster_steps(traces: Traces, cluster_of: Ints) -> Tally:
    """Two events in a row that both have an originator, by their clusters and their activities."""
    cluster = cluster_of[traces.originator]
    steps = Tally.of(traces.previous(cluster), cluster, traces.previous(traces.activity), traces.activity)
    return steps[(steps.keys[0] != NONE) & (steps.keys[1] != NONE)]


def cluster_follows(steps: Tally) -> pa.Table:
    """The steps that stay within a cluster, with the dependency measure of that cluster's own counts."""
    inside = steps[steps.keys[0] == steps.keys[1]]
    cluster, _, source, target = inside.keys
    backward = inside.at(cluster, cluster, target, source)
    return table(
        cluster=codes(cluster),
        source=codes(source),
        target=codes(target),
        count=inside.counts,
        dependency=dependency_measure(inside.counts, backward, self_loop=source == target),
    )


def cluster_handovers(steps: Tally) -> pa.Table:
    """The steps at which work passes from one cluster to another."""
    across = steps[steps.keys[0] != steps.keys[1]]
    giver, taker, source, target = map(codes, across.keys)
    return table(from_cluster=giver, to_cluster=taker, source=source, target=target, count=across.counts)
