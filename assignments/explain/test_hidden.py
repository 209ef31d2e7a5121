"""Hidden tests for explanations.

Permutation importance is judged on tables so small that every permutation can be listed. Each column is judged by
itself, so the columns may share their permutations or not. Shapley values have at most five features outside the cost
tests, so that trying every order is quick enough.
"""

import itertools

import numpy as np
import pytest
from helpers import RISK, SLOPES, linear, many_features, many_samples, takes_a_point, takes_rows, which

from autograder.testing import as_array, assert_distribution, column, dealt, question


def network(rng, d, scale=1.0):
    """The `predict` and `gradient` of a small random network, in which all the features interact."""
    W, b, v = rng.normal(size=(d, 6)) / np.sqrt(d), rng.normal(size=6), 3 * rng.normal(size=6)
    W /= np.reshape(scale, (-1, 1))

    @takes_rows
    def predict(X):
        return np.tanh(X @ W + b) @ v + 2

    @takes_a_point
    def gradient(x):
        return W @ (v / np.cosh(x @ W + b) ** 2)

    return predict, gradient


def patients(rng, data, n, d):
    """Some rows and columns in their raw units, and the columns' spreads."""
    table = data.array("diabetes")[:, rng.choice(10, size=d, replace=False)]
    return rng.permutation(table)[:n], table.std(axis=0)


# permutation_importance


def every_rise(predict, X, y, feature):
    """The rise in error for each permutation of one column."""
    orders = list(itertools.permutations(X[:, feature]))
    tables = np.array([X] * len(orders))
    tables[:, :, feature] = orders
    errors = np.mean((predict(np.vstack(tables)).reshape(len(orders), -1) - y) ** 2, axis=1)
    return errors - errors[0]


@question("permutation_importance", points=4)
@pytest.mark.parametrize(("n", "d", "repeats"), [(5, 3, 1), (4, 2, 2), (3, 4, 3), (6, 1, 1)])
def test_importance_possible_values(student, rng, n, d, repeats):
    """Gives each column a mean of rises that its permutations can cause."""
    (predict, _), X = network(rng, d), rng.normal(size=(n, d))
    y = predict(X) + rng.normal(size=n)
    answers = np.array([as_array(student.permutation_importance(predict, X, y, rng, repeats), (d,)) for _ in range(3)])
    for feature, values in enumerate(answers.T):
        possible = np.mean(np.meshgrid(*[every_rise(predict, X, y, feature)] * repeats), axis=0).ravel()
        for value in values:
            which(value, possible, feature)
    assert answers.any(), "Every importance is 0."  # by chance, 720⁻³ at most


@question("permutation_importance", points=2, hint="All permutations are equally likely, even one that moves no row.")
def test_importance_uniform(student, rng):
    """Draws any permutation of three rows, and not only their rotations."""
    predict, X, y = linear(1), column(0, 1, 4), np.array([-1.0, 1, 4])
    rises = every_rise(predict, X, y, 0)  # six different values
    answers = [as_array(student.permutation_importance(predict, X, y, rng, 1), (1,))[0] for _ in range(36)]
    draws = [which(value, rises, 0) for value in answers]
    assert len(set(draws)) > 3, "Half of the permutations never came up."  # by chance, 20 / 2³⁶ at most
    assert_distribution(draws, [1] * 6, RISK)


@question("permutation_importance", points=2, hint="Each repeat draws a new permutation, and the default is five.")
def test_importance_independent_repeats(student, rng):
    """Averages five independent permutations by default, and keeps the sign of a fall in error."""
    X = rng.uniform(1, 2, size=(2, 1)) * [[1], [-1]]
    predict, y = linear(1), -X[:, 0]
    possible = np.arange(6) / 5 * every_rise(predict, X, y, 0)[1]
    answers = [as_array(student.permutation_importance(predict, X, y, rng), (1,))[0] for _ in range(12)]
    swaps = [which(value, possible, 0) for value in answers]
    assert set(swaps) - {0, 5}, "In each of 12 calls, all five repeats gave the same error."
    assert_distribution(swaps, [1, 5, 10, 10, 5, 1], RISK)


