"""The reference for trees, pruning and bagging agrees with scikit-learn, SciPy, brute force and its handout."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes
from sklearn.ensemble import BaggingRegressor
from sklearn.tree import DecisionTreeRegressor

POINTS = np.array([[1.0, 5], [2, 2], [3, 6], [4, 1], [5, 4], [6, 3]])
TARGETS = np.array([1.0, 4, 1, 8, 8, 14])


@pytest.fixture
def forest(reference):
    return reference("forest")


@pytest.mark.parametrize("seed", range(5))
def test_split_matches_scikit_learn_on_repeated_values(forest, seed):
    generator = np.random.default_rng(seed)
    X, y = generator.integers(6, size=(40, 3)).astype(float), generator.normal(size=40)
    stump = DecisionTreeRegressor(max_depth=1).fit(X, y).tree_
    whole, left, right = stump.impurity * stump.n_node_samples
    assert forest.best_regression_split(X, y) == pytest.approx(
        (stump.feature[0], stump.threshold[0], whole - left - right)
    )


@pytest.mark.parametrize(("max_depth", "min_samples_split"), [(1, 2), (4, 2), (20, 40)])
def test_tree_matches_scikit_learn(forest, max_depth, min_samples_split):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    theirs = DecisionTreeRegressor(max_depth=max_depth, min_samples_split=min_samples_split, random_state=0).fit(X, y)
    ours = forest.grow_tree(X, y, max_depth, min_samples_split)
    np.testing.assert_allclose(forest.predict_tree(ours, X), theirs.predict(X))


def every_pruning(tree):
    yield {"value": tree["value"]}
    if "left" in tree:
        for left in every_pruning(tree["left"]):
            for right in every_pruning(tree["right"]):
                yield {**tree, "left": left, "right": right}


@pytest.mark.parametrize("seed", range(5))
def test_pruning_gives_the_smallest_of_the_best_subtrees(forest, seed):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    train, validation = np.split(np.random.default_rng(seed).permutation(len(y))[:130], [100])
    tree = forest.grow_tree(X[train], y[train], 4)

    def error_and_size(subtree):
        errors = forest.predict_tree(subtree, X[validation]) - y[validation]
        return round(errors @ errors, 6), str(subtree).count("value")

    assert forest.prune(tree, X[validation], y[validation]) == min(every_pruning(tree), key=error_and_size)


def test_bagging_fits_bootstrap_samples(forest):
    X, y = np.arange(500.0)[:, None], -np.arange(500.0)
    bags = forest.bagging(lambda X, y: (X[:, 0], y), X, y, 40, np.random.default_rng(0))
    assert all(np.array_equal(rows, -targets) for rows, targets in bags)
    assert np.mean([1 - len(set(rows)) / 500 for rows, _ in bags]) == pytest.approx(0.368, abs=0.015)
    sample, out_of_bag = forest.bootstrap(50, np.random.default_rng(0))
    assert out_of_bag.tolist() == sorted(set(range(50)) - set(sample))


def test_vote_matches_scipy(forest):
    predictions = np.random.default_rng(0).choice([-3, 0, 8, 11], size=(9, 200))
    np.testing.assert_array_equal(forest.majority_vote(predictions), stats.mode(predictions).mode)


def test_out_of_bag_error_matches_scikit_learn(forest):
    X, y = load_diabetes(return_X_y=True)
    bag = BaggingRegressor(DecisionTreeRegressor(max_depth=3), 30, oob_score=True, random_state=0).fit(X, y)
    predictions = np.array([tree.predict(X) for tree in bag.estimators_])
    left_out = np.array([~np.isin(np.arange(len(y)), rows) for rows in bag.estimators_samples_])
    assert forest.oob_mse(predictions, left_out, y) == pytest.approx(np.mean((bag.oob_prediction_ - y) ** 2))


def test_handout_tree(forest):
    assert forest.best_regression_split(POINTS, TARGETS) == pytest.approx((0, 3.5, 96))
    assert forest.best_regression_split(POINTS[:, 1:], TARGETS)[2] == pytest.approx(75)
    left = {"value": 2, "feature": 1, "threshold": 3.5, "left": {"value": 4}, "right": {"value": 1}}
    right = {"value": 10, "feature": 0, "threshold": 5.5, "left": {"value": 8}, "right": {"value": 14}}
    tree = {"value": 6, "feature": 0, "threshold": 3.5, "left": left, "right": right}
    assert forest.grow_tree(POINTS, TARGETS, 2) == tree
    X_val, y_val = np.array([[6.0, 5], [2, 1], [4, 2], [3, 6]]), np.array([13.0, 2, 7, 3])
    assert forest.predict_tree(tree, X_val).tolist() == [14, 4, 8, 1]
    assert forest.prune(tree, X_val, y_val) == {**tree, "left": {"value": 2}}


def test_handout_ensembles(forest):
    votes = np.array([[0, 0, 1, 2, 0], [2, 2, 0, 2, 0], [1, 1, 0, 1, 2]]).T
    assert forest.majority_vote(votes).tolist() == [0, 2, 1]
    predictions = np.array([[2.0, 5, 6, 9], [4, 3, 5, 8], [3, 7, 9, 7]])
    left_out = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 1, 0]], bool)
    assert forest.oob_mse(predictions, left_out, np.array([1.0, 4, 6, 8])) == pytest.approx(14 / 3)
