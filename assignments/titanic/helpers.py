"""Inputs and checks for the Titanic tests."""

import numpy as np
import pandas as pd

from autograder.testing import as_array, as_good_as, close

CLOSE = close(rtol=1e-4, atol=1e-4)
CATEGORIES = {"Pclass": [1, 2, 3], "Sex": ["female", "male"], "Embarked": ["C", "Q", "S"]}
LOW_AND_HIGH = {"Age": (4.0, 62.0), "SibSp": (0, 4), "Parch": (0, 4), "Fare": (7.25, 120.0)}
GAPS = ["Age", "Fare", "Embarked"]


def squared_error(beta, X, t):
    return ((beta[0] + X @ beta[1:] - t) ** 2).sum()


LEAST_SQUARES = as_good_as(squared_error, rtol=0.01, atol=1e-4)


def regression(rng, n, d):
    """Correlated, uncentred features, and a noisy target with an intercept."""
    X = 2 * rng.normal(size=(n, d)) + rng.normal(size=(n, 1)) + 1
    return X, X @ rng.uniform(-2, 2, size=d) + rng.normal(loc=3, size=n)


def rows(table, positions):
    return table.iloc[positions].reset_index(drop=True)


def with_gaps(table):
    """The table with Age missing from row 0, Fare from row 1, Embarked from row 2, and all three from row 3."""
    table = table.copy()
    for row, name in enumerate(GAPS):
        table.at[row, name] = table.at[3, name] = np.nan
    return table


def passengers(data, rng):
    """A training table, and twelve other passengers without gaps. Both hold every value of each category."""
    table = data.table("titanic")
    order = rng.permutation(len(table))
    df = rows(table.iloc[order[160:]].dropna(subset=GAPS), slice(12))
    df = df.assign(Pclass=[1, 2, 3] * 4, Sex=["female", "male"] * 6, Embarked=list("SSCCQQSCQQSC"))
    train = with_gaps(rows(table, order[:160]))
    train.loc[4:6, "Embarked"] = CATEGORIES["Embarked"]
    return train, df


def features(student, train, df):
    """The student's features, once they are known to be finite numbers that tell passengers apart."""
    X = as_array(student.make_features(train, df), (len(df), None))
    assert X.dtype.kind in "biuf", "The features hold text. Encode each category as numbers."
    assert np.isfinite(X).all(), f"Row {np.isfinite(X).all(axis=1).argmin()} of the features holds NaN or infinity."
    assert len(X) == 1 or (X[0] != X).any(), "Every passenger has the same features."
    return X.astype(float)


def changed_rows(before, after):
    """Which rows differ between two feature matrices."""
    widths = f"One table gives {before.shape[1]} columns and another {after.shape[1]}"
    assert before.shape == after.shape, f"{widths}. Which columns there are must not depend on df."
    return ~np.isclose(before, after, rtol=1e-6, atol=1e-6).all(axis=1)


def two_versions(df, name):
    """Two tables that differ in this column alone."""
    if name in CATEGORIES:
        values = CATEGORIES[name]
        return df, df.assign(**{name: df[name].map(dict(zip(values, values[1:] + values[:1], strict=True)))})
    low, high = LOW_AND_HIGH[name]
    return df.assign(**{name: [low, high] * 6}), df.assign(**{name: [high, low] * 6})


def assert_carries(student, train, df, names):
    """Changing any one of these columns must change the features."""
    pairs = [two_versions(df, name) for name in names]
    first, second = (features(student, train, pd.concat(side, ignore_index=True)) for side in zip(*pairs, strict=True))
    changes = changed_rows(first, second).reshape(len(names), -1)
    for name, (before, after), changed in zip(names, pairs, changes, strict=True):
        # A number may be cut into bands or capped, so it need not show in every row.
        row = changed.argmin()
        assert changed.all() if name in CATEGORIES else changed.any(), (
            f"Changing {name} from {before[name][row]} to {after[name][row]} leaves a passenger's features unchanged."
        )


def assert_independent(student, train, df, *subsets):
    """Each subset of the passengers must get the features that it gets within the whole of df."""
    whole = features(student, train, df)
    for subset in subsets:
        changed = changed_rows(whole[subset], features(student, train, rows(df, subset)))
        assert not changed.any(), (
            f"The features of row {subset[changed.argmax()]} change when df holds only rows {subset}. "
            "Take every statistic from train, and keep the order of df."
        )


def assert_accuracy(student, train, test, mark, where):
    predicted = as_array(student.predict_survival(train, test.drop(columns="Survived")), (len(test),))
    assert set(predicted.tolist()) <= {0, 1}, "Every prediction must be 0 or 1."
    accuracy = np.mean(predicted == test["Survived"].to_numpy())
    assert accuracy >= mark, f"The accuracy {where} is {accuracy:.1%}, and the pass mark is {mark:.1%}."


def assert_learns_history(student, train, test):
    """The pass mark is lower for passengers who happen to be hard to predict."""
    women_survive = np.mean((test["Sex"] == "female") == test["Survived"])
    assert_accuracy(student, train, test, min(0.7, women_survive - 0.08), "on real passengers")


def voyage(data, rng, survivors):
    """Training and test tables of an invented voyage, whose survivors are the young, old, rich or poor."""
    table = data.table("titanic")
    table = rows(table, rng.permutation(len(table))[:340])
    n, high = len(table), rng.permutation(len(table)) % 2 == 0
    if survivors in ("young", "old"):
        table["Age"] = np.where(high, rng.integers(50, 71, size=n), rng.integers(2, 12, size=n)).astype(float)
    else:
        table["Pclass"] = np.where(high, rng.choice([1, 2], p=[0.85, 0.15], size=n), 3)
        table["Fare"] = np.where(high, rng.uniform(70, 130, size=n), rng.uniform(5, 10, size=n)).round(2)
    table["Survived"] = ((high == (survivors in ("old", "rich"))) ^ (rng.permutation(n) < n // 25)).astype(int)
    return with_gaps(rows(table, slice(240))), with_gaps(rows(table, slice(240, None)))


def assert_learns_voyage(student, data, rng, survivors):
    assert_accuracy(student, *voyage(data, rng, survivors), 0.75, f"on a voyage where the {survivors} survive")
