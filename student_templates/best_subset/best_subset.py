"""Choosing features by cross-validation

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def kfold_indices(n, K):
    """Return a list of K pairs (train, validation) of row indices, one for each fold; 2 <= K <= n.

    The validation folds are consecutive blocks of 0, ..., n - 1, in order, and the first n % K of
    them have one more row than the rest. Each training set holds all the other rows.
    """
    raise NotImplementedError


def cv_mse(X, t, K=5):
    """Return the plain mean of the K validation MSEs of least squares with an intercept.

    X has shape (n, d), without a column of ones, and t has shape (n,). The folds are those of
    kfold_indices.
    """
    raise NotImplementedError


def best_subset(X, t, K=5):
    """Return the column indices, in increasing order, of the non-empty subset with the lowest cv_mse.

    X has shape (n, d) and t (n,). Aim to score each subset once, in time that is linear in n.
    """
    raise NotImplementedError


def mse_by_size(X, t, K=5):
    """Return d numbers: the mean cv_mse of all the subsets of 1 column, of 2 columns, ..., of d columns.

    X has shape (n, d) and t (n,).
    """
    raise NotImplementedError


def forward_selection(X, t, size, K=5):
    """Return exactly size column indices, in the order in which greedy search adds them; 1 <= size <= d.

    Each step adds the column that gives the lowest cv_mse together with those already chosen, even
    if the score gets worse. X has shape (n, d) and t (n,). Aim for O(d * size) fits.
    """
    raise NotImplementedError


# Answer (why_greedy_fails):
# Write your answer here.

# Answer (reading_the_scores):
# Write your answer here.
