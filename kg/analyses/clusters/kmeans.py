"""k-means and its silhouettes. The only module that needs scikit-learn, which is slow to import."""

import dataclasses
import math
import warnings
from collections.abc import Sequence

import numpy as np

from kg.analyses.clusters.profiles import Points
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


def kmeans(points: Points, *, ks: Sequence[int], sample: Ints) -> list[Fit]:
    """Fit and judge each k on the sample's rows; every point then goes to its nearest centre."""
    import scipy.sparse
    import sklearn
    import threadpoolctl
    from sklearn import cluster
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.metrics import euclidean_distances, silhouette_score

    cells = (points.rows.astype(np.int32), points.columns.astype(np.int32))
    every = scipy.sparse.csr_array((points.values, cells), shape=points.shape)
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
        distances = euclidean_distances(fitted)
        for k in ks:
            model = cluster.KMeans(k, n_init=RESTARTS, random_state=SEED).fit(fitted)
            defined = 1 < len(np.unique(model.labels_)) < len(sample)
            silhouette = (
                silhouette_score(distances, model.labels_, metric="precomputed") if defined else np.nan
            )
            fits.append(Fit(k, model.predict(every), float(silhouette), float(model.inertia_)))
    return fits
