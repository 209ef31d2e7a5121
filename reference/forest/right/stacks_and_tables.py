"""No recursion. Thresholds hug the upper value, samples come sorted, and answers are columns, Series or tuples."""

import copy

import numpy as np
import pandas as pd


def best_regression_split(X, y):
    splits = []
    for feature, column in enumerate(X.T):
        values, group, counts = np.unique(column, return_inverse=True, return_counts=True)
        sums, sizes = np.bincount(group, weights=y).cumsum()[:-1], counts.cumsum()[:-1]
        if len(sizes):
            drops = sizes * (len(y) - sizes) / len(y) * (sums / sizes - (y.sum() - sums) / (len(y) - sizes)) ** 2
            k = drops.argmax()
            splits.append((drops[k], feature, 0.01 * values[k] + 0.99 * values[k + 1]))
    drop, feature, threshold = max(splits, default=(0, 0, 0))
    return np.array([feature, threshold, drop]) if drop > 1e-6 else None


def grow_tree(X, y, max_depth, min_samples_split=2):
    root = {}
    waiting = [(root, np.arange(len(y)), 0)]
    while waiting:
        node, rows, depth = waiting.pop()
        node["value"] = y[rows].mean()
        if depth < max_depth and len(rows) >= min_samples_split:
            split = best_regression_split(X[rows], y[rows])
            if split is not None:
                node.update(feature=np.int64(split[0]), threshold=split[1], left={}, right={})
                waiting += [(child, part, depth + 1) for child, part in children(node, X, rows)]
    return root


def children(node, X, rows):
    right = X[rows, node["feature"]] > node["threshold"]
    return [(node["left"], rows[~right]), (node["right"], rows[right])]


def top_down(tree, X):
    visits = [(tree, np.arange(len(X)))]
    for node, rows in visits:
        if "right" in node:
            visits.extend(children(node, X, rows))
    return visits


def predict_tree(tree, X):
    predictions = np.empty((len(X), 1))
    for node, rows in top_down(tree, X):
        predictions[rows] = node["value"]
    return predictions


def prune(tree, X_val, y_val):
    tree = copy.deepcopy(tree)
    current = predict_tree(tree, X_val).ravel()
    for node, rows in reversed(top_down(tree, X_val)):
        value, y = node["value"], y_val[rows]
        if len(rows) == 0 or np.mean((y - value) ** 2) <= np.mean((y - current[rows]) ** 2) + 1e-9:
            node.clear()
            node["value"] = current[rows] = value
    return tree


def bootstrap(n, rng):
    counts = rng.multinomial(n, np.full(n, 1 / n))
    return pd.Series(np.repeat(np.arange(n), counts)), np.argwhere(counts == 0)


def bagging(fit, X, y, n_models, rng):
    return tuple(fit(X[rows], y[rows]) for rows in rng.choice(len(y), size=(n_models, len(y))))


def majority_vote(predictions):
    return pd.DataFrame(predictions).mode().max()


def oob_mse(predictions, left_out, y):
    return ((pd.DataFrame(predictions).where(left_out).mean() - y) ** 2).mean()
