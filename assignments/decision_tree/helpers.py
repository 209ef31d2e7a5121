"""Inputs and comparisons for the decision tree tests."""

import numpy as np

from autograder.testing import as_array


def read_split(split, X):
    """Return which rows a (feature, threshold, gain) sends left, and the gain that it reports."""
    assert split is not None, "Got None, but some split has a positive gain."
    feature, threshold, gain = as_array(split, (3,)).tolist()
    assert feature in range(X.shape[1]), f"The answer should start with a column index, not {feature}."
    return X[:, int(feature)] <= threshold, gain


def check_gain(reported, gain):
    assert np.isclose(reported, gain, atol=1e-5), f"Your split is right. It gains {gain:.6g}; you say {reported:.6g}."


def same_groups(got, want, args):
    """Accept any feature and threshold that part the rows as the expected split does."""
    if want is None:
        assert got is None, "No split has a positive gain, so the answer is None."
        return
    X, _ = args
    (left, reported), (best_left, gain) = read_split(got, X), read_split(want, X)
    assert np.all(left == best_left) or np.all(left != best_left), (
        f"Your split sends {left.sum()} of the {len(X)} rows left (value <= threshold), and is not the best one."
    )
    check_gain(reported, gain)


def distinct_values(rng, n, d=2):
    """Every value differs, and most neighbours in sorted order have different labels. One split is best."""
    X = rng.permuted(np.tile(np.arange(n, dtype=float), (d, 1)), axis=1).T
    rank = X[:, -1].astype(int)
    return X, np.where(rank < 3 * n // 8, 0, 1 + rank % 2)
