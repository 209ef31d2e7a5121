"""Support vector machines: linear by subgradient descent, and with kernels through the dual."""

import numpy as np
from scipy.spatial.distance import cdist


def hinge_loss(scores, y):
    """Return the mean hinge loss of the scores.

    scores and y have shape (n,), and y holds -1 or +1.
    """
    return np.maximum(1 - y * scores, 0).mean()


def svm_gradient(X, y, w, C):
    """Return a subgradient at w of |w|^2 / 2 plus C times the mean hinge loss of X @ w.

    X has shape (n, d), y has shape (n,) and holds -1 or +1, and w and the result have shape (d,).
    There is no intercept. A row whose margin is exactly 1 may count or not.
    """
    short = y * (X @ w) < 1
    return w - C * (y[short] @ X[short]) / len(X)


def fit_svm(X, y, C, lr, n_iter):
    """Return w after exactly n_iter subgradient steps of size lr, starting from zero.

    X, y and C are as in svm_gradient, and n_iter >= 1. The result has shape (d,).
    """
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        w = w - lr * svm_gradient(X, y, w, C)
    return w


def one_vs_rest_predict(X, W):
    """Return, for each row of X, the index of the row of W that gives it the highest score.

    X has shape (n, d) and W (classes, d). The result has shape (n,). Break ties as you like.
    """
    return np.argmax(X @ W.T, axis=1)


def rbf_kernel(A, B, gamma):
    """Return the matrix of exp(-gamma |a - b|^2) for each row a of A and each row b of B.

    A has shape (n, d), B (m, d) and the result (n, m). Aim for O(nm + nd + md) memory: form no
    n x m x d array, and no n x n, m x m or d x d matrix.
    """
    return np.exp(-gamma * cdist(A, B, "sqeuclidean"))


def polynomial_kernel(A, B, degree):
    """Return the matrix of (a . b + 1)^degree for each row a of A and each row b of B.

    A has shape (n, d), B (m, d) and the result (n, m). degree is a positive integer.
    """
    return (A @ B.T + 1) ** degree


def fit_kernel_svm(K, y, C):
    """Return alpha, each entry from 0 to C, whose dual objective is within 1% of the maximum.

    K is an (n, n) kernel matrix with a positive diagonal. y has shape (n,) and holds -1 or +1.
    The result has shape (n,). There is no intercept, so no constraint ties the entries together.
    """
    Q = np.where(y[:, None] == y, K, -K)  # y_i y_j K_ij
    alpha = np.zeros(len(y))
    while True:
        for i, row in enumerate(Q):  # along one coordinate, the dual is a parabola
            peak = alpha[i] + (1 - row @ alpha) / row[i]
            alpha[i] = min(max(peak, 0), C)

        # The maximum lies between the dual and the primal objective, so a small gap proves that we are close.
        margins = Q @ alpha
        half_square = alpha @ margins / 2
        dual = alpha.sum() - half_square
        primal = half_square + C * np.maximum(1 - margins, 0).sum()
        if np.isclose(dual, primal, rtol=1e-3):
            return alpha
