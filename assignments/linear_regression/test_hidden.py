"""Hidden tests for linear regression."""

import numpy as np
import pytest
from helpers import SAME_COLUMNS, SAME_FIT, diabetes, gradient_inputs, noisy_plane

from autograder.testing import question

# normal_equation


@question("normal_equation", points=2)
@pytest.mark.parametrize(("n", "d"), [(15, 3), (40, 7)])
def test_fit(expect, rng, n, d):
    """Fits correlated features that are not centred."""
    expect.using(SAME_FIT).normal_equation(*noisy_plane(rng, n, d))


@question("normal_equation", hint="Return coefficients for X as it is given, whatever the units of its columns.")
def test_fit_units(expect, rng):
    """Fits features on very different scales."""
    X, y = noisy_plane(rng, 30, 4)
    expect.using(SAME_FIT).normal_equation(X * [1, 50, 0.3, 8] + [2, -60, 0, 10], -10 * y)


@question("normal_equation", hint="With d + 1 rows the fit is exact. With one feature, X is still a matrix.")
def test_fit_smallest(expect, rng):
    """Fits a line through two points and a plane through three."""
    for corners in ([[-1], [2]], [[-2, 0], [2, 1], [0, 4]]):
        X = corners + rng.uniform(-0.3, 0.3, size=np.shape(corners))
        expect.using(SAME_FIT).normal_equation(X, rng.normal(3, 2, size=len(X)))


# mse_gradient


@question("mse_gradient", points=3)
@pytest.mark.parametrize(("n", "d"), [(20, 4), (5, 9), (6, 6)])
def test_gradient(expect, rng, n, d):
    """Finds the gradient for tall, wide and square X."""
    expect.mse_gradient(*gradient_inputs(rng, n, d))


@question("mse_gradient", hint="Try one row, then one feature, then weights that fit perfectly.")
def test_gradient_edges(expect, rng):
    """Handles one row, one feature and a perfect fit."""
    expect.mse_gradient(*gradient_inputs(rng, 1, 3))
    expect.mse_gradient(*gradient_inputs(rng, 7, 1))
    X, _, w, b = gradient_inputs(rng, 8, 2)
    expect.mse_gradient(X, X @ w + b, w, b)


# gradient_descent


def safe_rate(X):
    """At most 0.4 of the rate at which descent diverges."""
    return float(0.4 / (1 + (X**2).sum(axis=1).mean()))


@question("gradient_descent", points=3)
@pytest.mark.parametrize(("n", "d", "n_iter"), [(12, 3, 1), (25, 5, 7), (4, 9, 3)])
def test_descent(expect, rng, n, d, n_iter):
    """Takes exactly n_iter steps from zero, for tall and wide X."""
    X, y = noisy_plane(rng, n, d)
    expect.gradient_descent(X, y, safe_rate(X), n_iter)


@question("gradient_descent", hint="Use lr as it is given, and do not stop early, however small the steps are.")
def test_descent_small_steps(expect, rng):
    """Takes hundreds of small steps."""
    X, y = noisy_plane(rng, 9, 2)
    expect.gradient_descent(X, y, safe_rate(X) / 2000, 400)
    # Steps of 5e-7, and then a gradient of 5e-4, at which a test for convergence would stop.
    slope = 2 * np.linalg.norm([*(y @ X), y.sum()]) / len(y)
    expect.gradient_descent(X, y, 5e-7 / slope, 400)
    expect.gradient_descent(X, y * 5e-4 / slope, safe_rate(X) / 2, 100)


@question("gradient_descent")
def test_descent_patients(expect, rng, data):
    """Approaches the fit to a sample of the diabetes data."""
    X, y = diabetes(data)
    rows = rng.choice(len(X), size=40, replace=False)
    expect.gradient_descent(X[rows], y[rows], safe_rate(X[rows]), 60)


# polynomial_features


@question("polynomial_features", points=3, hint="There are C(d + degree, degree) monomials, each in one column.")
@pytest.mark.parametrize(("n", "d", "degree"), [(7, 4, 2), (5, 3, 4), (9, 2, 6)])
def test_monomials(expect, rng, n, d, degree):
    """Gives every monomial once, for several numbers of features and degrees."""
    expect.using(SAME_COLUMNS).polynomial_features(rng.uniform(-2, 2, size=(n, d)), degree)


@question("polynomial_features", hint="Try degree 1, then one feature, then one row.")
def test_monomials_edges(expect, rng):
    """Handles degree 1, one feature and one row."""
    for n, d, degree in [(4, 5, 1), (6, 1, 5), (1, 2, 3)]:
        expect.using(SAME_COLUMNS).polynomial_features(rng.uniform(1.2, 3, size=(n, d)), degree)


# bias_variance


def scattered_models(rng, models, points):
    """Predictions whose bias and spread differ from point to point, and the truth."""
    truth = rng.normal(scale=3, size=points)
    bias = rng.uniform(0.5, 2, size=points) * np.resize([1, -1], points)
    return truth + bias + rng.normal(size=(models, points)) * rng.uniform(0.5, 2, size=points), truth


@question("bias_variance", points=3)
@pytest.mark.parametrize(("models", "points"), [(4, 11), (30, 3), (5, 5)])
def test_split(expect, rng, models, points):
    """Splits the error of few models or many."""
    expect.bias_variance(*scattered_models(rng, models, points))


@question("bias_variance", hint="One model has a bias but no variance. One point has both.")
def test_split_edges(expect, rng):
    """Handles one point, and one model."""
    expect.bias_variance(*scattered_models(rng, 6, 1))
    expect.bias_variance(*scattered_models(rng, 1, 4))
