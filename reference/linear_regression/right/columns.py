"""Column vectors, an inverse with a floor, a table of exponents, and changed inputs."""

from itertools import product

import numpy as np


def with_ones(X):
    return np.hstack([np.ones((len(X), 1)), X])


def normal_equation(X, y):
    A = with_ones(X)
    return np.linalg.inv(A.T @ A + 1e-6 * np.eye(A.shape[1])) @ A.T @ y.reshape(-1, 1)


def mse_gradient(X, y, w, b):
    y -= X @ w + b
    gradient = -2 / len(y) * with_ones(X).T @ y.reshape(-1, 1)
    return gradient[1:], gradient[0]


def gradient_descent(X, y, lr, n_iter):
    A, y = with_ones(X), y.reshape(-1, 1)
    theta = np.zeros((A.shape[1], 1))
    for _ in range(n_iter):
        theta += 2 * lr / len(y) * A.T @ (y - A @ theta)
    return theta[1:], theta[0]


def polynomial_features(X, degree):
    exponents = np.array([powers for powers in product(range(degree + 1), repeat=X.shape[1]) if sum(powers) <= degree])
    return (X[:, None, :] ** exponents).prod(axis=2)


def bias_variance(predictions, truth):
    predictions -= truth
    squared_bias = np.mean(predictions.mean(axis=0) ** 2)
    return np.array([squared_bias, np.mean(predictions**2) - squared_bias])
