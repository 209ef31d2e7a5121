"""Lists and loops wherever they are allowed, with dicts for caches. The digits go to their nearest neighbours."""

import itertools
import math

import numpy as np


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def transposed(A):
    return list(zip(*A, strict=True))


def product(A, B):
    columns = transposed(B)
    return [[dot(row, column) for column in columns] for row in A]


def perceptron(X, y, epochs):
    weights = [0] * (len(X[0]) + 1)
    for _ in range(epochs):
        before = None
        for row, label in zip(X.tolist(), y.tolist(), strict=True):
            if label * dot(weights, [*row, 1]) <= 0:
                before = weights
                weights = [w + label * value for w, value in zip(weights, [*row, 1], strict=True)]
        if before is None:
            break
    return [weights[:-1], weights[-1]]


def affine_forward(X, W, b):
    X, W, b = (np.asarray(part).tolist() for part in (X, W, b))
    out = [[value + bias for value, bias in zip(row, b, strict=True)] for row in product(X, W)]
    return out, {"X": X, "W": W}


def affine_backward(dout, cache):
    return [np.inner(dout, cache["W"]), np.dot(np.transpose(cache["X"]), dout), np.sum(dout, axis=0).tolist()]


def relu_forward(X):
    active = [[j for j, value in enumerate(row) if value >= 0] for row in X]
    return [[max(value, 0) for value in row] for row in X], active


def relu_backward(dout, cache):
    return [[dout[i][j] if j in row else 0 for j in range(len(dout[i]))] for i, row in enumerate(cache)]


def softmax_loss(scores, y):
    loss, gradient, n = 0, [], len(y)
    for row, label in zip(scores, y, strict=True):
        top = max(row)
        total = sum(math.exp(score - top) for score in row)
        loss += top + math.log(total) - row[label]
        gradient.append([(math.exp(score - top) / total - int(k == label)) / n for k, score in enumerate(row)])
    return loss / n, gradient


def numerical_gradient(f, x, h=1e-5):
    slopes = []
    for index in itertools.product(*map(range, x.shape)):
        x[index] += h
        above = f(x)
        x[index] -= 2 * h
        below = f(x)
        x[index] += h
        slopes.append((above - below) / h / 2)
    return np.reshape(slopes, x.shape).tolist()


def momentum_step(w, velocity, grad, lr, beta):
    for i in range(w.size):
        velocity.flat[i] = beta * velocity.flat[i] - lr * grad.flat[i]
        w.flat[i] += velocity.flat[i]


def mlp_loss(params, X, y):
    tape = []
    for i, (W, b) in enumerate(params):
        X, cache = affine_forward(X, W, b)
        gate = None
        if i < len(params) - 1:
            X, gate = relu_forward(X)
        tape.insert(0, (cache, gate))
    loss, dout = softmax_loss(X, y)
    grads = []
    for cache, gate in tape:
        dout, dW, db = affine_backward(relu_backward(dout, gate) if gate else dout, cache)
        grads.insert(0, [dW, db])
    return [loss, grads]


def train_digits(X, y, X_test, rng):
    return [int(y[np.abs(X - image).sum(axis=1).argmin()]) for image in X_test]
