"""Caches that are objects and closures, and other ways to sum and to draw."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax


@dataclass
class Inputs:
    x: np.ndarray
    w: np.ndarray


def relu_forward(x):
    return np.maximum(x, 0), x > 0


def relu_backward(dout, cache):
    return dout * cache


def affine_forward(x, w, b):
    return np.einsum("nd,dm->nm", x, w) + b, Inputs(x, w)


def affine_backward(dout, cache):
    return [np.einsum("nm,dm->nd", dout, cache.w), np.einsum("nd,nm->dm", cache.x, dout), sum(dout)]


def dropout_forward(x, p, rng):
    dropped = rng.binomial(1, p, size=x.shape).astype(bool)

    def apply(values):
        return np.where(dropped, 0.0, values / (1 - p))

    return apply(x), apply


def dropout_backward(dout, cache):
    return cache(dout)


def softmax_loss(scores, y):
    n, classes = scores.shape
    one_hot = np.eye(classes)[y]
    loss = np.mean(logsumexp(scores, axis=1) - (scores * one_hot).sum(axis=1))
    return float(loss), (softmax(scores, axis=1) - one_hot) / n
