"""Discriminant analysis and unbalanced classes

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def scatter_matrices(X, y):
    """Return (within, between), the two scatter matrices, each of shape (d, d).

    X has shape (n, d), and y holds any n integers. Both matrices are sums, not means, and in
    `between` each class is weighted by its size.
    """
    raise NotImplementedError


def lda(X, y, k):
    """Return Fisher's first k directions as the rows of a (k, d) array, the largest ratio first.

    Each has length 1, and either sign is right. 1 <= k <= d, and k is below the number of classes.
    """
    raise NotImplementedError


def lda_predict(X_new, X_train, y_train):
    """Return the likeliest label for each row of X_new.

    Each class is a Gaussian about its own mean. All share the covariance within / (n - classes),
    and a class's prior is its share of the training rows.
    """
    raise NotImplementedError


def class_weights(y):
    """Return a dict from each label in y to its weight, n / (classes x that label's count)."""
    raise NotImplementedError


def smote(X, n_new, k, rng):
    """Return n_new synthetic rows, of shape (n_new, d), drawn from the NumPy Generator rng.

    Each lies at a uniform point on the segment from a random row of X to a random one of that
    row's k nearest other rows. 1 <= k < n. Do not build an n x n matrix.
    """
    raise NotImplementedError


def balance(X, y, k, rng):
    """Return (X, y) with synthetic rows added, until every class is as large as the largest.

    The given rows come first, in their order. The new ones follow in any order, each made by SMOTE
    from the rows of its own class. Every class has more than k rows.
    """
    raise NotImplementedError


# Answer (what_smote_buys):
# Write your answer here.

# Answer (the_leak):
# Write your answer here.
