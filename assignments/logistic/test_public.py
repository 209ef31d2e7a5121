"""Public tests for logistic regression. Each function starts with one that can be worked by hand."""

import numpy as np
from helpers import CLOSE, overconfident, standardised, with_bias

from autograder.testing import question

# The handout's worked example.
X = np.array([[1.0, -1], [1, 0], [1, 1], [1, 2]])
Y = np.array([0, 1, 1, 1])
W = np.array([0, np.log(3)])

X2 = with_bias([[2.0, -1], [0, 1], [-1, 3], [1, 1], [-2, 0]])
Y2 = np.array([1, 0, 1, 0, 0])
W2 = np.array([0.5, 1, -0.75])


@question("sigmoid")
def test_sigmoid_by_hand(expect):
    """Turns the handout's scores into 1/4, 1/2, 3/4 and 9/10."""
    expect.using(CLOSE).sigmoid(X @ W)


@question("sigmoid")
def test_sigmoid_tails(expect):
    """Approaches 0 on the left and 1 on the right."""
    expect.using(CLOSE).sigmoid(np.array([-20.0, -5, -1, 1, 5, 20]))


@question("get_nll_loss")
def test_loss_worked_example(expect):
    """Scores the handout's weights, and zero weights."""
    expect.using(CLOSE).get_nll_loss(X, Y, W)
    expect.using(CLOSE).get_nll_loss(X, Y, np.zeros(2))


@question("get_nll_loss")
def test_loss_with_errors(expect):
    """Scores a model that has a bias and gets some rows wrong."""
    expect.using(CLOSE).get_nll_loss(X2, Y2, W2)


@question("get_nll_loss_stability", needs="get_nll_loss", hint="Never form the probability, nor exp of a large number.")
def test_loss_extreme_scores(expect):
    """Charges 1000 for each confident mistake, and nothing for confident successes."""
    X = with_bias([1000.0, 1000, -1000, -1000])
    expect.using(CLOSE).get_nll_loss(X, np.array([1, 0, 1, 0]), np.array([0.0, 1]))


@question("nll_gradient")
def test_gradient_worked_example(expect):
    """Finds the gradient at the handout's weights, and at zero."""
    expect.using(CLOSE).nll_gradient(X, Y, W)
    expect.using(CLOSE).nll_gradient(X, Y, np.zeros(2))


@question("nll_gradient")
def test_gradient_two_features(expect):
    """Gives one derivative for the bias and one for each of two features."""
    expect.using(CLOSE).nll_gradient(X2, Y2, W2)


@question("nll_gradient_time", needs="nll_gradient", hint="Compute the scores once, and form no n x n matrix.")
def test_gradient_time_with_many_rows(cost):
    """The work is linear in n."""
    cost.using(CLOSE).nll_gradient(overconfident, d=3).grows_at_most("n d")


@question("fit_logistic")
def test_fit_worked_example(expect):
    """Follows the handout's example for two steps, for one, and for 250 tiny ones."""
    expect.using(CLOSE).fit_logistic(X, Y, 1.0, 0.25, 2)
    expect.using(CLOSE).fit_logistic(X, Y, 1.0, 0.25, 1)
    expect.using(CLOSE).fit_logistic(X, Y, 1.0, 4e-7, 250)


@question("fit_logistic")
def test_fit_exams(expect, data):
    """Takes 30 steps on 60 applicants, with a penalty and without."""
    X, y = standardised(data.array("exams")[:60])
    for lamb in (2.0, 0.0):
        expect.using(CLOSE).fit_logistic(X, y, lamb, 0.02, 30)


@question("decision_boundary")
def test_boundary_by_hand(expect):
    """Finds the handout's line, from its weights and from a multiple of them."""
    expect.using(CLOSE).decision_boundary(np.array([-6.0, 1, 2]))
    expect.using(CLOSE).decision_boundary(np.array([18.0, -3, -6]))


@question("decision_boundary")
def test_boundary_rising(expect):
    """Finds a rising line, and one through the origin."""
    expect.using(CLOSE).decision_boundary(np.array([2.0, 6, -4]))
    expect.using(CLOSE).decision_boundary(np.array([0.0, -3, 1]))
