"""The lasso reference agrees with scikit-learn, with SciPy and with its handout."""

import numpy as np
import pytest
from scipy.linalg import svdvals
from scipy.optimize import minimize_scalar
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso
from sklearn.metrics import mean_squared_error

X = np.array([[1.0, 0], [0, 2], [1, 0]])
T = np.array([4.0, 0.25, 2])


@pytest.fixture
def lasso(reference):
    return reference("lasso")


@pytest.mark.parametrize("lamb", [10, 200, 1000, 2000])
def test_fixed_point_matches_scikit_learn(lasso, lamb):
    X, t = load_diabetes(return_X_y=True)
    model = Lasso(alpha=lamb / (2 * len(X)), fit_intercept=False, tol=1e-14, max_iter=100_000).fit(X, t)
    beta = lasso.ISTA(np.zeros(10), lamb, lasso.max_step(X), X, t, 20_000)
    np.testing.assert_allclose(beta, model.coef_, atol=1e-5)
    objective = len(X) * mean_squared_error(t, model.predict(X)) + lamb * np.abs(model.coef_).sum()
    assert lasso.lasso_objective(beta, lamb, X, t) == pytest.approx(objective)


@pytest.mark.parametrize("x", [-3, -0.4, 0, 0.7, 1.2])
def test_soft_threshold_solves_the_one_dimensional_lasso(lasso, x):
    best = minimize_scalar(lambda b: (b - x) ** 2 / 2 + 0.7 * abs(b)).x
    assert lasso.soft_threshold(np.array([x]), 0.7) == pytest.approx([best], abs=1e-6)


@pytest.mark.parametrize("shape", [(30, 4), (4, 30), (5, 1), (1, 5)])
def test_step_matches_scipy(lasso, shape):
    X = np.random.default_rng(0).normal(size=shape)
    assert lasso.max_step(X) == pytest.approx(0.5 / svdvals(X)[0] ** 2)


def test_irrelevant_features_are_scikit_learns_zeros(lasso):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 7))
    t = X @ [3, 0, -2, 1, 0, 0, -4] + rng.normal(scale=0.01, size=200)
    zeros = np.flatnonzero(Lasso(alpha=0.05, fit_intercept=False).fit(X, t).coef_ == 0)
    assert lasso.irrelevant_features(X, t, 3).tolist() == zeros.tolist() == [1, 4, 5]


def test_handout_thresholds(lasso):
    x = np.array([-3, -1, -0.5, 0, 0.25, 1, 2.5])
    assert lasso.soft_threshold(x, 1).tolist() == [-2, 0, 0, 0, 0, 0, 1.5]
    assert lasso.hard_threshold(x, 1).tolist() == [-3, 0, 0, 0, 0, 0, 2.5]


@pytest.mark.parametrize(
    ("n_iter", "weight", "objective"),
    [(0, 0, 20.0625), (1, 1.25, 10.6875), (2, 1.875, 8.34375), (3, 2.1875, 7.7578125), (1000, 2.5, 7.5625)],
)
def test_handout_updates(lasso, n_iter, weight, objective):
    assert lasso.max_step(X) == pytest.approx(0.125)
    beta = lasso.ISTA(np.zeros(2), 2, 0.125, X, T, n_iter)
    assert beta == pytest.approx([weight, 0])
    assert lasso.lasso_objective(beta, 2, X, T) == pytest.approx(objective)
