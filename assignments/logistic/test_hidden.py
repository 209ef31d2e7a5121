"""Hidden tests for logistic regression."""

import numpy as np
import pytest
from helpers import CLOSE, overconfident, standardised, with_bias

from autograder.testing import dealt, question


def labelled(rng, n, d):
    """Uncentred features, and labels of which two thirds are 1."""
    y = dealt(rng, [1, 0, 1], n)
    return with_bias(rng.normal(0.3, size=(n, d - 1)) + 0.6 * y[:, None]), y


def moderate(rng, n, d):
    """X, y and weights with no score beyond 3, where even a fragile formula is accurate."""
    X, y = labelled(rng, n, d)
    w = rng.uniform(0.5, 1.5, size=d) * dealt(rng, [1, -1], d)
    return X, y, w * rng.uniform(2, 3) / np.abs(X @ w).max()


def edge_cases(rng):
    """Only one class, only one row, and only the bias column."""
    X, y, w = moderate(rng, 7, 3)
    return [(X, np.zeros_like(y), w), (X, np.ones_like(y), w), moderate(rng, 1, 4), moderate(rng, 5, 1)]


# sigmoid


@question("sigmoid", points=3)
@pytest.mark.parametrize(("size", "reach"), [(9, 2), (200, 8), (40, 30)])
def test_sigmoid(expect, rng, size, reach):
    """Handles short and long arrays of small and large scores."""
    expect.using(CLOSE).sigmoid(reach * rng.permutation(np.linspace(-1, 1, size)) * rng.uniform(0.7, 1, size=size))


@question("sigmoid", hint="Try an array of one entry, and arrays whose entries all have the same sign.")
def test_sigmoid_one_sign(expect, rng):
    """Handles a single entry, and scores of one sign."""
    z = rng.uniform(0.5, 4, size=5)
    for scores in (-z, z, z[:1]):
        expect.using(CLOSE).sigmoid(scores)


# get_nll_loss


@question("get_nll_loss", points=3)
@pytest.mark.parametrize(("n", "d"), [(30, 4), (5, 9), (6, 6)])
def test_loss(expect, rng, n, d):
    """Sums the loss for tall, wide and square X."""
    expect.using(CLOSE).get_nll_loss(*moderate(rng, n, d))


@question("get_nll_loss", hint="Try labels that are all 0 or all 1, a single row, and X with only its bias column.")
def test_loss_edges(expect, rng):
    """Handles one class, one row and one column."""
    for inputs in edge_cases(rng):
        expect.using(CLOSE).get_nll_loss(*inputs)


# get_nll_loss_stability


def with_scores(rng, scores):
    """Return X and w whose product is the given scores."""
    w, free = rng.uniform(1, 3, size=3), rng.normal(size=len(scores))
    return with_bias(np.column_stack([free, (scores - w[0] - w[1] * free) / w[2]])), w


@question("get_nll_loss_stability", needs="get_nll_loss", hint="A confident mistake costs about the size of its score.")
def test_loss_every_scale(expect, rng):
    """Is right for scores of every size up to 1000, with either label."""
    sizes = np.array([1, 20, 45, 300, 900, 1000]) * rng.uniform(0.9, 1, size=6)
    X, w = with_scores(rng, np.concatenate([sizes, -sizes, sizes, -sizes[1:]]))
    expect.using(CLOSE).get_nll_loss(X, np.repeat([0, 1], [12, 11]), w)


@question("get_nll_loss_stability", needs="get_nll_loss", hint="Treat each row by itself, whatever the others' scores.")
def test_loss_small_beside_large(expect, rng):
    """Keeps the small losses of ordinary rows beside confident ones."""
    X, w = with_scores(rng, np.append([1000, -1000], rng.uniform(-3, 3, size=6)))
    y = np.resize([1, 0], 8)
    expect.using(CLOSE).get_nll_loss(X, y, w)
    expect.using(CLOSE).get_nll_loss(X, 1 - y, w)


