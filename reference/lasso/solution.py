"""The lasso by iterative soft-thresholding."""

import numpy as np


def soft_threshold(x, alpha):
    """Return x with each entry moved towards 0 by alpha, stopping at 0.

    x is a flat array and alpha >= 0 is a number. The result has the shape of x.
    """
    return np.sign(x) * np.maximum(np.abs(x) - alpha, 0)


def hard_threshold(x, alpha):
    """Return x with 0 in place of each entry whose magnitude is alpha or less.

    x is a flat array and alpha >= 0 is a number. The result has the shape of x.
    """
    return np.where(np.abs(x) > alpha, x, 0.0)


def lasso_objective(beta, lamb, X, t):
    """Return the sum of squared residuals plus lamb times the L1 norm of beta.

    beta has shape (d,), X (n, d) and t (n,). There is no 1/n, no 1/2 and no intercept.
    """
    residual = X @ beta - t
    return residual @ residual + lamb * np.abs(beta).sum()


def max_step(X):
    """Return 1 / (2 sigma^2), where sigma is the largest singular value of X.

    X has shape (n, d), and either of n and d may be the larger.
    """
    sigma = np.linalg.norm(X, ord=2)
    return 1 / (2 * sigma**2)


def ISTA(beta_init, lamb, eta, X, t, n_iter=1000):
    """Return the weights after exactly n_iter ISTA updates from beta_init.

    lamb is the penalty and eta the step size. beta_init and the result have shape (d,), X has
    shape (n, d) and t (n,). Aim for O(nd) time an update, even when d is far above n.
    """
    beta = beta_init
    for _ in range(n_iter):
        gradient = 2 * (X.T @ (X @ beta - t))  # two matrix-vector products, and no d x d matrix
        beta = soft_threshold(beta - eta * gradient, lamb * eta)
    return beta


def irrelevant_features(X, t, count):
    """Return the indices, in increasing order, of the count columns of X that play no part in t.

    X has shape (n, d), with independent columns of mean 0 and variance 1, and 1 <= count < d.
    t is a weighted sum of the other columns, with weights far from 0, plus a little noise.
    """
    lamb = np.sqrt(len(X))  # the noise pulls on a weight in proportion to sqrt(n), and a real feature to n
    beta = ISTA(np.zeros(X.shape[1]), lamb, max_step(X), X, t)
    return np.sort(np.argsort(np.abs(beta))[:count])
