"""Choosing features by cross-validation."""

from itertools import combinations

import numpy as np


def kfold_indices(n, K):
    """Return a list of K pairs (train, validation) of row indices, one for each fold; 2 <= K <= n.

    The validation folds are consecutive blocks of 0, ..., n - 1, in order, and the first n % K of
    them have one more row than the rest. Each training set holds all the other rows.
    """
    rows = np.arange(n)
    return [(np.delete(rows, fold), fold) for fold in np.array_split(rows, K)]


def cv_mse(X, t, K=5):
    """Return the plain mean of the K validation MSEs of least squares with an intercept.

    X has shape (n, d), without a column of ones, and t has shape (n,). The folds are those of
    kfold_indices.
    """
    design = np.column_stack([np.ones_like(t), X])
    errors = []
    for train, validation in kfold_indices(len(t), K):
        weights, *_ = np.linalg.lstsq(design[train], t[train], rcond=None)
        errors.append(np.mean((design[validation] @ weights - t[validation]) ** 2))
    return np.mean(errors)


def _scores_by_size(X, t, K):
    """For each size from 1 to d, a dict from each subset of that size to its cv_mse."""
    columns = range(X.shape[1])
    for size in range(1, len(columns) + 1):
        yield {subset: cv_mse(X[:, subset], t, K) for subset in combinations(columns, size)}


def best_subset(X, t, K=5):
    """Return the column indices, in increasing order, of the non-empty subset with the lowest cv_mse.

    X has shape (n, d) and t (n,). Aim to score each subset once, in time that is linear in n.
    """
    scores = {subset: score for level in _scores_by_size(X, t, K) for subset, score in level.items()}
    return list(min(scores, key=scores.get))


def mse_by_size(X, t, K=5):
    """Return d numbers: the mean cv_mse of all the subsets of 1 column, of 2 columns, ..., of d columns.

    X has shape (n, d) and t (n,).
    """
    return np.array([np.mean(list(level.values())) for level in _scores_by_size(X, t, K)])


def forward_selection(X, t, size, K=5):
    """Return exactly size column indices, in the order in which greedy search adds them; 1 <= size <= d.

    Each step adds the column that gives the lowest cv_mse together with those already chosen, even
    if the score gets worse. X has shape (n, d) and t (n,). Aim for O(d * size) fits.
    """
    chosen, remaining = [], set(range(X.shape[1]))
    for _ in range(size):
        best = min(remaining, key=lambda column: cv_mse(X[:, [*chosen, column]], t, K))
        chosen.append(best)
        remaining.remove(best)
    return chosen