# nll_gradient


@question("nll_gradient", points=3)
@pytest.mark.parametrize(("n", "d"), [(20, 5), (4, 10), (7, 7)])
def test_gradient(expect, rng, n, d):
    """Finds the gradient for tall, wide and square X."""
    expect.using(CLOSE).nll_gradient(*moderate(rng, n, d))


@question("nll_gradient", hint="Try labels that are all 0 or all 1, a single row, and X with only its bias column.")
def test_gradient_edges(expect, rng):
    """Handles one class, one row and one column."""
    for inputs in edge_cases(rng):
        expect.using(CLOSE).nll_gradient(*inputs)


@question("nll_gradient_time", needs="nll_gradient", hint="All d derivatives share the same scores. Compute them once.")
def test_gradient_time_with_many_features(cost):
    """The work is linear in d."""
    cost.using(CLOSE).nll_gradient(overconfident, n=5).grows_at_most("n d")


@question("nll_gradient_time", needs="nll_gradient", hint="The gradient needs no factorisation, and no matrix but X.")
def test_gradient_time_with_many_of_both(cost):
    """The work is O(nd) when n and d are both large."""
    cost.using(CLOSE).nll_gradient(overconfident, n=(6, 24, 96), d=(4, 16, 64)).grows_at_most("n d")


# fit_logistic


def safe_rate(X, lamb):
    """One over a bound on the curvature of the objective."""
    return float(1 / ((X**2).sum() / 4 + 2 * lamb))


@question("fit_logistic", points=3)
@pytest.mark.parametrize(("n", "d", "n_iter"), [(15, 3, 2), (24, 5, 9), (6, 10, 4)])
def test_fit(expect, rng, n, d, n_iter):
    """Takes exactly n_iter penalised steps from zero, for tall and wide X."""
    (X, y), lamb = labelled(rng, n, d), rng.uniform(0.3, 0.8)
    expect.using(CLOSE).fit_logistic(X, y, lamb, safe_rate(X, lamb), n_iter)


@question("fit_logistic", hint="Use lr as it is given, and do not stop early, however small the steps are.")
def test_fit_small_steps(expect, rng):
    """Takes hundreds of small steps without a penalty."""
    X, y = labelled(rng, 9, 3)
    expect.using(CLOSE).fit_logistic(X, y, 0.0, safe_rate(X, 0) / 500, 400)
    # Steps of 5e-7, at which any test for convergence would stop.
    expect.using(CLOSE).fit_logistic(X, y, 0.0, 5e-7 / np.linalg.norm((y - 0.5) @ X), 1000)


@question("fit_logistic", hint="A heavy penalty pulls every weight towards 0, except the bias.")
def test_fit_heavy_penalty(expect, rng, data):
    """Leaves the bias free under a heavy penalty, on applicants who are mostly admitted."""
    X, y = standardised(data.array("exams"))
    rows = rng.permutation(np.append(rng.choice(np.flatnonzero(y == 1), 24), rng.choice(np.flatnonzero(y == 0), 6)))
    expect.using(CLOSE).fit_logistic(X[rows], y[rows], 25.0, safe_rate(X[rows], 25), 60)


# decision_boundary


@question("decision_boundary", points=3)
@pytest.mark.parametrize("signs", [(1, 1, 1), (-1, 1, -1), (1, -1, -1)], ids=["falling", "rising", "negative"])
def test_boundary(expect, rng, signs):
    """Finds the line for weights of either sign."""
    expect.using(CLOSE).decision_boundary(rng.uniform([5, 2, 0.5], [9, 4, 0.9]) * signs)


@question("decision_boundary", hint="w[0] or w[1] may be 0. Only w[2] is never 0.")
def test_boundary_zeros(expect, rng):
    """Finds a level line, and one through the origin."""
    for kept in ([1, 0, 1], [0, 1, 1]):
        expect.using(CLOSE).decision_boundary(rng.uniform(2, 9, size=3) * kept)
