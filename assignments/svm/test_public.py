"""Public tests for support vector machines. Each function starts with one that can be worked by hand."""

import numpy as np
from helpers import near_the_maximum, tumours, two_clouds

from autograder.testing import question

# The handout's worked examples.
X = np.array([[2.0, 1], [1, -1], [-2, 3], [0, -3]])
Y = np.array([1, -1, -1, -1])
W = np.array([1, 0.5])
A = np.array([[0.0, 0], [1, 2]])
B = np.array([[1.0, 0], [1, 2], [-1, -1]])
K = np.array([[2.0, 1, 0], [1, 2, 1], [0, 1, 2]])


@question("hinge_loss")
def test_hinge_worked_example(expect):
    """Averages the handout's four losses."""
    expect.hinge_loss(X @ W, Y)


@question("hinge_loss")
def test_hinge_corner(expect):
    """Charges 1 for a score of 0, and nothing from a margin of 1 upwards."""
    expect.hinge_loss(np.zeros(3), np.array([1, -1, 1]))
    expect.hinge_loss(np.array([1.0, -1, 7]), np.array([1, -1, 1]))


@question("svm_gradient")
def test_gradient_worked_example(expect):
    """Finds the handout's subgradient."""
    expect.svm_gradient(X, Y, W, 2.0)


@question("svm_gradient")
def test_gradient_all_or_none(expect):
    """Handles every row falling short of the margin, and none."""
    expect.svm_gradient(X, Y, np.zeros(2), 3.0)
    expect.svm_gradient(X[[0, 3]], Y[[0, 3]], W, 3.0)


@question("fit_svm")
def test_fit_worked_example(expect):
    """Follows the handout's example for three steps, then two, then one, and for 100 tiny ones."""
    for n_iter in (3, 2, 1):
        expect.fit_svm(X, Y, 2.0, 0.2, n_iter)
    expect.fit_svm(X, Y, 2.0, 4e-7, 100)


@question("fit_svm")
def test_fit_tumours(expect, data):
    """Takes 15 steps on 57 tumours."""
    X, y = tumours(data)
    expect.fit_svm(X[::10], y[::10], 5.0, 0.02, 15)


@question("one_vs_rest_predict")
def test_classes_worked_example(expect):
    """Picks the highest of three scores for the handout's four rows."""
    expect.one_vs_rest_predict(np.array([[2.0, 3], [3, -4], [-3, 1], [-1, -2]]), np.array([[1.0, 0], [0, 1], [-1, -1]]))


@question("one_vs_rest_predict")
def test_classes_all_negative(expect):
    """Picks the highest score even when no class claims the row."""
    expect.one_vs_rest_predict(np.array([[1.0, 4], [4, 1], [1, 1]]), np.array([[-5.0, 0], [0, -5], [-2, -2], [-9, -9]]))


@question("rbf_kernel")
def test_rbf_worked_example(expect):
    """Gives the handout's 2 x 3 matrix."""
    expect.rbf_kernel(A, B, np.log(2))


@question("rbf_kernel")
def test_rbf_with_itself(expect):
    """Gives a symmetric matrix with ones on its diagonal when A is B."""
    expect.rbf_kernel(X, X, 0.1)


@question("rbf_kernel_memory", needs="rbf_kernel", hint="Expand the square, or take one row or one feature at a time.")
def test_rbf_memory(cost):
    """The memory does not grow as n x m x d."""
    measured = cost.rbf_kernel(two_clouds, n=(64, 256, 1024), m=(3, 12, 48), d=(2, 8, 32))
    measured.memory_grows_at_most("n m + n d + m d")


@question("rbf_kernel_memory", needs="rbf_kernel", hint="The squared lengths of A's rows need no n x n product.")
def test_rbf_memory_with_many_rows_in_a(cost):
    """The memory is linear in n."""
    cost.rbf_kernel(two_clouds, n=(64, 256, 1024), m=3, d=2).memory_grows_at_most("n m + n d + m d")


@question("polynomial_kernel")
def test_polynomial_worked_example(expect):
    """Gives the handout's 2 x 3 matrix."""
    expect.polynomial_kernel(A, B, 2)


@question("polynomial_kernel")
def test_polynomial_odd_degrees(expect):
    """Keeps the negative entries of an odd degree."""
    expect.polynomial_kernel(X, B, 3)
    expect.polynomial_kernel(X, B, 1)


@question("fit_kernel_svm")
def test_dual_worked_example(expect):
    """Solves the handout's example for each of its three values of C."""
    for C in (5.0, 1.5, 1.0):
        expect.using(near_the_maximum).fit_kernel_svm(K, np.array([1, -1, 1]), C)


@question("fit_kernel_svm", hint="Some alphas end at 0, some at C, and the rest take many steps to settle.")
def test_dual_tumours(expect, data):
    """Solves the dual for 29 tumours with a linear kernel."""
    X, y = tumours(data)
    X, y = X[::20], y[::20]
    expect.using(near_the_maximum).fit_kernel_svm(X @ X.T / 30, y, 1.0)
