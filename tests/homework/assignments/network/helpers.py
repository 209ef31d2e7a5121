import numpy as np

from autograder.testing import anything, close, parts

OUTPUT_ONLY = parts(close(), anything())


# An in-place update of the bias would not take a row for a flat array.
GRADIENTS = parts(close(), close(), close(same_shape=True))


def affine_inputs(rng, n, d, m):
    return rng.normal(size=(n, d)), rng.normal(size=(d, m)), rng.normal(size=m)


def scores_and_labels(rng, n, classes=4):
    return rng.normal(size=(n, classes)), rng.integers(classes, size=n)


def named_arrays(rng):
    return {"w": rng.normal(size=(3, 2)), "b": rng.normal(size=2)}


def pixels_and_digits(rows):
    return rows[:, :-1] / 16, rows[:, -1].astype(int)


def accuracy(params, X, y):
    hidden = np.maximum(X @ params["w1"] + params["b1"], 0)
    return ((hidden @ params["w2"] + params["b2"]).argmax(axis=1) == y).mean()
