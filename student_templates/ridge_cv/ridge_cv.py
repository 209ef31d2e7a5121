"""Ridge regression and leave-one-out validation

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def ridge_fit(X, y, alpha):
    """Return (coef, intercept) that minimise ||y - X coef - intercept||^2 + alpha ||coef||^2.

    X has shape (n, d), without a column of ones, y has shape (n,), and alpha >= 0. coef has
    shape (d,). The intercept is a number, and is not penalised.
    """
    raise NotImplementedError


def loo_mse(X, y, alpha):
    """Return the mean squared error of predicting each row by ridge_fit on all the other rows.

    X has shape (n, d) and y (n,). Aim for O(n d^2) time, and form no n x n matrix.
    """
    raise NotImplementedError


def ridge_cv(X, y, alphas):
    """Return the entry of alphas that has the lowest loo_mse.

    X has shape (n, d) and y (n,). alphas is a flat array of positive penalties, in any order.
    """
    raise NotImplementedError


def r2_score(y, y_pred):
    """Return R^2: 1 minus the squared error of y_pred over the squared error of the mean of y.

    Both arrays have shape (n,), and y is not constant. The result can be negative.
    """
    raise NotImplementedError


def ridge_pipeline(train, test, target):
    """Learn from train, and return a prediction of the column named target for each row of test.

    train and test are DataFrames of numbers without gaps. test has the columns of train, except
    for target. You may call scikit-learn here.
    """
    raise NotImplementedError


# Answer (extreme_penalties):
# Write your answer here.

# Answer (reading_the_curves):
# Write your answer here.
