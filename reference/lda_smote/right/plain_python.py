"""Lists and loops. Directions come from power iteration, and SMOTE takes its rows in shuffled rounds."""

import heapq
import math


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def minus(a, b):
    return [p - q for p, q in zip(a, b, strict=True)]


def mean(rows):
    return [sum(values) / len(rows) for values in zip(*rows, strict=True)]


def grouped(X, y):
    groups = {}
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        groups.setdefault(label, []).append(row)
    return groups


def inverse(matrix):
    """Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    d = len(matrix)
    rows = [row + [float(i == j) for j in range(d)] for i, row in enumerate(matrix)]
    for i in range(d):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [minus(row, [row[i] * value for value in pivot]) for row in rows]
        rows[i] = pivot
    return [row[d:] for row in rows]


def times(matrix, vector):
    return [dot(row, vector) for row in matrix]


def scatter_matrices(X, y):
    d, centre = X.shape[1], mean(X.tolist())
    within, between = ([[0.0] * d for _ in range(d)] for _ in range(2))
    for rows in grouped(X, y).values():
        own = mean(rows)
        for i in range(d):
            for j in range(d):
                within[i][j] += sum((row[i] - own[i]) * (row[j] - own[j]) for row in rows)
                between[i][j] += len(rows) * (own[i] - centre[i]) * (own[j] - centre[j])
    return [within, between]


def lda(X, y, k):
    within, between = scatter_matrices(X, y)
    undo, found = inverse(within), []
    for _ in range(k):
        w = [math.sin(j + 1) for j in range(len(within))]
        for _ in range(80):
            w = times(undo, times(between, w))
            for earlier in found:
                image = times(within, earlier)
                w = minus(w, [dot(w, image) / dot(earlier, image) * value for value in earlier])
            w = [value / math.hypot(*w) for value in w]
        found.append(w)
    return found


def lda_predict(X_new, X_train, y_train):
    groups = grouped(X_train, y_train)
    means = {label: mean(rows) for label, rows in groups.items()}
    undo, spare = inverse(scatter_matrices(X_train, y_train)[0]), len(y_train) - len(groups)

    def surprise(row, label):
        offset = minus(row, means[label])
        return spare * dot(offset, times(undo, offset)) - 2 * math.log(len(groups[label]))

    return [min(groups, key=lambda label: surprise(row, label)) for row in X_new.tolist()]


def class_weights(y):
    labels = list(y)
    return {label: len(labels) / len(set(labels)) / labels.count(label) for label in labels}


def smote(X, n_new, k, rng):
    rows, waiting, nearest, new = [list(map(float, row)) for row in X], [], {}, []
    while len(new) < n_new:
        waiting = waiting or rng.permutation(len(rows)).tolist()
        i = waiting.pop()
        if i not in nearest:
            others = ((math.dist(rows[i], row), j) for j, row in enumerate(rows) if j != i)
            nearest[i] = [j for _, j in heapq.nsmallest(k, others)]
        other, share = rows[nearest[i][int(k * rng.random())]], rng.random()
        new.append([share * a + (1 - share) * b for a, b in zip(rows[i], other, strict=True)])
    return new


def balance(X, y, k, rng):
    groups, rows, labels = grouped(X, y), X.tolist(), y.tolist()
    largest = max(map(len, groups.values()))
    for label, members in groups.items():
        rows += smote(members, largest - len(members), k, rng)
        labels += [label] * (largest - len(members))
    return rows, labels
