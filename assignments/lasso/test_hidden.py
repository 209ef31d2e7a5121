"""Hidden tests for the lasso."""

import numpy as np
import pytest
from helpers import SAME_STEP, diabetes, ista_inputs, sparse_model

from autograder.testing import dealt, question


def mixed_signs(rng, size, low, high):
    """Magnitudes between low and high, half of them negated."""
    return rng.uniform(low, high, size=size) * dealt(rng, [-1, 1], size)


def around_threshold(rng, size, alpha):
    """Entries of both signs on both sides of the threshold."""
    inside = mixed_signs(rng, size // 2, 0.1 * alpha, 0.9 * alpha)
    outside = mixed_signs(rng, size - size // 2, 1.1 * alpha, 4 * alpha)
    return rng.permutation(np.concatenate([inside, outside]))


def on_threshold(rng, alpha):
    """Entries at the threshold, just either side of it, and at 0."""
    edge = alpha + np.array([-0.001, 0, 0.001])
    return rng.permutation(np.concatenate([edge, -edge, [0], around_threshold(rng, 4, alpha)]))


def regression(rng, n, d):
    """Correlated, uncentred features, and a target that uses half of them."""
    X = rng.normal(size=(n, d)) + 0.6 * rng.normal(size=(n, 1)) + 0.3
    weights = mixed_signs(rng, d, 1, 3) * dealt(rng, [1, 0], d)
    return X, X @ weights + rng.normal(0.5, 0.3, size=n)


def safe_step(X):
    return float(0.4 / np.linalg.norm(X, ord=2) ** 2)


def zeroing_penalty(X, t):
    """The smallest penalty at which every weight is 0."""
    return float(2 * np.abs(X.T @ t).max())


# soft_threshold


@question("soft_threshold", points=2)
@pytest.mark.parametrize(("size", "scale"), [(9, 0.05), (150, 20)])
def test_soft(expect, rng, size, scale):
    """Shrinks short and long arrays by small and large thresholds."""
    alpha = scale * rng.uniform(1, 2)
    expect.soft_threshold(around_threshold(rng, size, alpha), alpha)


@question("soft_threshold")
def test_soft_edge(expect, rng):
    """Is right at the threshold and just either side of it."""
    alpha = int(rng.integers(5, 30)) / 4
    expect.soft_threshold(on_threshold(rng, alpha), alpha)


@question("soft_threshold", hint="Try a threshold of 0, one above every entry, and an array of one entry.")
def test_soft_extremes(expect, rng):
    """Handles extreme thresholds and a single entry."""
    x = np.append(around_threshold(rng, 6, 2.0), 0.0)
    for alpha in (2.0, 0.0, 100.0):
        expect.soft_threshold(x, alpha)
    expect.soft_threshold(x[[x.argmin()]], 2.0)


# hard_threshold


@question("hard_threshold", points=2)
@pytest.mark.parametrize(("size", "scale"), [(11, 0.05), (120, 20)])
def test_hard(expect, rng, size, scale):
    """Thresholds short and long arrays at small and large values."""
    alpha = scale * rng.uniform(1, 2)
    expect.hard_threshold(around_threshold(rng, size, alpha), alpha)


@question("hard_threshold", hint="An entry survives only if its magnitude is strictly above alpha.")
def test_hard_edge(expect, rng):
    """Is right at the threshold and just either side of it."""
    alpha = int(rng.integers(5, 30)) / 4
    expect.hard_threshold(on_threshold(rng, alpha), alpha)


@question("hard_threshold", hint="Try a threshold of 0, one above every entry, and an array of one entry.")
def test_hard_extremes(expect, rng):
    """Handles extreme thresholds and a single entry."""
    x = around_threshold(rng, 6, 2.0)
    for alpha in (2.0, 0.0, 100.0):
        expect.hard_threshold(x, alpha)
    expect.hard_threshold(x[[x.argmin()]], 2.0)


# lasso_objective


@question("lasso_objective", points=3)
@pytest.mark.parametrize(("n", "d"), [(25, 4), (6, 15), (9, 2)])
def test_objective(expect, rng, n, d):
    """Adds the squared error and the penalty, for tall and wide X."""
    expect.lasso_objective(mixed_signs(rng, d, 0.2, 3), rng.uniform(2, 9), *regression(rng, n, d))


@question("lasso_objective", hint="Check each term alone: with lamb = 0, with beta = 0, and with a perfect fit.")
def test_objective_terms(expect, rng):
    """Gets each of the two terms right without the other."""
    (X, t), beta = regression(rng, 12, 5), mixed_signs(rng, 5, 0.2, 3)
    expect.lasso_objective(beta, 0.0, X, t)
    expect.lasso_objective(np.zeros(5), 3.0, X, t)
    expect.lasso_objective(beta, 0.7, X, X @ beta)


# max_step


def with_spectrum(rng, n, d, sigma):
    """A matrix whose singular values fall from sigma by 30% each, so power iteration settles fast."""
    rank = min(n, d)
    left, right = (np.linalg.qr(rng.normal(1, size=(size, rank)))[0] for size in (n, d))
    return left * (sigma * 0.7 ** np.arange(rank)) @ right.T


@question("max_step", points=3, hint="Use the largest singular value of X as it is given, without centring.")
@pytest.mark.parametrize(("n", "d", "sigma"), [(30, 5, 7), (4, 18, 2), (6, 6, 0.3)])
def test_step(expect, rng, n, d, sigma):
    """Finds the step for tall, wide and square X."""
    expect.using(SAME_STEP).max_step(with_spectrum(rng, n, d, sigma * rng.uniform(1, 1.5)))


@question("max_step", hint="A matrix with one row or one column has just one singular value.")
def test_step_thin(expect, rng):
    """Finds the step for one, two or three columns, and for a single row."""
    for n, d in [(8, 3), (7, 2), (9, 1), (1, 5)]:
        expect.using(SAME_STEP).max_step(with_spectrum(rng, n, d, rng.uniform(2, 5)))


# ISTA


@question("ISTA", points=3)
@pytest.mark.parametrize(("n", "d", "n_iter"), [(14, 6, 1), (20, 7, 6), (8, 25, 30)])
def test_ista_updates(expect, rng, n, d, n_iter):
    """Makes exactly n_iter updates from beta_init, for tall and wide X."""
    X, t = regression(rng, n, d)
    expect.ISTA(mixed_signs(rng, d, 0.5, 3), 0.05 * zeroing_penalty(X, t), safe_step(X), X, t, n_iter)


@question("ISTA", hint="n_iter defaults to 1000. Use eta as it is given, and do not stop early.")
def test_ista_default(expect, rng):
    """Makes 1,000 small updates by default."""
    X, t = regression(rng, 9, 4)
    expect.ISTA(mixed_signs(rng, 4, 3, 6), 0.1 * zeroing_penalty(X, t), safe_step(X) / 500, X, t)
    # Updates of 5e-7, at which any test for convergence would stop.
    expect.ISTA(np.zeros(4), 0.0, 5e-7 / np.linalg.norm(2 * X.T @ t), X, t)


@question("ISTA", hint="With lamb = 0 this is gradient descent. With a huge lamb every weight reaches 0.")
def test_ista_penalties(expect, rng):
    """Handles no penalty, a moderate one and a huge one."""
    X, t = regression(rng, 16, 5)
    beta_init = mixed_signs(rng, 5, 0.5, 3)
    for share in (0.2, 0.0, 5.0):
        expect.ISTA(beta_init, share * zeroing_penalty(X, t), safe_step(X), X, t, 25)


@question("ISTA")
def test_ista_patients(expect, rng, data):
    """Approaches a sparse fit to a sample of the diabetes data."""
    X, t = diabetes(data)
    rows = rng.choice(len(X), size=50, replace=False)
    X, t = X[rows], t[rows]
    expect.ISTA(np.zeros(10), 0.25 * zeroing_penalty(X, t), safe_step(X), X, t, 120)


# irrelevant_features


@question("irrelevant_features", points=4, hint="Relevant weights have either sign, and magnitudes from 1 to 4.")
@pytest.mark.parametrize(("n", "d", "count"), [(26, 7, 2), (32, 8, 4), (40, 9, 3), (36, 9, 7)])
def test_irrelevant(expect, rng, n, d, count):
    """Finds the unused features, whether they are few or many."""
    while True:
        unused = np.sort(rng.choice(d, size=count, replace=False))
        if unused[-1] - unused[0] >= count:  # never one block, such as the first or last columns
            break
    weights = np.zeros(d)
    weights[np.setdiff1d(np.arange(d), unused)] = mixed_signs(rng, d - count, 1, 4)
    expect.irrelevant_features(*sparse_model(rng, n, weights), count)


@question("ISTA_time", needs="ISTA", hint="An update needs no n x n matrix, and only one product of X with beta.")
def test_ista_time_with_many_samples(cost):
    """The work is linear in n."""
    cost.ISTA(ista_inputs, d=4).grows_at_most("n d")


@question("ISTA_time", needs="ISTA", hint="Each update should start from the one before, and cost the same.")
def test_ista_time_with_many_updates(cost):
    """The work is linear in the number of updates."""
    cost.ISTA(ista_inputs, n=6, d=10, n_iter=(4, 16, 64)).grows_at_most("n d n_iter")


@question("ISTA_time", needs="ISTA", hint="An SVD or a product of two matrices is too much work for every update.")
def test_ista_time_when_everything_grows(cost):
    """An update takes O(nd) time when n and d are both large."""
    # O(nd min(n, d)) looks linear while either is fixed. The updates grow too, so one SVD before the loop passes.
    cost.ISTA(ista_inputs, n=(4, 12, 36), d=(4, 12, 36), n_iter=(2, 6, 18)).grows_at_most("n d n_iter")
