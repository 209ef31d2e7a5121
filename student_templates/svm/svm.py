"""Support vector machines

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def hinge_loss(scores, y):
    """Return the mean hinge loss of the scores.

    scores and y have shape (n,), and y holds -1 or +1.
    """
    raise NotImplementedError


def svm_gradient(X, y, w, C):
    """Return a subgradient at w of |w|^2 / 2 plus C times the mean hinge loss of X @ w.

    X has shape (n, d), y has shape (n,) and holds -1 or +1, and w and the result have shape (d,).
    There is no intercept. A row whose margin is exactly 1 may count or not.
    """
    raise NotImplementedError


def fit_svm(X, y, C, lr, n_iter):
    """Return w after exactly n_iter subgradient steps of size lr, starting from zero.

    X, y and C are as in svm_gradient, and n_iter >= 1. The result has shape (d,).
    """
    raise NotImplementedError


def one_vs_rest_predict(X, W):
    """Return, for each row of X, the index of the row of W that gives it the highest score.

    X has shape (n, d) and W (classes, d). The result has shape (n,). Break ties as you like.
    """
    raise NotImplementedError


def rbf_kernel(A, B, gamma):
    """Return the matrix of exp(-gamma |a - b|^2) for each row a of A and each row b of B.

    A has shape (n, d), B (m, d) and the result (n, m). Aim for O(nm + nd + md) memory: form no
    n x m x d array, and no n x n, m x m or d x d matrix.
    """
    raise NotImplementedError


def polynomial_kernel(A, B, degree):
    """Return the matrix of (a . b + 1)^degree for each row a of A and each row b of B.

    A has shape (n, d), B (m, d) and the result (n, m). degree is a positive integer.
    """
    raise NotImplementedError


def fit_kernel_svm(K, y, C):
    """Return alpha, each entry from 0 to C, whose dual objective is within 1% of the maximum.

    K is an (n, n) kernel matrix with a positive diagonal. y has shape (n,) and holds -1 or +1.
    The result has shape (n,). There is no intercept, so no constraint ties the entries together.
    """
    raise NotImplementedError


# Answer (width_of_the_margin):
# Write your answer here.

# Answer (reading_the_grid):
# Write your answer here.
