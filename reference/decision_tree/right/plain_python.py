"""Lists, counters and dictionaries. Thresholds are midpoints, and the last of equal splits wins."""

import math
from collections import Counter


def bits(counts):
    total = sum(counts)
    return -sum(count / total * math.log(count / total, 2) for count in counts if count)


def entropy(y):
    return bits(Counter(y.tolist()).values())


def information_gain(parent, children):
    gain = entropy(parent)
    for child in children:
        gain -= len(child) / len(parent) * entropy(child)
    return gain


def best_split(X, y):
    rows, labels = [list(row) for row in X], list(y)
    n, before = len(rows), bits(Counter(labels).values())
    best = None
    for feature in range(len(rows[0])):
        pairs = sorted((row[feature], label) for row, label in zip(rows, labels, strict=True))
        left, right = Counter(), Counter(labels)
        for i in range(1, n):
            value, label = pairs[i - 1]
            left[label] += 1
            right[label] -= 1
            if value == pairs[i][0]:
                continue
            gain = before - i / n * bits(left.values()) - (n - i) / n * bits(right.values())
            if gain > 0 and (best is None or gain >= best[2]):
                best = [feature, (value + pairs[i][0]) / 2, gain]
    return best


class DecisionTree:
    def __init__(self, max_depth=None, min_samples_split=2):
        self.max_depth = math.inf if max_depth is None else max_depth
        self.min_samples_split = min_samples_split

    def fit(self, X, y):
        self.totals = [0.0] * len(X[0])
        self.root = {}
        waiting = [(self.root, list(range(len(y))), 0)]
        while waiting:
            node, members, depth = waiting.pop()
            labels = [int(y[i]) for i in members]
            node["label"] = Counter(labels).most_common(1)[0][0]
            if depth >= self.max_depth or len(members) < self.min_samples_split:
                continue
            split = best_split([X[i] for i in members], labels)
            if split:
                feature, threshold, gain = split
                node.update(feature=feature, threshold=threshold, left={}, right={})
                self.totals[feature] += gain * len(members) / len(y)
                waiting.append((node["left"], [i for i in members if X[i][feature] <= threshold], depth + 1))
                waiting.append((node["right"], [i for i in members if X[i][feature] > threshold], depth + 1))
        return self

    def predict(self, X):
        answers = []
        for row in X:
            node = self.root
            while "feature" in node:
                node = node["left" if row[node["feature"]] <= node["threshold"] else "right"]
            answers.append(node["label"])
        return answers

    def feature_importances(self):
        return [total / sum(self.totals) for total in self.totals]
