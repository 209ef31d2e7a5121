"""Hidden tests for regression trees, pruning and bagging.

A split is judged by its drop, and a grown tree node by node, so any of several best ones passes. Trees to predict
with and to prune are built here, with random values, so they owe nothing to the student's `grow_tree`.
"""

import itertools
from collections import Counter

import numpy as np
import pytest
from helpers import (
    RISK,
    check_drop,
    check_share_left_out,
    check_value,
    full_tree,
    has_children,
    is_close,
    keep_the_sample,
    node,
    noisy_step,
    number,
    numbered_rows,
    read_bags,
    read_bootstrap,
    read_split,
    rows_sent_left,
    same_groups,
    same_tree,
)

from autograder.testing import any_of, assert_distribution, column, dealt, question

NO_DROP, REAL_DROP = 1e-12, 1e-6  # in between, a node may split or not


def drops_of(lefts, y):
    """The drop for each row of a table of masks, from the gap between the two sides' means."""
    sizes = lefts.sum(axis=1), (~lefts).sum(axis=1)
    gaps = lefts @ y / np.maximum(sizes[0], 1) - ~lefts @ y / np.maximum(sizes[1], 1)
    return sizes[0] * sizes[1] / len(y) * gaps**2


def best_drop(X, y):
    return drops_of((X.T[:, None, :] <= X.T[:, :, None]).reshape(-1, len(y)), y).max()


def any_best_split(got, want, args):
    X, y = args
    if want is None:
        return same_groups(got, want, args)
    left, reported = read_split(got, X)
    drop = drops_of(left[None], y)[0]
    assert is_close(drop, want[2]), f"This split's drop is {drop:.6g}, and {want[2]:.6g} is possible."
    check_drop(reported, drop)


def any_greedy_tree(got, want, args):
    def check(tree, X, y, max_depth, min_samples_split=2, where="tree"):
        splits = has_children(tree, where)
        check_value(tree, y.mean(), where)
        best = best_drop(X, y) if max_depth and len(y) >= min_samples_split else 0
        if not splits:
            assert best < REAL_DROP, f"{where} should not be a leaf."
            return
        assert best > NO_DROP, f"{where} should be a leaf."
        left = rows_sent_left(number(tree, "feature"), number(tree, "threshold"), X)
        assert 0 < left.sum() < len(y), f"{where} sends all its rows to one side."
        assert is_close(drops_of(left[None], y)[0], best), f"{where} does not make the best split of its rows."
        for side, rows in (("left", left), ("right", ~left)):
            check(tree[side], X[rows], y[rows], max_depth - 1, min_samples_split, f'{where}["{side}"]')

    check(got, *args)


def wavy_rows(rng, n, d):
    """Features of both signs and on different scales. The targets follow them, but not closely."""
    X = rng.normal(size=(n, d))
    y = 4 * np.sin(X * rng.uniform(1, 2, size=d)).sum(axis=1) + rng.normal(3, size=n)
    return (X - 0.5) * np.geomspace(0.1, 30, d), y.round(1)


def coarse_rows(rng, n, d):
    """Four values to a feature, and one constant column. Sorted by target, so a cut among equal values looks good."""
    X, y = wavy_rows(rng, n, d)
    X = np.insert(X.argsort(axis=0).argsort(axis=0) * 4 // n - 2.0, rng.integers(d + 1), 7, axis=1)
    return X[y.argsort()], np.sort(y)


def patients(rng, data, n):
    rows = rng.permutation(data.array("diabetes"))[:n]
    return rows[:, :-1], rows[:, -1]


# best_regression_split


@question("best_regression_split", points=3)
@pytest.mark.parametrize(("n", "d"), [(30, 4), (7, 12), (90, 1)])
def test_split_noisy(expect, rng, n, d):
    """Finds the largest drop, for many shapes."""
    for _ in range(2):
        expect.using(any_best_split).best_regression_split(*wavy_rows(rng, n, d))


@question("best_regression_split", points=2, hint="Rows with the same value always go to the same side.")
def test_split_few_values(expect, rng):
    """Copes with repeated values and a constant column."""
    for _ in range(3):
        expect.using(any_best_split).best_regression_split(*coarse_rows(rng, 32, 3))


@question("best_regression_split", hint="The first, last and narrowest gaps count, and so does a tiny drop.")
def test_split_every_gap(expect, rng):
    """Cuts at either end of a feature, in a narrow gap, and between two rows with nearly equal targets."""
    X, check = rng.normal(size=(15, 3)), expect.using(any_best_split)
    for row in (X[:, 0].argmin(), X[:, 2].argmax()):
        check.best_regression_split(X, np.where(np.arange(15) == row, 9.0, 1.0))
    X[:, 1] = 2 + 1e-4 * rng.permutation(15)
    X[X[:, 1].argmax(), 1] = 50
    check.best_regression_split(X, np.where(X[:, 1] > 2.00065, -2.0, 3.0))
    check.best_regression_split(X[:2], np.array([0.5, 0.51]))


@question("best_regression_split", hint="The answer is None unless some drop is above 1e-9.")
def test_split_nothing_to_gain(expect, rng):
    """Gives None where only rounding could suggest a drop."""
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]] * 3)
    for low, high in rng.uniform(0, 5, size=(4, 2)):
        expect.using(any_best_split).best_regression_split(corners, np.where(corners.sum(axis=1) == 1, high, low))
        expect.using(any_best_split).best_regression_split(rng.normal(size=(11, 2)), np.full(11, low))


