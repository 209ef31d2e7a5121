"""pandas and LinearRegression: bands, titles, decks, family size and every dummy, with the inputs changed in place."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import accuracy_score


def encode_labels(y):
    return pd.Series(y).map({0: -1, 1: 1})


def dummies(column, values):
    return pd.get_dummies(pd.Categorical(column.where(column.isin(values)), categories=values), prefix=column.name)


def make_features(train, df):
    ages, fares = train.groupby("Pclass")["Age"].median(), train["Fare"].quantile([0.25, 0.5, 0.75])
    df["Age"] = df["Age"].fillna(df["Pclass"].map(ages))
    df["Fare"] = df["Fare"].fillna(fares[0.5])
    numbers = {"family": df["SibSp"] + df["Parch"] + 1, "fare": np.searchsorted(fares, df["Fare"])}
    blocks = [
        pd.DataFrame(numbers),
        pd.get_dummies(pd.cut(df["Age"], [0, 16, 40, np.inf])),
        dummies(df["Pclass"], [1, 2, 3]),
        dummies(df["Sex"], ["male", "female"]),
        dummies(df["Embarked"], ["S", "C", "Q"]),
        dummies(df["Name"].str.extract(r", (\w+)\.", expand=False), ["Mr", "Mrs", "Miss", "Master"]),
        dummies(df["Cabin"].str[0], list("ABCDE")),
    ]
    return pd.concat(blocks, axis=1)


def ols_fit(X, t):
    model = LinearRegression().fit(X, t)
    return pd.Series([model.intercept_, *model.coef_])


def ols_classify(X, beta):
    return (pd.DataFrame(X).dot(beta[1:]) + beta[0]).gt(0).map({True: 1, False: -1})


def predict_survival(train, test):
    y = train.pop("Survived")
    X = make_features(train, train.copy()).to_numpy(float)
    model = LinearRegression().fit(X, y)
    print("Training accuracy:", accuracy_score(y, model.predict(X) > 0.5))
    return pd.Series(model.predict(make_features(train, test).to_numpy(float)) > 0.5, dtype=int)
