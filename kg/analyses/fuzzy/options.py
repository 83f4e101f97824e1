"""The settings of the Fuzzy Miner."""

import dataclasses
from typing import Any, Literal

from kg.analyses.protocol import Method
from kg.errors import InputError
from kg.options import option

Metric = Literal[
    "node-frequency",
    "routing",
    "edge-frequency",
    "distance",
    "proximity",
    "endpoint",
    "originator",
    "data-type",
    "data-value",
]
CORRELATIONS: tuple[Metric, ...] = ("proximity", "endpoint", "originator", "data-type", "data-value")


def _fraction(default: float | None, help: str) -> Any:
    return option(default, help, metavar="0..1", least=0, most=1)


@dataclasses.dataclass(frozen=True, kw_only=True)
class FuzzyOptions(Method):
    max_distance: int = option(
        4, "Fuzzy Miner: relate events up to this many steps apart.", metavar="1..20", least=1, most=20
    )
    attenuation: Literal["root", "linear"] = option("root", "Fuzzy Miner: how weight fades with distance.")
    radical: float = option(
        2.7, "Fuzzy Miner: root attenuation divides by this at each step.", metavar="1..4", least=1, most=4
    )
    node_frequency_weight: float = _fraction(1.0, "Fuzzy Miner: weight of an activity's frequency.")
    routing_weight: float = _fraction(1.0, "Fuzzy Miner: weight of an activity's forking or joining.")
    edge_frequency_weight: float = _fraction(1.0, "Fuzzy Miner: weight of an edge's frequency.")
    distance_weight: float = _fraction(1.0, "Fuzzy Miner: weight of an edge's frequency against its ends'.")
    proximity_weight: float = _fraction(1.0, "Fuzzy Miner: weight of closeness in time.")
    endpoint_weight: float = _fraction(1.0, "Fuzzy Miner: weight of similar activity labels.")
    originator_weight: float = _fraction(1.0, "Fuzzy Miner: weight of similar originator names.")
    data_type_weight: float | None = _fraction(
        None, "Fuzzy Miner: weight of shared attribute keys: 0, or 1 with --paper."
    )
    data_value_weight: float | None = _fraction(
        None, "Fuzzy Miner: weight of similar attribute values: 0, or 1 with --paper."
    )
    invert: tuple[Metric, ...] = option((), "Fuzzy Miner: a metric whose low values should score high.")
    resolve_conflicts: bool = option(True, "Fuzzy Miner: resolve pairs of edges that run both ways.")
    preserve_threshold: float = _fraction(0.6, "Fuzzy Miner: two opposed edges above this are a loop.")
    ratio_threshold: float = _fraction(
        0.7, "Fuzzy Miner: two opposed edges at least this alike are concurrency."
    )
    edge_filter: Literal["fuzzy", "best"] = option(
        "fuzzy", "Fuzzy Miner: keep edges by utility, or only each activity's best."
    )
    utility_ratio: float = _fraction(0.75, "Fuzzy Miner: the share of significance in an edge's utility.")
    edge_cutoff: float = _fraction(0.2, "Fuzzy Miner: higher keeps more edges.")
    ignore_self_loops: bool = option(True, "Fuzzy Miner: leave self-loops out of the range of utilities.")
    absolute: bool = option(False, "Fuzzy Miner: rank incoming and outgoing edges together.")
    node_cutoff: float = _fraction(0.0, "Fuzzy Miner: aggregate or drop activities less significant.")

    def __post_init__(self) -> None:
        super().__post_init__()
        # Only ProM's defaults let other columns shape the model.
        self.by_default(data_type_weight=float(self.paper), data_value_weight=float(self.paper))
        for name in ("node_frequency_weight", "edge_frequency_weight", "edge_cutoff"):
            if getattr(self, name) == 0:
                raise InputError(f"--{name.replace('_', '-')} must be above 0.")
        if not any(map(self.weight, CORRELATIONS)):
            flags = ", ".join(f"--{metric}-weight" for metric in CORRELATIONS)
            raise InputError(f"The Fuzzy Miner needs a correlation: set one of {flags} above 0.")

    def weight(self, metric: Metric) -> float:
        weight: float = getattr(self, metric.replace("-", "_") + "_weight")
        return weight
