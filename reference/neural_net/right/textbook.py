"""Named caches, an epsilon in the softmax, and the deltas of a textbook. The digits use softmax regression."""

from collections import namedtuple

import numpy as np

Layer = namedtuple("Layer", "X W b")


def perceptron(X, y, epochs):
    w, b = np.zeros(X.shape[1]), 0
    for step in range(epochs * len(y)):
        i = step % len(y)
        if np.sign(np.dot(w, X[i]) + b) != y[i]:
            w += y[i] * X[i]
            b += y[i]
    return w, b


def affine_forward(X, W, b):
    return X.dot(W) + b.reshape(1, -1), Layer(X, W, b)


def affine_backward(dout, cache):
    return cache.W.dot(dout.T).T, dout.T.dot(cache.X).T, np.ones(len(dout)).dot(dout)


def relu_forward(X):
    return X.clip(min=0), np.nonzero(X < 0)


def relu_backward(dout, cache):
    dout[cache] = 0
    return dout


def softmax_loss(scores, y):
    rows = np.arange(len(y))
    scores -= scores.max(axis=1)[:, None]
    totals = np.exp(scores).sum(axis=1) + 1e-6
    loss = np.mean(np.log(totals) - scores[rows, y])
    p = np.exp(scores) / totals[:, None]
    p[rows, y] -= 1
    return loss, p / len(y)


def numerical_gradient(f, x, h=1e-5):
    gradient = np.zeros(x.shape)
    entries = np.nditer(x, flags=["multi_index"])
    for _ in entries:
        index = entries.multi_index
        old = x[index]
        x[index] = old + h
        gradient[index] = f(x)
        x[index] = old - h
        gradient[index] -= f(x)
        x[index] = old
    return gradient / (2 * h)


def momentum_step(w, velocity, grad, lr, beta):
    velocity[...] = beta * velocity - lr * grad
    w[...] = w + velocity


def mlp_loss(params, X, y):
    activations = [X]
    for W, b in params:
        z = activations[-1] @ W + b
        activations = [*activations, np.maximum(z, 0)]
    p = np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)
    delta = (p - np.eye(z.shape[1])[y]) / len(y)
    grads = [None] * len(params)
    for layer in range(len(params) - 1, -1, -1):
        grads[layer] = (activations[layer].T @ delta, delta.sum(axis=0))
        delta = delta @ params[layer][0].T * (activations[layer] > 0)
    return -np.log(p[range(len(y)), y] + 1e-6).mean(), grads


def train_digits(X, y, X_test, rng):
    mean = X.mean(axis=0)
    layer, velocities = (np.zeros((64, 10)), np.zeros(10)), (np.zeros((64, 10)), np.zeros(10))
    for _ in range(100):
        _, (grads,) = mlp_loss([layer], (X - mean) / 16, y)
        for w, velocity, grad in zip(layer, velocities, grads, strict=True):
            momentum_step(w, velocity, grad, 2.0, 0.9)
    return np.argmax((X_test - mean) / 16 @ layer[0] + layer[1], axis=1)