@question("permutation_importance", hint="Permute a whole column at a time, and leave the others as they were given.")
def test_importance_large_table(student, rng):
    """On 400 rows, finds twice the variance that each column brings to a linear model."""
    slopes = rng.permutation([0, *rng.uniform(1, 3, size=3)])
    X = np.column_stack([np.repeat([-1.0, 1], 200), *(dealt(rng, [-1.0, 1], 400) for _ in range(3))])
    got = as_array(student.permutation_importance(linear(*slopes), X, X @ slopes, rng, 8), (4,))
    # A rise is 4 slope² times the share of the 200 ones that are replaced. By Hoeffding's bound for draws without
    # replacement, the mean of 8 such shares is off by 0.1 with a chance below 2 exp(-32).
    assert np.allclose(got, 2 * slopes**2, rtol=0.2, atol=1e-5), f"Expected about {2 * slopes**2}, but got {got}."


@question("permutation_importance", hint="Draw from the rng that you are given, not from np.random or one of your own.")
def test_importance_follows_the_seed(student, rng):
    """The generator alone decides the importances."""
    (predict, _), X, seed = network(rng, 3), rng.normal(size=(25, 3)), rng.integers(2**32)
    generators = [np.random.default_rng(seed + step) for step in (0, 0, 1)]
    a, b, c = (student.permutation_importance(predict, X, predict(X), generator, 1) for generator in generators)
    assert np.allclose(a, b) and not np.allclose(a, c), "The importances should follow from the generator's seed."


# partial_dependence


@question("partial_dependence", points=3)
@pytest.mark.parametrize(("n", "d", "feature", "values"), [(12, 4, 2, 5), (6, 6, 0, 6), (3, 2, 1, 9)])
def test_dependence_networks(expect, rng, n, d, feature, values):
    """Averages a model whose features interact, for many shapes."""
    expect.partial_dependence(network(rng, d)[0], rng.normal(size=(n, d)), feature, np.linspace(-2, 2, values))


@question("partial_dependence", points=2, hint="Give one mean for each entry of grid, in the order given.")
def test_dependence_odd_grids(expect, rng):
    """Handles a grid with repeats and values beyond the data, a single value, a single row and a single feature."""
    (predict, _), X = network(rng, 3), rng.normal(size=(7, 3))
    expect.partial_dependence(predict, X, 1, np.array([0.5, 6, -5, 0.5]))
    expect.partial_dependence(predict, X, 2, rng.normal(size=1))
    expect.partial_dependence(predict, X[:1], 0, rng.normal(size=3))
    expect.partial_dependence(network(rng, 1)[0], X[:, :1], 0, rng.normal(size=3))


@question("partial_dependence")
def test_dependence_patients(expect, rng, data):
    """Draws a curve for a sample of patients."""
    X, spreads = patients(rng, data, 15, 5)
    predict, _ = network(rng, 5, 10 * spreads)
    expect.partial_dependence(predict, X, 3, np.quantile(X[:, 3], [0.1, 0.5, 0.9]))


# shapley_values


@question("shapley_values", points=3)
@pytest.mark.parametrize("d", [3, 4, 5])
def test_shapley_networks(expect, rng, d):
    """Shares out the prediction of a model in which all the features interact."""
    expect.shapley_values(network(rng, d)[0], *rng.normal(size=(2, d)))


@question("shapley_values", hint="The empty coalition counts too, and its worth is the prediction at the baseline.")
def test_shapley_few_features(expect, rng):
    """Handles one feature and two."""
    for d in (1, 2):
        expect.shapley_values(network(rng, d)[0], *rng.normal(size=(2, d)))


