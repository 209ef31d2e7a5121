"""k-means clustering: Lloyd's algorithm, k-means++ and the silhouette."""

import numpy as np


def _squared_distances(X, point):
    return ((X - point) ** 2).sum(axis=1)


def assign(X, centres):
    """Return, for each row of X, the index of its nearest centre by Euclidean distance.

    X has shape (n, d) and centres has shape (k, d). Any of several equally near centres will do.
    Do not build an array of n x k x d numbers.
    """
    return np.argmin([_squared_distances(X, centre) for centre in centres], axis=0)


def update_centres(X, labels, centres):
    """Return the new centres, of shape (k, d): row j is the mean of the rows of X whose label is j.

    labels holds n integers from 0 to k - 1. A cluster without rows keeps its centre from `centres`.
    """
    moved = centres.copy()
    for cluster in np.unique(labels):
        moved[cluster] = X[labels == cluster].mean(axis=0)
    return moved


def inertia(X, centres):
    """Return the sum, over the rows of X, of the squared distance to the nearest centre."""
    return _squared_distances(X, centres[assign(X, centres)]).sum()


def lloyd(X, centres, max_iter=100):
    """Return (centres, labels) after max_iter rounds of assigning and updating, from these centres.

    max_iter is at least 1. Stop sooner once nothing changes. The centres keep their order, and
    labels gives each row's nearest centre among those that you return.
    """
    labels = assign(X, centres)
    for _ in range(max_iter):
        centres = update_centres(X, labels, centres)
        before, labels = labels, assign(X, centres)
        if np.array_equal(labels, before):
            break
    return centres, labels


def kmeans_pp(X, k, rng):
    """Return the indices of k rows of X to start from, in the order drawn from the NumPy Generator rng.

    The first is uniform. Each other is drawn in proportion to its squared distance from the nearest
    row drawn so far. X has no repeated rows, and 1 <= k <= n. Aim for O(n k d) time.
    """
    drawn = [rng.integers(len(X))]
    nearest = np.full(len(X), np.inf)
    while len(drawn) < k:
        # Only the newest centre can have come nearer to a row.
        nearest = np.minimum(nearest, _squared_distances(X, X[drawn[-1]]))
        drawn.append(rng.choice(len(X), p=nearest / nearest.sum()))
    return np.array(drawn)


def silhouette(X, labels):
    """Return the mean silhouette of the rows of X, with Euclidean distance.

    labels holds any n integers, at least two of them distinct. A row that is alone in its cluster
    scores 0. Do not build an n x n matrix.
    """
    _, clusters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    scores = np.zeros(len(X))
    for i, own in enumerate(clusters):
        if sizes[own] > 1:
            totals = np.bincount(clusters, weights=np.sqrt(_squared_distances(X, X[i])))
            a = totals[own] / (sizes[own] - 1)
            b = np.delete(totals / sizes, own).min()
            scores[i] = (b - a) / max(a, b)
    return scores.mean()
