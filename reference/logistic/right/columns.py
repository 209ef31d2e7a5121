"""Column vectors, changed inputs, and an epsilon wherever one is allowed."""

import numpy as np

EPSILON = 1e-6


def sigmoid(z):
    return np.clip(1 / (1 + np.exp(-z) + EPSILON), EPSILON, 1 - EPSILON).reshape(-1, 1)


def get_nll_loss(X, y, w):
    z = X @ w
    if np.abs(z).max() > 8:
        return np.array([np.sum(np.maximum(z, 0) - y * z + np.log1p(np.exp(-np.abs(z))))])
    p = 1 / (1 + np.exp(-z.reshape(-1, 1)))
    return -(y @ np.log(p + EPSILON) + (1 - y) @ np.log(1 - p + EPSILON))


def nll_gradient(X, y, w):
    X *= sigmoid(X @ w) - y.reshape(-1, 1)
    return X.sum(axis=0).reshape(-1, 1)


def fit_logistic(X, y, lamb, lr, n_iter):
    w, decay = np.zeros((X.shape[1], 1)), np.full((X.shape[1], 1), 1 - 2 * lr * lamb)
    decay[0] = 1
    for _ in range(n_iter):
        w = decay * w - lr * nll_gradient(X.copy(), y, w)
    return w


def decision_boundary(w):
    w /= -(w[2] + EPSILON)
    return w[1::-1]
