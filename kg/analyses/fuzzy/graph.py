"""The scored graph that each step of the Fuzzy Miner hands to the next."""

import dataclasses
from typing import Self

from kg.arrays import Floats, Ints, Mask

SLACK = 1e-12  # values this close are equal: what tells them apart is rounding


@dataclasses.dataclass(frozen=True)
class Edges:
    """Pairs of nodes in order of source and target. A pair is an edge where its significance is above 0."""

    source: Ints
    target: Ints
    significance: Floats
    correlation: Floats

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: Mask | Ints) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def self_loop(self) -> Mask:
        loops: Mask = self.source == self.target
        return loops


@dataclasses.dataclass(frozen=True)
class ScoredGraph:
    """Its nodes are the mined activities, numbered from 0 in the order of their labels."""

    activities: Ints  # each node's activity code
    significance: Floats
    edges: Edges
