"""Public tests for the Titanic. Most questions start with one that can be worked by hand."""

import numpy as np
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

from autograder.testing import question

# The handout's worked example: four men, then four women.
FEMALE = np.array([[0.0], [0], [0], [0], [1], [1], [1], [1]])
T = np.array([-1.0, -1, -1, 1, -1, 1, 1, 1])


@question("encode_labels")
def test_encode_by_hand(expect):
    """Turns 0 into -1 and keeps 1, also when everyone survives."""
    expect.encode_labels(np.array([0, 1, 1, 0, 0]))
    expect.encode_labels(np.array([1, 1, 1]))


@question("make_features")
def test_features_are_finite(student, data, rng):
    """Gives a row of finite numbers for each passenger, even with gaps in Age, Fare or Embarked, or a fare of 0."""
    train, df = passengers(data, rng)
    df.loc[5, "Fare"] = 0.0
    features(student, train, with_gaps(df).drop(columns="Survived"))


@question("make_features")
def test_features_carry_columns(student, data, rng):
    """Carries each of the seven columns."""
    train, df = passengers(data, rng)
    assert_carries(student, train, df, [*CATEGORIES, *LOW_AND_HIGH])


@question("make_features")
def test_features_ignore_other_rows(student, data, rng):
    """Gives passengers the same features when the others are left out, or Survived is reversed."""
    train, df = passengers(data, rng)
    assert_independent(student, train, with_gaps(df), [0, 1, 2, 3, 4, 5, 7], [4])
    df = with_gaps(df)
    before, after = (features(student, train, df.assign(Survived=outcome)) for outcome in (0, 1))
    assert not changed_rows(before, after).any(), "The features change with Survived, which is the answer."


@question("ols_fit")
def test_fit_worked_example(expect):
    """Fits the handout's eight passengers, and the plane t = 1 + 2 x0 - 3 x1."""
    expect.using(CLOSE).ols_fit(FEMALE, T)
    expect.using(CLOSE).ols_fit(np.array([[0.0, 0], [1, 0], [0, 1], [2, 1], [1, 3]]), np.array([1.0, 3, -2, 2, -6]))


@question("ols_fit", hint="These columns add up to the intercept's, so the normal equations have no inverse.")
def test_fit_dependent_columns(expect):
    """Finds a least-squares solution with one column for women and another for men."""
    expect.using(LEAST_SQUARES).ols_fit(np.hstack([FEMALE, 1 - FEMALE]), T)


@question("ols_fit_memory", needs="ols_fit", hint="Check the shape of every array, those that np.linalg returns too.")
def test_fit_memory(cost):
    """Memory is linear in n."""
    cost.using(CLOSE).ols_fit(regression, d=3).memory_grows_at_most("n d")


@question("ols_classify")
def test_classify_by_hand(expect):
    """Classifies the handout's passengers, and rows with scores of 3, 0.25, -1 and -3."""
    expect.ols_classify(FEMALE, np.array([-0.5, 1]))
    expect.ols_classify(np.array([[1.0, 0], [0, 0.25], [2, 2], [-2, 0]]), np.array([1.0, 2, -3]))


@question("ols_classify")
def test_classify_zero_score(expect):
    """Gives -1 for a score of exactly 0."""
    expect.ols_classify(np.array([[1.0], [2], [3]]), np.array([-2.0, 1]))


@question("predict_survival", hint="Learn from train alone, return 0s and 1s, and keep the order of test.")
def test_predict(student, data, rng):
    """Predicts real passengers, and those of invented voyages on which the young or the old survive."""
    table = data.table("titanic")
    assert_learns_history(student, rows(table, slice(500)), rows(table, slice(500, None)))
    for survivors in ("young", "old"):
        assert_learns_voyage(student, data, rng, survivors)
