"""Five ways to explain a model from the outside."""

import math

import numpy as np


def _with_column(X, feature, values):
    changed = X.copy()
    changed[:, feature] = values
    return changed


def permutation_importance(predict, X, y, rng, repeats=5):
    """Return, for each column of X, the rise in mean squared error when that column alone is permuted.

    predict takes a matrix of rows, and gives one number for each. X has shape (n, d), and y holds its targets.
    Average over `repeats` permutations of each column, drawn from rng, which is a NumPy Generator.
    """

    def error(rows):
        return np.mean((predict(rows) - y) ** 2)

    permuted_errors = [
        [error(_with_column(X, feature, rng.permutation(values))) for _ in range(repeats)]
        for feature, values in enumerate(X.T)
    ]
    return np.mean(permuted_errors, axis=1) - error(X)


def partial_dependence(predict, X, feature, grid):
    """Return, for each value in grid, the mean prediction over the rows of X with that column set to the value.

    predict takes a matrix of rows, and gives one number for each.
    """
    return np.array([np.mean(predict(_with_column(X, feature, value))) for value in grid])


def shapley_values(predict, x, baseline):
    """Return the exact Shapley value of each of the d features of the row x.

    predict takes a matrix of rows, and gives one number for each. A feature outside the coalition takes its
    value from baseline, which is flat like x. Aim for O(d² 2^d) time.
    """
    d = len(x)
    # Coalition number c holds feature j if bit j of c is set.
    coalitions, bits = np.arange(2**d), 2 ** np.arange(d)
    members = (coalitions[:, None] & bits).astype(bool)
    worth, sizes = predict(np.where(members, x, baseline)), members.sum(axis=1)
    weights = np.array([1 / (d * math.comb(d - 1, size)) for size in range(d)])
    values = []
    for feature, bit in enumerate(bits):
        without = coalitions[~members[:, feature]]
        values.append(weights[sizes[without]] @ (worth[without + bit] - worth[without]))
    return np.array(values)


def lime(predict, x, samples, width):
    """Return the d slopes of a weighted least-squares line, with an intercept, through the samples' predictions.

    predict takes a matrix of rows, and gives one number for each. samples has shape (n, d), and its row z has
    the weight exp(-|z - x|² / width²). Aim for no n × n matrix.
    """
    root_weights = np.sqrt(np.exp(-np.sum((samples - x) ** 2, axis=1) / width**2))
    design = np.column_stack([np.ones(len(samples)), samples])
    coefficients, *_ = np.linalg.lstsq(design * root_weights[:, None], predict(samples) * root_weights, rcond=None)
    return coefficients[1:]


def integrated_gradients(gradient, x, baseline, steps):
    """Return (x - baseline) times the mean gradient at the fractions (i + ½) / steps of the way from baseline to x.

    i runs from 0 to steps - 1. gradient takes one flat point, and gives the model's flat gradient there.
    """
    change, fractions = x - baseline, (np.arange(steps) + 0.5) / steps
    return change * np.mean([gradient(baseline + fraction * change) for fraction in fractions], axis=0)
