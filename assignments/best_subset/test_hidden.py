"""Hidden tests for feature selection.

Searches are tested on tables that are redrawn until they show what the test is about, and until each
winner leads by a margin that no rounding or epsilon can close.
"""

from itertools import combinations

import numpy as np
import pytest
from helpers import SAME_ERROR, expression, greedy_inputs, same_folds, subset_inputs

from autograder.testing import question

MARGIN = 1.002


class Scores:
    """The cv_mse of every subset of a table. All are solved at once, since many tables may be drawn."""

    def __init__(self, X, t, K):
        n, self.d = X.shape
        subsets = [s for size in range(self.d) for s in combinations(range(self.d), size + 1)]
        used = np.array([[True, *(column in subset for column in range(self.d))] for subset in subsets])
        # A column that is left out becomes zeros, and a 1 on the diagonal gives it the weight 0.
        designs = np.c_[np.ones(n), X] * used[:, None, :]
        padding = np.eye(self.d + 1) * ~used[:, None, :]
        total = np.zeros(len(subsets))
        for fold in np.array_split(np.arange(n), K):
            train = np.delete(designs, fold, axis=1).transpose(0, 2, 1)
            weights = np.linalg.solve(train @ train.transpose(0, 2, 1) + padding, train @ np.delete(t, fold)[:, None])
            total += (((designs[:, fold] @ weights)[..., 0] - t[fold]) ** 2).mean(axis=1)
        self.of = dict(zip(subsets, total / K, strict=True))
        self.is_clear = True
        self.best = self._winner(subsets)
        self.path = [()]
        for size in range(1, self.d + 1):
            self.path.append(self._winner([s for s in subsets if len(s) == size and set(self.path[-1]) < set(s)]))

    def _winner(self, subsets):
        first, *others = sorted(subsets, key=self.of.get)
        self.is_clear &= not others or self.of[others[0]] > MARGIN * self.of[first]
        return first


def signed_weights(rng, d, relevant):
    """Weights of both signs on `relevant` columns, and 0 on the others."""
    weights = rng.uniform(1, 3, size=relevant) * np.resize([1, -1], relevant)
    return rng.permutation(np.pad(weights, (0, d - relevant)))


def genes(rng, n, d, relevant):
    return expression(rng, n, signed_weights(rng, d, relevant))


def genes_with_decoy(rng, n, d, relevant):
    """One irrelevant column is a noisy copy of t: the best alone, but worthless beside the real causes."""
    weights = signed_weights(rng, d, relevant)
    X, t = expression(rng, n, weights)
    X[:, rng.choice(np.flatnonzero(weights == 0))] = t - 5 + rng.normal(scale=1.8, size=n)
    return X, t


def draw(rng, shape, K, wanted=lambda scores, X, t: True, source=genes):
    """A table of shape (n, d, relevant) without near ties, for which `wanted` holds."""
    while True:
        X, t = source(rng, *shape)
        scores = Scores(X, t, K)
        if scores.is_clear and wanted(scores, X, t):
            return X, t


def has_gap(subset):
    """Whether a subset is more than a run of neighbouring columns."""
    return subset[-1] - subset[0] >= len(subset)


# kfold_indices


@question("kfold_indices", points=3)
@pytest.mark.parametrize(("K", "spare"), [(4, 0), (5, 3), (7, 1)])
def test_folds(expect, rng, K, spare):
    """Cuts the rows into folds with none, one or several rows to spare."""
    expect.using(same_folds).kfold_indices(K * int(rng.integers(3, 7)) + spare, K)


@question("kfold_indices", hint="Try K = 2, K = n, and an n that is just below 2K.")
def test_extreme_folds(expect, rng):
    """Makes two folds, folds of one row, and folds of one or two rows."""
    K = int(rng.integers(5, 9))
    for n, folds in [(2 * K + 1, 2), (K, K), (2 * K - 1, K)]:
        expect.using(same_folds).kfold_indices(n, folds)


# cv_mse


@question("cv_mse", points=3)
@pytest.mark.parametrize(("n", "d", "K"), [(24, 4, 3), (23, 2, 7), (15, 1, 2)])
def test_cv(expect, rng, n, d, K):
    """Scores one or several columns, on equal and unequal folds."""
    expect.using(SAME_ERROR).cv_mse(*genes(rng, n, d, d), K)


@question("cv_mse", hint="K defaults to 5. With K = n, each validation fold is a single row.")
def test_cv_default_and_leave_one_out(expect, rng):
    """Uses five folds by default, and can leave out one row at a time."""
    X, t = genes(rng, 13, 3, 2)
    expect.using(SAME_ERROR).cv_mse(X, t)
    expect.using(SAME_ERROR).cv_mse(X, t, 13)


@question("cv_mse", hint="Keep the rows in order, and fit the intercept on the training rows alone.")
def test_cv_sorted_rows(expect, rng):
    """Scores rows that are sorted by a target far below 0."""
    X, t = genes(rng, 22, 3, 1)
    order = np.argsort(t)
    expect.using(SAME_ERROR).cv_mse(X[order], 3 * t[order] - 60, 4)


# best_subset


@question("best_subset", points=2)
@pytest.mark.parametrize(("n", "d", "relevant", "K"), [(26, 5, 3, 4), (19, 4, 2, 3)])
def test_best(expect, rng, n, d, relevant, K):
    """Leaves out the columns that do not help."""
    expect.best_subset(*draw(rng, (n, d, relevant), K, lambda scores, X, t: has_gap(scores.best)), K)


