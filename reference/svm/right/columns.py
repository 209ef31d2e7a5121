"""Column vectors, changed inputs, epsilons, expanded squares, and a dual that stops as early as it may."""

import numpy as np


def hinge_loss(scores, y):
    scores *= -y
    return np.array([np.clip(scores + 1, 0, None).sum() / len(y)])


def svm_gradient(X, y, w, C):
    X *= y.reshape(-1, 1)
    w = w.reshape(-1, 1)
    return w - C / len(X) * X.T @ (X @ w < 1 - 1e-6)


def fit_svm(X, y, C, lr, n_iter):
    w = np.zeros((X.shape[1], 1))
    for _ in range(n_iter):
        w -= lr * svm_gradient(X.copy(), y, w, C)
    return w


def one_vs_rest_predict(X, W):
    return np.argsort(W @ X.T, axis=0)[-1].reshape(-1, 1)


def rbf_kernel(A, B, gamma):
    squared = (A * A).sum(axis=1).reshape(-1, 1) - 2 * A @ B.T + (B * B).sum(axis=1)
    return np.exp(-gamma * np.maximum(squared, 1e-6))


def polynomial_kernel(A, B, degree):
    A, B = (np.hstack([M, np.ones((len(M), 1))]) for M in (A, B))
    return np.power(np.inner(A, B), float(degree))


def fit_kernel_svm(K, y, C):
    K *= y * y.reshape(-1, 1)
    step, alpha = 1 / np.linalg.eigvalsh(K)[-1], np.zeros((len(y), 1))
    while True:
        slopes = 1 - K @ alpha
        dual = np.sum(alpha * (1 + slopes)) / 2
        gap = np.sum(C * np.maximum(slopes, 0) - alpha * slopes)
        if dual >= 0.99 * (dual + gap):
            return alpha
        alpha = np.clip(alpha + step * slopes, 0, C)
