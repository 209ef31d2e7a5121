"""Decision trees

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def entropy(y):
    """Return the entropy of the labels y, in bits.

    y is a flat array of integers or of strings. An empty array has entropy 0.
    """
    raise NotImplementedError


def information_gain(parent, children):
    """Return the bits gained by dividing the labels in parent among children.

    children is a list of two or more flat arrays, which together hold the labels of parent.
    A child may be empty.
    """
    raise NotImplementedError


def best_split(X, y):
    """Return (feature, threshold, gain) for the split with the highest information gain.

    X has shape (n, d), and y holds n integer labels. Rows with X[:, feature] <= threshold go left.
    Any of several equally good splits will do. Return None if no split gains more than rounding
    error. Aim for O(d n log n) time.
    """
    raise NotImplementedError


class DecisionTree:
    """A classification tree, grown greedily by information gain."""

    def __init__(self, max_depth=None, min_samples_split=2):
        """Store the stopping rules.

        No row is asked more than max_depth questions: 1 gives a stump, and None sets no limit.
        A node with fewer than min_samples_split rows is a leaf.
        """
        raise NotImplementedError

    def fit(self, X, y):
        """Grow a new tree on X, of shape (n, d), and its n integer labels y. Return self."""
        raise NotImplementedError

    def predict(self, X):
        """Return the majority label of the leaf that each row of X reaches, with shape (m,)."""
        raise NotImplementedError

    def feature_importances(self):
        """Return d numbers that sum to 1: each feature's share of the sample-weighted gain."""
        raise NotImplementedError


# Answer (greedy_limits):
# Write your answer here.

# Answer (choosing_depth):
# Write your answer here.
