"""Linear regression, in closed form and by gradient descent."""

from itertools import combinations_with_replacement

import numpy as np


def normal_equation(X, y):
    """Return the d + 1 least-squares coefficients, intercept first.

    X has shape (n, d) and no column of ones. y has shape (n,). The solution is unique.
    """
    design = np.column_stack([np.ones(len(X)), X])
    return np.linalg.solve(design.T @ design, design.T @ y)


def mse_gradient(X, y, w, b):
    """Return (dw, db), the gradient of the mean squared error at weights w and intercept b.

    X has shape (n, d) and y (n,). w and dw have shape (d,); b and db are numbers. There is no
    factor of 1/2 in the error. Form no n x n array.
    """
    residual = X @ w + b - y
    return 2 * (X.T @ residual) / len(X), 2 * residual.mean()


def gradient_descent(X, y, lr, n_iter):
    """Return (w, b) after exactly n_iter steps of size lr on the mean squared error.

    X has shape (n, d), y has shape (n,) and n_iter >= 1. Both w and b start at zero.
    """
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(n_iter):
        dw, db = mse_gradient(X, y, w, b)
        w, b = w - lr * dw, b - lr * db
    return w, b


def polynomial_features(X, degree):
    """Return a matrix with one column for each monomial of total degree 0 to degree, in any order.

    X has shape (n, d) and degree >= 1. The result has shape (n, C(d + degree, degree)).
    """
    # A monomial is a choice of columns, with repeats: (0, 0, 2) is x0^2 x2, and () is the constant.
    monomials = []
    for size in range(degree + 1):
        monomials += combinations_with_replacement(range(X.shape[1]), size)
    return np.column_stack([X[:, columns].prod(axis=1) for columns in monomials])


def bias_variance(predictions, truth):
    """Return (squared bias, variance) of a collection of models, each averaged over the points.

    predictions has shape (models, points) and truth (points,). The variance divides by the number
    of models (ddof 0).
    """
    bias = predictions.mean(axis=0) - truth
    return np.mean(bias**2), predictions.var(axis=0).mean()
