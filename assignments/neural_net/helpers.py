"""Inputs and comparisons for the neural network tests."""

import numpy as np

from autograder.testing import anything, as_array, close, parts

OUT_AND_CACHE = parts(close(), anything())
# An epsilon inside the logarithm moves the loss, but not its gradient.
LOSS_AND_GRADIENT = parts(close(atol=1e-3), close())


def cache_of(answer):
    """The cache in what a forward function returned. Its output is another question's business."""
    assert isinstance(answer, tuple | list) and len(answer) == 2, "The forward function should return (out, cache)."
    return answer[1]


def affine_inputs(rng, n, d, m):
    return rng.normal(size=(n, d)), rng.normal(size=(d, m)), rng.normal(size=m)


def through_a_layer(expect, rng, n, d, m):
    cache = cache_of(expect.using(None).affine_forward(*affine_inputs(rng, n, d, m)))
    expect.affine_backward(rng.normal(size=(n, m)), cache)


def deep_network(rng, layers, n=5, d=8):
    """Each layer is near the identity, so that neither the scores nor the gradients vanish or explode."""
    noise = rng.normal(scale=0.1 / layers**0.5, size=(layers, d + 1, d)) / d**0.5
    params = [(np.eye(d) + layer[:d], layer[d]) for layer in noise]
    return params, rng.uniform(-0.5, 1.5, size=(n, d)), rng.integers(d, size=n)


def digit_accuracy(student, train, test, rng):
    """train and test hold an image in each row, and then its label."""
    answer = student.train_digits(train[:, :-1], train[:, -1].astype(int), test[:, :-1], rng)
    return np.mean(as_array(answer, (len(test),)) == test[:, -1])
