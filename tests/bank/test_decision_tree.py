"""The decision tree reference agrees with scikit-learn, SciPy and its handout."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

POINTS = np.array([[1.0, 1], [2, 4], [3, 7], [4, 3], [5, 5], [6, 8], [7, 6], [8, 2]])
LABELS = np.array([0, 0, 0, 1, 1, 0, 1, 1])
CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])


@pytest.fixture
def trees(reference):
    return reference("decision_tree")


def test_entropy_and_gain_match_the_libraries(trees):
    y, child = np.random.default_rng(0).integers(4, size=(2, 50))
    gain = trees.information_gain(y, [y[child == k] for k in range(5)])
    assert trees.entropy(y) == pytest.approx(stats.entropy(np.bincount(y), base=2))
    assert gain == pytest.approx(mutual_info_score(y, child) / np.log(2))


@pytest.mark.parametrize("settings", [{"max_depth": 1}, {"max_depth": 3}, {"min_samples_split": 60}])
def test_trees_match_scikit_learn(trees, settings):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(400, 4))
    y = np.digitize(X @ [1, 2, -1, 0] + generator.normal(size=400), [-1, 1]) * 3 - 2
    ours = trees.DecisionTree(**settings).fit(X, y)
    theirs = DecisionTreeClassifier(criterion="entropy", random_state=0, **settings).fit(X, y)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    np.testing.assert_allclose(ours.feature_importances(), theirs.feature_importances_)


def test_values_one_rounding_step_apart_are_split(trees):
    X = np.array([[0.3], [0.1 + 0.2]])
    assert trees.DecisionTree().fit(X, np.array([0, 1])).predict(X).tolist() == [0, 1]


def test_handout_gains(trees):
    gains = [trees.information_gain(LABELS, [LABELS[:cut], LABELS[cut:]]) for cut in range(1, 8)]
    assert gains == pytest.approx([0.1379, 0.3113, 0.5488, 0.1887, 0.0488, 0.3113, 0.1379], abs=5e-5)
    assert trees.entropy(LABELS[3:]) == pytest.approx(0.7219, abs=5e-5)
    assert trees.best_split(POINTS, LABELS) == pytest.approx((0, 3, 0.5488), abs=5e-5)
    assert trees.best_split(POINTS[:, 1:], LABELS)[2] == pytest.approx(0.3113, abs=5e-5)


def test_handout_tree(trees):
    assert trees.DecisionTree().fit(POINTS, LABELS).feature_importances() == pytest.approx([0.549, 0.451], abs=5e-4)
    for tree in (trees.DecisionTree(max_depth=1), trees.DecisionTree(min_samples_split=6)):
        assert tree.fit(POINTS, LABELS).predict(POINTS).tolist() == [0, 0, 0, 1, 1, 1, 1, 1]


def test_handout_logic(trees):
    assert trees.best_split(CORNERS, np.array([0, 0, 0, 1]))[2] == pytest.approx(0.3113, abs=5e-5)
    assert trees.best_split(CORNERS, np.array([0, 1, 1, 0])) is None


def test_handout_iris(trees):
    X, y = load_iris(return_X_y=True)
    assert [trees.best_split(X[:, [j]], y)[2] for j in (2, 3)] == pytest.approx([0.9183] * 2, abs=5e-5)
    assert np.sum(trees.DecisionTree(max_depth=3).fit(X, y).predict(X) == y) == 146
    assert np.any(trees.DecisionTree().fit(X[:, :2], y).predict(X[:, :2]) != y)
