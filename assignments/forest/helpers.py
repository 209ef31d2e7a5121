"""Inputs and comparisons for the tests of trees and bagging."""

import numpy as np

from autograder.testing import as_array

RISK = 1e-9  # the most that one check of a distribution may risk failing right work
SPLIT_KEYS = ("feature", "threshold", "left", "right")


def is_close(got, want):
    return np.isclose(got, want, rtol=1e-5, atol=1e-5)


# Splits


def rows_sent_left(feature, threshold, X):
    assert feature in range(X.shape[1]), f"A feature should be a column index, not {feature}."
    return X[:, int(feature)] <= threshold


def read_split(split, X):
    """Return which rows a (feature, threshold, drop) sends left, and the drop that it reports."""
    assert split is not None, "Got None, but some split lowers the error."
    feature, threshold, drop = as_array(split, (3,)).tolist()
    return rows_sent_left(feature, threshold, X), drop


def check_drop(reported, drop):
    assert is_close(reported, drop), f"The split is right, but its drop is {drop:.6g}, not {reported:.6g}."


def same_groups(got, want, args):
    """Accept any feature and threshold that part the rows as the expected split does."""
    if want is None:
        assert got is None, "No split lowers the error, so the answer is None."
        return
    X = args[0]
    (left, reported), (best_left, drop) = read_split(got, X), read_split(want, X)
    assert np.all(left == best_left) or np.all(left != best_left), (
        f"Your split sends {left.sum()} of the {len(X)} rows left (value <= threshold), and is not the best one."
    )
    check_drop(reported, drop)


def noisy_step(rng, n, d=2):
    """Every value differs, and so does every target. The best split is at the step in the last feature."""
    X = rng.permuted(np.tile(np.arange(n, dtype=float), (d, 1)), axis=1).T
    return X, np.where(X[:, -1] < 3 * n // 8, 0, 10) + rng.uniform(-1, 1, size=n)


# Trees


def node(value, *split):
    """node(value) is a leaf, and node(value, feature, threshold, left, right) is any other node."""
    return {"value": float(value), **dict(zip(SPLIT_KEYS, split, strict=False))}


def has_children(tree, where):
    """Check the form of one node, which `where` names, and return whether it splits."""
    assert isinstance(tree, dict), f"{where} should be a dict, not {'None' if tree is None else type(tree).__name__}."
    assert "value" in tree, f'{where} has no "value". Every node needs one, whether or not it is a leaf.'
    keys = [key for key in SPLIT_KEYS if key in tree]
    assert len(keys) in (0, 4), f"{where} has only {keys}. A leaf has none of {list(SPLIT_KEYS)}, and other nodes all."
    return bool(keys)


def number(tree, key):
    return as_array(tree[key], ()).item()


def check_value(tree, value, where):
    got = number(tree, "value")
    assert is_close(got, value), f"{where} should have the value {value:.6g}, not {got:.6g}."


def check_node(got, want, where):
    """Compare all of one node but its split, and return whether it has one."""
    splits = "left" in want
    assert has_children(got, where) == splits, f"{where} should {'not ' if splits else ''}be a leaf."
    check_value(got, want["value"], where)
    return splits


def same_growth(got, want, args, where="tree"):
    """Accept any tree that parts the training rows as the expected one does, with the same values."""
    if check_node(got, want, where):
        X = args[0]
        left, best = (rows_sent_left(number(t, "feature"), number(t, "threshold"), X) for t in (got, want))
        assert np.all(left == best) or np.all(left != best), f"{where} does not make the best split of its rows."
        twins = ("left", "right") if np.all(left == best) else ("right", "left")
        for side, twin, rows in zip(("left", "right"), twins, (left, ~left), strict=True):
            same_growth(got[side], want[twin], [X[rows]], f'{where}["{side}"]')


def same_tree(got, want, args, where="tree"):
    """Accept only the expected nodes. Further keys in them are ignored."""
    if check_node(got, want, where):
        for key in ("feature", "threshold"):
            assert is_close(number(got, key), want[key]), f"{where} should keep its {key}, which is {want[key]:.6g}."
        for side in ("left", "right"):
            same_tree(got[side], want[side], args, f'{where}["{side}"]')


def halvings(low, high, depth):
    """A full tree that halves the interval at each level, and predicts the middle."""
    middle = (low + high) / 2
    if depth == 0:
        return node(middle)
    return node(middle, 0, middle, halvings(low, middle, depth - 1), halvings(middle, high, depth - 1))


def full_tree(rng, n, depth):
    """Rows reach every leaf of the tree, and every split helps them."""
    y = rng.permutation(n) + 0.5
    return halvings(0, n, depth), y[:, None], y


# Samples


def read_indices(indices, n, name):
    indices = as_array(indices, (None,))
    assert np.isin(indices, np.arange(n)).all(), f"{name} should hold indices from 0 to {n - 1}."
    return indices.astype(int)


def read_bootstrap(answer, n):
    """Check one (sample, out_of_bag), and return the sample."""
    assert isinstance(answer, tuple | list) and len(answer) == 2, "Return a pair: (sample, out_of_bag)."
    sample, out_of_bag = read_indices(answer[0], n, "sample"), read_indices(answer[1], n, "out_of_bag")
    assert len(sample) == n, f"sample should hold {n} indices, not {len(sample)}."
    assert not np.isin(out_of_bag, sample).any(), "out_of_bag holds an index that is in the sample."
    assert len({*sample, *out_of_bag}) == n, "An index that was never drawn is missing from out_of_bag."
    assert np.all(np.diff(out_of_bag) > 0), "out_of_bag should be in rising order, without repeats."
    return sample


def check_share_left_out(samples, n):
    """One draw changes the number of rows left out by at most 1, so McDiarmid's inequality bounds the share."""
    share, due = np.mean([1 - len(set(sample)) / n for sample in samples]), (1 - 1 / n) ** n
    room = np.sqrt(np.log(2 / RISK) / (2 * n * len(samples)))
    assert abs(share - due) <= room, f"Your samples leave out {share:.0%} of the rows, and about {due:.0%} is right."


def numbered_rows(n, d=2):
    """Row i starts with 10 i, and its target is 10 i + 9."""
    X = 10.0 * np.arange(n)[:, None] + np.arange(d)
    return X, X[:, 0] + 9


def keep_the_sample(X, y):
    """A `fit` whose model is the sample itself, with the targets as a last column."""
    X, y = as_array(X, (None, None)), as_array(y, (None,))
    assert len(X) == len(y), f"fit was given {len(X)} rows and {len(y)} targets."
    return np.column_stack([X, y])


def read_bags(models, X, y, n_models):
    """Check what `bagging` returns for `keep_the_sample` and `numbered_rows`, and return each sample's indices."""
    assert len(models) == n_models, f"Expected a list of {n_models} models, but got {len(models)}."
    table, samples = np.column_stack([X, y]), []
    for model in models:
        bag = as_array(model, (None, table.shape[1]))
        assert len(bag) == len(y), f"fit was given {len(bag)} rows, and a bootstrap sample has {len(y)}."
        samples.append(np.searchsorted(X[:-1, 0], bag[:, 0]))
        assert np.array_equal(bag[:, :-1], X[samples[-1]]), "fit was given a row that is not in X."
        assert np.array_equal(bag[:, -1], y[samples[-1]]), "fit was given a row with another row's target."
    return samples
