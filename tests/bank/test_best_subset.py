"""The feature selection reference agrees with scikit-learn and with its handout."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

SCORING = "neg_mean_squared_error"
GENES = np.array([[5.0, 3, 1, 3, 4, 0, 1, 1, 4, 3], [2, 4, 5, 0, 5, 1, 3, 5, 2, 3], [9, 8, 4, 3, 8, 2, 4, 6, 4, 3]]).T
TRAIT = np.array([9.0, 10, 8, 5, 11, 2, 6, 7, 7, 7])


@pytest.fixture
def selection(reference):
    return reference("best_subset")


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = rng.normal(2, size=(23, 4)) + rng.normal(size=(23, 1))
    return X, X @ [1, 0, -3, 0] + rng.normal(5, size=23)


def as_lists(pairs):
    return [(list(train), list(validation)) for train, validation in pairs]


def test_folds_match_scikit_learn(selection):
    for K, n in combinations(range(2, 14), 2):
        for rows in (K, n):
            assert as_lists(selection.kfold_indices(rows, K)) == as_lists(KFold(K).split(range(rows)))


@pytest.mark.parametrize("K", [2, 5])
def test_scores_match_scikit_learn(selection, table, K):
    X, t = table
    subsets = [subset for size in range(1, 5) for subset in combinations(range(4), size)]
    scores = {s: -cross_val_score(LinearRegression(), X[:, s], t, cv=K, scoring=SCORING).mean() for s in subsets}
    assert {subset: selection.cv_mse(X[:, subset], t, K) for subset in subsets} == pytest.approx(scores)
    assert tuple(selection.best_subset(X, t, K)) == min(scores, key=scores.get)
    means = [np.mean([scores[subset] for subset in combinations(range(4), size)]) for size in range(1, 5)]
    assert selection.mse_by_size(X, t, K) == pytest.approx(means)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_forward_selection_matches_scikit_learn(selection, table, size):
    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=size, scoring=SCORING).fit(*table)
    assert sorted(selection.forward_selection(*table, 4)[:size]) == selector.get_support(indices=True).tolist()


def test_handout_five_points(selection):
    assert selection.cv_mse(np.arange(5.0)[:, None], np.array([1.0, 2, 3, 5, 7]), 2) == pytest.approx(25 / 12)


def test_handout_three_genes(selection):
    subsets = [[0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]]
    scores = [selection.cv_mse(GENES[:, subset], TRAIT) for subset in subsets]
    assert scores == pytest.approx([6.160, 6.257, 3.856, 0.682, 4.579, 2.921, 0.908], abs=5e-4)
    assert selection.best_subset(GENES, TRAIT) == [0, 1]
    assert selection.mse_by_size(GENES, TRAIT) == pytest.approx([5.424, 2.727, 0.908], abs=5e-4)
    assert selection.forward_selection(GENES, TRAIT, 3) == [2, 1, 0]
