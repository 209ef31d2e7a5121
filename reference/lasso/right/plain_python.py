"""Lists and loops. Inputs are overwritten, and the singular value comes from power iteration."""

import math


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def shrink(value, alpha):
    if value >= alpha:
        return value - alpha
    if value <= -alpha:
        return value + alpha
    return 0


def soft_threshold(x, alpha):
    return [shrink(float(value), alpha) for value in x]


def hard_threshold(x, alpha):
    for i in range(len(x)):
        if -alpha <= x[i] <= alpha:
            x[i] = 0
    return tuple(x)


def lasso_objective(beta, lamb, X, t):
    total = 0
    for row, target in zip(X, t, strict=True):
        total += (target - dot(row, beta)) ** 2
    for weight in beta:
        total += lamb * abs(weight)
    return float(total)


def max_step(X):
    rows, columns = X.tolist(), X.T.tolist()
    vector = [math.sin(j + 1) for j in range(len(columns))]
    for _ in range(100):
        image = [dot(row, vector) for row in rows]
        vector = [dot(column, image) for column in columns]
        length = math.hypot(*vector)
        vector = [value / length for value in vector]
    return 0.5 / length


def ISTA(beta_init, lamb, eta, X, t, n_iter=1000):
    rows, columns, beta = X.tolist(), X.T.tolist(), beta_init.tolist()
    for _ in range(n_iter):
        errors = [target - dot(row, beta) for row, target in zip(rows, t.tolist(), strict=True)]
        for j, column in enumerate(columns):
            beta[j] = shrink(beta[j] + 2 * eta * dot(column, errors), lamb * eta)
    beta_init[:] = beta
    return [[weight] for weight in beta]


def irrelevant_features(X, t, count):
    """The columns are independent, so the irrelevant ones are the least correlated with t."""
    ranked = sorted(range(len(X[0])), key=lambda j: abs(dot(X[:, j], t)))
    return sorted(ranked[:count])
