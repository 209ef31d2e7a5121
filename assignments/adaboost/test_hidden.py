"""Hidden tests for AdaBoost.

A stump is judged by its error, so any of several best ones passes. Inputs are filtered until no constant
stump could win. A whole run is compared only on data where one stump is clearly the best in every round.
"""

import numpy as np
import pytest
from helpers import SCORES, check_error, fitted, read_stump

from autograder.testing import close, dealt, question

MARGIN = 1e-4  # far more than an epsilon moves an error


def any_best_stump(got, want, args):
    X, y, w = args
    (positive, reported), (best_positive, error) = read_stump(got, X), read_stump(want, X)
    reached, least = (w @ (calls != (y == 1)) for calls in (positive, best_positive))
    assert abs(reached - least) <= 1e-5, f"This stump's error is {reached:.6g}, and {least:.6g} is possible."
    check_error(reported, error)


def every_stump(X, y):
    """Which rows each stump gets wrong. The first two stumps are the constant ones."""
    above = np.vstack([np.zeros(len(y), bool), *(values > np.unique(values)[:-1, None] for values in X.T)])
    wrong = above != (y == 1)
    return np.stack([wrong, ~wrong], axis=1).reshape(-1, len(y))


def uneven_weights(rng, n):
    w = rng.uniform(0.3, 2, size=n) ** 3
    return w / w.sum()


def noisy_classes(rng, n, d, noise=1.0):
    """Features of both signs and on different scales. The labels follow them, but not closely."""
    X = rng.normal(size=(n, d))
    score = X @ rng.choice([-1, 1], size=d) + rng.normal(scale=noise, size=n)
    return (X - 0.5) * np.geomspace(0.1, 30, d), np.where(score > np.median(score), 1, -1)


def tumours(rng, table, n, d):
    rows = rng.permutation(table)[:n]
    return rows[:, rng.choice(30, size=d, replace=False)], np.where(rows[:, -1] == 1, 1, -1)


# best_stump


def weighted(rng, draw):
    """Data from draw(), with uneven weights under which some stump beats both constant ones."""
    while True:
        X, y = draw()
        w = uneven_weights(rng, len(y))
        errors = every_stump(X, y) @ w
        if errors.min() < errors[:2].min() - MARGIN:
            return X, y, w


@question("best_stump", points=3)
@pytest.mark.parametrize(("n", "d"), [(30, 4), (11, 15), (160, 1)])
def test_stump_noisy(expect, rng, n, d):
    """Finds the least weighted error, for many shapes and both polarities."""
    for _ in range(2):
        X, y, w = weighted(rng, lambda: noisy_classes(rng, n, d))
        expect.using(any_best_stump).best_stump(X, y, w)
        expect.using(any_best_stump).best_stump(X, -y, w)


