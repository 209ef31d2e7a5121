"""Inputs and comparisons for the AdaBoost tests."""

import numpy as np

from autograder.testing import as_array, close

# An epsilon in alpha is carried from round to round, so scores get more room than other numbers.
SCORES = close(rtol=1e-3, atol=1e-3)


def read_stump(stump, X):
    """Return which rows a (feature, threshold, polarity, error) calls +1, and the error that it reports."""
    feature, threshold, polarity, error = as_array(stump, (4,)).tolist()
    assert feature in range(X.shape[1]), f"The answer should start with a column index, not {feature}."
    assert polarity in (-1, 1), f"The polarity should be -1 or +1, not {polarity}."
    return (X[:, int(feature)] > threshold) == (polarity == 1), error


def check_error(reported, error):
    assert np.isclose(reported, error, atol=1e-5), f"This stump is right, with error {error:.6g}, not {reported:.6g}."


def same_predictions(got, want, args):
    """Accept any stump that labels the rows as the expected one does."""
    X = args[0]
    (positive, reported), (best_positive, error) = read_stump(got, X), read_stump(want, X)
    rows = np.flatnonzero(positive != best_positive).tolist()
    assert not rows, f"Your stump and the best one disagree on {len(rows)} of {len(X)} rows, first on row {rows[0]}."
    check_error(reported, error)


def fitted(module, X, y, *n_rounds):
    model = module.AdaBoost(*n_rounds)
    model.fit(X, y)
    return model


def distinct_values(rng, n, d=2):
    """Every value differs, and labels change often along every feature. One stump is best."""
    X = rng.permuted(np.tile(np.arange(n, dtype=float), (d, 1)), axis=1).T
    rank = X[:, -1].astype(int)
    y = np.where(rank < n // 2, -1, 1) * np.where(rank % 8 == 4, -1, 1)
    return X, y, np.full(n, 1 / n)


def hard_table():
    """24 rows with random labels, on which one stump is clearly the best in each of the first 64 rounds."""
    frozen = np.random.RandomState(29)  # unlike a Generator, it draws the same numbers in every version of NumPy
    return frozen.normal(size=(24, 3)).round(2), frozen.choice([-1, 1], size=24)


def boosting(expect, rounds, n=24, d=3):
    """n and d are the table's own shape, which the bound needs."""
    X, y = hard_table()
    fitted(expect, X, y, rounds).using(SCORES).decision_function(X)
