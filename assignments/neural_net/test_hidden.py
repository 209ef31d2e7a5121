"""Hidden tests for neural networks.

No ReLU is differentiated at exactly 0. Outside the stability question, scores are small enough for a plain
softmax, and no probability is so small that an epsilon would show.
"""

from itertools import pairwise

import numpy as np
import pytest
from helpers import (
    LOSS_AND_GRADIENT,
    OUT_AND_CACHE,
    affine_inputs,
    cache_of,
    deep_network,
    digit_accuracy,
    through_a_layer,
)

from autograder.testing import dealt, question

SHAPES = [(7, 4, 3), (5, 5, 5), (1, 3, 6), (6, 1, 1)]  # rows, inputs, outputs


# perceptron


@question("perceptron", points=2)
@pytest.mark.parametrize(("n", "d", "epochs"), [(25, 4, 1), (30, 2, 7), (12, 1, 4)])
def test_perceptron_noise(expect, rng, n, d, epochs):
    """Makes every update on labels that follow no line."""
    expect.perceptron(rng.normal(loc=0.5, size=(n, d)), dealt(rng, [1, -1], n), epochs)


@question("perceptron")
def test_perceptron_separable(expect, rng):
    """Stops changing once it has found a line, even one that misses the origin."""
    X = rng.normal(size=(30, 3))
    y = dealt(rng, [1, -1, -1], 30)
    X[:, 1] = 2 + y * rng.uniform(0.4, 1.5, size=30)
    expect.perceptron(X, y, 40)


@question("perceptron", hint="A row with a score of exactly 0 gets an update, whichever its label.")
def test_perceptron_on_the_line(expect, rng):
    """Updates on rows that lie exactly on the line."""
    for first in (1, -1):
        y = np.append(first, dealt(rng, [1, -1], 19))
        expect.perceptron(rng.integers(-1, 2, size=(20, 3)).astype(float), y, 3)


# Layers


@question("affine_forward", points=2)
@pytest.mark.parametrize(("n", "d", "m"), SHAPES)
def test_affine_shapes(expect, rng, n, d, m):
    """Handles layers of many shapes, a single row and a single unit."""
    expect.using(OUT_AND_CACHE).affine_forward(*affine_inputs(rng, n, d, m))


@question("affine_backward", points=3)
@pytest.mark.parametrize(("n", "d", "m"), SHAPES)
def test_affine_backward_shapes(expect, student, rng, n, d, m):
    """Handles layers of many shapes, a single row and a single unit."""
    cache = cache_of(student.affine_forward(*affine_inputs(rng, n, d, m)))
    expect.affine_backward(rng.normal(size=(n, m)), cache)


@question("affine_backward", hint="Several layers run forwards before any runs backwards. Each needs its own cache.")
def test_affine_backward_two_layers(expect, student, rng):
    """Keeps two layers apart."""
    caches = [cache_of(student.affine_forward(*affine_inputs(rng, 6, 3, 3))) for _ in range(2)]
    for cache in reversed(caches):
        expect.affine_backward(rng.normal(size=(6, 3)), cache)


def both_signs(rng, n, d):
    """Entries from 0.0001 to 100 in size, with tiny and large ones of each sign."""
    sizes = np.geomspace(1e-4, 100, n * d) * rng.uniform(1, 1.2, size=n * d)
    return rng.permutation(sizes * (-1) ** np.arange(n * d)).reshape(n, d)


@question("relu_forward", points=2)
@pytest.mark.parametrize(("n", "d"), [(6, 5), (1, 12), (9, 1)])
def test_relu_sizes(expect, rng, n, d):
    """Handles tiny entries, large ones and zeros."""
    expect.using(OUT_AND_CACHE).relu_forward(both_signs(rng, n, d))
    expect.using(OUT_AND_CACHE).relu_forward(np.minimum(both_signs(rng, n, d), 0))


