"""Inputs and comparisons for the linear regression tests."""

from autograder.testing import any_order, close

# Loose enough for an explicit inverse, with or without a small floor on the diagonal.
SAME_FIT = close(rtol=1e-4, atol=1e-4)
SAME_COLUMNS = any_order(axis=1)


def noisy_plane(rng, n, d):
    """Return correlated, uncentred features and a noisy linear target with an intercept."""
    X = rng.normal(size=(n, d)) + 0.6 * rng.normal(size=(n, 1)) + 0.5
    weights = rng.uniform(1, 3, size=d) * rng.choice([-1, 1], size=d)
    return X, X @ weights + rng.normal(4, 0.5, size=n)


def gradient_inputs(rng, n, d):
    """Return the arguments of mse_gradient, far from the best fit."""
    return *noisy_plane(rng, n, d), rng.normal(size=d), rng.uniform(-3, -1)


def diabetes(data):
    """Return the standardised features of the diabetes table, and its target."""
    table = data.array("diabetes")
    X = table[:, :-1]
    return (X - X.mean(axis=0)) / X.std(axis=0), table[:, -1]
