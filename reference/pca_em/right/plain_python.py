"""Lists and loops: power iteration, Gauss-Jordan elimination, and a history without the starting value."""

import math


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def centre(X):
    rows = [[float(x) for x in row] for row in X]
    means = [sum(column) / len(rows) for column in zip(*rows, strict=True)]
    return [[x - mean for x, mean in zip(row, means, strict=True)] for row in rows]


def standardize(X):
    rows = centre(X)
    spreads = [math.sqrt(dot(column, column) / len(rows)) for column in zip(*rows, strict=True)]
    return [[x / s if s else 0 for x, s in zip(row, spreads, strict=True)] for row in rows]


def pca(X, k):
    columns = list(zip(*centre(X), strict=True))
    d = len(columns)
    cov = [[dot(a, b) / (len(X) - 1) for b in columns] for a in columns]
    components, variances = [], []
    for _ in range(k):
        vector = [math.sin(j + 1) for j in range(d)]
        for _ in range(100):
            vector = [dot(row, vector) for row in cov]
            length = math.sqrt(dot(vector, vector))
            vector = [v / length for v in vector]
        components.append(vector)
        variances.append(length)
        cov = [[cov[i][j] - length * vector[i] * vector[j] for j in range(d)] for i in range(d)]
    return [components, variances]


def project(X, components):
    return [[dot(row, component) for component in components] for row in centre(X)]


def log_density(x, mean, cov):
    offset = [float(a - b) for a, b in zip(x, mean, strict=True)]
    rows = [[*map(float, row), value] for row, value in zip(cov, offset, strict=True)]
    determinant = 1
    for i in range(len(rows)):
        pivot = rows[i][i]
        determinant *= 2 * math.pi * pivot
        rows[i] = [value / pivot for value in rows[i]]
        for j in range(len(rows)):
            if j != i:
                rows[j] = [a - rows[j][i] * b for a, b in zip(rows[j], rows[i], strict=True)]
    return -0.5 * (math.log(determinant) + dot(offset, [row[-1] for row in rows]))


def e_step(X, weights, means, covs):
    resp = []
    for x in X:
        logs = [math.log(weights[k]) + log_density(x, means[k], covs[k]) for k in range(len(weights))]
        shifted = [math.exp(value - max(logs)) for value in logs]
        resp.append([value / sum(shifted) for value in shifted])
    return resp


def m_step(X, resp):
    columns = [[float(x) for x in column] for column in zip(*X, strict=True)]
    weights, means, covs = [], [], []
    for r in zip(*resp, strict=True):
        count = sum(r)
        mean = [dot(r, column) / count for column in columns]
        offsets = [[x - m for x in column] for column, m in zip(columns, mean, strict=True)]
        weighted = [[w * x for w, x in zip(r, column, strict=True)] for column in offsets]
        weights.append(count / len(X))
        means.append(mean)
        covs.append([[dot(a, b) / count for b in offsets] for a in weighted])
    return weights, means, covs


def log_likelihood(X, weights, means, covs):
    components = list(zip(weights, means, covs, strict=True))
    return sum(math.log(sum(w * math.exp(log_density(x, m, c)) for w, m, c in components)) for x in X)


def fit_gmm(X, weights, means, covs, max_iter=200, tol=1e-6):
    history = []
    while len(history) < max_iter and (len(history) < 2 or history[-1] - history[-2] >= tol):
        weights, means, covs = m_step(X, e_step(X, weights, means, covs))
        history.append(log_likelihood(X, weights, means, covs))
    return [weights, means, covs, history]