@question("relu_backward", points=1.5)
@pytest.mark.parametrize(("n", "d"), [(6, 5), (1, 24), (20, 1)])
def test_relu_backward_sizes(expect, student, rng, n, d):
    """Opens for the tiniest positive input, and closes for the tiniest negative one."""
    cache = cache_of(student.relu_forward(both_signs(rng, n, d)))
    expect.relu_backward(rng.normal(size=(n, d)), cache)


@question("relu_backward", points=0.5, hint="Each call of relu_forward needs its own cache.")
def test_relu_backward_two_layers(expect, student, rng):
    """Keeps two layers apart."""
    caches = [cache_of(student.relu_forward(both_signs(rng, 5, 6))) for _ in range(2)]
    for cache in reversed(caches):
        expect.relu_backward(rng.normal(size=(5, 6)), cache)


# softmax_loss


def mild_scores(rng, n, classes):
    return rng.uniform(-1.5, 1.5, size=(n, classes))


@question("softmax_loss", points=3)
@pytest.mark.parametrize(("n", "classes"), [(9, 2), (5, 5), (30, 10)])
def test_softmax_batches(expect, rng, n, classes):
    """Gives the loss and its gradient for few classes and for many."""
    expect.using(LOSS_AND_GRADIENT).softmax_loss(mild_scores(rng, n, classes), dealt(rng, range(classes), n))


@question("softmax_loss", hint="A batch may have a single row, and need not hold every class.")
def test_softmax_small_batches(expect, rng):
    """Handles one row, and rows that all have one label."""
    expect.using(LOSS_AND_GRADIENT).softmax_loss(mild_scores(rng, 1, 6), np.array([3]))
    expect.using(LOSS_AND_GRADIENT).softmax_loss(mild_scores(rng, 4, 3), np.array([0, 0, 0, 0]))


@question("softmax_loss_stability", needs="softmax_loss", hint="Each row needs a shift of its own.")
def test_softmax_rows_far_apart(expect, rng):
    """Is right when some rows lie near +1000, and others near -1000."""
    scores = mild_scores(rng, 6, 4) + dealt(rng, [998, -998, 0], 6)[:, None]
    expect.using(LOSS_AND_GRADIENT).softmax_loss(scores, rng.integers(4, size=6))


@question("softmax_loss_stability", needs="softmax_loss", hint="A probability can round to 0 while its log is finite.")
def test_softmax_confident(expect, rng):
    """Is right when a row's scores are far apart, whether its label wins or loses."""
    scores = rng.permuted(mild_scores(rng, 5, 4) + np.array([998, 995, 0, -998]), axis=1)
    expect.using(LOSS_AND_GRADIENT).softmax_loss(scores, scores.argmax(axis=1))
    expect.using(LOSS_AND_GRADIENT).softmax_loss(scores, scores.argmin(axis=1))


# numerical_gradient


def wave(rng, shape):
    """A function in which every entry's slope depends on all the others."""
    weights = rng.uniform(0.5, 1.5, size=shape) * rng.choice([-1, 1], size=shape)

    def f(x):
        assert np.shape(x) == shape, f"f takes an array of shape {shape}, and was given shape {np.shape(x)}."
        return float(np.sin(np.sum(weights * x)) + np.sum(weights * np.power(x, 3)))

    return f


@question("numerical_gradient", points=2)
@pytest.mark.parametrize("shape", [(5,), (3, 4), (2, 1, 3, 2)], ids=["vector", "matrix", "four_axes"])
def test_gradient_shapes(expect, rng, shape):
    """Differentiates with respect to arrays of any shape, with the default step."""
    expect.changing("x").numerical_gradient(wave(rng, shape), rng.normal(size=shape))


@question("numerical_gradient", points=2, hint="Use the step that is given, on both sides, and put each entry back.")
@pytest.mark.parametrize("shape", [(4,), (2, 3)], ids=["vector", "matrix"])
def test_gradient_long_steps(expect, rng, shape):
    """Gives the central difference itself when h is large, and leaves x alone."""
    expect.changing("x").numerical_gradient(wave(rng, shape), rng.normal(size=shape), rng.uniform(0.1, 0.4))


