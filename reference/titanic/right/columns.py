"""Column vectors, a ridge of 1e-6, scaled features with flags for gaps, and nearest neighbours for the prediction."""

import numpy as np


def encode_labels(y):
    y[y == 0] = -1
    return y.reshape(-1, 1).astype(float)


def unscaled(train, df):
    columns = [df["Pclass"], df["Sex"] == "female", df["SibSp"].clip(upper=3), df["Parch"] > 0, df["Age"].isna()]
    columns += [df["Age"].fillna(train["Age"].mean()), np.log1p(df["Fare"].fillna(train["Fare"].mean()))]
    columns += [df["Embarked"].fillna(train["Embarked"].mode()[0]) == port for port in "CQ"]
    return np.array(columns, dtype=float).T


def make_features(train, df):
    known = unscaled(train, train)
    return ((unscaled(train, df) - known.mean(axis=0)) / (known.std(axis=0) + 1e-6)).astype(np.float32)


def ols_fit(X, t):
    A = np.insert(X, 0, 1, axis=1)
    return np.linalg.inv(A.T @ A + 1e-6 * np.eye(A.shape[1])) @ A.T @ t.reshape(-1, 1)


def ols_classify(X, beta):
    return 2.0 * (np.insert(X, 0, 1, axis=1) @ beta.reshape(-1, 1) > 1e-6) - 1


def predict_survival(train, test):
    distances = ((make_features(train, test)[:, None] - make_features(train, train)) ** 2).sum(axis=2)
    return train["Survived"].to_numpy()[distances.argsort(axis=1)[:, :9]].mean(axis=1, keepdims=True).round()
