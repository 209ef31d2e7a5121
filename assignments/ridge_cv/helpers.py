"""Inputs and judges for the ridge regression tests."""

import numpy as np

from autograder.testing import as_array, close

CLOSE = close(rtol=1e-4, atol=1e-4)

MOST_TRAINING_ROWS = 600  # so that a pipeline which refits for every row still finishes
GENERATED_PASS_MARK = 0.4
SHARE_OF_REFERENCE = 1 / 3


def regression(rng, n, d, noise=1.0):
    """Return X and y. The columns are correlated, off centre and on different scales."""
    Z = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))
    weights = rng.uniform(0.5, 1.5, size=d) * np.resize([1, -1], d)
    return (Z + rng.uniform(0.5, 1.5, size=d)) * np.linspace(2, 0.8, d), 4 + Z @ weights + rng.normal(0, noise, n)


def loo_inputs(rng, n, d):
    """Return the arguments of loo_mse."""
    return *regression(rng, n, d), 2.0


def split(table, target):
    """Return train, test and the test rows' targets. The first tenth of the rows is the test set."""
    cut = len(table) // 10
    train, test = table[cut:][:MOST_TRAINING_ROWS].reset_index(drop=True), table[:cut].reset_index(drop=True)
    return train, test.drop(columns=target), test[target].to_numpy()


def _explained(predictions, truth):
    misses, spread = as_array(predictions, truth.shape) - truth, truth - truth.mean()
    return 1 - (misses @ misses) / (spread @ spread)


def _require(predictions, truth, pass_mark):
    score = _explained(predictions, truth)
    assert score >= pass_mark, f"Your held-out R² is {score:.3f}, and the pass mark is {pass_mark:.3f}."


def judge_on_admissions(expect, table):
    """The pass mark follows the reference's score, so it suits any table whose last column is the target."""
    target = table.columns[-1]
    train, test, truth = split(table, target)

    def good_enough(got, want, args):
        _require(got, truth, SHARE_OF_REFERENCE * _explained(want, truth))

    expect.using(good_enough).ridge_pipeline(train, test, target)


def judge_on_generated(student, rng, weights, target, position):
    """Judge a table in which least squares reaches an R² of about 0.95. The target is column `position`."""
    import pandas as pd

    n, d = 500, len(weights)
    Z = rng.normal(size=(n, d))
    X = (Z + rng.uniform(2, 6, size=d)) * rng.permutation(np.geomspace(1, 20, d))
    signal = Z @ weights / np.linalg.norm(weights)
    table = pd.DataFrame(X.round(2), columns=[f"exam {column + 1}" for column in range(d)])
    table.insert(position, target, (rng.uniform(40, 70) + 8 * signal + rng.normal(0, 1.8, n)).round(1))
    train, test, truth = split(table, target)
    _require(student.ridge_pipeline(train, test, target), truth, GENERATED_PASS_MARK)