@question("shapley_values", hint="A feature may equal its baseline, or 0, or another feature.")
def test_shapley_equal_values(expect, rng):
    """Gives nothing to a feature that is at its baseline, and copes with zeros and repeated values."""
    (predict, _), (a, b) = network(rng, 4), rng.uniform(0.5, 2, size=2)
    expect.shapley_values(predict, np.array([a, 0, a, b]), np.array([0, b, -b, b]))
    expect.shapley_values(network(rng, 2)[0], np.array([a, b]), np.array([a, b]))


@question("shapley_values")
def test_shapley_rules(expect, rng):
    """Explains a model of thresholds, as a tree is."""
    low, high = rng.uniform(1, 9, size=2)

    @takes_rows
    def rules(X):
        return np.where(X[:, 0] > 0, high * ((X[:, 1] > 0) | (X[:, 3] < 0)), -low * (X[:, 2] > 0))

    x = rng.uniform(1, 2, size=4) * [1, 1, 1, -1]
    expect.shapley_values(rules, x, -x / 2)


@question("shapley_values_time", needs="shapley_values", hint="Each feature needs one pass over the coalitions.")
def test_shapley_time_with_more_features(cost):
    """The bound holds up to eight features."""
    cost.shapley_values(many_features, d=(4, 6, 8)).grows_at_most("d^2 2^d")


# lime


@question("lime", points=4)
@pytest.mark.parametrize(("n", "d", "width"), [(12, 1, 0.8), (40, 2, 0.7), (30, 3, 1.6), (50, 6, 3.5)])
def test_lime_networks(expect, rng, n, d, width):
    """Fits a curved model, with narrow kernels and wide ones."""
    x = rng.normal(size=d)
    samples = x + 0.6 * width * rng.normal(0.3, size=(n, d))
    expect.using(SLOPES).lime(network(rng, d)[0], x, samples, width)


@question("lime", hint="Use the samples as they are: do not rescale them, drop any, or add x to them.")
def test_lime_uneven_samples(expect, rng):
    """Copes with features on different scales, repeated samples and one so far away that its weight is 0."""
    (predict, _), x = network(rng, 2), rng.normal(size=2)
    samples = x + rng.normal(size=(20, 2)) * [0.5, 3]
    expect.using(SLOPES).lime(predict, x, np.vstack([samples, samples[:4], x + 200]), 2.5)


@question("lime", hint="With d + 1 samples, the line passes through them all.")
def test_lime_fewest_samples(expect, rng):
    """Fits just enough samples."""
    x = rng.uniform(-0.5, 0.5, size=3)
    samples = x + np.vstack([2 * np.eye(3), -np.ones(3)]) + rng.uniform(-0.2, 0.2, size=(4, 3))
    expect.using(SLOPES).lime(network(rng, 3)[0], x, samples, 3.0)


@question("lime_memory", needs="lime", hint="Check the shape of every array, those that np.linalg returns included.")
def test_lime_memory_with_more_features(cost):
    """Memory is linear in the number of samples with four features."""
    cost.using(SLOPES).lime(many_samples, d=4).memory_grows_at_most("n d")


# integrated_gradients


@question("integrated_gradients", points=4)
@pytest.mark.parametrize(("d", "steps"), [(3, 1), (4, 4), (1, 7), (6, 25)])
def test_gradients_networks(expect, rng, d, steps):
    """Follows a curved model, in few steps and in many."""
    expect.integrated_gradients(network(rng, d)[1], *2 * rng.normal(size=(2, d)), steps)


@question("integrated_gradients", hint="A feature that does not move gets 0, and so may all of them.")
def test_gradients_still_features(expect, rng):
    """Handles features that are at their baseline."""
    (_, gradient), (x, baseline) = network(rng, 4), rng.normal(size=(2, 4))
    expect.integrated_gradients(gradient, x, np.where([True, False, False, True], x, baseline), 3)
    expect.integrated_gradients(gradient, x, x, 2)


@question("integrated_gradients")
def test_gradients_patients(expect, rng, data):
    """Explains the gap between two patients."""
    (x, baseline), spreads = patients(rng, data, 2, 10)
    expect.integrated_gradients(network(rng, 10, 10 * spreads)[1], x, baseline, 5)
