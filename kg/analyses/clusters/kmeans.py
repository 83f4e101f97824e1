"""k-means and its silhouettes. The only module that needs scikit-learn, which is slow to import."""

import dataclasses
import math
import warnings
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array

from kg.arrays import Ints

SEED = 0
RESTARTS = 10
_DENSE_CELLS = 1 << 18  # below this, a dense matrix is quicker however empty it is


@dataclasses.dataclass(frozen=True)
class Fit:
    """The best of the restarts for one k."""

    k: int
    labels: Ints  # for every point
    silhouette: float  # NaN where each point is alone
    inertia: float


def kmeans(points: coo_array, *, ks: Sequence[int], sample: Ints) -> list[Fit]:
    """Fit and judge each k on the sample's rows; every point then goes to its nearest centre."""
    import sklearn
    import threadpoolctl
    from sklearn import cluster, metrics
    from sklearn.exceptions import ConvergenceWarning

    every = points.tocsr()
    # A column that is empty in the sample is 0 in every centre, so it cannot change which is nearest.
    every = every[:, np.unique(every[sample].indices)]
    if math.prod(every.shape) <= max(_DENSE_CELLS, 4 * every.nnz):
        every = every.toarray()
    fitted = every[sample]
    fits = []
    # One thread is quicker at this size, and adds in the same order on every machine.
    with (
        threadpoolctl.threadpool_limits(1),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        distances = metrics.euclidean_distances(fitted)
        for k in ks:
            model = cluster.KMeans(k, n_init=RESTARTS, random_state=SEED).fit(fitted)
            score = np.nan
            if 1 < len(np.unique(model.labels_)) < len(sample):
                score = metrics.silhouette_score(distances, model.labels_, metric="precomputed")
            fits.append(Fit(k, model.predict(every), float(score), float(model.inertia_)))
    return fits
