"""Who survived the Titanic? Classifying by least squares

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np
import pandas as pd


def encode_labels(y):
    """Return the labels with -1 in place of 0, and +1 in place of 1.

    y is a flat array of 0s and 1s. The result has the shape of y.
    """
    raise NotImplementedError


def make_features(train, df):
    """Return a matrix of finite numbers with one row for each passenger of df, in order.

    It must carry Pclass, Sex, Age, SibSp, Parch, Fare and Embarked, in any encoding. Both DataFrames
    may have gaps in Age, Fare and Embarked: fill them from train alone. A passenger's row must not
    depend on the other rows of df, nor on Survived, which df may lack.
    """
    raise NotImplementedError


def ols_fit(X, t):
    """Return the d + 1 least-squares coefficients for predicting t from X, the intercept first.

    X has shape (n, d), without a column for the intercept, and t has shape (n,). If the columns are
    dependent, any least-squares solution will do. Form no n x n matrix.
    """
    raise NotImplementedError


def ols_classify(X, beta):
    """Return +1 for each row of X whose score is above 0, and -1 for the others.

    X has shape (n, d) and beta (d + 1,), the intercept first. The result has shape (n,).
    """
    raise NotImplementedError


def predict_survival(train, test):
    """Learn from train, and return 1 (survived) or 0 for each passenger of test, in order.

    Both are DataFrames with the columns of data/titanic.csv, except that test lacks Survived.
    """
    raise NotImplementedError


# Answer (reading_the_results):
# Write your answer here.

# Answer (too_right):
# Write your answer here.
