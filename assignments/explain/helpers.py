"""Models, inputs and comparisons for the tests of explanations."""

import functools

import numpy as np

from autograder.testing import as_array, close

RISK = 1e-9  # the most that one check of a distribution may risk failing right work
SLOPES = close(rtol=1e-4, atol=1e-4)  # leaves room for a tiny ridge penalty


def takes_rows(function):
    """Make a `predict` that accepts a matrix in any container, and says so if it gets anything else."""

    @functools.wraps(function)
    def predict(X):
        X = as_array(X).astype(float)
        assert X.ndim == 2, f"predict takes a matrix of rows, and got shape {X.shape}. For one row z, pass z[None]."
        return function(X)

    return predict


def takes_a_point(function):
    """Make a `gradient` that accepts one flat point in any container, and says so if it gets anything else."""

    @functools.wraps(function)
    def gradient(x):
        x = as_array(x).astype(float)
        assert x.ndim == 1, f"gradient takes one point as a flat array, and got shape {x.shape}."
        return function(x)

    return gradient


@takes_rows
def handout_model(X):
    """2 x0 + x0 x1², which ignores any further features."""
    return 2 * X[:, 0] + X[:, 0] * X[:, 1] ** 2


@takes_a_point
def handout_gradient(x):
    return np.array([2 + x[1] ** 2, 2 * x[0] * x[1], 0])


@takes_rows
def product(X):
    return X.prod(axis=1)


@takes_rows
def sum_of_squares(X):
    return (X**2).sum(axis=1)


def linear(*slopes, intercept=0):
    @takes_rows
    def linear_model(X):
        return X @ slopes + intercept

    return linear_model


def which(value, possible, feature):
    """Return the position of an importance among those that permutations can give."""
    gaps = np.abs(np.asarray(possible) - value)
    listed = f" It can be {' or '.join(f'{rise:g}' for rise in possible)}." if len(possible) <= 6 else ""
    assert gaps.min() <= 1e-5 * (1 + abs(value)), (
        f"No way of permuting column {feature} gives it an importance of {value:.6g}.{listed}"
    )
    return int(gaps.argmin())


def many_features(rng, d):
    """Every feature differs from its baseline, and all of them interact."""
    return product, rng.uniform(1, 2, size=d), rng.uniform(0.2, 0.8, size=d)


def many_samples(rng, n, d=2):
    return sum_of_squares, np.full(d, 0.5), rng.normal(size=(n, d)), 2.0
