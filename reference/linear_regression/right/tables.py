"""pandas, centring in place of a column of ones, and a gradient by central differences."""

import numpy as np
import pandas as pd
import scipy.linalg


def normal_equation(X, y):
    w = scipy.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    return pd.Series([y.mean() - X.mean(axis=0) @ w, *w], index=["intercept", *range(len(w))])


def mse_gradient(X, y, w, b):
    def error(theta):
        return np.mean((X @ theta[:-1] + theta[-1] - y) ** 2)

    theta = np.append(w, b)
    slopes = [(error(theta + step) - error(theta - step)) / 0.02 for step in 0.01 * np.eye(len(theta))]
    return pd.Series(slopes[:-1]), slopes[-1]


def gradient_descent(X, y, lr, n_iter):
    w, b = np.zeros(X.shape[1]), 0
    for _ in range(n_iter):
        dw, db = mse_gradient(X, y, w, b)
        w, b = w - lr * dw.to_numpy(), b - lr * db
    return pd.Series(w), b


def polynomial_features(X, degree):
    columns = {"": np.ones(len(X))}
    for _ in range(degree):
        for name, values in list(columns.items()):
            for j, feature in enumerate(X.T):
                columns["".join(sorted(name + chr(ord("a") + j)))] = values * feature
    return pd.DataFrame(columns).iloc[:, ::-1]


def bias_variance(predictions, truth):
    table = pd.DataFrame(predictions)
    return (table.mean() - truth).pow(2).mean(), table.var(ddof=0).mean()
