"""Inputs and comparisons for the k-nearest-neighbours tests."""

import numpy as np

from autograder.testing import as_array


def points_around(rng, n, d):
    """Return n rows and a query. No two rows are at nearly the same distance from it."""
    query = rng.normal(scale=3, size=d)
    directions = rng.normal(size=(n, d))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    radii = rng.permutation(np.linspace(1, 3, n))
    return query + radii[:, None] * directions, query


def ties_in_any_order(distance_of):
    """Compare rankings, letting equally distant indices stand in for each other.

    distance_of maps each valid index to its distance.
    """

    def compare(got, want, args):
        indices = as_array(got, (len(want),)).tolist()
        for index in indices:
            assert index in distance_of, f"{index} is not the index of any candidate."
        assert len(set(indices)) == len(indices), f"An index comes more than once in {indices}."
        found = [distance_of[index] for index in indices]
        best = [distance_of[index] for index in want]
        assert found == best, f"The indices {indices} are at distances {found}, but the nearest are at {best}."

    return compare


def ever_closer_points(rng, n, d=2):
    """Each row is nearer than all before it, so each enters the best k so far. k is a quarter of n."""
    X, query, k = shuffled_points(rng, n, d)
    return X[np.argsort(-np.linalg.norm(X - query, axis=1))], query, k


def shuffled_points(rng, n, d=2):
    """Rows in no order. k is a quarter of n."""
    return *points_around(rng, n, d), n // 4


def few_neighbours(rng, n, d=1, k=64):
    """Rows that come closer on the whole, but not steadily, so that no sort finds them in order."""
    X, query = points_around(rng, n, d)
    return X[np.argsort(rng.normal(scale=0.1, size=n) - np.linalg.norm(X - query, axis=1))], query, k


def stream(expect, distances, k):
    """Push every distance, then check what is kept."""
    best = expect.NearestK(k)
    best.push.each(distances, np.arange(len(distances)))
    best.nearest()


def descending_stream(expect, k):
    stream(expect, np.linspace(9, 1, 3 * k), k)


def ascending_stream(expect, k):
    stream(expect, np.linspace(1, 9, 3 * k), k)


def shuffled_stream(expect, rng, k):
    stream(expect, rng.permutation(np.linspace(1, 9, 3 * k)), k)


def long_descending_stream(expect, n, k=16):
    stream(expect, np.linspace(9, 1, n), k)


def long_ascending_stream(expect, n, k=16):
    stream(expect, np.linspace(1, 9, n), k)
