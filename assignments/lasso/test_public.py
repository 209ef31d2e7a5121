"""Public tests for the lasso. Most questions start with one that can be worked by hand."""

import numpy as np
from helpers import SAME_STEP, diabetes, ista_inputs, sparse_model

from autograder.testing import question

# The handout's worked example.
X = np.array([[1.0, 0], [0, 2], [1, 0]])
T = np.array([4.0, 0.25, 2])


@question("soft_threshold")
def test_soft_by_hand(expect):
    """Shrinks entries of both signs, inside and outside the threshold."""
    expect.soft_threshold(np.array([-3, -1, -0.5, 0, 0.25, 1, 2.5]), 1.0)


@question("soft_threshold")
def test_soft_other_thresholds(expect):
    """Works for other lengths and thresholds, 0 included."""
    expect.soft_threshold(np.array([0.1, -4, 0.75]), 0.5)
    expect.soft_threshold(np.array([2.0, -7]), 0.0)


@question("hard_threshold")
def test_hard_by_hand(expect):
    """Zeroes small entries and leaves the large ones alone."""
    expect.hard_threshold(np.array([-3, -0.5, 0, 0.25, 2.5]), 1.0)


@question("hard_threshold")
def test_hard_at_threshold(expect):
    """Zeroes an entry whose magnitude equals the threshold."""
    expect.hard_threshold(np.array([-2.5, -2, 2, 2.5]), 2.0)


@question("lasso_objective")
def test_objective_worked_example(expect):
    """Scores the handout's first iterate, and weights with a negative entry."""
    expect.lasso_objective(np.array([1.25, 0]), 2.0, X, T)
    expect.lasso_objective(np.array([3.0, -1]), 2.0, X, T)


@question("lasso_objective", hint="The error has one term for each row of X, and the penalty one for each weight.")
def test_objective_wide(expect):
    """Scores a model with more features than rows."""
    expect.lasso_objective(np.array([1.0, -2, 0.5]), 0.5, np.array([[1.0, 2, 4], [0, -1, 2]]), np.array([2.0, 1]))


@question("max_step")
def test_step_worked_example(expect):
    """Finds the handout's step, and that of a matrix three times as large."""
    expect.using(SAME_STEP).max_step(X)
    expect.using(SAME_STEP).max_step(3 * X)


@question("max_step", hint="Singular values are neither the entries of X nor its eigenvalues.")
def test_step_other_shapes(expect):
    """Works for a square matrix and a wide one."""
    expect.using(SAME_STEP).max_step(np.array([[3.0, 0], [4, 5]]))
    expect.using(SAME_STEP).max_step(np.array([[2.0, 1, 0], [1, 2, 0]]))


@question("ISTA")
def test_ista_worked_example(expect):
    """Follows the handout's example for one, two and three updates, and for 100 tiny ones."""
    for n_iter in (1, 2, 3):
        expect.ISTA(np.zeros(2), 2.0, 0.125, X, T, n_iter)
    expect.ISTA(np.zeros(2), 2.0, 5e-8, X, T, 100)


@question("ISTA")
def test_ista_from_elsewhere(expect):
    """Starts from beta_init, and makes 1,000 updates by default."""
    expect.ISTA(np.array([-4.0, 3]), 2.0, 0.05, X, T, 2)
    expect.ISTA(np.array([-4.0, 3]), 2.0, 0.0002, X, T)


@question("ISTA")
def test_ista_diabetes(expect, data):
    """Makes 20 updates on the diabetes data."""
    expect.ISTA(np.zeros(10), 4000.0, 0.00025, *diabetes(data), 20)


@question("irrelevant_features")
def test_irrelevant_one(expect, rng):
    """Finds the one unused feature when t = 3 x0 - 2 x2 + x3."""
    expect.irrelevant_features(*sparse_model(rng, 24, [3, 0, -2, 1]), 1)


@question("irrelevant_features")
def test_irrelevant_several(expect, rng):
    """Finds five unused features among nine, in increasing order."""
    expect.irrelevant_features(*sparse_model(rng, 40, [0, -4, 0, 0, 1, 2.5, 0, -1, 0]), 5)


@question("ISTA_time", needs="ISTA", hint="Multiply X by a vector, then its transpose by the result: no d x d matrix.")
def test_ista_time_with_many_features(cost):
    """The work is linear in d when d is far above n."""
    cost.ISTA(ista_inputs, n=4).grows_at_most("n d")
