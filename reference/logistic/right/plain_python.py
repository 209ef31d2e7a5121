"""Lists, loops and the math module, whose exp raises on overflow."""

import math


def sigmoid(z):
    return [1 / (1 + math.exp(-value)) for value in z]


def scores(X, w):
    return [sum(value * weight for value, weight in zip(row, w, strict=True)) for row in X.tolist()]


def get_nll_loss(X, y, w):
    total = 0
    for score, label in zip(scores(X, w), y, strict=True):
        against = -score if label == 1 else score
        total += against if against > 30 else math.log(1 + math.exp(against))
    return total


def nll_gradient(X, y, w):
    gradient = [0] * len(w)
    for i, probability in enumerate(sigmoid(scores(X, w))):
        for j in range(len(w)):
            gradient[j] += (probability - y[i]) * X[i][j]
    return gradient


def fit_logistic(X, y, lamb, lr, n_iter):
    w = [0] * len(X[0])
    for _ in range(n_iter):
        for j, slope in enumerate(nll_gradient(X, y, w)):
            w[j] -= lr * (slope + (2 * lamb * w[j] if j else 0))
    return w


def decision_boundary(w):
    at_zero, at_one = (-(w[0] + w[1] * x1) / w[2] for x1 in (0, 1))
    return [at_one - at_zero, at_zero]
