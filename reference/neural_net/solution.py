"""From the perceptron to a network that is trained by backpropagation."""

from itertools import chain, pairwise

import numpy as np


def perceptron(X, y, epochs):
    """Return (w, b) after `epochs` passes over the rows, in order, starting from zero.

    X has shape (n, d), and y holds -1 and +1. Wherever y[i] * (X[i] @ w + b) <= 0, add y[i] * X[i]
    to w and y[i] to b before going on to the next row.
    """
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for row, label in zip(X, y, strict=True):
            if label * (row @ w + b) <= 0:
                w, b = w + label * row, b + label
    return w, b


def affine_forward(X, W, b):
    """Return (out, cache), where out = X W + b has shape (n, m).

    X has shape (n, d), W has shape (d, m) and b has shape (m,). The cache is whatever your
    affine_backward needs.
    """
    return X @ W + b, {"X": X, "W": W}


def affine_backward(dout, cache):
    """Return (dX, dW, db), the gradients of the loss with respect to X, W and b, in their shapes.

    dout, of shape (n, m), is its gradient with respect to out. The cache is the one that your
    affine_forward returned. Aim for no Python loop over the rows or the units.
    """
    return dout @ cache["W"].T, cache["X"].T @ dout, dout.sum(axis=0)


def relu_forward(X):
    """Return (out, cache), where out is max(X, 0) in each entry of the matrix X.

    The cache is whatever your relu_backward needs.
    """
    return np.maximum(X, 0), {"X": X}


def relu_backward(dout, cache):
    """Return dX, the gradient of the loss with respect to X.

    dout is its gradient with respect to out. The cache is the one that your relu_forward returned.
    Where X is exactly 0, either slope will do.
    """
    return np.where(cache["X"] > 0, dout, 0)


def softmax_loss(scores, y):
    """Return (loss, dscores): the mean cross-entropy, and its gradient with respect to the scores.

    scores has shape (n, classes), and y holds n integer labels, which count from 0. Aim to be right
    at scores of +1000 and -1000 too.
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    is_label = y[:, None] == np.arange(scores.shape[1])
    return -log_p[is_label].mean(), (np.exp(log_p) - is_label) / len(y)


def numerical_gradient(f, x, h=1e-5):
    """Return the gradient of f at x by central differences of step h, in the shape of x.

    x is a float array of any shape. f takes an array of that shape, and returns a number. Leave x
    as you found it.
    """
    gradient = np.empty_like(x)
    for index in np.ndindex(x.shape):
        step = np.zeros_like(x)
        step[index] = h
        gradient[index] = (f(x + step) - f(x - step)) / (2 * h)
    return gradient


def momentum_step(w, velocity, grad, lr, beta):
    """Change velocity to beta * velocity - lr * grad, and then add it to w. Return nothing.

    The three arrays have one shape. Change w and velocity in place, so that the caller sees it.
    """
    velocity *= beta
    velocity -= lr * grad
    w += velocity


def _forward(params, X):
    """Return the scores, each hidden layer's pair of caches, and the last layer's cache."""
    *hidden, last = params
    caches = []
    for W, b in hidden:
        Z, affine_cache = affine_forward(X, W, b)
        X, relu_cache = relu_forward(Z)
        caches.append((affine_cache, relu_cache))
    scores, last_cache = affine_forward(X, *last)
    return scores, caches, last_cache


def mlp_loss(params, X, y):
    """Return (loss, grads): the network's softmax loss on X and y, and a list of (dW, db).

    params is a list of one or more (W, b), first layer first, and grads is in the same order. There
    is a ReLU between layers, and none after the last. Aim for work that is linear in the layers.
    """
    scores, caches, last_cache = _forward(params, X)
    loss, dscores = softmax_loss(scores, y)
    dX, dW, db = affine_backward(dscores, last_cache)
    grads = [(dW, db)]
    for affine_cache, relu_cache in reversed(caches):
        dX, dW, db = affine_backward(relu_backward(dX, relu_cache), affine_cache)
        grads.append((dW, db))
    return loss, grads[::-1]


def train_digits(X, y, X_test, rng):
    """Learn from the images X and their labels y, and return a label for each row of X_test.

    A row holds 64 pixels, each from 0 to 16, and labels are integers from 0 to 9. rng is a NumPy
    Generator, for any random numbers that you need.
    """
    X, X_test = X / 16, X_test / 16
    params = [(rng.normal(scale=np.sqrt(2 / d), size=(d, m)), np.zeros(m)) for d, m in pairwise([64, 64, 10])]
    velocities = [np.zeros_like(w) for w in chain(*params)]
    for _ in range(20):
        for batch in np.array_split(rng.permutation(len(y)), 25):
            _, grads = mlp_loss(params, X[batch], y[batch])
            for w, velocity, grad in zip(chain(*params), velocities, chain(*grads), strict=True):
                momentum_step(w, velocity, grad, lr=0.1, beta=0.9)
    scores, *_ = _forward(params, X_test)
    return scores.argmax(axis=1)
