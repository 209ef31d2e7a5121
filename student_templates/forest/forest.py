"""Regression trees, pruning and bagging

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def best_regression_split(X, y):
    """Return (feature, threshold, drop) for the split that most lowers the summed squared error of y.

    X has shape (n, d), with n >= 1. Rows with X[:, feature] <= threshold go left. Return None if no split
    has a drop above 1e-9. Any of several equally good splits will do. Aim for O(d n log n) time.
    """
    raise NotImplementedError


def grow_tree(X, y, max_depth, min_samples_split=2):
    """Return a greedy regression tree for X, of shape (n, d), and its targets y.

    A leaf is {"value": the mean of its targets}. Any other node has its own "value" too, and also "feature",
    "threshold", "left" and "right". The tree is a leaf if max_depth is 0, if there are fewer than
    min_samples_split rows, or if no split lowers the error.
    """
    raise NotImplementedError


def predict_tree(tree, X):
    """Return, for each row of X, the value of the leaf that it reaches. A row on a threshold goes left."""
    raise NotImplementedError


def prune(tree, X_val, y_val):
    """Return the tree after reduced-error pruning, children first. You may change the tree that you are given.

    A node becomes a leaf with its own "value", unless that raises the squared error of the validation rows
    that reach it. Aim for no pass over all the rows for each node.
    """
    raise NotImplementedError


def bootstrap(n, rng):
    """Return (sample, out_of_bag): n indices below n, drawn with replacement, and the sorted indices never drawn.

    n >= 1. Draw from rng, which is a NumPy Generator.
    """
    raise NotImplementedError


def bagging(fit, X, y, n_models, rng):
    """Return a list of n_models results of fit(X_sample, y_sample), each on a fresh bootstrap sample of the rows.

    Draw from rng, which is a NumPy Generator.
    """
    raise NotImplementedError


def majority_vote(predictions):
    """Return the commonest label for each point. Any of several tied labels will do.

    predictions has shape (models, points), and may hold any integers.
    """
    raise NotImplementedError


def oob_mse(predictions, left_out, y):
    """Return the mean squared error when each row is predicted by the mean of the models that left it out.

    predictions and left_out have shape (models, n). left_out[b, i] is True if model b was fitted without row i.
    Skip the rows that no model left out. At least one row remains.
    """
    raise NotImplementedError


# Answer (reading_the_pruning):
# Write your answer here.

# Answer (limits_of_bagging):
# Write your answer here.
