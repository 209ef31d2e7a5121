"""Lists and loops, a margin of exactly 1 counted, the last tied class, and projected gradient ascent."""

import math


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def hinge_loss(scores, y):
    return sum(max(0, 1 - label * score) for score, label in zip(scores, y, strict=True)) / len(y)


def svm_gradient(X, y, w, C):
    gradient = list(w)
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        if label * dot(row, w) <= 1:
            for j, value in enumerate(row):
                gradient[j] -= C * label * value / len(y)
    return gradient


def fit_svm(X, y, C, lr, n_iter):
    w = [0] * len(X[0])
    for _ in range(n_iter):
        w = [weight - lr * slope for weight, slope in zip(w, svm_gradient(X, y, w, C), strict=True)]
    return w


def one_vs_rest_predict(X, W):
    return [max((dot(row, weights), k) for k, weights in enumerate(W))[1] for row in X]


def rbf_kernel(A, B, gamma):
    B = B.tolist()
    return [[math.exp(-gamma * math.dist(a, b) ** 2) for b in B] for a in A.tolist()]


def polynomial_kernel(A, B, degree):
    return [[(dot(a, b) + 1) ** degree for b in B] for a in A]


def fit_kernel_svm(K, y, C):
    K, y = K.tolist(), y.tolist()
    step = 1 / max(sum(map(abs, row)) for row in K)
    alpha = [0] * len(y)
    for _ in range(1000):
        signed = [a * label for a, label in zip(alpha, y, strict=True)]
        alpha = [min(C, max(0, alpha[i] + step * (1 - y[i] * dot(K[i], signed)))) for i in range(len(y))]
    return alpha
