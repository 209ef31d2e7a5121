"""Inputs and comparisons for the lasso tests."""

import numpy as np

from autograder.testing import close

# Steps are small numbers, so the absolute tolerance is tight. The relative one admits power iteration.
SAME_STEP = close(rtol=1e-3, atol=2e-6)


def sparse_model(rng, n, weights):
    """Return X and t = X @ weights + noise.

    The columns have mean 0 and variance 1 and are exactly uncorrelated, so that no feature looks
    relevant by chance.
    """
    X = rng.normal(size=(n, len(weights)))
    X = np.sqrt(n) * np.linalg.qr(X - X.mean(axis=0))[0]
    return X, X @ np.asarray(weights) + rng.normal(scale=0.01, size=n)


def diabetes(data):
    """Return the diabetes table with standardised features and a centred target."""
    table = data.array("diabetes")
    table = table - table.mean(axis=0)
    return table[:, :-1] / table[:, :-1].std(axis=0), table[:, -1]


def ista_inputs(rng, n, d, n_iter=2):
    """Return the arguments of ISTA, with a safe step and a penalty that leaves most weights alive."""
    # Off centre, one singular value stands out, so a power iteration needs no more steps as X grows.
    X = rng.normal(1, size=(n, d))
    return rng.normal(size=d), 0.5, 0.4 / (X**2).sum(), X, rng.normal(size=n), n_iter
