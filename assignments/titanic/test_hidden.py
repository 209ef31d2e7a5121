"""Hidden tests for the Titanic."""

import numpy as np
import pytest
from helpers import (
    CATEGORIES,
    CLOSE,
    LEAST_SQUARES,
    LOW_AND_HIGH,
    assert_carries,
    assert_independent,
    assert_learns_history,
    assert_learns_voyage,
    changed_rows,
    features,
    passengers,
    regression,
    rows,
    with_gaps,
)

from autograder.testing import dealt, question

# encode_labels


@question("encode_labels")
def test_encode(expect, rng):
    """Encodes a long array of integers, and one of floats."""
    y = dealt(rng, [0, 0, 1], 70)
    expect.encode_labels(y)
    expect.encode_labels(y[:31].astype(float))


@question("encode_labels", hint="0 is always -1 and 1 is always +1, whichever labels occur.")
def test_encode_one_class(expect, rng):
    """Encodes both classes, one class alone, and a single label."""
    for y in (dealt(rng, [0, 1, 1], 9), np.zeros(4, int), np.ones(6, int), np.array([0])):
        expect.encode_labels(y)


# make_features


@question("make_features", hint="Each value of Pclass, Sex and Embarked needs an encoding of its own.")
def test_features_carry_categories(student, data, rng):
    """Tells every class, sex and port from the others."""
    train, df = passengers(data, rng)
    assert_carries(student, train, df.drop(columns="Survived"), CATEGORIES)


@question("make_features", hint="A large change in Age, SibSp, Parch or Fare must show in the features.")
def test_features_carry_numbers(student, data, rng):
    """Carries age, fare and both counts of relatives."""
    train, df = passengers(data, rng)
    assert_carries(student, train, df.drop(columns="Survived"), LOW_AND_HIGH)


@question("make_features", hint="Age, Fare and Embarked may all be missing, and some passengers paid a fare of 0.")
def test_features_of_unseen_passengers(student, data, rng):
    """Gives finite features for the training table and for new passengers, with gaps and free tickets."""
    train, df = with_gaps(data.table("titanic")), with_gaps(data.table("titanic", held_out=True))
    df.loc[rng.integers(4, len(df)), "Fare"] = 0.0
    widths = [features(student, train, table).shape[1] for table in (train, df.drop(columns="Survived"))]
    assert widths[0] == widths[1], "The two tables get different numbers of columns."


@question("make_features", hint="Every median, mean, mode and scale must come from train, never from df.")
def test_features_fill_from_train(student, data, rng):
    """Fills a passenger's gaps alike, whoever else is in df."""
    train, df = passengers(data, rng)
    df = with_gaps(df).drop(columns="Survived")
    # A crowd that outnumbers train also moves statistics taken from the two tables together.
    crowded = rows(df, [*range(12), *np.resize(range(4, 12), 200)])
    crowded.loc[12:, ["Age", "Fare", "Embarked"]] = [60.0, 100.0, "Q"]
    crowded.loc[12:, "PassengerId"] = np.arange(1000, 1200)
    changed = changed_rows(features(student, train, df), features(student, train, crowded)[:12])
    assert not changed.any(), "A passenger's features change when others join df."


@question("make_features", hint="df may hold one row, or lack a class or a port. The columns must stay the same.")
def test_features_of_few_rows(student, data, rng):
    """Gives the same features to passengers who come alone, in another order, or all from one port."""
    train, df = passengers(data, rng)
    df = with_gaps(df).drop(columns="Survived")
    assert_independent(student, train, df, [3], [10], [9, 5, 4, 8], rng.permutation(12).tolist())


@question("make_features", hint="Survived is the answer. It must not reach the features, even through a filled gap.")
def test_features_ignore_survival(student, data, rng):
    """Gives the same features when Survived is reversed or absent."""
    train, df = passengers(data, rng)
    df = with_gaps(df)
    X = features(student, train, df)
    for other in (df.assign(Survived=1 - df["Survived"]), df.drop(columns="Survived")):
        assert not changed_rows(X, features(student, train, other)).any(), "The features depend on Survived."


# ols_fit


