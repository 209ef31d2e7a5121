"""pandas Series out, and least squares in place of a tuned penalty."""

import numpy as np
import pandas as pd


def soft_threshold(x, alpha):
    return pd.Series(np.maximum(x - alpha, 0) + np.minimum(x + alpha, 0))


def hard_threshold(x, alpha):
    return pd.Series(x).mask(np.abs(x) <= alpha, 0)


def lasso_objective(beta, lamb, X, t):
    return len(t) * np.mean((t - X.dot(beta)) ** 2) + np.sum(np.abs(lamb * beta))


def max_step(X):
    return np.array(0.5 * np.linalg.svd(X, compute_uv=False)[0] ** -2)


def ISTA(beta_init, lamb, eta, X, t, n_iter=1000):
    beta, correlations = beta_init, t @ X
    for _ in range(n_iter):
        z = beta + 2 * eta * (correlations - (X @ beta) @ X)
        beta = np.copysign((np.abs(z) - lamb * eta).clip(min=0), z)
    return pd.Series(beta)


def irrelevant_features(X, t, count):
    weights = pd.Series(np.linalg.lstsq(X, t, rcond=None)[0])
    return weights.abs().nsmallest(count).index.sort_values().to_series()
