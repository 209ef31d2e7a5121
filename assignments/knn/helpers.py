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
