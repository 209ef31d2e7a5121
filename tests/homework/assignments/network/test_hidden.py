import numpy as np
import pytest
from helpers import GRADIENTS, OUTPUT_ONLY, accuracy, affine_inputs, named_arrays, pixels_and_digits, scores_and_labels

from autograder.testing import question

SHAPES = [(1, 4, 3), (5, 5, 5), (6, 2, 1)]


@question("affine_forward")
@pytest.mark.parametrize("shape", SHAPES)
def test_forward_shapes(expect, rng, shape):
    """Handles one row, square weights and one output."""
    expect.using(OUTPUT_ONLY).affine_forward(*affine_inputs(rng, *shape))


@question("affine_backward", hint="Keep everything in the cache: a network runs several layers before it goes back.")
@pytest.mark.parametrize("shape", SHAPES)
def test_two_layers(expect, rng, shape):
    """A later forward pass does not disturb an earlier cache."""
    _, cache = expect.using(OUTPUT_ONLY).affine_forward(*affine_inputs(rng, *shape))
    expect.using(OUTPUT_ONLY).affine_forward(*affine_inputs(rng, *shape))
    expect.using(GRADIENTS).affine_backward(rng.normal(size=(shape[0], shape[2])), cache)


@question("dropout_forward", hint="Draw every entry's fate from `rng`.")
def test_uses_the_generator(student):
    """The same seed gives the same mask, and another seed another."""
    x = np.ones((20, 20))
    (a, _), (b, _), (c, _) = (student.dropout_forward(x, 0.5, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)
    assert len(np.unique(a, axis=0)) > 1 and len(np.unique(a.T, axis=0)) > 1


@question("dropout_forward", hint="Return a new array.")
def test_input_is_kept(student, rng):
    """Leaves x as it is."""
    x = np.ones((10, 6))
    student.changing("x").dropout_forward(x, 0.5, rng)
    assert np.all(x == 1)


@question("dropout_backward", hint="An entry that was 0 and was kept still passes its gradient on.")
def test_zero_input(student, rng):
    """The mask does not depend on x."""
    _, cache = student.dropout_forward(np.zeros((10, 10)), 0.5, rng)
    assert set(np.round(student.dropout_backward(np.ones((10, 10)), cache), 6).flat) == {0, 2}


@question("softmax_loss")
@pytest.mark.parametrize(("n", "classes"), [(1, 3), (5, 5), (20, 2)])
def test_softmax_shapes(expect, rng, n, classes):
    """Handles any number of rows and classes."""
    expect.softmax_loss(*scores_and_labels(rng, n, classes))


@question("softmax_loss_stability", needs="softmax_loss", hint="One row may hold both large and small scores.")
def test_wide_row(expect):
    """Scores far apart do not overflow."""
    expect.softmax_loss(np.array([[1000.0, 999.0, -1000.0]]), np.array([1]))


@question("numerical_gradient", hint="x may be a matrix. Step to both sides, by the given h, and put x back.")
def test_wide_step(expect, rng):
    """Takes central differences on a matrix."""
    expect.changing("x").numerical_gradient(lambda x: np.sin(x).prod(), rng.uniform(0.5, 1.2, size=(2, 3)), h=0.3)


@question("momentum_step", hint="Use the given beta, and leave `grads` as it is.")
def test_other_beta(expect, rng):
    """Changes only the parameters and the velocity, for any beta."""
    step = expect.changing("params", "grads", "velocity").momentum_step
    step(named_arrays(rng), named_arrays(rng), named_arrays(rng), 0.3, beta=0.5)


@question("train", points=4)
def test_held_out(student, measure, data, rng):
    """Points rise with accuracy on held-out rows."""
    params = student.train(*pixels_and_digits(data.array("digits")), rng)
    X, y = pixels_and_digits(data.array("digits", held_out=True))
    measure("accuracy", accuracy(params, X, y), zero=0.5, full=0.92)
