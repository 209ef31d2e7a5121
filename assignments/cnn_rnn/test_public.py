"""Public tests for convolutional and recurrent layers. The first of each function can be worked by hand."""

import numpy as np
import pytest
from helpers import (
    batch_of,
    convolution,
    distinct_values,
    finished_run,
    long_run,
    small_integers,
)

from autograder.testing import as_number, question

IMAGE = batch_of([1, 2, 0, 1], [0, 1, 3, 2], [2, 0, 1, 4])
FILTER = batch_of([1, 2], [0, -1])
TO_POOL = batch_of([1, 5, -2, -4], [3, 2, -1, -3])

# One sequence of three numbers, and one hidden unit.
SEQUENCE = np.array([0.5, 0, 0]).reshape(3, 1, 1)
H0, WX, WH = np.zeros((1, 1)), np.array([[2.0]]), np.array([[0.5]])
STATES = np.array([0.7615941560, 0.3633994844, 0.1797262071]).reshape(3, 1, 1)


@question("conv_output_size")
def test_size_by_hand(expect):
    """Counts positions without padding, with it, and with a stride."""
    expect.conv_output_size(4, 2, 1, 0)
    expect.conv_output_size(8, 3, 1, 1)
    expect.conv_output_size(7, 3, 2, 0)
    expect.conv_output_size(8, 3, 2, 0)


@question("conv_output_size")
def test_size_that_does_not_fit(expect, student):
    """A kernel may fill the padded side, and a larger one raises ValueError."""
    expect.conv_output_size(3, 5, 1, 1)
    with pytest.raises(ValueError):
        student.conv_output_size(3, 6, 1, 1)


@question("conv2d")
def test_conv_by_hand(expect):
    """Slides the worked example's filter over its image."""
    expect.conv2d(IMAGE, FILTER, np.array([1.0]))


@question("conv2d")
def test_conv_stride_and_padding(expect):
    """Pads the worked example, and then takes strides of 2 as well."""
    expect.conv2d(IMAGE, FILTER, np.array([1.0]), 1, 1)
    expect.conv2d(IMAGE, FILTER, np.array([1.0]), 2, 1)


@question("conv2d")
def test_conv_channels(expect, rng):
    """Two images of two channels meet three filters of 1 x 2, each with its own bias."""
    expect.conv2d(small_integers(rng, 2, 2, 2, 3), small_integers(rng, 3, 2, 1, 2), np.array([10.0, 20, 30]))


@question("conv2d_vectorised", needs="conv2d", hint="Loops over the kernel are free, and loops over the image are not.")
def test_conv_steps(cost):
    """A larger image takes no more steps of Python."""
    cost.conv2d(convolution, height=(4, 16, 64), width=(4, 16, 64)).steps_grow_at_most("1")


@question("conv_parameters", points=0)
def test_parameters_form(student):
    """The answer is a number. Only a hidden test checks its value."""
    as_number(student.variable("conv_parameters"))


@question("receptive_field", points=0)
def test_field_form(student):
    """The answer is a number. Only a hidden test checks its value."""
    as_number(student.variable("receptive_field"))


@question("conv2d_backward")
def test_conv_backward_by_hand(expect):
    """Gives the worked example's three gradients."""
    expect.conv2d_backward(batch_of([1, 0, 0], [0, 2, 0]), IMAGE, FILTER)


@question("conv2d_backward")
def test_conv_backward_stride_and_padding(expect):
    """Follows strides of 2 over the padded image."""
    expect.conv2d_backward(batch_of([1, 2, 3], [4, 5, 6]), IMAGE, FILTER, 2, 1)


@question("conv2d_backward")
def test_conv_backward_channels(expect, rng):
    """Handles two images of two channels, and three filters of 1 x 2."""
    dout, X, W = (small_integers(rng, *shape) for shape in [(2, 3, 2, 2), (2, 2, 2, 3), (3, 2, 1, 2)])
    expect.conv2d_backward(dout, X, W)


@question("max_pool")
def test_pool_by_hand(expect):
    """Pools the worked example, whose second window is all negative."""
    expect.max_pool(TO_POOL, 2)


@question("max_pool")
def test_pool_channels(expect, rng):
    """Pools two channels apart, in windows of 3 x 3."""
    expect.max_pool(distinct_values(rng, 1, 2, 3, 6), 3)


@question("max_pool_backward")
def test_pool_backward_by_hand(expect):
    """Sends each gradient to the worked example's winners."""
    expect.max_pool_backward(batch_of([10, 20]), TO_POOL, 2)


@question("max_pool_backward")
def test_pool_backward_channels(expect, rng):
    """Finds the winners of each image and each channel."""
    expect.max_pool_backward(np.arange(1.0, 9).reshape(2, 2, 2, 1), distinct_values(rng, 2, 2, 4, 2), 2)


@question("rnn_forward")
def test_rnn_by_hand(expect):
    """Gives the worked example's three states."""
    expect.rnn_forward(SEQUENCE, H0, WX, WH, np.zeros(1))


@question("rnn_forward")
def test_rnn_matrices(expect, rng):
    """Runs two units, with biases, from a state that is not zero."""
    h0, Wh, b = np.array([[0.5, -0.2]]), np.array([[0.1, 0.9], [-0.3, 0.0]]), np.array([0.1, -0.4])
    expect.rnn_forward(small_integers(rng, 2, 1, 3), h0, small_integers(rng, 3, 2) / 10, Wh, b)


@question("rnn_backward")
def test_rnn_backward_by_hand(expect):
    """Carries the worked example's gradient back from the last step."""
    expect.rnn_backward(np.array([0.0, 0, 1]).reshape(3, 1, 1), SEQUENCE, H0, STATES, WX, WH)


@question("rnn_backward")
def test_rnn_backward_every_step(expect):
    """The same run, with a gradient from outside at every step."""
    expect.rnn_backward(np.array([1.0, -2, 3]).reshape(3, 1, 1), SEQUENCE, H0, STATES, WX, WH)


@question("rnn_backward")
def test_rnn_backward_matrices(expect, rng):
    """Handles two sequences and three units, from a state that is not zero."""
    expect.rnn_backward(*finished_run(rng, T=2, n=2, d=4, h=3))


@question(
    "rnn_backward_time", needs="rnn_backward", hint="Each step should do a fixed amount of work, copies included."
)
def test_rnn_backward_time(cost):
    """Four times the steps take four times the work."""
    cost.rnn_backward(long_run, T=(16, 64, 256)).grows_at_most("T")


@question("clip_gradients")
def test_clip_by_hand(expect):
    """Halves the worked example's gradients, and returns 13."""
    expect.changing("grads").clip_gradients([np.array([3.0, -4]), np.array([[12.0]])], 6.5)


@question("clip_gradients")
def test_clip_short_gradients(expect):
    """Leaves gradients alone if their joint norm is within the limit."""
    expect.changing("grads").clip_gradients([np.array([[1.0, 2], [-2, 0]]), np.array([4.0])], 10.0)


@question("clip_gradients")
def test_clip_in_place(expect):
    """Changes the arrays themselves, and not only the list."""
    expect.changing("grads", items=True).clip_gradients([np.array([6.0, 8])], 5.0)
