"""One call of predict for all rows. Columns share their permutations, and Shapley values come from dividends."""

import numpy as np
import pandas as pd

RIDGE = 1e-6


def permutation_importance(predict, X, y, rng, repeats=5):
    n, d = X.shape
    shuffled = X[rng.random((repeats, n)).argsort(axis=1)]
    tables = np.where(np.eye(d + 1, d, dtype=bool)[:, None, None, :], shuffled, X)  # the last ones are X itself
    errors = ((predict(tables.reshape(-1, d)).reshape(d + 1, repeats, n) - y) ** 2).mean(axis=(1, 2))
    return (errors[:-1] - errors[-1])[:, None]


def partial_dependence(predict, X, feature, grid):
    table = pd.DataFrame(np.tile(X, (len(grid), 1)))
    table[feature] = np.repeat(grid, len(X))
    return pd.Series(predict(table).reshape(len(grid), -1).mean(axis=1), index=grid)


def shapley_values(predict, x, baseline):
    # The Möbius transform gives what each coalition adds to its subsets, and its members share that equally.
    d = len(x)
    members = np.indices([2] * d).reshape(d, -1).T
    dividends = predict(baseline + members * (x - baseline)).reshape([2] * d)
    for axis in range(d):
        dividends = np.diff(dividends, axis=axis, prepend=0)
    return pd.Series(dividends.ravel()[1:] / members[1:].sum(axis=1) @ members[1:])


def lime(predict, x, samples, width):
    weights = np.exp(-(np.linalg.norm(samples - x, axis=1) ** 2) / width**2)
    centred = samples - np.average(samples, axis=0, weights=weights)
    weighted = centred.T * weights
    return np.linalg.inv(weighted @ centred + RIDGE * np.eye(len(x))) @ weighted @ predict(samples)[:, None]


def integrated_gradients(gradient, x, baseline, steps):
    midpoints = np.linspace(x, baseline, 2 * steps + 1)[1::2]
    return tuple(np.apply_along_axis(gradient, 1, midpoints).sum(axis=0) * (x - baseline) / steps)
