"""Lists and loops, Gauss-Jordan elimination, and monomials by recursion."""

from statistics import fmean, pvariance


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def normal_equation(X, y):
    columns = [[1.0] * len(X), *X.T.tolist()]
    rows = [[dot(a, b) for b in [*columns, y.tolist()]] for a in columns]
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[value - row[i] * p for value, p in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def mse_gradient(X, y, w, b):
    dw, db = [0.0] * len(w), 0.0
    for row, target in zip(X.tolist(), y.tolist(), strict=True):
        slope = 2 * (dot(row, w) + b - target) / len(y)
        dw = [total + slope * value for total, value in zip(dw, row, strict=True)]
        db += slope
    return [dw, db]


def gradient_descent(X, y, lr, n_iter):
    w, b = [0] * len(X[0]), 0
    for _ in range(n_iter):
        dw, db = mse_gradient(X, y, w, b)
        for j, slope in enumerate(dw):
            w[j] -= lr * slope
        b -= lr * db
    return [w, b]


def monomials(row, degree):
    if not row:
        return [1]
    return [row[0] ** power * rest for power in range(degree, -1, -1) for rest in monomials(row[1:], degree - power)]


def polynomial_features(X, degree):
    return [monomials(row, degree) for row in X.tolist()]


def bias_variance(predictions, truth):
    points = predictions.T.tolist()
    squared = [(fmean(point) - value) ** 2 for point, value in zip(points, truth, strict=True)]
    return [fmean(squared), fmean(map(pvariance, points))]
