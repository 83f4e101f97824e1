"""How results are published: as Arrow tables whose bytes are the same on every run."""

from typing import Any

import numpy as np
import pyarrow as pa

from kg.analyses.tally import Floats, Ints
from kg.arrays import arrow


def table(**columns: Any) -> pa.Table:
    """A table of NumPy or Arrow arrays, in which NaN becomes null."""
    arrays = [arrow(c, ~np.isnan(c)) if isinstance(c, np.ndarray) else c for c in columns.values()]
    return pa.Table.from_arrays(arrays, list(columns))


def codes(values: Ints) -> pa.Int32Array:
    """Activity codes, originator codes or small numbers, in which -1 becomes null."""
    return arrow(values.astype(np.int32), values >= 0)


def rounded(values: Floats, digits: int = 12) -> Floats:
    """Without the last digits, which depend on the order of addition, and without negative zeros."""
    return np.round(values, digits) + 0.0


def ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    """The quotients, and 0 where there is nothing to divide by."""
    shape = np.broadcast_shapes(above.shape, below.shape)
    quotients: Floats = np.divide(above, below, out=np.zeros(shape), where=below != 0)
    return quotients
