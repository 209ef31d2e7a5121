"""pandas, distances in blocks of rows, and random coordinates on a kernel with a floor."""

import numpy as np
import pandas as pd


def hinge_loss(scores, y):
    return (1 - pd.Series(scores) * y).clip(lower=0).mean()


def svm_gradient(X, y, w, C):
    return w - C * pd.DataFrame(X).mul(y * np.heaviside(1 - y * X.dot(w), 0.5), axis=0).mean()


def fit_svm(X, y, C, lr, n_iter):
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        w = (1 - lr) * w + lr * C * np.where(y * X.dot(w) < 1 + 1e-6, y, 0) @ X / len(y)
    return pd.Series(w)


def one_vs_rest_predict(X, W):
    return pd.DataFrame(X.dot(W.T)).idxmax(axis=1)


def rbf_kernel(A, B, gamma):
    blocks = [np.linalg.norm(A[start : start + 256, None] - B, axis=2) for start in range(0, len(A), 256)]
    return pd.DataFrame(np.exp(-gamma * np.vstack(blocks) ** 2))


def polynomial_kernel(A, B, degree):
    return pd.DataFrame(A).dot(B.T).add(1).pow(degree)


def fit_kernel_svm(K, y, C):
    K, signed = K + 1e-6 * np.eye(len(y)), np.zeros(len(y))
    for i in np.random.default_rng(0).integers(len(y), size=200 * len(y)):
        signed[i] = y[i] * min(C, max(1e-8, y[i] * (signed[i] + (y[i] - K[i] @ signed) / K[i, i])))
    return pd.Series(signed).abs()
