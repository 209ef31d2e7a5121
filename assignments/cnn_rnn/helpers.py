"""Inputs for the tests of convolutional and recurrent layers."""

import numpy as np


def batch_of(*rows):
    """One image, or one filter, with a single channel."""
    return np.array(rows, dtype=float)[None, None]


def small_integers(rng, *shape):
    """Floats that are easy to multiply by hand."""
    return rng.integers(-3, 4, size=shape).astype(float)


def distinct_values(rng, *shape):
    """Values of both signs, no two of them equal."""
    count = np.prod(shape)
    return (rng.permutation(count) - count // 2).reshape(shape) / 2


def convolution(rng, height, width, stride=1, pad=0):
    """Arguments of conv2d: one image with two channels, and two filters of 3 x 2."""
    return rng.normal(size=(1, 2, height, width)), rng.normal(size=(2, 2, 3, 2)), rng.normal(size=2), stride, pad


def finished_run(rng, T, n=2, d=4, h=3, largest=0.8):
    """Arguments of rnn_backward, for d >= h.

    The states come first, and X is solved for, so that a layer without biases passes through them. Wh is
    orthogonal, so gradients last long if the states are small.
    """
    states = rng.uniform(-largest, largest, size=(T + 1, n, h))
    Wx, Wh = rng.normal(size=(d, h)), np.linalg.qr(rng.normal(size=(h, h)))[0]
    X = (np.arctanh(states[1:]) - states[:-1] @ Wh) @ np.linalg.pinv(Wx)
    return rng.normal(size=(T, n, h)), X, states[0], states[1:], Wx, Wh


def long_run(rng, T):
    """No gradient fades, so no step can be skipped."""
    return finished_run(rng, T, largest=0.1)
