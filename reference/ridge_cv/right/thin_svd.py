"""The thin SVD, columns out, inputs changed in place, and scikit-learn in a helper of the pipeline."""

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler


def ridge_fit(X, y, alpha):
    means = X.mean(axis=0)
    X -= means
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    coef = Vt.T @ (s / (s**2 + alpha) * (U.T @ y))[:, None]
    return coef, y.mean() - means @ coef


def loo_mse(X, y, alpha):
    X -= X.mean(axis=0)
    y -= y.mean()
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    kept = s**2 / (s**2 + alpha)
    errors = (y - U @ (kept * (y @ U))) / np.maximum(1 - 1 / len(y) - U**2 @ kept, 1e-6)
    return np.array([errors @ errors / len(y)])


def ridge_cv(X, y, alphas):
    alphas.sort()
    return alphas[np.argmin([loo_mse(X, y, alpha) for alpha in alphas], axis=0)]


def r2_score(y, y_pred):
    y_pred -= y
    return 1 - (np.linalg.norm(y_pred) / np.linalg.norm(y - y.mean())) ** 2


def fitted_model(X, y):
    return make_pipeline(MinMaxScaler(), RidgeCV()).fit(X, y)


def ridge_pipeline(train, test, target):
    return fitted_model(train.drop(target, axis=1), train[[target]]).predict(test).reshape(-1, 1)
