"""The titanic reference agrees with scikit-learn and with its handout."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from support import BANK

FEMALE = np.array([[0.0], [0], [0], [0], [1], [1], [1], [1]])
SURVIVED = np.array([0, 0, 0, 1, 0, 1, 1, 1])


@pytest.fixture
def titanic(reference):
    return reference("titanic")


@pytest.fixture
def split():
    table = pd.read_csv(BANK.root / "data" / "titanic.csv")
    table.loc[::50, ["Fare", "Embarked"]] = np.nan
    return table[:600], table[600:].drop(columns="Survived")


def encoder():
    categories = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="first"))
    return make_column_transformer(
        (SimpleImputer(strategy="median"), ["Age", "SibSp", "Parch", "Fare"]),
        (categories, ["Pclass", "Sex", "Embarked"]),
        sparse_threshold=0,
    )


def test_features_match_scikit_learn(titanic, split):
    train, test = split
    assert_allclose(titanic.make_features(train, test), encoder().fit(train).transform(test))


def test_predictions_match_scikit_learn(titanic, split):
    train, test = split
    model = make_pipeline(encoder(), RidgeClassifier(alpha=0)).fit(train, train["Survived"])
    assert titanic.predict_survival(train, test).tolist() == model.predict(test).tolist()


@pytest.mark.parametrize("shape", [(30, 4), (9, 1), (4, 7)])
def test_fit_matches_scikit_learn(titanic, shape):
    rng = np.random.default_rng(0)
    X, t = rng.normal(2, size=shape), rng.normal(size=shape[0])
    beta = titanic.ols_fit(X, t)
    assert_allclose(beta[0] + X @ beta[1:], LinearRegression().fit(X, t).predict(X))


def test_handout_example(titanic):
    t = titanic.encode_labels(SURVIVED)
    beta = titanic.ols_fit(FEMALE, t)
    assert_allclose(beta, [-0.5, 1])
    assert (titanic.ols_classify(FEMALE, beta) == t).sum() == 6


def test_handout_dependent_columns(titanic):
    X = np.hstack([FEMALE, 1 - FEMALE])
    fitted = titanic.ols_fit(X, titanic.encode_labels(SURVIVED))
    for beta in (fitted, [-0.5, 1, 0], [0, 0.5, -0.5]):
        assert_allclose(beta[0] + X @ beta[1:], FEMALE[:, 0] - 0.5)


def test_handout_gaps(titanic):
    others = {"SibSp": 0, "Parch": 0, "Fare": 10.0, "Pclass": 3, "Sex": "male"}
    train = pd.DataFrame({"Age": [20, 30, 70, np.nan], "Embarked": ["S", "S", "C", "Q"], **others})
    df = pd.DataFrame({"Age": [8, np.nan], "Embarked": [np.nan, "C"], **others})
    assert titanic.make_features(train, df)[:, [0, -2, -1]].tolist() == [[8, 0, 1], [30, 0, 0]]
