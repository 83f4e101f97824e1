"""Metrics: the significance of each activity, and the significance and correlation of each pair."""

import numpy as np
import pyarrow as pa

from kg.analyses.fuzzy.graph import Edges, ScoredGraph
from kg.analyses.fuzzy.observations import ONE
from kg.analyses.fuzzy.options import FuzzyOptions, Metric
from kg.analyses.fuzzy.similarity import Similarity
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, ratio, rounded, run_starts


def score(
    events: Ints,
    observations: Tally,
    *,
    measured: tuple[Metric, ...],
    labels: pa.StringArray,
    options: FuzzyOptions,
) -> ScoredGraph:
    """Score from each activity's mined events and from the observations, whose amounts are `measured`."""

    def scaled(metric: Metric, raw: Floats) -> Floats:
        value = _top(raw)
        return options.weight(metric) * (1 - value if metric in options.invert and value.any() else value)

    activities = np.flatnonzero(events)
    size = len(activities)
    node = np.cumsum(events > 0) - 1
    earlier, later, distance = observations.keys
    cells = node[earlier] * size + node[later]
    # Inverting a metric of pairs gives a score to the pairs never observed too.
    every_pair = set(options.invert) - {"node-frequency", "routing"}
    pairs = np.arange(size * size) if every_pair else cells[run_starts(cells)]
    pair = np.searchsorted(pairs, cells)
    source, target = np.divmod(pairs, size)
    weight = _attenuation(options)[distance - 1]

    def attenuated(amounts: Floats | Ints) -> Floats:
        return np.bincount(pair, weight * amounts, len(pairs)).astype(np.float64)

    frequency = attenuated(observations.counts)
    endpoint = Similarity(labels).between(activities[source], activities[target]) * (frequency > 0)
    correlation = scaled("endpoint", endpoint)
    for amount, metric in enumerate(measured):
        correlation += scaled(metric, ratio(attenuated(observations.sums(amount) / ONE), frequency))
    correlation = _top(correlation)

    node_frequency = scaled("node-frequency", events[activities].astype(np.float64))
    edge_frequency = scaled("edge-frequency", frequency)
    u, f = _top(node_frequency), _top(edge_frequency)
    flow = f * correlation * (source != target)
    inflow, outflow = np.bincount(target, flow, size), np.bincount(source, flow, size)
    routing = rounded(ratio(np.abs(inflow - outflow), inflow + outflow), 14)
    closeness = ratio(2 * f, u[source] + u[target])
    return ScoredGraph(
        activities,
        _top(node_frequency + scaled("routing", routing)),
        Edges(source, target, _top(edge_frequency + scaled("distance", closeness)), correlation),
    )


def _attenuation(options: FuzzyOptions) -> Floats:
    """The weight of an observation at distance 1, 2, and so on."""
    steps = np.arange(options.max_distance, dtype=np.float64)
    return 1 - steps / options.max_distance if options.attenuation == "linear" else options.radical**-steps


def _top(values: Floats) -> Floats:
    """The values as fractions of the greatest."""
    return values / (values.max(initial=0) or 1)
