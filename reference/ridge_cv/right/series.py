"""The penalty as extra rows, pandas Series out, and a pipeline that shrinks far more than it needs to."""

import numpy as np
import pandas as pd
from scipy.linalg import lstsq, qr


def padded(X, y, alpha):
    n, d = X.shape
    return np.block([[X, np.ones((n, 1))], [np.sqrt(alpha) * np.identity(d), np.zeros((d, 1))]]), np.r_[y, np.zeros(d)]


def ridge_fit(X, y, alpha):
    weights = pd.Series(lstsq(*padded(X, y, alpha))[0])
    return weights.iloc[:-1], weights.iloc[-1]


def loo_mse(X, y, alpha):
    Q = pd.DataFrame(qr(padded(X, y, alpha)[0], mode="economic")[0]).head(len(y))
    return (y - Q.dot(Q.T.dot(y))).div(1 - Q.pow(2).sum(axis=1)).pow(2).mean()


def ridge_cv(X, y, alphas):
    return pd.Series({alpha: loo_mse(X, y, alpha) for alpha in alphas}).idxmin()


def r2_score(y, y_pred):
    return 1 - pd.Series(y - y_pred).pow(2).sum() / (pd.Series(y).var() * (len(y) - 1))


def ridge_pipeline(train, test, target):
    y = train.pop(target)
    mean, spread = train.mean(), train.std() + 1e-6
    coef, intercept = ridge_fit(((train - mean) / spread).to_numpy(), y.to_numpy(), len(y) / 2)
    return ((test - mean) / spread).dot(coef.to_numpy()) + intercept
