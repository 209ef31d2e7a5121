"""Column vectors, eigenvalues, an epsilon, and a search for the penalty."""

import numpy as np
import scipy.linalg


def soft_threshold(x, alpha):
    x -= np.clip(x, -alpha, alpha)
    return x.reshape(-1, 1)


def hard_threshold(x, alpha):
    return (x * (np.abs(x) > alpha)).reshape(-1, 1)  # negative entries leave a negative zero


def lasso_objective(beta, lamb, X, t):
    t -= X @ beta
    return np.array([np.linalg.norm(t) ** 2 + lamb * np.linalg.norm(beta, 1)])


def max_step(X):
    gram = X @ X.T if len(X) < X.shape[1] else X.T @ X
    return 1 / (2 * scipy.linalg.eigvalsh(gram)[-1] + 1e-6)


def ISTA(beta_init, lamb, eta, X, t, n_iter=1000):
    beta, t = beta_init.reshape(-1, 1), t.reshape(-1, 1)
    for _ in range(n_iter):
        beta -= 2 * eta * ((X @ beta - t).T @ X).T
        beta = soft_threshold(beta, eta * lamb)
    return beta


def irrelevant_features(X, t, count):
    lamb, eta = 0.01, max_step(X)
    while True:
        zeros = np.flatnonzero(ISTA(np.zeros(X.shape[1]), lamb, eta, X, t, 200) == 0)
        if len(zeros) >= count:
            return zeros.reshape(-1, 1)
        lamb *= 2
