"""k-nearest neighbours

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def top_k(X, query, k):
    """Return the indices of the k rows of X nearest to query, nearest first.

    X has shape (n, d), query has shape (d,), and 1 <= k <= n. Distance is Euclidean, and rows at
    the same distance may come in any order. Aim for O(n(d + log k)) time.
    """
    raise NotImplementedError


class NearestK:
    """The k nearest candidates of a stream, in O(k) memory."""

    def __init__(self, k):
        """Start with no candidates. k is at least 1."""
        raise NotImplementedError

    def push(self, distance, index):
        """Offer the candidate with this index and distance, in O(log k) time."""
        raise NotImplementedError

    def nearest(self):
        """Return the indices of the k nearest candidates so far, nearest first.

        Return all of them if fewer than k were pushed. More pushes may follow this call.
        """
        raise NotImplementedError


def knn_predict(X_new, X_train, y_train, K=1):
    """Return, for each row of X_new, the most common label among its K nearest training rows.

    X_new has shape (m, d), X_train (n, d) and y_train (n,); the result has shape (m,). Labels are
    any integers, negative ones included. A tied vote may go to any of the tied labels.
    """
    raise NotImplementedError


def knn_regress(X_new, X_train, y_train, K=1):
    """Return, for each row of X_new, the mean target of its K nearest training rows.

    X_new has shape (m, d), X_train (n, d) and y_train (n,); the result has shape (m,).
    """
    raise NotImplementedError


def min_max_scale(X_train, X_new):
    """Return X_new with each column scaled by its minimum and range in X_train.

    X_train has shape (n, d); X_new and the result have shape (m, d). Do not clip to [0, 1].
    A column that is constant in X_train gives 0, whatever X_new holds.
    """
    raise NotImplementedError


def choose_k(X_train, y_train, X_val, y_val, ks):
    """Return the k in ks whose classifier labels the most validation rows correctly.

    ks is a list in any order. If several values are equally accurate, return the smallest.
    Use the features as they are given.
    """
    raise NotImplementedError


# Answer (why_scale):
# Write your answer here.

# Answer (reading_accuracy):
# Write your answer here.