@question("best_regression_split")
def test_split_patients(expect, rng, data):
    """Finds the best split for a sample of patients."""
    expect.using(any_best_split).best_regression_split(*patients(rng, data, 40))


@question("best_regression_split_time", needs="best_regression_split", hint="Does each threshold look at every row?")
def test_split_time_on_noise(cost):
    """The search takes O(d n log n) time on targets that are pure noise."""

    def noise(rng, n, d=1):
        return rng.normal(size=(n, d)), rng.normal(size=n)

    cost.using(any_best_split).best_regression_split(noise).grows_at_most("d n log n")


@question("best_regression_split_time", needs="best_regression_split", hint="Each column needs to be sorted only once.")
def test_split_time_with_more_features(cost):
    """The work is linear in d."""
    # d stays below log n, so that copying the whole table for each feature, as X[order] does, is within the bound.
    cost.using(same_groups).best_regression_split(noisy_step, n=128, d=(1, 2, 4)).grows_at_most("d n log n")


# grow_tree


@question("grow_tree", points=3)
@pytest.mark.parametrize(("n", "d", "max_depth"), [(25, 4, 1), (36, 3, 3), (18, 2, 30)])
def test_grow_depths(expect, rng, n, d, max_depth):
    """Grows a stump, a shallow tree and one that runs out of rows."""
    expect.using(any_greedy_tree).grow_tree(*wavy_rows(rng, n, d), max_depth)


@question("grow_tree", points=2, hint="min_samples_split holds at every depth, and that many rows may split.")
def test_grow_small_nodes(expect, rng):
    """Applies min_samples_split at the root and at every level below it."""
    for n, min_samples_split in ((30, 3), (30, 8), (9, 9), (9, 10)):
        expect.using(any_greedy_tree).grow_tree(*wavy_rows(rng, n, 2), 6, min_samples_split)


