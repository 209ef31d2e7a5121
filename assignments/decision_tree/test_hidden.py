"""Hidden tests for decision trees.

A split is judged by its gain, so any of several best ones passes. Trees are grown on data that is
filtered until no split and no vote is nearly tied, and asked about rows outside every threshold's gap.
"""

from itertools import cycle
from typing import NamedTuple

import numpy as np
import pytest
from helpers import check_gain, read_split, same_groups

from autograder.testing import question

MARGIN = 1e-3  # in bits: far more than an epsilon moves a gain


def gains(lefts, y):
    """The gain of each row of a matrix of left-or-right choices, by brute force."""

    def total_bits(sides):
        counts = sides.astype(float) @ (y[:, None] == np.unique(y))
        sizes = counts.sum(axis=1, keepdims=True)
        return (counts * np.log2(np.maximum(sizes, 1) / np.maximum(counts, 1))).sum(axis=1)

    return (total_bits(np.ones((1, len(y)))) - total_bits(lefts) - total_bits(~lefts)) / len(y)


def any_best_split(got, want, args):
    X, y = args
    (left, reported), (best_left, gain) = read_split(got, X), read_split(want, X)
    reached, best = gains(np.array([left, best_left]), y)
    assert abs(reached - best) <= 1e-5, f"This split gains {reached:.6g}, and {best:.6g} is possible."
    check_gain(reported, gain)


def labelled(rng, labels, counts):
    return rng.permutation(np.repeat(labels, counts))


