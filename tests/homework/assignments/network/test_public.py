import numpy as np
from helpers import GRADIENTS, OUTPUT_ONLY, accuracy, affine_inputs, named_arrays, pixels_and_digits, scores_and_labels

from autograder.testing import assert_distribution, question


@question("affine_forward")
def test_affine_forward(expect, rng):
    """Computes x w + b."""
    expect.using(OUTPUT_ONLY).affine_forward(*affine_inputs(rng, 4, 3, 2))


@question("affine_backward")
def test_affine_backward(expect, rng):
    """Gives the three gradients from your own cache."""
    _, cache = expect.using(OUTPUT_ONLY).affine_forward(*affine_inputs(rng, 4, 3, 2))
    expect.using(GRADIENTS).affine_backward(rng.normal(size=(4, 2)), cache)


@question("dropout_forward")
def test_dropout_values(student, rng):
    """Each entry is dropped or rescaled."""
    x = rng.normal(size=(10, 6))
    out, _ = student.dropout_forward(x, 0.2, rng)
    assert np.all((out == 0) | np.isclose(out, x / 0.8)), "Each entry should be 0 or x / (1 - p)."
    assert 0 < np.count_nonzero(out) < x.size, "Some entries should be dropped, and some kept."


@question("dropout_forward")
def test_dropout_chance(student, rng):
    """Drops an entry with chance p."""
    out, _ = student.dropout_forward(np.ones((100, 50)), 0.3, rng)
    assert_distribution((out == 0).ravel(), {True: 0.3, False: 0.7})


@question("dropout_backward")
def test_dropout_backward(student, rng):
    """Sends the gradient through the mask of your own forward pass."""
    x, dout = rng.normal(size=(2, 10, 6))
    out, cache = student.dropout_forward(x, 0.25, rng)
    dx = student.dropout_backward(dout, cache)
    assert np.allclose(dx, dout * (out != 0) / 0.75), "Drop and rescale the same entries as the forward pass."


@question("softmax_loss")
def test_softmax_loss(expect, rng):
    """Gives the mean loss and its gradient."""
    expect.softmax_loss(*scores_and_labels(rng, 6))


@question("softmax_loss_stability", needs="softmax_loss")
def test_large_scores(expect):
    """Large scores do not overflow."""
    expect.softmax_loss(np.array([[1000.0, 999.0], [-1000.0, -1002.0]]), np.array([1, 0]))


@question("softmax_loss_vectorised", needs="softmax_loss", hint="Index with two arrays: rows and labels.")
def test_no_loop(cost):
    """More rows take no more steps of Python."""
    cost.softmax_loss(scores_and_labels).steps_grow_at_most("1")


@question("numerical_gradient")
def test_bowl(expect, rng):
    """Differentiates a bowl."""
    expect.numerical_gradient(lambda x: (x**2).sum(), rng.normal(size=3))


@question("momentum_step")
def test_one_step(expect, rng):
    """Updates the parameters and the velocity in place."""
    expect.momentum_step(named_arrays(rng), named_arrays(rng), named_arrays(rng), 0.1)


@question("train")
def test_practice(student, measure, data, rng):
    """Points rise with accuracy on a quarter of your own rows."""
    X, y = pixels_and_digits(data.array("digits"))
    kept = np.arange(len(y)) % 4 > 0
    params = student.train(X[kept], y[kept], rng)
    measure("accuracy", accuracy(params, X[~kept], y[~kept]), zero=0.5, full=0.92)