@question("grow_tree", points=2, hint="A node with no split is a leaf, however much depth is left.")
def test_grow_repeats(expect, rng):
    """Stops at equal rows and at equal targets, and splits on one feature many times."""
    expect.using(any_greedy_tree).grow_tree(*coarse_rows(rng, 30, 2), 8)
    x = rng.permutation(20)
    expect.using(any_greedy_tree).grow_tree(column(*x), rng.uniform(0, 5, size=5).round(1)[x // 4], 8)


@question("grow_tree")
def test_grow_patients(expect, rng, data):
    """Grows a tree for a sample of patients, and a leaf at depth 0."""
    X, y = patients(rng, data, 30)
    expect.using(any_greedy_tree).grow_tree(X, y, 3, 5)
    expect.using(any_greedy_tree).grow_tree(X, y, 0)


# predict_tree


def grid_rows(rng, n, d):
    """Whole numbers, so that many rows lie on a threshold."""
    return rng.integers(-6, 7, size=(n, d)).astype(float)


def random_tree(rng, X, y, depth):
    """An uneven tree, with random splits of these rows. Its values are their means, blurred so that none are equal."""
    value, feature = y.mean() + rng.normal(scale=0.7), int(rng.integers(X.shape[1]))
    cuts = np.unique(X[:, feature])[:-1]
    if depth == 0 or len(cuts) == 0:
        return node(value)
    threshold = float(rng.choice(cuts))
    left = X[:, feature] <= threshold
    return node(value, feature, threshold, *(random_tree(rng, X[rows], y[rows], depth - 1) for rows in (left, ~left)))


def staircase(rng, depth):
    """Each right child splits again."""
    tree = node(rng.normal())
    for level in reversed(range(depth)):
        tree = node(rng.normal(), 0, float(level), node(rng.normal()), tree)
    return tree


@question("predict_tree", points=3)
@pytest.mark.parametrize(("d", "depth"), [(1, 2), (3, 4), (6, 6)])
def test_predict_uneven_trees(expect, rng, d, depth):
    """Predicts with uneven trees, for rows on and off their thresholds."""
    X = grid_rows(rng, 40, d)
    tree = random_tree(rng, X, rng.normal(size=40), depth)
    expect.predict_tree(tree, np.vstack([X, rng.normal(scale=5, size=(10, d))]))


@question("predict_tree", hint="A tree may have any depth, and a branch may get no rows.")
def test_predict_extremes(expect, rng):
    """Handles a deep tree, a single row and a single leaf."""
    tree = staircase(rng, 12)
    expect.predict_tree(tree, column(*rng.permutation(14)))
    expect.predict_tree(tree, column(4.5))
    expect.predict_tree(node(rng.normal()), rng.normal(size=(5, 3)))


# prune


def tree_and_validation(rng, n, d, depth):
    """The upper splits mostly help the n validation rows, and the lower ones often do not."""
    X = grid_rows(rng, 40 + n, d)
    y = X.sum(axis=1) / 3 + rng.normal(size=len(X))
    return random_tree(rng, X[:40], y[:40], depth), X[40:], y[40:]


@question("prune", points=6)
@pytest.mark.parametrize(("n", "d", "depth"), [(30, 1, 3), (50, 2, 5), (40, 4, 6)])
def test_prune_uneven_trees(expect, rng, n, d, depth):
    """Prunes uneven trees, in which some splits help and others do not."""
    for _ in range(3):
        expect.using(same_tree).prune(*tree_and_validation(rng, n, d, depth))


@question("prune", points=2, hint="With no rows, both errors are 0, so a leaf does not raise the error.")
def test_prune_few_rows(expect, rng):
    """Prunes whole branches that no row reaches."""
    for n in (1, 3, 6):
        expect.using(same_tree).prune(*tree_and_validation(rng, n, 2, 5))


@question("prune", points=2, hint="A split stays if a leaf would raise the error by any amount, and only then.")
def test_prune_extremes(expect, rng):
    """Handles a tree that is all useful, one that is all useless, a tie, a narrow gain and a leaf."""
    tree, X, y = full_tree(rng, 16, 3)
    check = expect.using(same_tree)
    check.prune(tree, X, y)
    check.prune(tree, X, np.full(16, 8.0))
    value = int(rng.integers(2, 9))
    stump = node(value, 0, 0.0, node(value - 2), node(value + 4))
    check.prune(stump, column(-1, 1), value + np.array([-1.0, 2]))
    check.prune(stump, column(-1, 1), value + np.array([-1.0, 2.001]))
    check.prune(node(value), X, y)


@question("prune_time", needs="prune", hint="Does each node look at all the validation rows, or only at its own?")
def test_prune_time_on_noise(cost):
    """The bound holds when much of the tree is cut away."""

    def noisy_targets(rng, n, depth):
        tree, X, y = full_tree(rng, n, depth)
        return tree, X, y + rng.normal(scale=8, size=n)

    cost.using(same_tree).prune(noisy_targets, n=(64, 256, 1024), depth=(5, 7, 9)).grows_at_most("n depth^2")


@question("prune_time", needs="prune", hint="Parting a node's rows should take one pass over them.")
def test_prune_time_with_more_rows(cost):
    """For one tree, the work is linear in the rows."""
    cost.using(same_tree).prune(full_tree, n=(64, 256, 1024), depth=2).grows_at_most("n depth^2")


# bootstrap and bagging


def check_samples_of_three(samples):
    """Each bag of three indices has the chance that independent draws give it. The order in a sample is free."""
    chances = Counter(tuple(sorted(draws)) for draws in itertools.product(range(3), repeat=3))
    assert_distribution(np.sort(samples, axis=1), chances, RISK)


@question("bootstrap", points=2)
def test_bootstrap_sizes(student, rng):
    """Gives a sample and the rest, from one row to hundreds."""
    for n in (1, 2, 2, 2, 9, 11, 13, 35, 37, 45, 150):
        read_bootstrap(student.bootstrap(n, rng), n)
    check_share_left_out([read_bootstrap(student.bootstrap(400, rng), 400) for _ in range(3)], 400)


@question("bootstrap", points=3, hint="Each draw picks any of the n indices with equal chance, whatever came before.")
def test_bootstrap_independent_draws(student, rng):
    """Gives each possible sample its right chance."""
    samples = [read_bootstrap(student.bootstrap(3, rng), 3) for _ in range(150)]
    check_samples_of_three(samples)
    assert_distribution(np.concatenate(samples), [1, 1, 1], RISK)


@question("bootstrap", hint="Draw from the rng that you are given, not from np.random or a generator of your own.")
def test_bootstrap_follows_the_seed(student, rng):
    """The generator alone decides the sample."""
    seed = rng.integers(2**32)
    a, b, c = (read_bootstrap(student.bootstrap(40, np.random.default_rng(seed + step)), 40) for step in (0, 0, 1))
    assert a.tolist() == b.tolist() != c.tolist(), "The sample should follow from the generator's seed."


@question("bagging", points=2, hint="Each model needs a new sample, drawn with replacement from the original rows.")
def test_bagging_independent_samples(student, rng):
    """Gives each possible sample its right chance, from the first model to the last."""
    X, y = numbered_rows(3, d=4)
    samples = read_bags(student.bagging(keep_the_sample, X, y, 150, rng), X, y, 150)
    check_samples_of_three(samples)
    assert_distribution(np.concatenate(samples), [1, 1, 1], RISK)


@question("bagging", hint="Draw from the rng that you are given, not from np.random or a generator of your own.")
def test_bagging_follows_the_seed(student, rng):
    """The generator alone decides the samples, and the first is a bootstrap sample too."""
    (X, y), seed = numbered_rows(300, d=3), rng.integers(2**32)
    runs = [student.bagging(keep_the_sample, X, y, 1, np.random.default_rng(seed + step)) for step in (0, 0, 1)]
    a, b, c = (read_bags(models, X, y, 1)[0].tolist() for models in runs)
    assert a == b != c, "The samples should follow from the generator's seed."
    check_share_left_out([a, c], 300)


class Model:
    def __init__(self, X, y):
        self._sample = keep_the_sample(X, y)


@question("bagging", hint="A model is whatever fit returns, and may be any object.")
def test_bagging_any_model(student, rng):
    """Returns the models themselves."""
    X, y = numbered_rows(50)
    models = student.bagging(lambda X, y: Model(X, y), X, y, 4, rng)
    assert all(isinstance(model, Model) for model in models), "The list should hold what fit returned."
    samples = read_bags([model._sample for model in models], X, y, 4)
    assert len({tuple(sorted(sample)) for sample in samples}) == 4, "Two models were given the same sample."


# majority_vote


def winners(predictions):
    tallies = [Counter(votes) for votes in predictions.T.tolist()]
    return [[label for label in tally if tally[label] == max(tally.values())] for tally in tallies]


@question("majority_vote", points=3)
@pytest.mark.parametrize(
    ("models", "points", "labels"), [(7, 25, [0, 1, 2]), (12, 12, [3, 8, 20, 21, 500]), (6, 30, [-40, -1, 0, 1])]
)
def test_vote_many_labels(expect, rng, models, points, labels):
    """Finds a commonest label, whatever the labels are."""
    expect.using(any_of(winners)).majority_vote(rng.choice(labels, size=(models, points)))


@question("majority_vote", hint="There is one answer for each column, even with a single row or a single column.")
def test_vote_extremes(expect, rng):
    """Handles one model, one point and one label."""
    expect.majority_vote(rng.integers(9, size=(1, 6)))
    expect.majority_vote(dealt(rng, [7, 2, 7, 4], 300)[:, None])
    expect.majority_vote(np.full((3, 4), rng.integers(1, 9)))


# oob_mse


def ensemble(rng, models, n):
    """Each row is left out by at least one model."""
    y, left_out = rng.normal(5, 3, size=n), rng.random((models, n)) < 0.37
    left_out[rng.integers(models, size=n), np.arange(n)] = True
    return y + rng.normal(size=(models, n)) * np.where(left_out, 2, 0.3), left_out, y


@question("oob_mse", points=2)
@pytest.mark.parametrize(("models", "n"), [(9, 9), (25, 14)])
def test_oob_every_row(expect, rng, models, n):
    """Averages a different set of models for each row."""
    expect.oob_mse(*ensemble(rng, models, n))


@question("oob_mse", hint="A row that no model left out counts neither in the sum nor in the number of rows.")
def test_oob_rows_never_left_out(expect, rng):
    """Skips rows, with several models and with one."""
    for models in (4, 1):
        predictions, left_out, y = ensemble(rng, models, 20)
        expect.oob_mse(predictions, left_out & dealt(rng, [True, True, False], 20), y)


@question("oob_mse", hint="Only left_out says which predictions count. A prediction of 0 is like any other.")
def test_oob_zeros(expect, rng):
    """Handles predictions of 0, and a model that left nothing out."""
    predictions, left_out, y = ensemble(rng, 5, 12)
    predictions[:, :3] = predictions[0] = 0
    expect.oob_mse(np.vstack([predictions, y]), np.vstack([left_out, np.zeros(12, bool)]), y)