# momentum_step


@question("momentum_step")
@pytest.mark.parametrize("shape", [(6,), (3, 4)], ids=["vector", "matrix"])
def test_momentum_shapes(expect, rng, shape):
    """Updates a vector and a matrix in place."""
    expect.momentum_step(*rng.normal(size=(3, *shape)), rng.uniform(0.05, 0.3), rng.uniform(0.4, 0.65))


@question("momentum_step")
@pytest.mark.parametrize("beta", [0.0, 0.9])
def test_momentum_from_rest(expect, rng, beta):
    """Takes three steps from rest, with momentum and without."""
    w, velocity = rng.normal(size=(2, 3)), np.zeros((2, 3))
    for _ in range(3):
        expect.momentum_step(w, velocity, rng.normal(size=(2, 3)), 0.2, beta)


# mlp_loss


def network(rng, sizes, n):
    """Each layer has outputs of both signs, none near 0 or beyond 1.5, and a unit that is on for most rows."""
    X = rng.normal(size=(n, sizes[0]))
    params, inputs = [], X
    for d, m in pairwise(sizes):
        while True:
            W, b = rng.normal(size=(d, m)), rng.normal(scale=0.5, size=m)
            out = inputs @ W + b
            scale = 1.5 / np.abs(out).max()
            if out.min() < 0 and np.abs(out).min() > 1e-4 and (out > 0).mean(axis=0).max() > 0.5:
                break
        params.append((scale * W, scale * b))
        inputs = np.maximum(scale * out, 0)
    return params, X, rng.integers(sizes[-1], size=n)


@question("mlp_loss", points=3)
@pytest.mark.parametrize(("sizes", "n"), [([4, 7, 3], 9), ([5, 5, 5, 5], 5), ([3, 6, 4, 7, 5, 2], 8)])
def test_mlp_hidden_layers(expect, rng, sizes, n):
    """Gives every gradient of networks with two, three and five layers."""
    expect.using(LOSS_AND_GRADIENT).mlp_loss(*network(rng, sizes, n))


@question("mlp_loss", hint="A network may have a single layer, and a batch a single row.")
@pytest.mark.parametrize(("sizes", "n"), [([6, 4], 7), ([3, 8, 5], 1)])
def test_mlp_smallest(expect, rng, sizes, n):
    """Handles a single layer, and a single row."""
    expect.using(LOSS_AND_GRADIENT).mlp_loss(*network(rng, sizes, n))


# Cost


@question("affine_backward_vectorised", points=2, needs="affine_backward", hint="Look for a loop over rows or units.")
@pytest.mark.parametrize("growing", ["n", "d", "m"])
def test_affine_backward_steps_alone(cost, growing):
    """The steps of Python grow with neither the rows, the inputs nor the outputs."""
    sizes = {"n": 3, "d": 4, "m": 2} | {growing: (16, 64, 256)}
    cost.calls_to("affine_backward", through_a_layer, **sizes).steps_grow_at_most("1")


@question("mlp_loss_time", points=2, needs="mlp_loss", hint="Keep what the forward pass computes, and use it again.")
def test_mlp_time_very_deep(cost):
    """The work stays linear up to 256 layers."""
    # n d² is above 256, so that copying a list of the layers once for each layer is within the bound.
    cost.using(LOSS_AND_GRADIENT).mlp_loss(deep_network, layers=(4, 16, 64, 256)).grows_at_most("layers n d^2")


# train_digits


@question("train_digits", points=2, hint="Learn from the X and y that are given. Does the loss fall steadily?")
def test_digits_held_out(student, measure, data, rng):
    """Points rise with accuracy on images that you have not seen."""
    train, test = (rng.permutation(data.array("digits", held_out=held_out)) for held_out in (False, True))
    names = rng.permutation(10)  # the whole table is public, so looking an image up must not help
    for rows in (train, test):
        rows[:, -1] = names[rows[:, -1].astype(int)]
    measure("accuracy", digit_accuracy(student, train, test, rng), zero=0.80, full=0.92)
