"""The AdaBoost reference agrees with brute force, scikit-learn and its handout."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import AdaBoostClassifier

POINTS = np.array([[1.0, 7], [2, 2], [3, 6], [4, 3], [5, 1], [6, 5], [7, 4]])
LABELS = np.array([-1, -1, 1, 1, 1, -1, 1])


class BruteForceStump(ClassifierMixin, BaseEstimator):
    """scikit-learn's own stumps minimise impurity, not error."""

    def fit(self, X, y, sample_weight):
        stumps = [(j, t, s) for j in range(X.shape[1]) for t in X[:, j] for s in (1, -1)]
        errors = [sample_weight @ (np.where(X[:, j] > t, s, -s) != y) for j, t, s in stumps]
        self.classes_, self.stump_, self.error_ = np.array([-1, 1]), stumps[np.argmin(errors)], min(errors)
        return self

    def predict(self, X):
        j, t, s = self.stump_
        return np.where(X[:, j] > t, s, -s)


@pytest.fixture
def boost(reference):
    return reference("adaboost")


@pytest.mark.parametrize("seed", range(10))
def test_stump_matches_brute_force_on_repeated_values(boost, seed):
    generator = np.random.default_rng(seed)
    X, y = generator.integers(5, size=(20, 3)).astype(float), generator.choice([-1, 1], size=20)
    w = generator.dirichlet(np.ones(20))
    j, t, s, error = boost.best_stump(X, y, w)
    assert error == pytest.approx(BruteForceStump().fit(X, y, w).error_)
    assert error == pytest.approx(w @ (np.where(X[:, j] > t, s, -s) != y))


def test_boosting_matches_scikit_learn(boost):
    frozen = np.random.RandomState(29)  # no round has a tie
    X, y = frozen.normal(size=(24, 3)).round(2), frozen.choice([-1, 1], size=24)
    ours, theirs = boost.AdaBoost().fit(X, y), AdaBoostClassifier(BruteForceStump(), n_estimators=50).fit(X, y)
    votes = np.array([stump.predict(X) for stump in theirs.estimators_])
    np.testing.assert_allclose(ours.decision_function(X), theirs.estimator_weights_ / 2 @ votes)  # it omits the half
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


def test_handout_rounds(boost):
    w = np.full(7, 1 / 7)
    for weights, stump, alpha in [
        ([1 / 7] * 7, (0, 2, 1, 1 / 7), 0.8959),
        ([1 / 12] * 5 + [1 / 2, 1 / 12], (1, 4, -1, 1 / 6), 0.8047),
        ([0.05, 0.25, 0.25, 0.05, 0.05, 0.3, 0.05], (1, 5, 1, 1 / 5), 0.6931),
    ]:
        j, t, s, error = stump
        assert w == pytest.approx(weights)
        assert boost.best_stump(POINTS, LABELS, w) == pytest.approx(stump)
        assert boost.stump_weight(error) == pytest.approx(alpha, abs=5e-5)
        w = boost.update_weights(w, boost.stump_weight(error), LABELS, np.where(POINTS[:, j] > t, s, -s))
    scores = boost.AdaBoost(3).fit(POINTS, LABELS).decision_function(POINTS)
    assert scores == pytest.approx([-1.007, -0.784, 0.784, 1.007, 1.007, -0.602, 1.007], abs=5e-4)


def test_handout_single_stump(boost):
    X, benign = load_breast_cancer(return_X_y=True)
    y = 1 - 2 * benign
    assert np.mean(boost.AdaBoost(1).fit(X, y).predict(X) == y) == pytest.approx(0.92, abs=0.005)