def noisy_classes(rng, n, d, labels):
    """Features of both signs and on different scales. The labels follow them, but not closely."""
    X = rng.normal(size=(n, d))
    score = X @ rng.choice([-1, 1], size=d) + rng.normal(scale=0.7, size=n)
    y = rng.permutation(labels)[score.argsort().argsort() * len(labels) // n]
    return (X - 0.5) * np.geomspace(0.1, 30, d), y


# entropy


@question("entropy", points=4)
@pytest.mark.parametrize("classes", [2, 5])
def test_entropy_uneven(expect, rng, classes):
    """Measures classes of different sizes, in bits."""
    for _ in range(2):
        expect.entropy(labelled(rng, np.arange(classes), 1 + rng.choice(40, classes, replace=False)))


@question("entropy", hint="Labels are names: strings, or any integers.")
def test_entropy_named_classes(expect, rng):
    """Takes strings, and integers that are negative or far apart."""
    expect.entropy(labelled(rng, ["spam", "sport", "s"], rng.integers(2, 20, size=3)))
    expect.entropy(labelled(rng, [-4, 0, 4, 900], rng.integers(2, 20, size=4)))


@question("entropy", hint="Try no labels, one label, one class, a class number that is skipped, and a rare class.")
def test_entropy_extremes(expect, rng):
    """Handles empty, pure and nearly pure labels."""
    expect.entropy(labelled(rng, [0, 2], [rng.integers(200, 400), 1]))
    expect.entropy(np.full(rng.integers(2, 9), 3))
    expect.entropy(np.array([0]))
    expect.entropy(np.array([], dtype=int))


# information_gain


def family(rng, labels, sizes):
    """A parent, and children of these sizes. Each child has every label, and favours its own."""
    children = [
        np.concatenate([labels, [favourite] * (size // 2), rng.choice(labels, size)])[:size]
        for favourite, size in zip(cycle(labels), sizes, strict=False)
    ]
    return rng.permutation(np.concatenate(children)), children


@question("information_gain", points=2)
@pytest.mark.parametrize(("labels", "sizes"), [((0, 1), (9, 32)), ((-2, 1, 6), (40, 13))], ids=["two", "three"])
def test_gain_unequal_children(expect, rng, labels, sizes):
    """Weights unequal, impure children, for two and three classes."""
    expect.information_gain(*family(rng, labels, sizes))


@question("information_gain", hint="Every child counts, however many there are. Labels may be strings.")
def test_gain_multiway(expect, rng):
    """Handles splits into three and five children."""
    expect.information_gain(*family(rng, (0, 1), (11, 6, 25)))
    expect.information_gain(*family(rng, ("red", "green", "blue"), (7, 20, 12, 9, 16)))


@question("information_gain", hint="An empty child has no weight, wherever it stands in the list.")
def test_gain_extremes(expect, rng):
    """Handles empty children, a useless split and a perfect one."""
    parent, children = family(rng, (0, 1), (14, 23))
    expect.information_gain(parent, [parent[:0], *children])
    expect.information_gain(parent, [parent, parent[:0]])
    expect.information_gain(parent, [parent[parent == 0], parent[parent == 1]])


# best_split


@question("best_split", points=3)
@pytest.mark.parametrize(
    ("n", "d", "labels"),
    [(30, 4, (0, 1)), (23, 6, (-3, 0, 2, 40)), (160, 1, (0, 1, 2))],
    ids=["two_classes", "any_labels", "one_feature"],
)
def test_split_noisy(expect, rng, n, d, labels):
    """Finds the highest gain, for many shapes and any integer labels."""
    for _ in range(3):
        expect.using(any_best_split).best_split(*noisy_classes(rng, n, d, labels))


@question("best_split", hint="Rows with the same value always go to the same side, and a column may be constant.")
def test_split_few_values(expect, rng):
    """Copes with repeated values and constant columns."""
    for constant in (0, 2):
        X, y = noisy_classes(rng, 42, 3, (0, 1, 2))
        X = X.argsort(axis=0).argsort(axis=0) // 11 - 2.0
        order = y.argsort()  # so that a cut among equal values would look good
        expect.using(any_best_split).best_split(np.insert(X, constant, 7, axis=1)[order], y[order])


@question("best_split", hint="Every gap between values is a candidate: the first, the last and the narrowest.")
def test_split_every_gap(expect, rng):
    """Finds a split at either end of a feature, in a narrow gap, and between two rows."""
    X = rng.normal(size=(19, 3))
    for row in (X[:, 0].argmin(), X[:, 2].argmax()):
        expect.using(any_best_split).best_split(X, (np.arange(19) == row).astype(int))
    X[:, 1] = 2 + 1e-4 * rng.permutation(19)
    X[X[:, 1].argmax(), 1] = 50
    expect.using(any_best_split).best_split(X, (X[:, 1] > 2.00065).astype(int))
    expect.using(any_best_split).best_split(X[:2], np.array([1, 0]))


@question("best_split", hint="A small gain is still a gain, but a gain of 0 gives None.")
def test_split_little_or_nothing(expect, rng):
    """Takes a slight gain, and returns None when there is none."""
    # Halves and powers of two keep a zero gain exact, so rounding decides nothing here.
    corners = rng.normal(size=2) + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    X, y = np.tile(corners, (8, 1)), np.tile([2, 5, 5, 2], 8)
    expect.using(any_best_split).best_split(X[1:], y[1:])
    for rows, labels in [(X, y), (X, np.full(32, 5)), (X[[0] * 32], y), (X[:1], y[:1])]:
        expect.using(same_groups).best_split(rows, labels)


@question("best_split")
def test_split_flowers(expect, rng, data):
    """Splits a sample of the two Iris species that overlap."""
    rows = rng.permutation(data.array("iris")[50:])[:60]
    expect.using(any_best_split).best_split(rows[:, :-1], rows[:, -1].astype(int))


# DecisionTree


class Tie(Exception):
    """Right solutions could grow different trees."""


class Fork(NamedTuple):
    depth: int
    feature: int
    below: float
    above: float
    """The values on either side of the threshold's gap."""


def forks(X, y, max_depth=None, min_samples_split=2, depth=0):
    """The splits of the only right tree."""
    counts = np.sort(np.unique(y, return_counts=True)[1])
    if len(counts) == 1:
        return []
    if depth == max_depth or len(y) < min_samples_split:
        if counts[-1] == counts[-2]:
            raise Tie
        return []
    cuts = [(feature, value) for feature, values in enumerate(X.T) for value in np.unique(values)]
    features, values = map(np.array, zip(*cuts, strict=True))
    lefts = X.T[features] <= values[:, None]
    gain = gains(lefts, y)
    second, best = gain.argsort()[-2:]
    if gain[best] - gain[second] < MARGIN:
        raise Tie
    left, feature = lefts[best], features[best]
    found = [Fork(depth, feature, values[best], X[~left, feature].min())]
    for side in (left, ~left):
        found += forks(X[side], y[side], max_depth, min_samples_split, depth + 1)
    return found


def tie_free(draw, *settings):
    """Data from draw() whose tree is beyond doubt under each of the settings, with the splits of those trees."""
    while True:
        X, y = draw()
        try:
            return X, y, [fork for setting in settings for fork in forks(X, y, **setting)]
        except Tie:
            continue


def new_rows(rng, X, splits):
    """Unseen rows, on which it does not matter where in its gap a threshold lies."""
    rows = rng.permuted(np.tile(X, (2, 1)), axis=0)
    # Gaps overlap, and a value moved down out of one may land in a lower one, so take the highest first.
    for fork in sorted(splits, key=lambda fork: fork.below, reverse=True):
        values = rows[:, fork.feature]
        values[(fork.below < values) & (values < fork.above)] = fork.below
    return rows


def fitted(expect, X, y, **settings):
    tree = expect.DecisionTree(**settings)
    tree.fit(X, y)
    return tree


@question("DecisionTree", points=3)
@pytest.mark.parametrize(("max_depth", "d", "labels"), [(1, 4, (0, 1)), (2, 3, (-5, 1, 8)), (3, 2, (0, 1, 2, 3))])
def test_tree_limited_depth(expect, rng, max_depth, d, labels):
    """Labels training rows and new rows with a tree of limited depth."""
    X, y, splits = tie_free(lambda: noisy_classes(rng, 56, d, labels), {"max_depth": max_depth})
    tree = fitted(expect, X, y, max_depth=max_depth)
    tree.predict(X)
    tree.predict(new_rows(rng, X, splits))


@question("DecisionTree", hint="With the default settings, a tree keeps splitting until no split helps.")
def test_tree_unlimited(expect, rng):
    """Fits every training row when nothing limits it, however deep that takes."""
    X = rng.normal(size=(45, 3))
    fitted(expect, X, y=rng.integers(3, size=45)).predict(X)
    X = np.sort(rng.normal(size=(26, 1)), axis=0)
    fitted(expect, X, y=np.arange(26) % 2).predict(X)  # each split peels off one row


@question("DecisionTree", hint="A node with fewer than min_samples_split rows is a leaf. Its children may be any size.")
def test_tree_min_samples(expect, rng):
    """Stops at small nodes, with and without a limit on depth."""
    settings = {"min_samples_split": 14}, {"max_depth": 2, "min_samples_split": 14}
    while True:
        X, y, splits = tie_free(lambda: noisy_classes(rng, 40, 2, (0, 1, 2)), *settings)
        if any(fork.depth >= 2 for fork in splits):
            break
    for setting in settings:
        fitted(expect, X, y, **setting).predict(new_rows(rng, X, splits))
    X, y = np.sort(rng.normal(size=(9, 1)), axis=0), np.repeat([4, 6], [2, 7])
    for min_samples_split in (9, 10):
        fitted(expect, X, y, min_samples_split=min_samples_split).predict(X)


@question("DecisionTree", hint="A node that no split improves is a leaf with the majority label, even if it is mixed.")
def test_tree_mixed_leaves(expect, rng):
    """Stops at equal rows with different labels, and at a pure root."""
    points = rng.normal(size=(3, 2))
    X, y = np.repeat(points, 5, axis=0), np.array([1, 7, 7, 7, 3, 3, 1, 1, 1, 1, 7, 3, 3, 3, 1])
    fitted(expect, X, y).predict(points)
    fitted(expect, points, np.full(3, 4)).predict(points[:1])


@question("DecisionTree", points=2, hint="Add up rows times gain over each feature's splits. An unused feature gets 0.")
@pytest.mark.parametrize(("n", "d", "max_depth"), [(60, 4, 2), (70, 2, 3)])
def test_tree_feature_credit(expect, rng, n, d, max_depth):
    """Credits each feature with its sample-weighted gain."""
    while True:
        X, y, splits = tie_free(lambda: noisy_classes(rng, n, d, (0, 1, 2)), {"max_depth": max_depth})
        if 1 < len({fork.feature for fork in splits}) < len(splits):  # two features are used, one of them twice
            break
    fitted(expect, np.column_stack([X, np.ones(n)]), y, max_depth=max_depth).feature_importances()


@question("DecisionTree", hint="fit starts afresh each time, and two trees must not share their nodes or totals.")
def test_tree_refit(expect, rng):
    """Keeps two trees apart, and forgets the old data when fitted again."""
    problems = [tie_free(lambda: noisy_classes(rng, 36, 3, (0, 1, 2)), {"max_depth": 2})[:2] for _ in range(2)]
    trees = [fitted(expect, X, y, max_depth=2) for X, y in problems]
    trees[0].predict(problems[0][0])
    X, y = problems[1]
    trees[0].fit(X, y)
    for tree in trees:
        tree.feature_importances()
        tree.predict(X)


def random_labels(rng, n, d=3):
    """Distinct values, and labels that no split separates."""
    return rng.normal(size=(n, d)), rng.integers(2, size=n)


@question("best_split_time", points=2, needs="best_split", hint="Moving a threshold past one row changes few counts.")
def test_split_time_on_noise(cost):
    """The search takes O(d n log n) time when the labels are random."""
    cost.using(any_best_split).best_split(random_labels).grows_at_most("d n log n")


@question("best_split_time", needs="best_split", hint="Each feature needs only its own column sorted.")
def test_split_time_with_more_features(cost):
    """The work is linear in d."""
    # d stays below log n, so that copying the whole table for each feature, as X[order] does, is within the bound.
    cost.using(any_best_split).best_split(random_labels, n=128, d=(1, 2, 4)).grows_at_most("d n log n")
