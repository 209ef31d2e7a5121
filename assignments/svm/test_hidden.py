"""Hidden tests for support vector machines."""

import numpy as np
import pytest
from helpers import near_the_maximum, tumours, two_clouds

from autograder.testing import dealt, question


def labels(rng, n):
    """Both labels, with two thirds of them -1."""
    return dealt(rng, [-1, 1, -1], n)


def overlapping(rng, n, d):
    """Two uncentred classes that overlap."""
    y = labels(rng, n)
    return rng.normal(0.3, size=(n, d)) + y[:, None] / np.sqrt(d), y


def varied_margins(rng, n):
    """Margins on the wrong side, inside the band, just either side of 1, and far beyond it."""
    return rng.permutation(np.resize([-1.5, 0.4, 2.5, 0.98, 1.02], n) * rng.uniform(0.99, 1.01, size=n))


# hinge_loss


@question("hinge_loss", points=3)
@pytest.mark.parametrize("n", [5, 18, 200])
def test_hinge(expect, rng, n):
    """Averages the losses of rows on every side of the margin."""
    y = labels(rng, n)
    expect.hinge_loss(y * varied_margins(rng, n) * rng.uniform(0.6, 1.4, size=n), y)


@question("hinge_loss", hint="Try a single row, rows that are all wrong, and rows that are all beyond the margin.")
def test_hinge_edges(expect, rng):
    """Handles one row, only errors, and no loss at all."""
    y, sizes = labels(rng, 6), rng.uniform(1.5, 40, size=6)
    expect.hinge_loss(-(y * sizes)[:1], y[:1])
    expect.hinge_loss(-y * sizes, y)
    expect.hinge_loss(y * sizes, y)


# svm_gradient


def with_margins(rng, margins, d):
    """Return X, y, w and C such that the rows have the given margins."""
    X, y = overlapping(rng, len(margins), d)
    w = rng.uniform(0.5, 1.5, size=d) * rng.choice([-1, 1], size=d)
    return X + np.outer(y * margins - X @ w, w) / (w @ w), y, w, rng.uniform(2, 9)


@question("svm_gradient", points=3)
@pytest.mark.parametrize(("n", "d"), [(22, 4), (5, 9), (7, 7)])
def test_gradient(expect, rng, n, d):
    """Finds the subgradient for tall, wide and square X."""
    expect.svm_gradient(*with_margins(rng, varied_margins(rng, n), d))


@question("svm_gradient", hint="Try one row, one feature, and rows that are all beyond the margin.")
def test_gradient_edges(expect, rng):
    """Handles one row, one feature and no loss at all."""
    expect.svm_gradient(*with_margins(rng, np.array([0.5]), 3))
    expect.svm_gradient(*with_margins(rng, varied_margins(rng, 6), 1))
    expect.svm_gradient(*with_margins(rng, rng.uniform(1.1, 3, size=4), 2))


# fit_svm


def clear_of_the_corner(draw, C, lr, n_iter):
    """Draw X and y until no margin comes near 1 on the way, so that every valid subgradient takes the same path."""
    while True:
        X, y = draw()
        w = np.zeros(X.shape[1])
        for _ in range(n_iter):
            margins = y * (X @ w)
            if np.abs(margins - 1).min() < 1e-4:
                break
            w += lr * (C * (y * (margins < 1)) @ X / len(X) - w)
        else:
            return X, y, C, lr, n_iter


@question("fit_svm", points=3)
@pytest.mark.parametrize(("n", "d", "C", "n_iter"), [(14, 3, 6.0, 2), (25, 5, 3.0, 12), (6, 11, 0.7, 7)])
def test_fit(expect, rng, n, d, C, n_iter):
    """Takes exactly n_iter steps from zero, for tall and wide X."""
    expect.fit_svm(*clear_of_the_corner(lambda: overlapping(rng, n, d), C, 0.15, n_iter))


@question("fit_svm", hint="Use lr as it is given, and do not stop early, however small the steps are.")
def test_fit_small_steps(expect, rng):
    """Takes hundreds of small steps."""
    expect.fit_svm(*clear_of_the_corner(lambda: overlapping(rng, 9, 2), 2.0, 0.0002, 400))
    # Steps of 5e-7, at which any test for convergence would stop.
    X, y = overlapping(rng, 9, 2)
    expect.fit_svm(X, y, 2.0, 5e-7 / np.linalg.norm(2.0 * y @ X / len(y)), 400)


@question("fit_svm", hint="Return the last w, even if an earlier one had a lower objective.")
def test_fit_tumours_with_long_steps(expect, rng, data):
    """Follows steps that overshoot, on a sample of the tumours."""
    X, y = tumours(data)

    def sample():
        rows = rng.choice(len(X), size=24, replace=False)
        return X[rows], y[rows]

    expect.fit_svm(*clear_of_the_corner(sample, 8.0, 0.3, 20))


# one_vs_rest_predict


def without_ties(X, W):
    """Keep the rows that have a clear winner."""
    scores = np.sort(X @ W.T, axis=1)
    return X[scores[:, -1] - scores[:, -2] > 0.01], W


def rivals(rng, n, d, classes):
    """Rows of W of unequal lengths, each of which wins some of X."""
    W = np.linalg.qr(rng.normal(size=(d, classes)))[0].T * rng.uniform(1, 2, size=(classes, 1))
    return without_ties(np.vstack([rng.normal(size=(n, d)), W]), W)


