"""Observations: each event with each of the few before it, and how closely the two are related."""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg.analyses.fuzzy.options import FuzzyOptions, Metric
from kg.analyses.fuzzy.similarity import Similarity
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, numpy, ratio
from kg.log.eventlog import Attribute, EventLog
from kg.log.traces import NONE, Traces

ONE = 2.0**62  # correlations lie in 0..1 and are summed as whole multiples of 1 / ONE, so exactly
_MILLISECOND = 1_000_000


@dataclasses.dataclass(frozen=True)
class Observer:
    """Measures the correlations that need the events, as far as they are wanted and the log has the data."""

    max_distance: int
    metrics: tuple[Metric, ...]
    originators: Similarity

    @classmethod
    def of(cls, sample: EventLog, options: FuzzyOptions) -> Self:
        possible: dict[Metric, bool] = {
            "proximity": sample.time is not None,
            "originator": len(sample.originator.names) > 0,
            "data-type": bool(sample.event_attributes),
            "data-value": bool(sample.event_attributes),
        }
        metrics = tuple(metric for metric in possible if possible[metric] and options.weight(metric))
        return cls(options.max_distance, metrics, Similarity(sample.originator.names))

    def observations(self, traces: Traces) -> Tally:
        """By earlier activity, later activity and distance, with an amount for each of `metrics`."""
        uses_data = "data-type" in self.metrics or "data-value" in self.metrics
        data = [_Values.of(attribute, traces) for attribute in traces.log.event_attributes if uses_data]
        milliseconds = None if traces.end is None else traces.end // _MILLISECOND
        parts = []
        for distance in range(1, self.max_distance + 1):
            in_one_case = np.roll(traces.case, distance) == traces.case
            in_one_case[:distance] = False
            earlier = np.flatnonzero(traces.once(in_one_case, back=distance)) - distance
            later = earlier + distance
            measured: dict[Metric, Floats] = {}
            if "proximity" in self.metrics and milliseconds is not None:
                measured["proximity"] = 1 / np.maximum(milliseconds[later] - milliseconds[earlier], 1)
            if "originator" in self.metrics:
                names = traces.originator
                measured["originator"] = self.originators.between(names[earlier], names[later])
            if data:
                measured |= _data_correlations(data, earlier, later)
            amounts = [(measured[metric] * ONE).astype(np.int64) for metric in self.metrics]
            pairs = Tally.of(traces.activity[earlier], traces.activity[later], amounts=amounts)
            apart = np.full(len(pairs), distance, np.int8)
            parts.append(dataclasses.replace(pairs, keys=(*pairs.keys, apart)))
        return Tally.merged(parts)


@dataclasses.dataclass(frozen=True)
class _Values:
    """An attribute of the mined events, as text."""

    codes: Ints
    similarity: Similarity

    @classmethod
    def of(cls, attribute: Attribute, traces: Traces) -> Self:
        values = attribute.values.take(traces.rows)
        text = pc.binary_join(values, ", ") if pa.types.is_list(values.type) else values.cast(pa.string())
        encoded = text.dictionary_encode()
        return cls(numpy(encoded.indices, NONE), Similarity(encoded.dictionary))


def _data_correlations(data: list[_Values], earlier: Ints, later: Ints) -> dict[Metric, Floats]:
    held, shared, alike = np.zeros((3, len(earlier)))
    for values in data:
        first, second = values.codes[earlier], values.codes[later]
        held += first != NONE
        shared += (first != NONE) & (second != NONE)
        alike += values.similarity.between(first, second)
    # ProM divides integers here, so sharing some of the keys counts as sharing none.
    return {
        "data-type": ((held > 0) & (shared == held)).astype(np.float64),
        "data-value": ratio(alike, shared),
    }
