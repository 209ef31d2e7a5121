import numpy as np

from autograder.testing import given


@given
def relu_forward(x):
    """Return (max(x, 0), cache)."""
    return np.maximum(x, 0), x > 0


@given
def relu_backward(dout, cache):
    """Return the gradient of x."""
    return dout * cache


def affine_forward(x, w, b):
    """Return (x w + b, cache) for x of shape (n, d), w of shape (d, m) and b of shape (m,).

    The cache is whatever your `affine_backward` needs.
    """
    return x @ w + b, (x, w)


def affine_backward(dout, cache):
    """Return (dx, dw, db), shaped like x, w and b, given the output's gradient and the cache of `affine_forward`."""
    x, w = cache
    return dout @ w.T, x.T @ dout, dout.sum(axis=0)


def dropout_forward(x, p, rng):
    """Return (out, cache). Each entry becomes 0 with chance p < 1, and is otherwise divided by 1 - p.

    Draw from the NumPy Generator `rng`, and leave x as it is.
    """
    mask = (rng.random(x.shape) >= p) / (1 - p)
    return x * mask, mask


def dropout_backward(dout, cache):
    """Return the gradient of x, given the gradient of the output and the cache of `dropout_forward`."""
    return dout * cache


def softmax_loss(scores, y):
    """Return (mean cross-entropy, its gradient) for scores of shape (n, c) and integer labels y of shape (n,)."""
    rows = np.arange(len(y))
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    grad = np.exp(log_p)
    grad[rows, y] -= 1
    return -log_p[rows, y].mean(), grad / len(y)
