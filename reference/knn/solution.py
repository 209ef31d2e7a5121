"""k-nearest neighbours."""

import heapq

import numpy as np


def top_k(X, query, k):
    """Return the indices of the k rows of X nearest to query, nearest first.

    X has shape (n, d), query has shape (d,), and 1 <= k <= n. Distance is Euclidean, and rows at
    the same distance may come in any order. Aim for O(n(d + log k)) time.
    """
    squared = ((X - query) ** 2).sum(axis=1)  # ranks the rows as the distance itself does
    nearest = np.argpartition(squared, k - 1)[:k]  # selection: O(n), in no particular order
    return nearest[np.argsort(squared[nearest])]


class NearestK:
    """The k nearest candidates of a stream, in O(k) memory."""

    def __init__(self, k):
        """Start with no candidates. k is at least 1."""
        self.k = k
        self._heap = []  # of (-distance, index), so that the farthest candidate is on top

    def push(self, distance, index):
        """Offer the candidate with this index and distance, in O(log k) time."""
        if len(self._heap) < self.k:
            heapq.heappush(self._heap, (-distance, index))
        else:
            heapq.heappushpop(self._heap, (-distance, index))

    def nearest(self):
        """Return the indices of the k nearest candidates so far, nearest first.

        Return all of them if fewer than k were pushed. More pushes may follow this call.
        """
        return [index for _, index in sorted(self._heap, reverse=True)]


def knn_predict(X_new, X_train, y_train, K=1):
    """Return, for each row of X_new, the most common label among its K nearest training rows.

    X_new has shape (m, d), X_train (n, d) and y_train (n,); the result has shape (m,). Labels are
    any integers, negative ones included. A tied vote may go to any of the tied labels.
    """
    return np.array([_majority(y_train[top_k(X_train, row, K)]) for row in X_new])


def _majority(votes):
    labels, counts = np.unique(votes, return_counts=True)
    return labels[counts.argmax()]


def knn_regress(X_new, X_train, y_train, K=1):
    """Return, for each row of X_new, the mean target of its K nearest training rows.

    X_new has shape (m, d), X_train (n, d) and y_train (n,); the result has shape (m,).
    """
    return np.array([y_train[top_k(X_train, row, K)].mean() for row in X_new])


def min_max_scale(X_train, X_new):
    """Return X_new with each column scaled by its minimum and range in X_train.

    X_train has shape (n, d); X_new and the result have shape (m, d). Do not clip to [0, 1].
    A column that is constant in X_train gives 0, whatever X_new holds.
    """
    low = X_train.min(axis=0)
    span = X_train.max(axis=0) - low
    return np.divide(X_new - low, span, out=np.zeros(X_new.shape), where=span > 0)


def choose_k(X_train, y_train, X_val, y_val, ks):
    """Return the k in ks whose classifier labels the most validation rows correctly.

    ks is a list in any order. If several values are equally accurate, return the smallest.
    Use the features as they are given.
    """

    def rows_right(k):
        return np.count_nonzero(knn_predict(X_val, X_train, y_train, k) == y_val)

    return max(sorted(ks), key=rows_right)  # max keeps the first of equals
