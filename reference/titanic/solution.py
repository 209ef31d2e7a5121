"""Who survived the Titanic? Classifying by least squares."""

import numpy as np
import pandas as pd


def encode_labels(y):
    """Return the labels with -1 in place of 0, and +1 in place of 1.

    y is a flat array of 0s and 1s. The result has the shape of y.
    """
    return 2 * y - 1


def make_features(train, df):
    """Return a matrix of finite numbers with one row for each passenger of df, in order.

    It must carry Pclass, Sex, Age, SibSp, Parch, Fare and Embarked, in any encoding. Both DataFrames
    may have gaps in Age, Fare and Embarked: fill them from train alone. A passenger's row must not
    depend on the other rows of df, nor on Survived, which df may lack.
    """
    numbers, categories = ["Age", "SibSp", "Parch", "Fare"], ["Pclass", "Sex", "Embarked"]
    filled = df.fillna(train[numbers].median()).fillna({"Embarked": train["Embarked"].mode()[0]})
    known_values = train[categories].astype("category").dtypes.to_dict()
    # The first value of each category is its baseline, which the intercept stands for.
    return pd.get_dummies(filled[numbers + categories].astype(known_values), drop_first=True).to_numpy(dtype=float)


def ols_fit(X, t):
    """Return the d + 1 least-squares coefficients for predicting t from X, the intercept first.

    X has shape (n, d), without a column for the intercept, and t has shape (n,). If the columns are
    dependent, any least-squares solution will do. Form no n x n matrix.
    """
    design = np.column_stack([np.ones(len(X)), X])
    return np.linalg.lstsq(design, t, rcond=None)[0]


def ols_classify(X, beta):
    """Return +1 for each row of X whose score is above 0, and -1 for the others.

    X has shape (n, d) and beta (d + 1,), the intercept first. The result has shape (n,).
    """
    return np.where(beta[0] + X @ beta[1:] > 0, 1, -1)


def predict_survival(train, test):
    """Learn from train, and return 1 (survived) or 0 for each passenger of test, in order.

    Both are DataFrames with the columns of data/titanic.csv, except that test lacks Survived.
    """
    beta = ols_fit(make_features(train, train), encode_labels(train["Survived"].to_numpy()))
    return np.where(ols_classify(make_features(train, test), beta) == 1, 1, 0)
