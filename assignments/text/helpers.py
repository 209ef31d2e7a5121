"""Inputs for the text tests."""

import numpy as np


def matrix(*rows):
    """A count matrix, with one row for each document."""
    return np.array(rows, dtype=float)


def long_documents(rng, n):
    """Two documents of n words, and a vocabulary of n. The second uses only its last word and unknown ones."""
    words = [f"w{number}" for number in rng.permutation(2 * n)]
    vocabulary, unknown = words[:n], words[n:]
    return [vocabulary[::-1], unknown[: n // 2] + vocabulary[-1:] * (n // 2)], vocabulary


def fitted(expect, counts, y, *smoothing):
    model = expect.NaiveBayes(*smoothing)
    model.fit(counts, y)
    return model