@question("ols_fit", points=2, hint="Return d + 1 coefficients, the intercept first.")
@pytest.mark.parametrize(("n", "d"), [(40, 5), (9, 1)])
def test_fit(expect, rng, n, d):
    """Fits noisy targets from one feature and from several."""
    expect.using(CLOSE).ols_fit(*regression(rng, n, d))


@question("ols_fit", hint="The coefficients are for X as it is given. If you scale its columns, undo that at the end.")
def test_fit_labels(expect, rng):
    """Fits integer labels from columns of very different sizes."""
    X, t = regression(rng, 60, 3)
    expect.using(CLOSE).ols_fit(X * [0.25, 6, 20] + [0, 30, 40], np.where(t > np.quantile(t, 0.6), 1, -1))


def dependent_columns(kind):
    """Fixed matrices of small whole numbers, so that no solver's test of rank is at the mercy of the seed."""
    row = np.arange(12)
    port, parents, siblings = row % 3, row // 5, row * row % 5
    columns = {
        "categories": [port == 0, port == 1, port == 2, siblings],
        "sum": [parents, siblings, parents + siblings, np.zeros(12), port],
    }
    return np.column_stack(columns[kind]).astype(float)


@question("ols_fit", hint="With dependent columns the normal equations have many solutions, and no inverse.")
@pytest.mark.parametrize("kind", ["categories", "sum"])
def test_fit_dependent(expect, rng, kind):
    """Finds a least-squares solution when some columns follow from the others."""
    X = dependent_columns(kind)
    expect.using(LEAST_SQUARES).ols_fit(X, X @ rng.uniform(1, 2, size=X.shape[1]) + rng.normal(-3, 1, size=len(X)))


@question("ols_fit_memory", needs="ols_fit", hint="Check the shape of every array, those that np.linalg returns too.")
def test_fit_memory_one_feature(cost):
    """Memory is linear in n with a single feature."""
    cost.using(CLOSE).ols_fit(regression, d=1).memory_grows_at_most("n d")


# ols_classify


def with_scores(rng, scores, d):
    """Rows and coefficients that give these scores. Everything is a multiple of 1/1024, so sums are exact."""
    X = rng.integers(-5, 6, size=(len(scores), d)).astype(float)
    beta = rng.choice([-3.0, -2, 2, 3], size=d + 1)
    beta[-1] = rng.choice([-0.5, 0.5])
    X[:, -1] = (scores - beta[0] - X[:, :-1] @ beta[1:-1]) / beta[-1]
    return X, beta


@question("ols_classify", points=3, hint="The score is the intercept, beta[0], plus the weighted features.")
@pytest.mark.parametrize(("n", "d"), [(40, 4), (14, 1), (8, 11)])
def test_classify(expect, rng, n, d):
    """Classifies rows with small and large scores, in tall and wide X."""
    scores = dealt(rng, [0.25, -0.25, 1, -1, 7, -7, 0.75], n)
    expect.ols_classify(*with_scores(rng, scores, d))


@question("ols_classify", hint="Only a score strictly above 0 gives +1.")
def test_classify_boundary(expect, rng):
    """Is right on the boundary, just either side of it, and for a single row."""
    expect.ols_classify(*with_scores(rng, rng.permutation([0, 0, 1, 1, -1, -1]) / 1024, 3))
    expect.ols_classify(*with_scores(rng, np.array([2.0]), 2))


# predict_survival. Each test has two tables that no fixed rule predicts at once.


@question(
    "predict_survival", hint="Who survives differs from one table to the next, and may follow age, class or fare."
)
def test_predict_held_out(student, data, rng):
    """Predicts real passengers whom you have not seen, and a voyage on which the poor survive."""
    assert_learns_history(student, data.table("titanic"), data.table("titanic", held_out=True))
    assert_learns_voyage(student, data, rng, "poor")


@question(
    "predict_survival", hint="Who survives differs from one table to the next, and may follow age, class or fare."
)
@pytest.mark.parametrize("survivors", [("young", "old"), ("rich", "poor")], ids=["age", "wealth"])
def test_predict_opposite_voyages(student, data, rng, survivors):
    """Learns who survives on two invented voyages with opposite outcomes."""
    for group in survivors:
        assert_learns_voyage(student, data, rng, group)
