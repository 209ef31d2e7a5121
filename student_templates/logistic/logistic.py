"""Logistic regression

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def sigmoid(z):
    """Return 1 / (1 + exp(-z)) for each entry of the flat array z."""
    raise NotImplementedError


def get_nll_loss(X, y, w):
    """Return the negative log-likelihood of the labels y, in nats, summed over the rows.

    X has shape (n, d), and its column 0 is all ones. y has shape (n,) and holds 0 or 1. w has
    shape (d,). Aim to stay right when the scores X @ w reach 1000 or -1000.
    """
    raise NotImplementedError


def nll_gradient(X, y, w):
    """Return the gradient of get_nll_loss with respect to w.

    The arguments are those of get_nll_loss, and the result has shape (d,). Aim for O(nd) time.
    """
    raise NotImplementedError


def fit_logistic(X, y, lamb, lr, n_iter):
    """Return w after exactly n_iter gradient steps of size lr, starting from zero.

    The objective is get_nll_loss plus lamb times the sum of squares of every weight but w[0].
    X and y are as in get_nll_loss, lamb >= 0 and n_iter >= 1. The result has shape (d,).
    """
    raise NotImplementedError


def decision_boundary(w):
    """Return (slope, intercept) of the line w[0] + w[1] x1 + w[2] x2 = 0, as x2 against x1.

    w has shape (3,), and w[2] is not 0.
    """
    raise NotImplementedError


# Answer (separable_data):
# Write your answer here.

# Answer (reading_the_boundaries):
# Write your answer here.
