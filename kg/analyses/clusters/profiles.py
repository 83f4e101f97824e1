"""Profiles: each originator as a point, placed by what they do or by whom they exchange work with."""

import dataclasses
from typing import Self

import numpy as np

from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, ratio


@dataclasses.dataclass(frozen=True)
class Points:
    """A sparse matrix with a row per profiled originator."""

    rows: Ints
    columns: Ints
    values: Floats
    shape: tuple[int, int]

    @classmethod
    def scaled(cls, rows: Ints, columns: Ints, counts: Ints, shape: tuple[int, int]) -> Self:
        """Scale each column of counts to 0..1, and then each row to length 1."""
        high, low = np.zeros(shape[1], np.int64), np.full(shape[1], counts.max(initial=0))
        np.maximum.at(high, columns, counts)
        np.minimum.at(low, columns, counts)
        low[np.bincount(columns, minlength=shape[1]) < shape[0]] = 0
        return cls(rows, columns, ratio(counts - low[columns], (high - low)[columns]), shape).normalised()

    def normalised(self) -> Self:
        lengths = np.sqrt(np.bincount(self.rows, self.values**2))
        return dataclasses.replace(self, values=ratio(self.values, lengths[self.rows]))

    def beside(self, other: Self) -> Self:
        """Both views in one, with equal weight."""
        return type(self)(
            np.append(self.rows, other.rows),
            np.append(self.columns, other.columns + self.shape[1]),
            np.append(self.values, other.values),
            (self.shape[0], self.shape[1] + other.shape[1]),
        ).normalised()

    def distinct(self, rows: Ints) -> int:
        """How many of the rows differ by more than rounding."""
        salt = np.random.default_rng(0).integers(0, 2**63, self.shape[1], np.uint64)
        fingerprints = np.zeros(self.shape[0], np.uint64)
        np.add.at(fingerprints, self.rows, np.round(self.values * 1e7).astype(np.uint64) * salt[self.columns])
        return len(np.unique(fingerprints[rows]))


def activity_view(profiles: Tally, originators: Ints, activities: int) -> Points:
    """A column per activity: how often the originator performs it."""
    rows = np.searchsorted(originators, profiles.keys[0])
    return Points.scaled(rows, profiles.keys[1], profiles.counts, (len(originators), activities))


def handover_view(handovers: Tally, originators: Ints) -> Points:
    """Two columns per colleague: how often the originator passes them work, and receives work from them."""
    giver, taker = (np.searchsorted(originators, key) for key in handovers.keys)
    size = len(originators)
    rows, columns = np.append(giver, taker), np.append(taker, giver + size)
    return Points.scaled(rows, columns, np.tile(handovers.counts, 2), (size, 2 * size))
