"""The reference for explanations agrees with scikit-learn, SciPy, the definitions and its handout."""

import itertools

import numpy as np
import pytest
from scipy import integrate
from sklearn import inspection
from sklearn.datasets import load_diabetes
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression

ROWS, TARGETS = np.array([[1.0, 0, 7], [2, 2, 4]]), np.array([3.0, 11])
POINT, ORIGIN = np.array([1.0, 3, 5]), np.zeros(3)


def handout_model(X):
    return 2 * X[:, 0] + X[:, 0] * X[:, 1] ** 2


def handout_gradient(x):
    return np.array([2 + x[1] ** 2, 2 * x[0] * x[1], 0])


@pytest.fixture
def explain(reference):
    return reference("explain")


@pytest.fixture(scope="module")
def fitted():
    X, y = load_diabetes(return_X_y=True)
    X, y = 20 * X[:60, :4], y[:60]
    return KernelRidge(kernel="rbf", gamma=0.2).fit(X, y), X, y


def test_importance_matches_scikit_learn(explain, fitted):
    model, X, y = fitted
    options = {"scoring": "neg_mean_squared_error", "n_repeats": 80, "random_state": 0}
    theirs = inspection.permutation_importance(model, X, y, **options)
    ours = explain.permutation_importance(model.predict, X, y, np.random.default_rng(0), 80)
    standard_error = theirs.importances_std * np.sqrt(2 / 80)
    assert np.all(np.abs(ours - theirs.importances_mean) < 4 * standard_error)


def test_dependence_matches_scikit_learn(explain, fitted):
    model, X, _ = fitted
    theirs = inspection.partial_dependence(model, X, [2], grid_resolution=8)
    ours = explain.partial_dependence(model.predict, X, 2, theirs["grid_values"][0])
    np.testing.assert_allclose(ours, theirs["average"][0])


def test_shapley_is_the_mean_over_orders(explain, fitted):
    model, (x, baseline, *_), _ = fitted
    pay = []
    for ranks in map(np.array, itertools.permutations(range(4))):
        worth = model.predict(np.where(ranks < np.arange(5)[:, None], x, baseline))
        pay.append(np.diff(worth)[ranks])
    np.testing.assert_allclose(explain.shapley_values(model.predict, x, baseline), np.mean(pay, axis=0))


def test_lime_matches_scikit_learn(explain, fitted):
    model, X, _ = fitted
    weights = np.exp(-(np.linalg.norm(X - X[0], axis=1) ** 2) / 1.5**2)
    theirs = LinearRegression().fit(X, model.predict(X), sample_weight=weights)
    np.testing.assert_allclose(explain.lime(model.predict, X[0], X, 1.5), theirs.coef_)


def test_gradients_near_the_integral_and_add_up(explain, fitted):
    model, X, _ = fitted
    x, baseline = X[:2]

    def gradient(point):
        return 0.4 * (model.dual_coef_ * np.exp(-0.2 * np.sum((X - point) ** 2, axis=1))) @ (X - point)

    integral, _ = integrate.quad_vec(lambda alpha: gradient(baseline + alpha * (x - baseline)), 0, 1)
    ours = explain.integrated_gradients(gradient, x, baseline, 400)
    np.testing.assert_allclose(ours, (x - baseline) * integral, atol=1e-3)
    assert ours.sum() == pytest.approx(model.predict(X[:2]) @ [1, -1], abs=1e-3)


def test_handout_global_examples(explain):
    generator = np.random.default_rng(0)
    answers = [explain.permutation_importance(handout_model, ROWS, TARGETS, generator, 1) for _ in range(30)]
    assert [set(values) for values in np.transpose(answers)] == [{0, 12}, {0, 28}, {0}]
    assert explain.partial_dependence(handout_model, ROWS, 0, [0, 1, 3]).tolist() == [0, 4, 12]
    assert explain.partial_dependence(handout_model, ROWS, 1, [0, 1, 3]).tolist() == [3, 4.5, 16.5]


def test_handout_local_examples(explain):
    assert explain.shapley_values(handout_model, POINT, ORIGIN) == pytest.approx([6.5, 4.5, 0])
    for width, slope in [(2, 2.982), (1, 1.680)]:
        ours = explain.lime(lambda X: X[:, 0] ** 2, np.ones(1), np.array([[0.0], [1], [3]]), width)
        assert ours == pytest.approx([slope], abs=5e-4)
    assert explain.integrated_gradients(handout_gradient, POINT, ORIGIN, 2) == pytest.approx([4.8125, 5.625, 0])
    assert explain.integrated_gradients(handout_gradient, POINT, ORIGIN, 500) == pytest.approx([5, 6, 0], abs=1e-4)
