"""Labels recoded as -1 and +1, scipy.special, and pandas Series out."""

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit


def sigmoid(z):
    return pd.Series((1 + np.tanh(z / 2)) / 2)


def get_nll_loss(X, y, w):
    return -pd.Series(log_expit((2 * y - 1) * X.dot(w))).sum()


def nll_gradient(X, y, w):
    signs = 2 * y - 1
    return -pd.DataFrame(X).mul(signs * expit(-signs * X.dot(w)), axis=0).sum()


def fit_logistic(X, y, lamb, lr, n_iter):
    signed, w = X * np.where(y == 1, 1, -1)[:, None], np.zeros(X.shape[1])
    for _ in range(n_iter):
        w += lr * (expit(-signed @ w) @ signed - 2 * lamb * np.r_[0, w[1:]])
    return pd.Series(w)


def decision_boundary(w):
    return pd.Series({"slope": -w[1], "intercept": -w[0]}) / w[2]
