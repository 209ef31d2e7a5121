"""Inputs and comparisons for the evaluation tests."""

import numpy as np

from autograder.testing import as_array


def from_counts(counts):
    """Return (y, y_pred), in which class i is predicted as class j counts[i][j] times."""
    return tuple(np.repeat(index.ravel(), np.ravel(counts)) for index in np.indices(np.shape(counts)))


def ranked(rng, labels, repeats=1):
    """Return shuffled (scores, y), given the labels from the highest score down. Each row comes `repeats` times."""
    scores = 3 - np.cumsum(rng.uniform(0.1, 1, size=len(labels)))
    order = rng.permutation(np.repeat(np.arange(len(labels)), repeats))
    return scores[order], np.array(labels)[order]


def long_ranking(rng, n, repeats=1):
    """Positives are common in the upper half and rare in the lower, so that F1 has one highest peak."""
    blocks = n // (16 * repeats)
    return ranked(rng, [0, 1, 1, 1] * 2 * blocks + [0, 0, 0, 0, 0, 0, 0, 1] * blocks, repeats)


def same_cut(got, want, args):
    """Compare (threshold, f1), accepting any threshold that flags the same rows."""
    (threshold, f1), (best, best_f1), scores = as_array(got, (2,)), want, args[0]
    flagged, should_flag = np.sum(scores >= threshold), np.sum(scores >= best)
    assert flagged == should_flag, (
        f"The threshold {threshold:g} flags {flagged} rows, but F1 is highest when {should_flag} are flagged."
    )
    assert np.isclose(f1, best_f1, rtol=1e-5, atol=1e-5), f"F1 at that threshold is {best_f1:.6g}, not {f1:.6g}."


def read_rows(rows):
    """Return indices, a set of them or a boolean mask as a sorted list."""
    rows = as_array(list(rows) if isinstance(rows, set) else rows, (None,))
    return sorted((np.flatnonzero(rows) if rows.dtype == bool else rows).tolist())


def read_splits(splits, count):
    """Return the (train, validation) pairs as sorted lists."""
    assert hasattr(splits, "__len__"), "Return a list of (train, validation) pairs."
    assert len(splits) == count, f"There should be {count} (train, validation) pairs, not {len(splits)}."
    for pair in splits:
        assert hasattr(pair, "__len__") and len(pair) == 2, "Each split should be a pair: (train, validation)."
    return [[read_rows(rows) for rows in pair] for pair in splits]


def same_windows(got, want, args):
    """Compare splits in order, whatever the order of the indices in each part."""
    for number, (found, right) in enumerate(
        zip(read_splits(got, len(want)), read_splits(want, len(want)), strict=True)
    ):
        assert found == right, f"Split {number} should be {tuple(right)}, not {tuple(found)}."


def stratified(got, want, args):
    """Accept any K folds that share out every class evenly."""
    y, K = args
    splits, rows = read_splits(got, K), list(range(len(y)))
    assert sorted(row for _, fold in splits for row in fold) == rows, (
        f"Each index from 0 to {len(y) - 1} should be in exactly one validation fold (the second part of a pair)."
    )
    for number, (train, fold) in enumerate(splits):
        assert sorted(train + fold) == rows, f"Split {number} should train on exactly the rows outside its fold."
    for label in np.unique(y):
        counts = [int(np.sum(y[np.array(fold, dtype=int)] == label)) for _, fold in splits]
        assert max(counts) - min(counts) <= 1, f"The validation folds hold {counts} rows of class {label}."
