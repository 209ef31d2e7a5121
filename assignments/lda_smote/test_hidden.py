"""Hidden tests for discriminant analysis and SMOTE.

Directions are compared only where the Fisher ratios are well apart, and labels only where one class is clearly the
likeliest. Synthetic rows are judged by where they lie and by their distribution. The bounds on counts also hold for
rows taken in shuffled rounds, and the risks of all the random tests add up to less than one in a million.
"""

import numpy as np
import pytest
from helpers import DIRECTIONS, MANY_ROWS, RISK, added, check_spread, couples, locate, synthetic, within_couples
from scipy.linalg import eigvalsh
from scipy.spatial.distance import cdist

from autograder.testing import assert_distribution, dealt, question

MARGIN = 0.01  # far more than an epsilon moves a log-probability


def shuffled_labels(rng, sizes):
    """Classes of these sizes, under labels that are negative, out of order and far apart."""
    return rng.permutation(np.repeat([4, -2, 30, 0, 1, 9][: len(sizes)], sizes))


def classes(rng, sizes, d, apart=2.0):
    """Overlapping classes away from the origin, with correlated columns on different scales."""
    y = shuffled_labels(rng, sizes)
    members = np.unique(y, return_inverse=True)[1]
    X = rng.normal(size=(len(y), d)) + rng.normal(scale=apart, size=(len(sizes), d))[members]
    rotation = np.linalg.qr(rng.normal(size=(d, d)))[0]
    return X * np.geomspace(1, 4, d) @ rotation + rng.uniform(-8, 8, size=d), y


def flowers(rng, data, sizes):
    table = rng.permutation(data.array("iris"))
    rows = rng.permutation(np.vstack([table[table[:, -1] == species][:size] for species, size in enumerate(sizes)]))
    return rows[:, :-1], rows[:, -1].astype(int)


def summary(X, y):
    """The classes' counts and means, and the scatter about those means."""
    groups = [X[y == label] for label in np.unique(y)]
    residuals = np.vstack([group - group.mean(axis=0) for group in groups])
    return np.array([*map(len, groups)]), np.array([group.mean(axis=0) for group in groups]), residuals.T @ residuals


# scatter_matrices


@question("scatter_matrices", points=3)
@pytest.mark.parametrize(("sizes", "d"), [((14, 5), 3), ((3, 9, 4, 6), 4), ((2, 3, 5), 12)])
def test_scatter_uneven(expect, rng, sizes, d):
    """Handles classes of different sizes, for many shapes."""
    expect.scatter_matrices(*classes(rng, sizes, d))


@question("scatter_matrices", hint="A class of one row adds nothing to within. With one column, both are 1 x 1.")
def test_scatter_extremes(expect, rng):
    """Copes with a class of one row, and with one column."""
    expect.scatter_matrices(*classes(rng, (5, 1, 3), 2))
    expect.scatter_matrices(*classes(rng, (4, 7), 1))


@question("scatter_matrices")
def test_scatter_flowers(expect, rng, data):
    """Measures an uneven sample of irises."""
    expect.scatter_matrices(*flowers(rng, data, (8, 20, 13)))


# lda


def distinct_ratios(draw, k):
    """Data from draw() whose first k Fisher ratios are well apart, from each other and from the rest."""
    while True:
        X, y = draw()
        within, centred = summary(X, y)[2], X - X.mean(axis=0)
        ratios = np.append(eigvalsh(centred.T @ centred - within, within)[::-1], 0)
        if (0.7 * ratios[:k] > ratios[1 : k + 1] + 0.05).all() and eigvalsh(within)[0] > 0.3:
            return X, y, k


@question("lda", points=4)
@pytest.mark.parametrize(
    ("sizes", "d", "k"), [((22, 7), 5, 1), ((6, 17, 10), 4, 2), ((5, 12, 8, 4, 15), 6, 2), ((9, 4, 13, 6, 7), 3, 3)]
)
def test_lda_uneven(expect, rng, sizes, d, k):
    """Finds some or all of the directions, for classes of different sizes."""
    for _ in range(2):
        expect.using(DIRECTIONS).lda(*distinct_ratios(lambda: classes(rng, sizes, d), k))


