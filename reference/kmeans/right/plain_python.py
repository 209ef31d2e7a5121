"""Lists and loops. The last of equally near centres wins, and a draw walks along the running total."""

import math
from collections import Counter, defaultdict


def assign(X, centres):
    centres = [list(map(float, centre)) for centre in centres]
    backwards = range(len(centres) - 1, -1, -1)
    return [min(backwards, key=lambda j: math.dist(row, centres[j])) for row in X.tolist()]


def update_centres(X, labels, centres):
    members = defaultdict(list)
    for row, label in zip(X.tolist(), labels, strict=True):
        members[label].append(row)
    return [
        [sum(values) / len(values) for values in zip(*members[j], strict=True)] if members[j] else list(centre)
        for j, centre in enumerate(centres)
    ]


def inertia(X, centres):
    return sum(min(math.dist(row, centre) for centre in centres) ** 2 for row in X)


def lloyd(X, centres, max_iter=100):
    centres = centres.tolist()
    for _ in range(max_iter):
        moved = update_centres(X, assign(X, centres), centres)
        if moved == centres:
            break
        centres = moved
    return [centres, assign(X, centres)]


def kmeans_pp(X, k, rng):
    rows, drawn = X.tolist(), []
    weights = [1.0] * len(rows)
    for _ in range(k):
        left = rng.random() * sum(weights)
        for i, weight in enumerate(weights):
            if weight:
                pick = i
                left -= weight
                if left < 0:
                    break
        squares = [sum((a - b) ** 2 for a, b in zip(row, rows[pick], strict=True)) for row in rows]
        weights = list(map(min, weights, squares)) if drawn else squares
        drawn.append(pick)
    return drawn


def silhouette(X, labels):
    rows, labels = X.tolist(), labels.tolist()
    sizes, total = Counter(labels), 0
    for row, own in zip(rows, labels, strict=True):
        if sizes[own] == 1:
            continue
        sums = dict.fromkeys(sizes, 0)
        for other, label in zip(rows, labels, strict=True):
            sums[label] += math.dist(row, other)
        a = sums.pop(own) / (sizes[own] - 1)
        b = min(sums[label] / sizes[label] for label in sums)
        total += 1 - a / b if a < b else b / a - 1
    return total / len(rows)