@question("one_vs_rest_predict", points=3)
@pytest.mark.parametrize(("n", "d", "classes"), [(30, 6, 4), (20, 3, 2), (40, 12, 12)])
def test_classes(expect, rng, n, d, classes):
    """Picks the highest score among few classes or many."""
    expect.one_vs_rest_predict(*rivals(rng, n, d, classes))


@question("one_vs_rest_predict", hint="The highest score wins even when it is negative. X may have just one row.")
def test_classes_unclaimed(expect, rng):
    """Handles rows that no class claims, and a single row."""
    W = rng.permutation(2 * np.eye(5) - rng.uniform(3, 3.5, size=(5, 5)))
    X = rng.permutation(5 * np.eye(5) + rng.uniform(0, 0.5, size=(5, 5)))
    expect.one_vs_rest_predict(X, W)
    expect.one_vs_rest_predict(X[:1], W)


# The kernels


@question("rbf_kernel", points=3)
@pytest.mark.parametrize(("n", "m", "d"), [(9, 4, 3), (3, 8, 12), (5, 5, 5)])
def test_rbf(expect, rng, n, m, d):
    """Compares two different sets of rows, of any sizes."""
    expect.rbf_kernel(*two_clouds(rng, n, m, d))


@question("rbf_kernel", hint="Equal rows have similarity 1. The result is a matrix even when A or B has one row.")
def test_rbf_edges(expect, rng):
    """Handles repeated rows, a single row and a single feature."""
    A, B, gamma = two_clouds(rng, 4, 3, 2)
    expect.rbf_kernel(A, np.vstack([B, A[:2]]), 5 * gamma)
    expect.rbf_kernel(*two_clouds(rng, 1, 6, 3))
    expect.rbf_kernel(*two_clouds(rng, 5, 2, 1))


@question("rbf_kernel_memory", points=2, needs="rbf_kernel", hint="The lengths of B's rows need no m x m product.")
def test_rbf_memory_with_many_rows_in_b(cost):
    """The memory is linear in m."""
    cost.rbf_kernel(two_clouds, n=3, m=(64, 256, 1024), d=2).memory_grows_at_most("n m + n d + m d")


@question("rbf_kernel_memory", points=2, needs="rbf_kernel", hint="A squared distance needs no d x d matrix.")
def test_rbf_memory_with_many_features(cost):
    """The memory is linear in d."""
    cost.rbf_kernel(two_clouds, n=3, m=2, d=(64, 256, 1024)).memory_grows_at_most("n m + n d + m d")


@question("polynomial_kernel", points=3)
@pytest.mark.parametrize(("n", "m", "d", "degree"), [(8, 5, 3, 3), (2, 7, 10, 4), (6, 6, 6, 5)])
def test_polynomial(expect, rng, n, m, d, degree):
    """Compares two different sets of rows, for odd and even degrees."""
    expect.polynomial_kernel(rng.normal(size=(n, d)), rng.normal(size=(m, d)), degree)


@question("polynomial_kernel", hint="Try degree 1, a single row and a single feature.")
def test_polynomial_edges(expect, rng):
    """Handles degree 1, a single row and a single feature."""
    for n, m, d, degree in [(4, 3, 2, 1), (1, 5, 3, 2), (3, 4, 1, 6)]:
        expect.polynomial_kernel(rng.normal(size=(n, d)), rng.normal(size=(m, d)), degree)


# fit_kernel_svm

KEEP_GOING = "Keep every alpha from 0 to C, and go on until the objective has really stopped rising."


def gaussian(X, gamma):
    return np.exp(-gamma * ((X[:, None] - X) ** 2).sum(axis=2))


@question("fit_kernel_svm", points=2, hint=KEEP_GOING)
@pytest.mark.parametrize(("n", "C"), [(30, 1.5), (20, 5.0)])
def test_dual_rbf(expect, rng, n, C):
    """Solves the dual for an RBF kernel on classes that overlap."""
    X, y = overlapping(rng, n, 3)
    expect.using(near_the_maximum).fit_kernel_svm(gaussian(X, 0.4), y, C)


@question(
    "fit_kernel_svm", hint="The diagonal of K need not be 1, and a step that suits one kernel may be too long here."
)
def test_dual_polynomial(expect, rng):
    """Solves the dual for a polynomial kernel, whose diagonal varies."""
    y = labels(rng, 24)
    angles, radii = rng.uniform(0, 2 * np.pi, size=24), np.where(y == 1, 0.7, 1.3) + rng.uniform(-0.4, 0.4, size=24)
    X = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    expect.using(near_the_maximum).fit_kernel_svm((X @ X.T + 1) ** 2, y, 0.4)


@question("fit_kernel_svm", hint="K may have no inverse, and the same row may appear with both labels.")
def test_dual_singular(expect, rng):
    """Solves the dual for a linear kernel with repeated and contradictory rows."""
    X, y = overlapping(rng, 16, 3)
    X, y = np.vstack([X, X[:3]]), np.append(y, y[:3] * [1, -1, -1])
    expect.using(near_the_maximum).fit_kernel_svm(X @ X.T, y, 0.5)
