"""DEENT's K-means (section 3.4).

The paper's two scores sum to one, so its points lie on a line and the clusters amount to a cut on one score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from distress.posts import InputError

CLUSTER_COUNTS = range(2, 10)
# The silhouette compares every point with every other.
SILHOUETTE_POSTS = 2000
LEAST_SPREAD = 1e-3


class Clustering(NamedTuple):
    silhouettes: dict[int, float]  # for each k that was tried
    centres: list[float]  # of the best k, rising
    cut: float  # a score from here up lies in a positive cluster


def cluster(scores: NDArray[np.float64]) -> Clustering:
    """Choose k by silhouette. A cluster is positive if its centre is nearer the highest than the lowest."""
    if len(scores) < 3 or np.ptp(scores) < LEAST_SPREAD:
        raise InputError(
            f"K-means cannot divide the {len(scores):,} scored posts: it needs at least three, and "
            "scores that are not all alike. Give it more varied posts, or use a fixed threshold."
        )
    points = scores[:, None]
    drawn = np.random.default_rng(0).permutation(len(points))[:SILHOUETTE_POSTS]
    # With both extremes, the sample holds two clusters however rare one of them is.
    sample = points[np.union1d(drawn, [scores.argmin(), scores.argmax()])]
    most = min(len(np.unique(scores)), len(scores) - 1)
    fits = {k: KMeans(k, n_init=3, random_state=0).fit(points) for k in CLUSTER_COUNTS if k <= most}
    silhouettes = {k: float(silhouette_score(sample, fit.predict(sample))) for k, fit in fits.items()}
    centres = np.sort(fits[max(silhouettes, key=silhouettes.__getitem__)].cluster_centers_[:, 0])
    first_positive = np.searchsorted(centres, (centres[0] + centres[-1]) / 2)
    return Clustering(silhouettes, centres.tolist(), float(centres[first_positive - 1 : first_positive + 1].mean()))
