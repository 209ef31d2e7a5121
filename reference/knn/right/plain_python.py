"""Lists and loops. Ties go to the later row and the larger label, and inputs are overwritten."""

import heapq
import math


def top_k(X, query, k):
    heap = [(math.dist(row, query), -i) for i, row in enumerate(X.tolist())]
    heapq.heapify(heap)
    return [-heapq.heappop(heap)[1] for _ in range(k)]


class NearestK:
    """A max-heap written out by hand. A newcomer displaces an equally distant candidate."""

    def __init__(self, k):
        self.k = k
        self.items = []

    def push(self, distance, index):
        if len(self.items) < self.k:
            self.items.append((distance, index))
            self.sift_up(len(self.items) - 1)
            return True
        if distance <= self.items[0][0]:
            self.items[0] = (distance, index)
            self.sift_down(0)
            return True
        return False

    def sift_up(self, child):
        items = self.items
        while child > 0:
            parent = (child - 1) // 2
            if items[parent][0] >= items[child][0]:
                return
            items[parent], items[child] = items[child], items[parent]
            child = parent

    def sift_down(self, parent):
        items = self.items
        while True:
            largest = parent
            for child in (2 * parent + 1, 2 * parent + 2):
                if child < len(items) and items[child][0] > items[largest][0]:
                    largest = child
            if largest == parent:
                return
            items[parent], items[largest] = items[largest], items[parent]
            parent = largest

    def nearest(self):
        return tuple(index for _, index in sorted(self.items))


def knn_predict(X_new, X_train, y_train, K=1):
    column = []
    for row in X_new:
        votes = {}
        for i in top_k(X_train, row, K):
            label = int(y_train[i])
            votes[label] = votes.get(label, 0) + 1
        column.append([max((count, label) for label, count in votes.items())[1]])
    return column


def knn_regress(X_new, X_train, y_train, K=1):
    means = []
    for row in X_new:
        total = 0.0
        for i in top_k(X_train, row, K):
            total += float(y_train[i])
        means.append(total / K)
    return means


def min_max_scale(X_train, X_new):
    for j in range(len(X_train[0])):
        values = [row[j] for row in X_train]
        low, high = min(values), max(values)
        for row in X_new:
            row[j] = 0 if low == high else (row[j] - low) / (high - low)
    return X_new.tolist()


def choose_k(X_train, y_train, X_val, y_val, ks):
    ks.sort()
    best, fewest = None, math.inf
    while ks:
        k = ks.pop()
        predicted = knn_predict(X_val, X_train, y_train, k)
        errors = sum(guess != label for (guess,), label in zip(predicted, y_val, strict=True))
        if errors <= fewest:
            best, fewest = k, errors
    return best
