"""Inputs and comparisons for the k-means tests."""

import numpy as np

from autograder.testing import as_array, close, dealt

SCORE = close(atol=1e-3)  # an epsilon under a square root puts a row 0.001 away from itself
RISK = 5e-8  # of failing right work, in each test of a distribution
APART = 1e6

# The first two sizes are quick in plain Python, and the last two hold several blocks of 256 rows.
MANY_ROWS = (32, 128, 512, 1536)


def blobs(rng, n, d, k, spread=1.0):
    """Rows scattered around k points, and the point that each belongs to."""
    labels = dealt(rng, np.arange(k), n)
    return rng.normal(1, 3, size=(k, d))[labels] + rng.normal(scale=spread, size=(n, d)), labels


def rows_and_centres(rng, n, k, d):
    return rng.normal(size=(n, d)), rng.normal(size=(k, d))


def labelled_rows(rng, n, d=2, k=2):
    return blobs(rng, n, d, k, spread=2)


def as_indices(answer, n, k):
    """An answer of kmeans_pp as an array of integers, if it names k different rows."""
    indices = as_array(answer, (k,))
    assert np.isin(indices, np.arange(n)).all(), f"The answer should hold row indices, from 0 to {n - 1}."
    assert len(set(indices.tolist())) == k, "A row was drawn twice. Once drawn, it is at distance 0 from a centre."
    return indices.astype(int)


def draws(student, rng, X, k, times):
    """Many answers of kmeans_pp, one in each row."""
    return np.array([as_indices(student.kmeans_pp(X, k, rng), len(X), k) for _ in range(times)])


def islands(rng, n, k, d=2):
    """k groups of rows, so far apart that k-means++ takes one row from each, but for a chance below 1e-8."""
    X = rng.uniform(-0.25, 0.25, size=(n, d))
    X[:, -1] += APART * dealt(rng, np.arange(k), n)
    return X, k, rng


def one_from_each_island(got, want, args):
    X, k, _ = args
    visited = np.round(X[as_indices(got, len(X), k), -1] / APART)
    assert len(set(visited)) == k, "Two of the rows drawn are close together, while a far-off group has none."
