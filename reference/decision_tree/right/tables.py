"""pandas, with an epsilon in every logarithm. Thresholds hug the upper value, and votes tie to the largest label."""

import numpy as np
import pandas as pd

EPSILON = 1e-6


def entropy(y):
    shares = pd.Series(y).value_counts(normalize=True)
    return -(shares * np.log2(shares + EPSILON)).sum()


def information_gain(parent, children):
    sizes = [len(child) for child in children]
    return np.array([entropy(parent) - np.average([entropy(child) for child in children], weights=sizes)])


def total_bits(counts):
    shares = counts / counts.sum(axis=1)[:, None]
    return -(counts * np.log2(shares + EPSILON)).sum(axis=1)


def best_split(X, y):
    indicators = pd.get_dummies(y, dtype=float)
    best, best_gain = None, 10 * EPSILON
    for feature in reversed(range(X.shape[1])):
        table = indicators.groupby(X[:, feature]).sum()
        if len(table) == 1:
            continue
        running = table.to_numpy().cumsum(axis=0)
        left, everything = running[:-1], running[-1:]
        gains = (total_bits(everything) - total_bits(left) - total_bits(everything - left)) / len(y)
        at = gains.argmax()
        if gains[at] > best_gain:
            best_gain = gains[at]
            best = np.array([feature, 0.01 * table.index[at] + 0.99 * table.index[at + 1], best_gain])
    return best


class DecisionTree:
    def __init__(self, max_depth=None, min_samples_split=2):
        self.max_depth, self.min_samples_split = max_depth, min_samples_split

    def fit(self, X, y):
        self.label, self.sides = pd.Series(y).mode().max(), []
        self.credit = np.zeros(X.shape[1])
        if self.max_depth == 0 or len(y) < self.min_samples_split or (split := best_split(X, y)) is None:
            return self
        self.feature, self.threshold = int(split[0]), split[1]
        self.credit[self.feature] = len(y) * split[2]
        left = X[:, self.feature] <= self.threshold
        for rows in (left, ~left):
            side = DecisionTree(self.max_depth and self.max_depth - 1, self.min_samples_split).fit(X[rows], y[rows])
            self.sides.append(side)
            self.credit += side.credit
        return self

    def predict(self, X):
        if not self.sides:
            return np.full((len(X), 1), float(self.label))
        return np.where(X[:, [self.feature]] <= self.threshold, *(side.predict(X) for side in self.sides))

    def feature_importances(self):
        return pd.Series(self.credit / (self.credit.sum() + EPSILON))
