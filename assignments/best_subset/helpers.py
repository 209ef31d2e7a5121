"""Inputs and comparisons for the feature selection tests."""

import numpy as np

from autograder.testing import any_order, close, parts

SAME_ERROR = close(rtol=1e-4, atol=1e-4)


def same_folds(got, want, args):
    """The same pairs in the same order. Within a training or validation set, any order will do."""
    pair = parts(any_order(), any_order())
    parts(*[pair] * len(want))(got, want, args)


def expression(rng, n, weights, noise=1.0):
    """Return the levels X of correlated genes, and a trait t = 5 + X @ weights + noise."""
    X = 1 + rng.normal(size=(n, len(weights))) + 0.6 * rng.normal(size=(n, 1))
    return X, 5 + X @ np.asarray(weights, float) + rng.normal(scale=noise, size=n)


def clear_signal(rng, n, d, strong):
    """Return X and t, in which `strong` columns matter, each far more than the next, so no scores tie."""
    weights = np.zeros(d)
    weights[rng.choice(d, size=strong, replace=False)] = 2.0 ** np.arange(strong)
    return expression(rng, n, weights, noise=0.1)


def subset_inputs(rng, n, d, K=2):
    """Return the arguments of best_subset."""
    return *clear_signal(rng, n, d, strong=d), K


def greedy_inputs(rng, n, d, size, K=2):
    """Return the arguments of forward_selection."""
    return *clear_signal(rng, n, d, strong=size), size, K
