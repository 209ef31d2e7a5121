"""Public tests for linear regression. Each function starts with one that can be worked by hand."""

import numpy as np
from helpers import SAME_COLUMNS, SAME_FIT, diabetes, gradient_inputs

from autograder.testing import question

# The handout's worked example, and a table with two features.
X = np.array([[0.0], [1], [2], [3]])
Y = np.array([1.0, 3, 2, 6])
X2 = np.array([[1.0, 0], [2, 1], [0, -1], [3, 4], [-1, 2]])
Y2 = np.array([5.0, 6, 4, 4, -1])


@question("normal_equation")
def test_fit_worked_example(expect):
    """Fits the handout's line, intercept first."""
    expect.using(SAME_FIT).normal_equation(X, Y)


@question("normal_equation")
def test_fit_several_features(expect, data):
    """Fits two features, then the ten of the diabetes data."""
    expect.using(SAME_FIT).normal_equation(X2, Y2)
    expect.using(SAME_FIT).normal_equation(*diabetes(data))


@question("mse_gradient")
def test_gradient_worked_example(expect):
    """Finds the handout's first two gradients."""
    expect.mse_gradient(X, Y, np.array([0.0]), 0.0)
    expect.mse_gradient(X, Y, np.array([1.25]), 0.6)


@question("mse_gradient")
def test_gradient_two_features(expect):
    """Gives one derivative for each of two weights, and one for the intercept."""
    expect.mse_gradient(X2, Y2, np.array([1.0, -2]), 0.5)


@question("mse_gradient_memory", needs="mse_gradient", hint="Print each array's shape: (n, 1) minus (n,) is (n, n).")
def test_gradient_memory(cost):
    """The memory is linear in the number of rows."""
    cost.mse_gradient(gradient_inputs, d=3).memory_grows_at_most("n d")


@question("gradient_descent")
def test_descent_worked_example(expect):
    """Follows the handout's example for one, two and three steps, and for 100 tiny ones."""
    for n_iter in (1, 2, 3):
        expect.gradient_descent(X, Y, 0.1, n_iter)
    expect.gradient_descent(X, Y, 5e-8, 100)


@question("gradient_descent")
def test_descent_diabetes(expect, data):
    """Takes 20 steps on the diabetes data."""
    expect.gradient_descent(*diabetes(data), 0.05, 20)


@question("polynomial_features")
def test_monomials_worked_example(expect):
    """Gives the six monomials of two features up to degree 2."""
    expect.using(SAME_COLUMNS).polynomial_features(np.array([[2.0, 3], [-1, 5]]), 2)


@question("polynomial_features")
def test_monomials_cubic(expect):
    """Gives the cubic monomials of one feature, and of three."""
    expect.using(SAME_COLUMNS).polynomial_features(np.array([[2.0], [-3], [0.5]]), 3)
    expect.using(SAME_COLUMNS).polynomial_features(np.array([[2.0, 3, 5], [1, -1, 0]]), 3)


@question("bias_variance")
def test_split_worked_example(expect):
    """Splits the error of the handout's two models."""
    expect.bias_variance(np.array([[1.0, 2, 6], [3, 2, 2]]), np.array([1.0, 5, 4]))


@question("bias_variance")
def test_split_extremes(expect):
    """Models that agree have no variance, and models that are right on average have no bias."""
    expect.bias_variance(np.array([[1.0, 5], [1, 5], [1, 5]]), np.array([2.0, 2]))
    expect.bias_variance(np.array([[1.0, 5], [2, 2], [3, -1]]), np.array([2.0, 2]))
