"""Regression trees, reduced-error pruning and bagging."""

import numpy as np

_LEAST_DROP = 1e-9  # anything smaller is rounding


def best_regression_split(X, y):
    """Return (feature, threshold, drop) for the split that most lowers the summed squared error of y.

    X has shape (n, d), with n >= 1. Rows with X[:, feature] <= threshold go left. Return None if no split
    has a drop above 1e-9. Any of several equally good splits will do. Aim for O(d n log n) time.
    """
    n, order = len(y), X.argsort(axis=0)
    values = np.take_along_axis(X, order, axis=0)
    # Entry [i, j] is for the cut after the i + 1 smallest values of feature j.
    n_left = np.arange(1, n)[:, None]
    left_sums = (y - y.mean())[order].cumsum(axis=0)[:-1]  # centred, so the right side's sum is the negative
    drops = left_sums**2 / n_left + left_sums**2 / (n - n_left)
    drops[values[:-1] == values[1:]] = 0
    if not np.any(drops > _LEAST_DROP):
        return None
    cut, feature = np.unravel_index(drops.argmax(), drops.shape)
    threshold = (values[cut, feature] + values[cut + 1, feature]) / 2
    return int(feature), float(threshold), float(drops[cut, feature])


def _goes_left(node, X):
    return X[:, node["feature"]] <= node["threshold"]


def grow_tree(X, y, max_depth, min_samples_split=2):
    """Return a greedy regression tree for X, of shape (n, d), and its targets y.

    A leaf is {"value": the mean of its targets}. Any other node has its own "value" too, and also "feature",
    "threshold", "left" and "right". The tree is a leaf if max_depth is 0, if there are fewer than
    min_samples_split rows, or if no split lowers the error.
    """
    node = {"value": float(y.mean())}
    if max_depth == 0 or len(y) < min_samples_split or (split := best_regression_split(X, y)) is None:
        return node
    node["feature"], node["threshold"], _ = split
    left = _goes_left(node, X)
    for side, rows in (("left", left), ("right", ~left)):
        node[side] = grow_tree(X[rows], y[rows], max_depth - 1, min_samples_split)
    return node


def predict_tree(tree, X):
    """Return, for each row of X, the value of the leaf that it reaches. A row on a threshold goes left."""
    predictions = np.full(len(X), tree["value"], dtype=float)
    if "left" in tree:
        left = _goes_left(tree, X)
        predictions[left] = predict_tree(tree["left"], X[left])
        predictions[~left] = predict_tree(tree["right"], X[~left])
    return predictions


def _pruned(node, X, y):
    """The pruned subtree, and its summed squared error on the rows that reach it."""
    leaf, leaf_error = {"value": node["value"]}, np.sum((y - node["value"]) ** 2)
    if "left" not in node:
        return leaf, leaf_error
    rows = _goes_left(node, X)
    left, left_error = _pruned(node["left"], X[rows], y[rows])
    right, right_error = _pruned(node["right"], X[~rows], y[~rows])
    if leaf_error <= left_error + right_error:
        return leaf, leaf_error
    return {**node, "left": left, "right": right}, left_error + right_error


def prune(tree, X_val, y_val):
    """Return the tree after reduced-error pruning, children first. You may change the tree that you are given.

    A node becomes a leaf with its own "value", unless that raises the squared error of the validation rows
    that reach it. Aim for no pass over all the rows for each node.
    """
    pruned, _ = _pruned(tree, X_val, y_val)
    return pruned


def bootstrap(n, rng):
    """Return (sample, out_of_bag): n indices below n, drawn with replacement, and the sorted indices never drawn.

    n >= 1. Draw from rng, which is a NumPy Generator.
    """
    sample = rng.integers(n, size=n)
    return sample, np.setdiff1d(np.arange(n), sample)


def bagging(fit, X, y, n_models, rng):
    """Return a list of n_models results of fit(X_sample, y_sample), each on a fresh bootstrap sample of the rows.

    Draw from rng, which is a NumPy Generator.
    """
    samples = (bootstrap(len(y), rng) for _ in range(n_models))
    return [fit(X[rows], y[rows]) for rows, _ in samples]


def majority_vote(predictions):
    """Return the commonest label for each point. Any of several tied labels will do.

    predictions has shape (models, points), and may hold any integers.
    """
    labels = np.unique(predictions)
    votes = np.array([np.sum(predictions == label, axis=0) for label in labels])
    return labels[votes.argmax(axis=0)]


def oob_mse(predictions, left_out, y):
    """Return the mean squared error when each row is predicted by the mean of the models that left it out.

    predictions and left_out have shape (models, n). left_out[b, i] is True if model b was fitted without row i.
    Skip the rows that no model left out. At least one row remains.
    """
    totals, counts = np.sum(predictions * left_out, axis=0), np.sum(left_out, axis=0)
    scored = counts > 0
    return float(np.mean((totals[scored] / counts[scored] - y[scored]) ** 2))
