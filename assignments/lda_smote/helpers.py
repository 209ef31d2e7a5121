"""Inputs and comparisons for the tests of discriminant analysis and SMOTE."""

from collections import Counter

import numpy as np

from autograder.testing import as_array, assert_distribution, up_to_sign

DIRECTIONS = up_to_sign(atol=1e-3)  # room for an epsilon on the diagonal
RISK = 1e-8  # of failing right work, in each test of a distribution
NEAR = 1e-4  # how far a new row may lie from its segment

# The first two sizes are quick in plain Python, and the last two hold several blocks of 256 rows.
MANY_ROWS = (32, 128, 512, 1536)


def project(new, starts, ends):
    """How far along a segment each new row lies, from 0 to 1, and how far from it."""
    steps = ends - starts
    fractions = np.clip(((new - starts) * steps).sum(axis=-1) / (steps**2).sum(axis=-1), 0, 1)
    return fractions, np.linalg.norm(starts + fractions[..., None] * steps - new, axis=-1)


def check_segments(new, gaps, fractions):
    for row in new[~(gaps <= NEAR)][:1]:
        raise AssertionError(f"The new row {row.round(3).tolist()} is not between a row and one of its k neighbours.")
    copies = np.sum(np.minimum(fractions, 1 - fractions) < 1e-9)
    assert copies <= 2, f"{copies} of the {len(new)} new rows are copies of given rows."


def locate(new, X, neighbours):
    """Asserts that each new row lies on a segment from some row i to one of neighbours[i].

    Returns the segment of each, how far along it lies, and the segments' weights: 2 if the ends choose each other.
    """
    weights = Counter()
    for row, others in enumerate(np.asarray(neighbours).tolist()):
        weights.update((other, row) if (other, row) in weights else (row, other) for other in others)
    pairs = np.array(list(weights))
    fractions, gaps = project(new[:, None], X[pairs[:, 0]], X[pairs[:, 1]])
    best = np.arange(len(new)), gaps.argmin(axis=1)
    check_segments(new, gaps[best], fractions[best])
    return pairs[best[1]], fractions[best], weights


def check_spread(new, X, neighbours):
    """Asserts that the new rows fall on the right segments, as often as they should, and evenly along them."""
    pairs, fractions, weights = locate(new, X, neighbours)
    name = "between rows {} and {}".format
    assert_distribution([name(*pair) for pair in pairs], {name(*pair): w for pair, w in weights.items()}, RISK)
    try:
        assert_distribution(fractions, lambda u: u, RISK)
    except AssertionError as error:
        raise AssertionError(f"The fractions of the way along a segment are not uniform: {error}") from None


def synthetic(student, X, n_new, k, rng):
    return as_array(student.smote(X, n_new, k, rng), (n_new, X.shape[1])).astype(float)


def added(student, X, y, k, rng):
    """Asserts that balance keeps the given rows and evens out the classes. Returns each label's new rows."""
    answer = student.balance(X, y, k, rng)
    assert hasattr(answer, "__len__") and len(answer) == 2, "Return two things: the rows and their labels."
    rows, labels = answer
    labels, sizes = as_array(labels, (None,)), Counter(y.tolist())
    counts, largest = Counter(labels.tolist()), max(sizes.values())
    assert counts == dict.fromkeys(sizes, largest), f"Each class should have {largest} rows, but got {dict(counts)}."
    rows, n = as_array(rows, (len(labels), X.shape[1])).astype(float), len(y)
    assert np.allclose(rows[:n], X, atol=1e-5) and (labels[:n] == y).all(), "The given rows come first, in their order."
    return {label: rows[n:][labels[n:] == label] for label, size in sizes.items() if size < largest}


def couples(rng, n, d=2):
    """Arguments for n new rows with k = 1. Column 0 puts the rows in pairs, near 0, 10, 20 and so on."""
    X = rng.uniform(-1, 1, size=(n, d))
    X[:, 0] += 10 * rng.permutation(np.arange(n) // 2)
    return X, n, 1, rng


def within_couples(got, want, args):
    X = args[0]
    new, pairs = as_array(got, want.shape).astype(float), X[X[:, 0].argsort()].reshape(-1, 2, X.shape[1])
    own = pairs[np.nan_to_num(new[:, 0] / 10).round().clip(0, len(pairs) - 1).astype(int)]
    fractions, gaps = project(new, own[:, 0], own[:, 1])
    check_segments(new, gaps, fractions)
