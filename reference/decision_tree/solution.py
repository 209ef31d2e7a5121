"""Decision trees."""

from typing import NamedTuple

import numpy as np

_ROUNDING = 1e-9  # a gain below this is no gain


def entropy(y):
    """Return the entropy of the labels y, in bits.

    y is a flat array of integers or of strings. An empty array has entropy 0.
    """
    _, counts = np.unique(y, return_counts=True)
    return float(_bits(counts))


def _bits(counts):
    """The entropy of a vector of class counts, or of each row of a matrix of them."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    logs = np.log2(shares, out=np.zeros(shares.shape), where=shares > 0)
    return (-shares * logs).sum(axis=-1)


def information_gain(parent, children):
    """Return the bits gained by dividing the labels in parent among children.

    children is a list of two or more flat arrays, which together hold the labels of parent.
    A child may be empty.
    """
    return entropy(parent) - sum(len(child) * entropy(child) for child in children) / len(parent)


def best_split(X, y):
    """Return (feature, threshold, gain) for the split with the highest information gain.

    X has shape (n, d), and y holds n integer labels. Rows with X[:, feature] <= threshold go left.
    Any of several equally good splits will do. Return None if no split gains more than rounding
    error. Aim for O(d n log n) time.
    """
    is_class = y[:, None] == np.unique(y)
    splits = [(feature, *split) for feature, values in enumerate(X.T) for split in _sweep(values, is_class)]
    return max(splits, key=lambda split: split[2], default=None)


def _sweep(values, is_class):
    """(threshold, gain) for each split of one feature that gains something."""
    order = np.argsort(values)
    values = values[order]
    cuts = np.flatnonzero(values[:-1] < values[1:])  # no threshold parts equal values
    total = is_class.sum(axis=0)
    left = is_class[order].cumsum(axis=0)[cuts]
    left_share = left.sum(axis=1) / len(values)
    gains = _bits(total) - left_share * _bits(left) - (1 - left_share) * _bits(total - left)
    return [(float(values[cuts[i]]), float(gains[i])) for i in np.flatnonzero(gains > _ROUNDING)]


class _Branch(NamedTuple):
    """A question, and a subtree for each answer. A leaf is just its label."""

    feature: int
    threshold: float
    left: object
    right: object


class DecisionTree:
    """A classification tree, grown greedily by information gain."""

    def __init__(self, max_depth=None, min_samples_split=2):
        """Store the stopping rules.

        No row is asked more than max_depth questions: 1 gives a stump, and None sets no limit.
        A node with fewer than min_samples_split rows is a leaf.
        """
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split

    def fit(self, X, y):
        """Grow a new tree on X, of shape (n, d), and its n integer labels y. Return self."""
        self._credit = np.zeros(X.shape[1])
        self._root = self._grow(X, y, depth=0)
        return self

    def predict(self, X):
        """Return the majority label of the leaf that each row of X reaches, with shape (m,)."""
        return np.array([self._descend(row) for row in X])

    def feature_importances(self):
        """Return d numbers that sum to 1: each feature's share of the sample-weighted gain."""
        total = self._credit.sum()
        return self._credit / total if total else self._credit

    def _grow(self, X, y, depth):
        may_split = depth != self.max_depth and len(y) >= self.min_samples_split
        split = best_split(X, y) if may_split else None
        if split is None:
            labels, counts = np.unique(y, return_counts=True)
            return labels[counts.argmax()]
        feature, threshold, gain = split
        self._credit[feature] += len(y) * gain
        goes_left = X[:, feature] <= threshold
        left, right = (self._grow(X[rows], y[rows], depth + 1) for rows in (goes_left, ~goes_left))
        return _Branch(feature, threshold, left, right)

    def _descend(self, row):
        node = self._root
        while isinstance(node, _Branch):
            node = node.left if row[node.feature] <= node.threshold else node.right
        return node
