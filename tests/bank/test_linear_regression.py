"""The linear regression reference agrees with scikit-learn, with SciPy and with its handout."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import PolynomialFeatures, scale

X = np.array([[0.0], [1], [2], [3]])
Y = np.array([1.0, 3, 2, 6])


@pytest.fixture
def regression(reference):
    return reference("linear_regression")


def test_normal_equation_matches_scikit_learn(regression):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    model = LinearRegression().fit(X, y)
    assert regression.normal_equation(X, y) == pytest.approx([model.intercept_, *model.coef_])


def test_gradient_matches_finite_differences(regression):
    rng = np.random.default_rng(0)
    X, y, theta = rng.normal(size=(12, 4)), rng.normal(size=12), rng.normal(size=5)
    slopes = approx_fprime(theta, lambda theta: mean_squared_error(y, X @ theta[:-1] + theta[-1]))
    assert np.append(*regression.mse_gradient(X, y, theta[:-1], theta[-1])) == pytest.approx(slopes, abs=1e-5)


def test_descent_reaches_scikit_learns_fit_only_below_the_critical_rate(regression):
    X, y = load_diabetes(return_X_y=True)
    X = scale(X)
    model = LinearRegression().fit(X, y)
    fit = np.append(*regression.gradient_descent(X, y, 0.24, 5000))
    assert fit == pytest.approx([*model.coef_, model.intercept_])
    assert np.abs(regression.gradient_descent(X, y, 0.26, 200)[0]).max() > 1e6


@pytest.mark.parametrize(("d", "degree"), [(1, 5), (2, 6), (4, 3), (3, 1)])
def test_monomials_match_scikit_learn(regression, d, degree):
    X = np.random.default_rng(0).normal(size=(5, d))
    np.testing.assert_allclose(regression.polynomial_features(X, degree), PolynomialFeatures(degree).fit_transform(X))


def test_bias_and_variance_add_up_to_the_error(regression):
    rng = np.random.default_rng(0)
    predictions, truth = rng.normal(size=(7, 4)), rng.normal(size=4)
    bias, variance = regression.bias_variance(predictions, truth)
    assert bias == pytest.approx(mean_squared_error(truth, predictions.mean(axis=0)))
    assert bias + variance == pytest.approx(mean_squared_error(np.tile(truth, (7, 1)), predictions))


@pytest.mark.parametrize(
    ("n_iter", "row"),
    [
        (0, [0, 0, 12.5, -12.5, -6]),
        (1, [1.25, 0.6, 1.35375, -1.95, -1.05]),
        (2, [1.445, 0.705, 1.0687875, -0.27, -0.255]),
        (1000, [1.4, 0.9, 1.05, 0, 0]),
    ],
)
def test_handout_steps(regression, n_iter, row):
    w, b = regression.gradient_descent(X, Y, 0.1, n_iter)
    dw, db = regression.mse_gradient(X, Y, w, b)
    assert [*w, b, mean_squared_error(Y, X @ w + b), *dw, db] == pytest.approx(row)


def test_handout_tables(regression):
    assert regression.normal_equation(X, Y) == pytest.approx([0.9, 1.4])
    monomials = regression.polynomial_features(np.array([[2.0, 3], [-1, 5]]), 2)
    assert monomials.tolist() == [[1, 2, 3, 4, 6, 9], [1, -1, 5, 1, -5, 25]]
    terms = regression.bias_variance(np.array([[1.0, 2, 6], [3, 2, 2]]), np.array([1.0, 5, 4]))
    assert terms == pytest.approx((10 / 3, 5 / 3))
