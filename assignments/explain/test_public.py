"""Public tests for explanations. Most can be worked by hand, and the models are in helpers.py."""

import numpy as np
from helpers import (
    RISK,
    SLOPES,
    handout_gradient,
    handout_model,
    linear,
    many_features,
    many_samples,
    product,
    sum_of_squares,
    which,
)

from autograder.testing import as_array, assert_distribution, column, question

# The handout's worked examples.
ROWS, TARGETS = np.array([[1.0, 0, 7], [2, 2, 4]]), np.array([3.0, 11])
POINT, ORIGIN = np.array([1.0, 3, 5]), np.zeros(3)


def swaps(importances, repeats):
    """How many repeats swapped the worked example's two rows in column 0. Swaps are worth 12, 28 and 0."""
    counts = [
        which(value, np.unique(np.arange(repeats + 1) * rise / repeats), feature)
        for feature, (value, rise) in enumerate(zip(as_array(importances, (3,)), (12, 28, 0), strict=True))
    ]
    return counts[0]


@question("permutation_importance", points=2)
def test_importance_by_hand(student, rng):
    """With one repeat, gives each column of the worked example either 0 or what a swap costs."""
    answers = [student.permutation_importance(handout_model, ROWS, TARGETS, rng, 1) for _ in range(32)]
    counts = [swaps(answer, 1) for answer in answers]
    assert 0 < sum(counts) < 32, "Column 0 had the same importance in 32 calls. Half of all permutations swap two rows."


@question("permutation_importance", hint="Each repeat draws a new permutation, and the answer is their mean.")
def test_importance_repeats(student, rng):
    """Averages five permutations by default."""
    answers = [student.permutation_importance(handout_model, ROWS, TARGETS, rng) for _ in range(10)]
    counts = [swaps(answer, 5) for answer in answers]
    assert set(counts) - {0, 5}, "In each of 10 calls, all five repeats gave the same error."
    assert_distribution(counts, [1, 5, 10, 10, 5, 1], RISK)


@question("permutation_importance", hint="The rise keeps its sign: permuting a column can lower the error.")
def test_importance_negative(student, rng):
    """Gives a negative importance to a column that the model uses backwards."""
    X, y = column(0, 1), np.array([1.0, 0])
    value = as_array(student.permutation_importance(linear(1), X, y, rng, 40), (1,))[0]
    assert -1 < value < 0, f"A swap takes the error from 1 to 0, so the mean rise is near -0.5, not {value:.6g}."


@question("permutation_importance", hint="Draw from the rng that you are given, not from np.random or one of your own.")
def test_importance_generator(student, rng):
    """The same seed gives the same importances, and another seed others."""
    X, y = rng.normal(size=(30, 2)), rng.normal(size=30)
    a, b, c = (student.permutation_importance(product, X, y, np.random.default_rng(seed), 2) for seed in (1, 1, 2))
    assert np.allclose(a, b), "Two generators with the same seed gave different importances."
    assert not np.allclose(a, c), "Two generators with different seeds gave the same importances."


@question("partial_dependence")
def test_dependence_by_hand(expect):
    """Gives the worked example's curves, and a flat one for the feature that the model ignores."""
    for feature in range(3):
        expect.partial_dependence(handout_model, ROWS, feature, np.array([0.0, 1, 3]))


@question("partial_dependence", hint="Give one mean for each entry of grid, in the order given.")
def test_dependence_any_grid(expect):
    """Averages three rows, on a grid that is not sorted."""
    expect.partial_dependence(product, np.array([[1.0, 5], [2, 5], [9, 6]]), 1, np.array([2.5, -1]))


@question("shapley_values")
def test_shapley_by_hand(expect):
    """Shares out the worked example's prediction."""
    expect.shapley_values(handout_model, POINT, ORIGIN)


@question("shapley_values", hint="A coalition's weight depends on its size.")
def test_shapley_three_way(expect):
    """Shares a product of three features equally, since it needs them all."""
    expect.shapley_values(product, np.array([1.0, 2, 6]), ORIGIN)


@question("shapley_values", hint="A feature outside the coalition takes the baseline's value.")
def test_shapley_baseline(expect):
    """Gives each feature of a linear model its slope times its distance from the baseline."""
    expect.shapley_values(linear(2, -3, intercept=10), np.array([4.0, 3]), np.array([1.5, 1]))


@question("shapley_values_time", needs="shapley_values", hint="There are d! orders, but only 2^d coalitions.")
def test_shapley_time(cost):
    """The work grows with the number of coalitions, not of orders."""
    cost.shapley_values(many_features, d=(3, 5, 7)).grows_at_most("d^2 2^d")


@question("lime", points=2)
def test_lime_by_hand(expect):
    """Fits the worked example, with a wide kernel and with a narrow one."""
    for width in (2.0, 1.0):
        expect.using(SLOPES).lime(sum_of_squares, np.array([1.0]), column(0, 1, 3), width)


@question("lime", hint="A linear model is its own best line, whatever the weights.")
def test_lime_linear(expect):
    """Recovers the slopes of a linear model that has an intercept."""
    samples = np.array([[0.0, 0], [1, 0], [0, 2], [2, 1]])
    expect.using(SLOPES).lime(linear(2, -3, intercept=10), np.array([1.0, 1]), samples, 2.0)


@question("lime", hint="A sample has one weight, from its squared distance to x over all the features.")
def test_lime_two_features(expect):
    """Fits a curved model near a point that is not one of the samples."""
    samples = np.array([[0.0, 0], [1, 0], [0, 2], [2, 1], [3, 3]])
    expect.using(SLOPES).lime(handout_model, np.array([1.0, 2]), samples, 2.0)


@question("lime_memory", needs="lime", hint="Check the shape of every array. Weights need no diagonal matrix.")
def test_lime_memory(cost):
    """Memory is linear in the number of samples."""
    cost.using(SLOPES).lime(many_samples).memory_grows_at_most("n d")


@question("integrated_gradients")
def test_gradients_by_hand(expect):
    """Gives the worked example with two steps, with one and with ten."""
    for steps in (2, 1, 10):
        expect.integrated_gradients(handout_gradient, POINT, ORIGIN, steps)


@question("integrated_gradients", hint="The path starts at the baseline, and the factor in front is x - baseline.")
def test_gradients_baseline(expect):
    """Starts from a baseline that is not 0."""
    expect.integrated_gradients(handout_gradient, POINT, np.array([3.0, 1, 1]), 2)
