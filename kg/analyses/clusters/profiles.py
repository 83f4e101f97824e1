"""Profiles: each originator as a point, placed by what they do or by whom they exchange work with."""

import numpy as np
from scipy.sparse import coo_array, hstack

from kg.analyses.tally import Tally
from kg.arrays import Ints, ratio


def activity_view(profiles: Tally, originators: Ints, activities: int) -> coo_array:
    """A column per activity: how often the originator performs it. The cells are in the profiles' order."""
    rows = np.searchsorted(originators, profiles.keys[0])
    return _scaled(rows, profiles.keys[1], profiles.counts, (len(originators), activities))


def handover_view(handovers: Tally, originators: Ints) -> coo_array:
    """Two columns per colleague: how often the originator passes them work, and receives work from them."""
    giver, taker = (np.searchsorted(originators, key) for key in handovers.keys)
    size = len(originators)
    rows, columns = np.append(giver, taker), np.append(taker, giver + size)
    return _scaled(rows, columns, np.tile(handovers.counts, 2), (size, 2 * size))


def both_views(*views: coo_array) -> coo_array:
    return _normalised(hstack(views, "coo"))


def distinct(points: coo_array, rows: Ints) -> int:
    """How many of the rows differ by more than rounding."""
    salt = np.random.default_rng(0).integers(0, 2**63, points.shape[1], np.uint64)
    return len(np.unique(((points * 1e7).rint().astype(np.uint64).tocsr() @ salt)[rows]))


def _scaled(rows: Ints, columns: Ints, counts: Ints, shape: tuple[int, int]) -> coo_array:
    """Scale each column of counts to 0..1, and then each row to length 1."""
    high, low = np.zeros(shape[1], np.int64), np.full(shape[1], counts.max(initial=0))
    np.maximum.at(high, columns, counts)
    np.minimum.at(low, columns, counts)
    low[np.bincount(columns, minlength=shape[1]) < shape[0]] = 0
    cells = rows.astype(np.int32), columns.astype(np.int32)  # scikit-learn takes no wider indices
    return _normalised(coo_array((ratio(counts - low[columns], (high - low)[columns]), cells), shape))


def _normalised(points: coo_array) -> coo_array:
    points.data = ratio(points.data, np.sqrt(np.bincount(points.row, points.data**2))[points.row])
    return points
