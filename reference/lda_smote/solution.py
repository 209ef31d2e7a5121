"""Linear discriminant analysis, class weights and SMOTE."""

from collections import Counter

import numpy as np
import scipy.linalg


def _classes(X, y):
    """The distinct labels, with each one's count and mean row."""
    labels, counts = np.unique(y, return_counts=True)
    return labels, counts, np.array([X[y == label].mean(axis=0) for label in labels])


def scatter_matrices(X, y):
    """Return (within, between), the two scatter matrices, each of shape (d, d).

    X has shape (n, d), and y holds any n integers. Both matrices are sums, not means, and in
    `between` each class is weighted by its size.
    """
    labels, _, means = _classes(X, y)
    own_mean = means[np.searchsorted(labels, y)]
    inside, across = X - own_mean, own_mean - X.mean(axis=0)
    return inside.T @ inside, across.T @ across


def lda(X, y, k):
    """Return Fisher's first k directions as the rows of a (k, d) array, the largest ratio first.

    Each has length 1, and either sign is right. 1 <= k <= d, and k is below the number of classes.
    """
    within, between = scatter_matrices(X, y)
    _, vectors = scipy.linalg.eigh(between, within)  # columns, from the smallest ratio up
    directions = vectors.T[::-1][:k]
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def lda_predict(X_new, X_train, y_train):
    """Return the likeliest label for each row of X_new.

    Each class is a Gaussian about its own mean. All share the covariance within / (n - classes),
    and a class's prior is its share of the training rows.
    """
    labels, counts, means = _classes(X_train, y_train)
    within, _ = scatter_matrices(X_train, y_train)
    covariance = within / (len(y_train) - len(labels))
    slopes = np.linalg.solve(covariance, means.T)
    intercepts = np.log(counts / len(y_train)) - np.diag(means @ slopes) / 2
    return labels[np.argmax(X_new @ slopes + intercepts, axis=1)]


def class_weights(y):
    """Return a dict from each label in y to its weight, n / (classes x that label's count)."""
    counts = Counter(y.tolist())
    return {label: len(y) / (len(counts) * count) for label, count in counts.items()}


def _neighbours(X, k):
    """The indices of each row's k nearest other rows, of shape (n, k)."""
    nearest = np.empty((len(X), k), dtype=int)
    for i, row in enumerate(X):
        distances = np.linalg.norm(X - row, axis=1)
        distances[i] = np.inf
        nearest[i] = np.argpartition(distances, k)[:k]  # copied, so the other indices can be freed
    return nearest


def smote(X, n_new, k, rng):
    """Return n_new synthetic rows, of shape (n_new, d), drawn from the NumPy Generator rng.

    Each lies at a uniform point on the segment from a random row of X to a random one of that
    row's k nearest other rows. 1 <= k < n. Do not build an n x n matrix.
    """
    rows = rng.integers(len(X), size=n_new)
    partners = _neighbours(X, k)[rows, rng.integers(k, size=n_new)]
    return X[rows] + rng.random((n_new, 1)) * (X[partners] - X[rows])


def balance(X, y, k, rng):
    """Return (X, y) with synthetic rows added, until every class is as large as the largest.

    The given rows come first, in their order. The new ones follow in any order, each made by SMOTE
    from the rows of its own class. Every class has more than k rows.
    """
    labels, counts = np.unique(y, return_counts=True)
    missing = counts.max() - counts
    new_rows = [smote(X[y == label], missing[c], k, rng) for c, label in enumerate(labels) if missing[c]]
    return np.vstack([X, *new_rows]), np.concatenate([y, np.repeat(labels, missing)])
