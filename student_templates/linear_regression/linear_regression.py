"""Linear regression

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def normal_equation(X, y):
    """Return the d + 1 least-squares coefficients, intercept first.

    X has shape (n, d) and no column of ones. y has shape (n,). The solution is unique.
    """
    raise NotImplementedError


def mse_gradient(X, y, w, b):
    """Return (dw, db), the gradient of the mean squared error at weights w and intercept b.

    X has shape (n, d) and y (n,). w and dw have shape (d,); b and db are numbers. There is no
    factor of 1/2 in the error. Form no n x n array.
    """
    raise NotImplementedError


def gradient_descent(X, y, lr, n_iter):
    """Return (w, b) after exactly n_iter steps of size lr on the mean squared error.

    X has shape (n, d), y has shape (n,) and n_iter >= 1. Both w and b start at zero.
    """
    raise NotImplementedError


def polynomial_features(X, degree):
    """Return a matrix with one column for each monomial of total degree 0 to degree, in any order.

    X has shape (n, d) and degree >= 1. The result has shape (n, C(d + degree, degree)).
    """
    raise NotImplementedError


def bias_variance(predictions, truth):
    """Return (squared bias, variance) of a collection of models, each averaged over the points.

    predictions has shape (models, points) and truth (points,). The variance divides by the number
    of models (ddof 0).
    """
    raise NotImplementedError


# Answer (step_size):
# Write your answer here.

# Answer (choosing_the_degree):
# Write your answer here.
