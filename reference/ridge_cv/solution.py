"""Ridge regression and leave-one-out validation."""

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def _smoother(X, alpha):
    """The (d, n) matrix that turns targets into ridge weights."""
    centred = X - X.mean(axis=0)
    return np.linalg.solve(centred.T @ centred + alpha * np.eye(X.shape[1]), centred.T)


def ridge_fit(X, y, alpha):
    """Return (coef, intercept) that minimise ||y - X coef - intercept||^2 + alpha ||coef||^2.

    X has shape (n, d), without a column of ones, y has shape (n,), and alpha >= 0. coef has
    shape (d,). The intercept is a number, and is not penalised.
    """
    coef = _smoother(X, alpha) @ y
    return coef, np.mean(y - X @ coef)


def loo_mse(X, y, alpha):
    """Return the mean squared error of predicting each row by ridge_fit on all the other rows.

    X has shape (n, d) and y (n,). Aim for O(n d^2) time, and form no n x n matrix.
    """
    coef, intercept = ridge_fit(X, y, alpha)
    leverages = 1 / len(y) + np.einsum("ij,ji->i", X - X.mean(axis=0), _smoother(X, alpha))
    return np.mean(((y - X @ coef - intercept) / (1 - leverages)) ** 2)


def ridge_cv(X, y, alphas):
    """Return the entry of alphas that has the lowest loo_mse.

    X has shape (n, d) and y (n,). alphas is a flat array of positive penalties, in any order.
    """
    return min(alphas, key=lambda alpha: loo_mse(X, y, alpha))


def r2_score(y, y_pred):
    """Return R^2: 1 minus the squared error of y_pred over the squared error of the mean of y.

    Both arrays have shape (n,), and y is not constant. The result can be negative.
    """
    return 1 - np.mean((y - y_pred) ** 2) / np.var(y)


def ridge_pipeline(train, test, target):
    """Learn from train, and return a prediction of the column named target for each row of test.

    train and test are DataFrames of numbers without gaps. test has the columns of train, except
    for target. You may call scikit-learn here.
    """
    model = make_pipeline(StandardScaler(), RidgeCV())
    return model.fit(train[test.columns], train[target]).predict(test)
