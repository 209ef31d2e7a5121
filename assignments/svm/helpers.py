"""Inputs and comparisons for the support vector machine tests."""

import numpy as np

from autograder.testing import as_array

ROUNDING = 2e-6


def dual(alpha, K, y):
    return alpha.sum() - (alpha * y) @ K @ (alpha * y) / 2


def near_the_maximum(got, want, args):
    """Accept any alpha inside the box whose dual objective is within 1% of the reference's."""
    K, y, C = args
    alpha = as_array(got, (len(y),)).astype(float)
    outside = np.flatnonzero(~((alpha >= -ROUNDING) & (alpha <= C + ROUNDING)))
    assert not outside.size, f"alpha[{outside[0]}] is {alpha[outside[0]]:.6g}, but must lie between 0 and C = {C:g}."
    reached, best = dual(alpha, K, y), dual(np.asarray(want), K, y)
    assert abs(reached - best) <= 0.01 * abs(best), (
        f"Your dual objective is {reached:.5g}, not within 1% of {best:.5g}."
    )


def tumours(data):
    """Return the standardised features of the breast cancer table, and +1 for malignant or -1."""
    table = data.array("breast_cancer")
    X = table[:, :-1]
    return (X - X.mean(axis=0)) / X.std(axis=0), np.where(table[:, -1] == 1, 1, -1)


def two_clouds(rng, n, m, d):
    """Return A, B and a gamma at which their similarities are neither all near 0 nor all near 1."""
    return rng.normal(size=(n, d)), rng.normal(0.5, size=(m, d)), rng.uniform(0.2, 0.6) / d