@question("best_stump", hint="Rows with the same value always get the same prediction, and a column may be constant.")
def test_stump_few_values(expect, rng):
    """Copes with repeated values and constant columns."""

    def draw():
        X, y = noisy_classes(rng, 42, 3)
        order = y.argsort()  # so that a cut among equal values would look good
        return np.insert(X.argsort(axis=0).argsort(axis=0) // 11 - 2.0, rng.integers(4), 7, axis=1)[order], y[order]

    for _ in range(3):
        expect.using(any_best_stump).best_stump(*weighted(rng, draw))


@question("best_stump", hint="Every gap between values is a candidate: the first, the last and the narrowest.")
def test_stump_every_gap(expect, rng):
    """Finds a perfect stump at either end of a feature, in a narrow gap, and between two rows."""
    X, w, check = rng.normal(size=(19, 3)), uneven_weights(rng, 19), expect.using(any_best_stump)
    for row in (X[:, 0].argmin(), X[:, 2].argmax()):
        check.best_stump(X, np.where(np.arange(19) == row, 1, -1), w)
    X[:, 1] = 2 + 1e-4 * rng.permutation(19)
    X[X[:, 1].argmax(), 1] = 50
    check.best_stump(X, np.where(X[:, 1] > 2.00065, -1, 1), w)
    check.best_stump(X[:2], np.array([1, -1]), uneven_weights(rng, 2))


@question("best_stump")
def test_stump_tumours(expect, rng, data):
    """Finds the best stump for a weighted sample of tumours."""
    table = data.array("breast_cancer")
    expect.using(any_best_stump).best_stump(*weighted(rng, lambda: tumours(rng, table, 50, 6)))


# stump_weight


@question("stump_weight", points=2)
@pytest.mark.parametrize(("low", "high"), [(0.02, 0.2), (0.2, 0.49)])
def test_weight_of_useful_stumps(expect, rng, low, high):
    """Weights strong and weak stumps."""
    for error in rng.uniform(low, high, size=4).tolist():
        expect.using(close(atol=1e-4)).stump_weight(error)


@question("stump_weight", hint="The formula holds above an error of 0.5 too.")
def test_weight_of_poor_stumps(expect, rng):
    """Gives no weight to a coin toss, and a negative one to anything worse."""
    for error in (0.5, *rng.uniform(0.55, 0.95, size=2).tolist()):
        expect.using(close(atol=1e-4)).stump_weight(error)


@question("stump_weight", hint="Guard against an error of 0 with a number no larger than 1e-6.")
def test_weight_near_perfection(expect, student, rng):
    """Follows the formula at small errors, and stays finite at 0."""
    expect.using(close(atol=0.01)).stump_weight(rng.uniform(1e-4, 3e-4))
    assert 0 < student.stump_weight(0.0) < np.inf, "A perfect stump needs a finite, positive weight."


# update_weights


def round_of_boosting(rng, w, mistakes):
    """Arguments as AdaBoost passes them: alpha is the weight that these predictions earn."""
    y = dealt(rng, [1, -1, -1], len(w))
    while True:
        wrong = rng.permutation(len(w)) < mistakes
        error = w[wrong].sum()
        if 0.02 < error < 0.98 and abs(error - 0.5) > 0.05:
            return w, float(np.arctanh(1 - 2 * error)), y, np.where(wrong, -y, y)


@question("update_weights", points=3)
@pytest.mark.parametrize(("n", "mistakes"), [(7, 2), (24, 3), (60, 22)])
def test_update_uneven(expect, rng, n, mistakes):
    """Reweights rows whose weights already differ."""
    expect.update_weights(*round_of_boosting(rng, uneven_weights(rng, n), mistakes))


@question("update_weights", hint="The formula holds for a negative alpha too, and a weight of 0 stays 0.")
def test_update_extremes(expect, rng):
    """Handles a stump that is mostly wrong, a row without weight, and two rows."""
    expect.update_weights(*round_of_boosting(rng, np.append(uneven_weights(rng, 12), 0), 10))
    share = rng.uniform(0.1, 0.4)
    expect.update_weights(*round_of_boosting(rng, np.array([share, 1 - share]), 1))


# AdaBoost


def is_tie_free(X, y, rounds):
    """Whether every round has one clear winner, which is neither constant nor perfect."""
    wrong, w = every_stump(X, y), np.full(len(y), 1 / len(y))
    table = wrong.astype(float)
    for _ in range(rounds):
        errors = table @ w
        best, second = errors.argpartition(1)[:2]
        if best < 2 or errors[best] < 0.02 or errors[second] - errors[best] < MARGIN:
            return False
        w = w / np.where(wrong[best], 2 * errors[best], 2 - 2 * errors[best])
    return True


def tie_free(draw, rounds):
    while True:
        X, y = draw()
        if is_tie_free(X, y, rounds):
            return X, y


def new_rows(rng, X):
    """Unseen rows made of seen values, so that it does not matter where in its gap a threshold lies."""
    return rng.permuted(X, axis=0)[: len(X) * 2 // 3]


@question("AdaBoost", points=3)
@pytest.mark.parametrize(("n", "d", "rounds"), [(21, 2, 1), (34, 5, 4), (40, 3, 13)])
def test_boost_scores(expect, rng, n, d, rounds):
    """Scores training rows and new rows, after one round and after many."""
    X, y = tie_free(lambda: noisy_classes(rng, n, d), rounds)
    model = fitted(expect, X, y, rounds).using(SCORES)
    model.decision_function(X)
    model.decision_function(new_rows(rng, X))


@question("AdaBoost", points=2, hint="predict is the sign of the whole weighted vote.")
@pytest.mark.parametrize("rounds", [6, 11])
def test_boost_labels(expect, student, rng, rounds):
    """Labels new rows, on which the stumps disagree."""
    X, y = tie_free(lambda: noisy_classes(rng, 36, 4), rounds)
    rows = np.vstack([new_rows(rng, X) for _ in range(5)])
    scores = fitted(expect, X, y, rounds).using(SCORES).decision_function(rows)
    clear = np.abs(scores) > 0.01
    labels = fitted(student, X, y, rounds).predict(rows)
    assert np.array_equal(labels[clear], np.sign(scores[clear])), "A label is not the sign of its row's score."


@question("AdaBoost", hint="The default is 50 rounds. Run them all, even once every training row is labelled rightly.")
def test_boost_default_rounds(expect, rng):
    """Runs 50 rounds by default."""
    X, y = tie_free(lambda: noisy_classes(rng, 22, 3, noise=5), 50)
    fitted(expect, X, y).using(SCORES).decision_function(X)


@question("AdaBoost", hint="fit starts afresh each time, and two models must not share their stumps.")
def test_boost_refit(expect, rng):
    """Keeps two models apart, and forgets the old data when fitted again."""
    first, second = (tie_free(lambda n=n: noisy_classes(rng, n, 2), 3) for n in (17, 26))
    models = [fitted(expect, X, y, 3) for X, y in (first, second)]
    models[0].using(SCORES).decision_function(first[0])
    models[0].fit(*second)
    for model in models:
        model.using(SCORES).decision_function(second[0])


@question("AdaBoost", hint="A stump with no error must not turn the weights or the scores into nan.")
def test_boost_separable(expect, rng):
    """Survives a perfect stump, and labels a single row."""
    X = rng.normal(size=(16, 1))  # weights of 1/16 add up exactly, so rounding cannot make the error negative
    model = fitted(expect, X, np.where(X[:, 0] > np.median(X), -1, 1), 4)
    model.predict(X)
    model.predict(X[:1])


@question("AdaBoost")
def test_boost_tumours(expect, rng, data):
    """Scores a sample of tumours."""
    table = data.array("breast_cancer")
    X, y = tie_free(lambda: tumours(rng, table, 50, 3), 5)
    fitted(expect, X, y, 5).using(SCORES).decision_function(X)


# Cost


def weighted_noise(rng, n, d=3):
    """Distinct values and uneven weights, with labels that change often along every feature."""
    X, y = noisy_classes(rng, n, d, noise=2)
    y[[X[:, 0].argmin(), X[:, 0].argmax()]] = 1, -1  # cutting off one end now beats either constant stump
    return X, y, uneven_weights(rng, n)


def long_run(expect, rng, rounds, n=20, d=3):
    X, y = tie_free(lambda: noisy_classes(rng, n, d, noise=5), rounds)
    fitted(expect, X, y, rounds).using(SCORES).decision_function(X)


@question("best_stump_time", points=2, needs="best_stump", hint="How does passing one row change the error?")
def test_stump_time_on_noise(cost):
    """The search takes O(d n log n) time with noisy labels and uneven weights."""
    cost.using(any_best_stump).best_stump(weighted_noise).grows_at_most("d n log n")


@question("best_stump_time", needs="best_stump", hint="Each feature needs only its own column sorted.")
def test_stump_time_with_more_features(cost):
    """The work is linear in d."""
    # d stays below log n, so that copying the whole table for each feature, as X[order] does, is within the bound.
    cost.using(any_best_stump).best_stump(weighted_noise, n=128, d=(1, 2, 4)).grows_at_most("d n log n")


@question("AdaBoost_time", points=2, needs="AdaBoost", hint="The weights already hold all that a round needs to know.")
def test_fit_time_on_other_rows(cost):
    """A late round costs no more than an early one."""
    cost.calls_to("fit", long_run, rounds=(4, 16, 64)).grows_at_most("rounds n d")
