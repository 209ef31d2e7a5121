"""Lists and loops. Coalitions are tuples, columns are shuffled in place, and lime solves by elimination."""

import itertools
import math


def permutation_importance(predict, X, y, rng, repeats=5):
    rows = X.tolist()

    def error():
        return sum((p - t) ** 2 for p, t in zip(predict(rows), y, strict=True)) / len(y)

    before, importances = error(), []
    for j in range(len(rows[0])):
        total = 0
        for _ in range(repeats):
            for i in range(1, len(rows)):
                k = rng.integers(i + 1)
                rows[i][j], rows[k][j] = rows[k][j], rows[i][j]
            total += error() - before
        importances.append(total / repeats)
        for row, original in zip(rows, X, strict=True):
            row[j] = original[j]
    return importances


def partial_dependence(predict, X, feature, grid):
    return [sum(predict([[*row[:feature], v, *row[feature + 1 :]] for row in X])) / len(X) for v in grid]


def shapley_values(predict, x, baseline):
    d, known = len(x), {}

    def worth(coalition):
        key = tuple(sorted(coalition))
        if key not in known:
            known[key] = predict([[x[j] if j in coalition else baseline[j] for j in range(d)]])[0]
        return known[key]

    values = [0] * d
    for j in range(d):
        for size in range(d):
            weight = math.factorial(size) * math.factorial(d - size - 1) / math.factorial(d)
            for coalition in itertools.combinations([k for k in range(d) if k != j], size):
                values[j] += weight * (worth((*coalition, j)) - worth(coalition))
    return values


def lime(predict, x, samples, width):
    size = len(x) + 1
    system = [[0.0] * (size + 1) for _ in range(size)]
    for z, target in zip(samples.tolist(), predict(samples).tolist(), strict=True):
        weight, row = math.exp(-((math.dist(z, x) / width) ** 2)), [*z, 1, target]
        for i in range(size):
            system[i] = [total + weight * row[i] * entry for total, entry in zip(system[i], row, strict=True)]
    for i in range(size):
        system[i] = [entry / system[i][i] for entry in system[i]]
        for k in range(size):
            if k != i:
                system[k] = [a - system[k][i] * b for a, b in zip(system[k], system[i], strict=True)]
    return [row[-1] for row in system[:-1]]


def integrated_gradients(gradient, x, baseline, steps):
    totals = [0] * len(x)
    for i in range(steps):
        t = (2 * i + 1) / (2 * steps)
        for j, slope in enumerate(gradient([t * a + (1 - t) * b for a, b in zip(x, baseline, strict=True)])):
            totals[j] += slope * (x[j] - baseline[j]) / steps
    return totals
