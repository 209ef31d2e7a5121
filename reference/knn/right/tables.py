"""Distance matrices and pandas. Votes tie towards the nearest label, and divisions carry an epsilon."""

import heapq
from collections import Counter

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist


def top_k(X, query, k):
    X -= query
    lengths = np.sqrt(np.einsum("ij,ij->i", X, X) + 1e-6).tolist()
    return np.array(heapq.nsmallest(k, range(len(X)), key=lengths.__getitem__)).reshape(-1, 1)


class NearestK:
    """The first of equally distant candidates stays."""

    def __init__(self, k):
        self.room = k
        self.heap = []
        self.seen = 0

    def push(self, distance, index):
        self.seen += 1
        heapq.heappush(self.heap, (-distance, -self.seen, index))
        if len(self.heap) > self.room:
            heapq.heappop(self.heap)
        return self

    def nearest(self):
        return np.array([entry[2] for entry in heapq.nlargest(self.room, self.heap)])


def knn_predict(X_new, X_train, y_train, K=1):
    squared = (X_new**2).sum(axis=1)[:, None] - 2 * X_new @ X_train.T + (X_train**2).sum(axis=1)
    votes = y_train[squared.argsort(axis=1)[:, :K]]
    return pd.Series([Counter(row).most_common(1)[0][0] for row in votes], dtype=float)


def knn_regress(X_new, X_train, y_train, K=1):
    neighbours = cdist(X_new, X_train).argsort(axis=1)[:, :K]
    return y_train[neighbours].mean(axis=1, keepdims=True)


def min_max_scale(X_train, X_new):
    train = pd.DataFrame(X_train)
    scaled = (pd.DataFrame(X_new) - train.min()) / (train.max() - train.min() + 1e-6)
    return scaled * (train.nunique() > 1)


def choose_k(X_train, y_train, X_val, y_val, ks):
    accuracy = pd.Series({k: (knn_predict(X_val, X_train, y_train, k) == y_val).mean() for k in ks})
    return accuracy.sort_index().idxmax()