@question("lda", hint="The directions apply to the columns as they are given, whatever their units.")
def test_lda_flowers(expect, rng, data):
    """Finds both directions for a sample of irises, with one column in millimetres."""
    X, y, k = distinct_ratios(lambda: flowers(rng, data, (25, 40, 18)), 2)
    expect.using(DIRECTIONS).lda(X * [1, 10, 1, 1], y, k)


# lda_predict


def queries(rng, X, y, count=30):
    """New rows among the training rows, each with one clearly likeliest class. Half lie close to a boundary."""
    counts, means, within = summary(X, y)
    ends = X[rng.integers(len(X), size=(2, 3000))]
    rows = ends[0] + rng.random((3000, 1)) * (ends[1] - ends[0])
    squares = cdist(rows, means, "mahalanobis", VI=np.linalg.inv(within) * (len(y) - len(means))) ** 2
    leads = np.diff(np.sort(np.log(counts) - squares / 2))[:, -1]
    fair = (leads > MARGIN) & (squares.min(axis=1) < 200)  # so that a density does not underflow
    return rng.permutation(np.vstack([rows[fair][: count // 2], rows[fair][leads[fair].argsort()[: count // 2]]]))


def well_spread(draw):
    """Data from draw() whose covariance is so far from singular that an epsilon on its diagonal changes no label."""
    while True:
        X, y = draw()
        if eigvalsh(summary(X, y)[2])[0] > 0.1 * len(y):
            return X, y


@question("lda_predict", points=3)
@pytest.mark.parametrize(("sizes", "d"), [((40, 6), 2), ((8, 25, 12), 4), ((12, 3, 20, 6), 1)])
def test_predict_uneven(expect, rng, sizes, d):
    """Labels new rows, many of them near a boundary, when the classes differ in size."""
    X, y = well_spread(lambda: classes(rng, sizes, d, apart=1.5))
    expect.lda_predict(queries(rng, X, y), X, y)


@question("lda_predict", hint="With few rows it matters that the scatter is divided by n minus the number of classes.")
def test_predict_few_rows(expect, rng):
    """Estimates the covariance from small classes, and labels a single row."""
    X, y = well_spread(lambda: classes(rng, (9, 2, 1, 3), 2))
    rows = queries(rng, X, y)
    expect.lda_predict(rows, X, y)
    expect.lda_predict(rows[:1], X, y)


@question("lda_predict")
def test_predict_flowers(expect, rng, data):
    """Labels irises, measured in millimetres, from an uneven sample."""
    X, y = flowers(rng, data, (10, 35, 12))
    expect.lda_predict(queries(rng, 10 * X, y), 10 * X, y)


# class_weights


@question("class_weights", points=2)
@pytest.mark.parametrize("count", [2, 5])
def test_weights_uneven(expect, rng, count):
    """Weights classes of different sizes, under any labels."""
    expect.class_weights(shuffled_labels(rng, rng.choice(np.arange(1, 40), size=count, replace=False)))


@question("class_weights", hint="Only the labels that occur in y are classes. If all are equally common, each gets 1.")
def test_weights_even(expect, rng):
    """Copes with equal classes, with labels that skip a number, and with one class."""
    expect.class_weights(dealt(rng, [0, 2, 5], 12))
    expect.class_weights(np.full(rng.integers(2, 9), 3))


# smote


def nearest(X, k):
    return cdist(X, X).argsort(axis=1)[:, 1 : k + 1]


def cloud(rng, n, d):
    """Rows of both signs in columns on different scales, none as far from one row as from another."""
    while True:
        X = (rng.normal(size=(n, d)) + 0.5) * np.geomspace(1, 5, d)
        if np.diff(np.sort(cdist(X, X))).min() > 1e-4:
            return X


@question("smote", points=3, hint="One fraction serves all the columns. Neighbours are nearest by Euclidean distance.")
@pytest.mark.parametrize(("n", "d", "k", "n_new"), [(25, 3, 1, 137), (30, 6, 4, 200), (12, 2, 3, 50)])
def test_smote_segments(student, rng, n, d, k, n_new):
    """Puts every new row between a row and one of its k nearest others."""
    X = cloud(rng, n, d)
    locate(synthetic(student, X, n_new, k, rng), X, nearest(X, k))


@question("smote", points=2, hint="Every row is equally likely, and so is each of its k neighbours, up to k = n - 1.")
@pytest.mark.parametrize(("n", "k"), [(7, 3), (4, 3)])
def test_smote_every_segment(student, rng, n, k):
    """Uses every segment as often as it should."""
    X = cloud(rng, n, 3)
    check_spread(synthetic(student, X, 2500, k, rng), X, nearest(X, k))


@question("smote", hint="Each new row has a fraction of its own, uniform between 0 and 1.")
def test_smote_fractions(student, rng):
    """Fills segments evenly from end to end, also where only one end chooses the other."""
    X = rng.permutation(np.diag(1.6 ** np.arange(6)).cumsum(axis=0))  # each step is longer than the last
    check_spread(synthetic(student, X, 2500, 1, rng), X, nearest(X, 1))


@question("smote", hint="When n_new is below n, the last rows of X must be as likely as the first.")
def test_smote_few_new_rows(student, rng):
    """Favours no part of X when there are fewer new rows than old."""
    X = couples(rng, 40)[0]
    X = X[X[:, 0].argsort()]
    new = np.vstack([synthetic(student, X, 10, 1, rng) for _ in range(20)])
    assert_distribution(locate(new, X, nearest(X, 1))[0][:, 0] // 10, [1, 1, 1, 1], RISK)


@question("smote", hint="The answer has shape (n_new, d), even for one new row or one column.")
def test_smote_extremes(student, rng):
    """Copes with two rows, one new row and one column."""
    for n, d, n_new in ((2, 3, 1), (6, 1, 15)):
        X = cloud(rng, n, d)
        locate(synthetic(student, X, n_new, 1, rng), X, nearest(X, 1))


@question("smote_memory", points=2, needs="smote", hint="A table of new rows against old ones grows as n² too.")
def test_smote_memory_with_more_columns(cost):
    """The memory is linear in n with three columns."""
    cost.using(within_couples).smote(couples, n=MANY_ROWS, d=3).memory_grows_at_most("n d")


# balance


def mixed(rng, sizes, d):
    """Classes that share one cloud, so that most of a row's nearest rows belong to other classes."""
    y = shuffled_labels(rng, sizes)
    X = np.empty((len(y), d))
    for label in np.unique(y):
        count = np.sum(y == label)
        X[y == label] = cloud(rng, count, d) if count <= 30 else rng.normal(scale=3, size=(count, d))
    return X, y


def check_balance(student, X, y, k, rng, check=locate):
    for label, new in added(student, X, y, k, rng).items():
        check(new, X[y == label], nearest(X[y == label], k))


@question("balance", points=3, hint="Each class grows to the largest one's size, from neighbours of its own class.")
@pytest.mark.parametrize(("sizes", "d", "k"), [((8, 31), 2, 2), ((30, 5, 12, 29), 3, 4), ((20, 9, 20), 4, 1)])
def test_balance_mixed(student, rng, sizes, d, k):
    """Fills up every smaller class, when the classes overlap."""
    check_balance(student, *mixed(rng, sizes, d), k, rng)


@question("balance", hint="The new rows are SMOTE's, with the k that you are given.")
@pytest.mark.parametrize(("sizes", "k"), [((5, 300, 4), 3), ((7, 600), 6)])
def test_balance_spread(student, rng, sizes, k):
    """Spreads each class's new rows over all of its segments."""
    check_balance(student, *mixed(rng, sizes, 3), k, rng, check_spread)


@question("balance", hint="If no class is smaller than another, there is nothing to add.")
def test_balance_even(student, rng):
    """Leaves even classes as they are."""
    added(student, *mixed(rng, (6, 6, 6), 2), 2, rng)


@question("balance", hint="Pass rng on. Search for neighbours in the columns as they are given, without scaling.")
def test_balance_loans(student, rng, data):
    """Balances a sample of card holders, in the same way for the same seed."""
    table, seed = data.array("default"), rng.integers(2**32)
    while True:
        rows = rng.permutation(np.vstack([rng.choice(table[table[:, -1] == c], n) for c, n in ((0, 50), (1, 12))]))
        X, y = rows[:, :2] / 100, rows[:, -1].astype(int)
        if np.diff(np.sort(cdist(X[y == 1], X[y == 1]))).min() > 1e-3:
            break
    a, b, c = (added(student, X, y, 3, np.random.default_rng(s))[1] for s in (seed, seed, seed + 1))
    locate(a, X[y == 1], nearest(X[y == 1], 3))
    assert np.array_equal(a, b) and not np.array_equal(a, c), "The new rows should depend on rng, and on nothing else."