@question("best_subset", hint="Search every size from 1 to d, both ends included. The empty subset does not count.")
def test_best_extremes(expect, rng):
    """Picks one column, every column, or the least harmful of useless columns."""

    def lone_column(scores, X, t):
        return len(scores.best) == 1 and scores.best != (0,)

    def worse_than_the_mean(scores, X, t):
        errors = [np.mean((t[fold] - np.delete(t, fold).mean()) ** 2) for fold in np.array_split(range(len(t)), 3)]
        return scores.of[scores.best] > MARGIN * np.mean(errors)

    expect.best_subset(*draw(rng, (17, 4, 1), 3, lone_column), 3)
    expect.best_subset(*draw(rng, (21, 4, 4), 3, lambda scores, X, t: len(scores.best) == 4), 3)
    expect.best_subset(*draw(rng, (14, 2, 0), 3, worse_than_the_mean), 3)
    expect.best_subset(*genes(rng, 11, 1, 1), 3)


@question("best_subset", hint="The best subset need not contain the best single column. Score them all.")
def test_best_is_not_greedy(expect, rng):
    """Finds a subset that greedy search misses."""

    def greedy_misses(scores, X, t):
        return scores.best not in scores.path

    expect.best_subset(*draw(rng, (22, 4, 2), 4, greedy_misses, genes_with_decoy), 4)


@question("best_subset", hint="K defaults to 5, and every call of cv_mse needs the K that you were given.")
def test_best_depends_on_folds(expect, rng):
    """Follows K on a table where the folds decide the winner."""

    def folds_matter(scores, X, t):
        other = Scores(X, t, 2)
        return other.is_clear and other.best != scores.best

    X, t = draw(rng, (18, 4, 1), 5, folds_matter)
    expect.best_subset(X, t)
    expect.best_subset(X, t, 2)


# mse_by_size


@question("mse_by_size", points=3)
@pytest.mark.parametrize(("n", "d", "K"), [(27, 5, 4), (16, 3, 6), (19, 4, 2)])
def test_sizes(expect, rng, n, d, K):
    """Averages over all the subsets of each size."""
    expect.using(SAME_ERROR).mse_by_size(*genes(rng, n, d, 2), K)


@question("mse_by_size", hint="K defaults to 5. The answer has d entries, even when d is 1.")
def test_sizes_few_columns(expect, rng):
    """Handles two columns and one, with five folds by default."""
    for d in (2, 1):
        expect.using(SAME_ERROR).mse_by_size(*genes(rng, 13, d, 1))


# forward_selection


@question("forward_selection", points=2, hint="Score each candidate together with the columns already chosen.")
@pytest.mark.parametrize(("n", "d", "size", "K"), [(29, 6, 4, 3), (23, 5, 3, 4)])
def test_forward(expect, rng, n, d, size, K):
    """Adds the column that best complements those already chosen."""

    def order_is_not_obvious(scores, X, t):
        alone = sorted(range(d), key=lambda column: scores.of[column,])
        chosen = scores.path[size]
        return set(alone[:size]) != set(chosen) and scores.path[1] != chosen[:1]

    expect.forward_selection(*draw(rng, (n, d, 3), K, order_is_not_obvious), size, K)


@question("forward_selection", hint="Add the best remaining column at each step, even when the score gets worse.")
def test_forward_extremes(expect, rng):
    """Chooses every column, although the last ones do harm, or only one."""

    def ends_badly(scores, X, t):
        return len(scores.best) <= 2 and scores.path[1] != (0,)

    X, t = draw(rng, (21, 5, 2), 3, ends_badly)
    expect.forward_selection(X, t, 5, 3)
    expect.forward_selection(X, t, 1, 3)


@question("forward_selection", hint="Greedy search never takes a column back, even if a better subset exists.")
def test_forward_is_greedy(expect, rng):
    """Keeps a first choice that the best pair does without."""

    def greedy_misses(scores, X, t):
        return len(scores.best) == 2 and scores.path[1][0] not in scores.best

    expect.forward_selection(*draw(rng, (22, 4, 2), 4, greedy_misses, genes_with_decoy), 2, 4)


@question("forward_selection", hint="K defaults to 5, and every call of cv_mse needs the K that you were given.")
def test_forward_depends_on_folds(expect, rng):
    """Follows K on a table where the folds decide the order."""

    def folds_matter(scores, X, t):
        other = Scores(X, t, 2)
        return other.is_clear and other.path[3] != scores.path[3]

    X, t = draw(rng, (18, 4, 1), 5, folds_matter)
    expect.forward_selection(X, t, 3)
    expect.forward_selection(X, t, 3, 2)


# Cost


@question("best_subset_time", points=2, needs="best_subset", hint="There are 2^d subsets, but far more orderings.")
def test_best_time_on_other_columns(cost):
    """Each subset is visited once, on other tables."""
    cost.best_subset(subset_inputs, n=21, d=(3, 5, 7), K=3).grows_at_most("2^d d^2")


@question("best_subset_time", points=2, needs="best_subset", hint="Neither the folds nor a fit may take n^2 steps.")
def test_best_time_on_other_rows(cost):
    """The work is linear in n, with uneven folds."""
    cost.best_subset(subset_inputs, n=(70, 280, 1120), d=2, K=3).grows_at_most("n d^2")


@question(
    "forward_selection_time",
    points=2,
    needs="forward_selection",
    hint="Score only the subsets that add one column to those already chosen.",
)
def test_forward_time_with_longer_searches(cost):
    """Choosing half of the columns takes O(d * size) fits."""
    cost.forward_selection(greedy_inputs, n=40, d=(4, 8, 16), size=(2, 4, 8)).grows_at_most("n d size^3")
    cost.forward_selection(greedy_inputs, n=40, d=(4, 8, 16), size=(2, 4, 8)).fits_grow_at_most("d size")
