"""Lists, counters and loops. Ties go to the last document and the largest label, and epsilons guard each step."""

import math
import statistics
from collections import Counter

from scipy.special import betainc

EPSILON = 1e-6


def bag_of_words(docs, vocabulary):
    return [[tally[word] for word in vocabulary] for tally in map(Counter, docs)]


def tf_idf(counts_train, counts):
    frequencies = [sum(count > 0 for count in column) for column in zip(*counts_train.tolist(), strict=True)]
    weights = [math.log(len(counts_train) / (df + EPSILON)) if df else 0 for df in frequencies]
    return [[count * weight for count, weight in zip(row, weights, strict=True)] for row in counts.tolist()]


def hamming(a, b):
    return sum(bool(p) != bool(q) for p, q in zip(a, b, strict=True))


def cosine(a, b):
    return -sum(p * q for p, q in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b) + EPSILON)


def text_knn(counts_new, counts_train, y_train, k, metric):
    new, train = counts_new.tolist(), counts_train.tolist()
    if metric == "cosine":
        new, train = tf_idf(counts_train, counts_new), tf_idf(counts_train, counts_train)
    distance = {"hamming": hamming, "euclidean": math.dist, "cosine": cosine}[metric]
    predictions = []
    for query in new:
        ranking = sorted((distance(query, row), -index) for index, row in enumerate(train))
        votes = Counter(int(y_train[-negated]) for _, negated in ranking[:k])
        predictions.append(max((count, label) for label, count in votes.items())[1])
    return predictions


class NaiveBayes:
    def __init__(self, smoothing=1.0):
        self.alpha, self.classes = smoothing, {}

    def fit(self, counts, y):
        for label in set(y.tolist()):
            rows = [row for row, other in zip(counts.tolist(), y, strict=True) if other == label]
            totals = [sum(column) for column in zip(*rows, strict=True)]
            whole = sum(totals) + self.alpha * len(totals)
            self.classes[label] = len(rows) / len(y), [(total + self.alpha) / whole for total in totals]
        return self

    def score(self, row, label):
        prior, chances = self.classes[label]
        return math.log(prior) + sum(count * math.log(p + EPSILON) for count, p in zip(row, chances, strict=True))

    def predict(self, counts):
        return [max((self.score(row, label), label) for label in self.classes)[1] for row in counts.tolist()]


def paired_t_test(a, b):
    differences = [float(p - q) for p, q in zip(a, b, strict=True)]
    freedom = len(differences) - 1
    t = statistics.mean(differences) / (math.sqrt(statistics.variance(differences) / len(a)) + EPSILON)
    return [t, betainc(freedom / 2, 0.5, freedom / (freedom + t * t))]
