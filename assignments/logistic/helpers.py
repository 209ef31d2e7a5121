"""Inputs and comparisons for the logistic regression tests."""

import numpy as np

from autograder.testing import close

# Loose enough for an epsilon of 1e-6 in each row's probability, while the scores are moderate.
CLOSE = close(rtol=1e-4, atol=1e-4)


def with_bias(features):
    return np.column_stack([np.ones(len(features)), features])


def standardised(table):
    """Return a bias column with the standardised features of a table, and its labels."""
    features = table[:, :-1]
    return with_bias((features - features.mean(axis=0)) / features.std(axis=0)), table[:, -1].astype(int)


def overconfident(rng, n, d):
    """Return X, y and w with scores near 2 but mostly zeros for labels, so that no derivative is near 0."""
    X = with_bias(rng.uniform(0.5, 1.5, size=(n, d - 1)))
    return X, np.resize([0, 0, 1], n), rng.uniform(1, 3, size=d) / d
