"""How alike two names are: one minus their edit distance over the longer one's length."""

from typing import Any

import numpy as np
import pyarrow as pa
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from kg.arrays import Floats, Ints

TABULATED = 1024  # up to so many names, comparing all pairs once beats comparing those that occur
_LIKENESS: Any = {"scorer": Levenshtein.normalized_similarity, "dtype": np.float64}


class Similarity:
    """Compares names by their codes. The code -1 stands for no name, which is like nothing.

    >>> Similarity(pa.array(["ab", "ac"])).between(np.array([0, 0, 0]), np.array([0, 1, -1])).tolist()
    [1.0, 0.5, 0.0]
    """

    def __init__(self, names: pa.StringArray) -> None:
        self._names = np.array(names.to_pylist(), dtype=object)
        self._table: Floats | None = None
        if len(names) <= TABULATED:
            self._table = np.pad(process.cdist(self._names, self._names, **_LIKENESS), (0, 1))

    def between(self, first: Ints, second: Ints) -> Floats:
        size = len(self._names)
        if self._table is not None:
            return self._table[first, second]
        named = (first >= 0) & (second >= 0)
        pairs, pair = np.unique(first[named].astype(np.int64) * size + second[named], return_inverse=True)
        left, right = (self._names[side].tolist() for side in np.divmod(pairs, size))
        alike = np.zeros(len(first))
        alike[named] = process.cpdist(left, right, **_LIKENESS)[pair]
        return alike
