"""Hidden tests for convolutional and recurrent layers.

Sizes differ from each other wherever a swapped axis could hide. No pooling window holds a tie, and the states
that rnn_backward gets are those of a real run.
"""

import numpy as np
import pytest
from helpers import convolution, distinct_values, long_run

from autograder.testing import close, question

# conv_output_size


@question("conv_output_size", points=2)
@pytest.mark.parametrize("stride", [1, 2, 5])
def test_size_every_remainder(expect, rng, stride):
    """Counts positions, whatever the stride leaves over."""
    size, kernel, pad = rng.integers([12, 2, 1], [200, 8, 4]).tolist()
    for extra in range(stride):
        expect.conv_output_size(size + extra, kernel, stride, pad)
    expect.conv_output_size(size, kernel, stride, 0)


@question("conv_output_size", hint="A kernel fits if it is no larger than the side with the padding at both ends.")
def test_size_single_position(expect, rng):
    """Gives 1 where the kernel only just fits, or the stride is longer than the side."""
    size, pad = rng.integers([2, 1], [9, 4]).tolist()
    expect.conv_output_size(size, size + 2 * pad, 3, pad)
    expect.conv_output_size(size, 1, size + 4, 0)
    expect.conv_output_size(1, 1, 1, 0)


@question("conv_output_size", hint="Raise ValueError whenever kernel > size + 2 * pad.")
def test_size_refused(student, rng):
    """Refuses a kernel that is a little or far too large."""
    size = int(rng.integers(2, 9))
    for excess, stride, pad in [(1, 1, 0), (1, 3, 2), (9, 2, 1)]:
        with pytest.raises(ValueError):
            student.conv_output_size(size, size + 2 * pad + excess, stride, pad)


# conv2d and conv2d_backward

# The shapes of X and W, the stride and the padding.
PLAIN = [((2, 3, 5, 7), (4, 3, 3, 2), 1, 0), ((3, 2, 6, 4), (2, 2, 3, 3), 1, 1)]
STRIDED = [((2, 2, 8, 5), (3, 2, 3, 2), 2, 0), ((2, 3, 6, 8), (2, 3, 2, 4), 3, 2)]
EXTREME = [((2, 3, 4, 5), (2, 3, 1, 1), 2, 1), ((1, 2, 2, 3), (3, 2, 4, 5), 1, 1), ((1, 1, 3, 2), (1, 1, 3, 2), 4, 0)]


def forward_inputs(rng, images, filters, stride, pad):
    return rng.normal(size=images), rng.normal(size=filters), rng.normal(size=filters[0]), stride, pad


def backward_inputs(rng, images, filters, stride, pad):
    sides = [
        len(range(kernel, size + 2 * pad + 1, stride)) for size, kernel in zip(images[2:], filters[2:], strict=True)
    ]
    return (
        rng.normal(size=(images[0], filters[0], *sides)),
        rng.normal(size=images),
        rng.normal(size=filters),
        stride,
        pad,
    )


@question("conv2d", points=2)
@pytest.mark.parametrize("layer", PLAIN)
def test_conv_batches(expect, rng, layer):
    """Applies several filters to several images that are not square."""
    expect.conv2d(*forward_inputs(rng, *layer))


@question("conv2d", points=2)
@pytest.mark.parametrize("layer", STRIDED)
def test_conv_strides(expect, rng, layer):
    """Takes strides that leave rows and columns over."""
    expect.conv2d(*forward_inputs(rng, *layer))


@question("conv2d")
def test_conv_extremes(expect, rng):
    """Handles a kernel of 1 x 1, and one that fills the padded image."""
    for layer in EXTREME:
        expect.conv2d(*forward_inputs(rng, *layer))


@question("conv2d")
def test_conv_digits(expect, rng, data):
    """Filters digits, with the default stride and padding."""
    images = rng.permutation(data.array("digits"))[:2, :-1].reshape(2, 1, 8, 8)
    expect.conv2d(images, rng.normal(size=(2, 1, 3, 3)), rng.normal(size=2))


@question("conv2d_backward", points=2)
@pytest.mark.parametrize("layer", PLAIN)
def test_conv_backward_batches(expect, rng, layer):
    """Gathers gradients from several images and filters, and from windows that overlap."""
    expect.conv2d_backward(*backward_inputs(rng, *layer))


@question("conv2d_backward", points=2, hint="dX has the shape of X, and is 0 at a pixel that no window covers.")
@pytest.mark.parametrize("layer", STRIDED)
def test_conv_backward_strides(expect, rng, layer):
    """Follows strides that skip pixels, or leave some over."""
    expect.conv2d_backward(*backward_inputs(rng, *layer))


@question("conv2d_backward", points=2)
@pytest.mark.parametrize("layer", EXTREME)
def test_conv_backward_extremes(expect, rng, layer):
    """Handles a kernel of 1 x 1, and one that fills the padded image."""
    expect.conv2d_backward(*backward_inputs(rng, *layer))


# Counting


@question("conv_parameters", hint="Count the numbers in W and in b.")
def test_parameters(expect):
    """The number of parameters is right."""
    expect.variable("conv_parameters")


@question("receptive_field", hint="Draw one row of each layer, and trace one unit back to the input.")
def test_field(expect):
    """The side of the receptive field is right."""
    expect.variable("receptive_field")


# max_pool and max_pool_backward

POOLS = [((2, 3, 4, 6), 2), ((3, 2, 9, 6), 3), ((1, 2, 4, 12), 4)]


def pooled_gradient(rng, X, size):
    return rng.normal(size=(*X.shape[:2], X.shape[2] // size, X.shape[3] // size))


@question("max_pool", points=3)
@pytest.mark.parametrize(("shape", "size"), POOLS)
def test_pool_batches(expect, rng, shape, size):
    """Pools several images and channels, in windows of several sizes."""
    expect.max_pool(distinct_values(rng, *shape) / 7, size)


@question("max_pool")
def test_pool_extremes(expect, rng):
    """Pools negative images, in windows of one pixel and of the whole image."""
    X = distinct_values(rng, 2, 3, 5, 5) - 2000
    expect.max_pool(X, 5)
    expect.max_pool(X, 1)


@question("max_pool_backward", points=2)
@pytest.mark.parametrize(("shape", "size"), POOLS)
def test_pool_backward_batches(expect, rng, shape, size):
    """Routes gradients of both signs, for several images, channels and sizes."""
    X = distinct_values(rng, *shape) / 7
    expect.max_pool_backward(pooled_gradient(rng, X, size), X, size)


@question("max_pool_backward")
def test_pool_backward_extremes(expect, rng):
    """Handles negative images, in windows of one pixel and of the whole image."""
    X = distinct_values(rng, 2, 3, 5, 5) - 2000
    for size in (5, 1):
        expect.max_pool_backward(pooled_gradient(rng, X, size), X, size)


@question("max_pool_backward", hint="A pixel competes only with the others of its own window.")
def test_pool_backward_values_that_recur(expect, rng):
    """One window's largest value is a loser in another, and one winner is 0."""
    X = np.block([[rng.permutation(4).reshape(2, 2) + offset for offset in row] for row in [(-3.0, -1, 1), (0, 2, -2)]])
    X = X[None, None]
    expect.max_pool_backward(pooled_gradient(rng, X, 2), X, 2)


# rnn_forward and rnn_backward

RUNS = [(5, 3, 4, 2), (4, 4, 4, 4), (9, 2, 3, 5)]  # T, n, d and h
THIN_RUNS = [(1, 3, 2, 4), (6, 1, 1, 3)]


def layer_inputs(rng, T, n, d, h):
    Wx, Wh = rng.normal(size=(d, h)) / np.sqrt(2 * d), rng.normal(size=(h, h)) / np.sqrt(h)
    return rng.normal(size=(T, n, d)), rng.uniform(-1, 1, size=(n, h)), Wx, Wh, rng.normal(scale=0.3, size=h)


def run_inputs(rng, *sizes):
    X, h0, Wx, Wh, b = layer_inputs(rng, *sizes)
    H = X @ Wx + b
    for t in range(len(H)):
        H[t] = np.tanh(H[t] + (H[t - 1] if t else h0) @ Wh)
    return rng.normal(size=H.shape), X, h0, H, Wx, Wh


@question("rnn_forward", points=3)
@pytest.mark.parametrize("sizes", RUNS)
def test_rnn_batches(expect, rng, sizes):
    """Runs several sequences at once, for several shapes."""
    expect.rnn_forward(*layer_inputs(rng, *sizes))


@question("rnn_forward")
def test_rnn_thin(expect, rng):
    """Runs a single step, and a single sequence."""
    for sizes in THIN_RUNS:
        expect.rnn_forward(*layer_inputs(rng, *sizes))


@question("rnn_backward", points=4)
@pytest.mark.parametrize("sizes", RUNS)
def test_rnn_backward_batches(expect, rng, sizes):
    """Gives all five gradients, for several shapes."""
    expect.rnn_backward(*run_inputs(rng, *sizes))


@question("rnn_backward")
def test_rnn_backward_thin(expect, rng):
    """Goes back through a single step, and through a single sequence."""
    for sizes in THIN_RUNS:
        expect.rnn_backward(*run_inputs(rng, *sizes))


@question("rnn_backward", hint="The gradient goes all the way back to h0, through steps where dH is 0 too.")
def test_rnn_backward_long_memory(expect, rng):
    """Carries the last step's gradient back through 40 steps."""
    dH, *others = long_run(rng, 40)
    dH[:-1] = 0
    expect.rnn_backward(dH, *others)


# clip_gradients


def gradients(rng, norm, shapes=((3, 4), (5,), (2, 1, 3, 2), (1,))):
    """Arrays on different scales, with this joint norm."""
    grads = [rng.normal(size=shape) * rng.uniform(0.5, 2) for shape in shapes]
    scale = norm / np.linalg.norm(np.concatenate(grads, axis=None))
    return [grad * scale for grad in grads]


@question("clip_gradients", points=3)
@pytest.mark.parametrize(("norm", "max_norm"), [(40, 2.5), (5.1, 5.0), (0.8, 0.6)])
def test_clip_long(expect, rng, norm, max_norm):
    """Scales arrays of many shapes by one factor, from far above the limit and from just above it."""
    expect.changing("grads").clip_gradients(gradients(rng, norm), max_norm)


@question("clip_gradients", hint="The norm is returned whether or not anything is scaled.")
def test_clip_short(expect, rng):
    """Changes nothing below the limit or at it."""
    expect.changing("grads").clip_gradients(gradients(rng, 2.9), 3.0)
    expect.changing("grads").clip_gradients([np.array([2.0, -3]), np.array([[6.0]])], 7.0)


@question("clip_gradients", hint="A norm of 0 must not turn anything into nan.")
def test_clip_zeros(expect, rng):
    """Copes with an array of zeros, and with nothing but zeros."""
    expect.changing("grads").clip_gradients([np.zeros(3), *gradients(rng, 9, [(2, 2)])], 2.0)
    # An epsilon of 1e-6 under the root makes this norm 0.001.
    expect.using(close(atol=2e-3)).changing("grads").clip_gradients([np.zeros((2, 2)), np.zeros(3)], 1.0)


@question("clip_gradients")
def test_clip_arrays_themselves(expect):
    """Whoever else holds the arrays sees them change."""
    grads = [np.array([[2.0, -4], [0, 4]]), np.array([8.0])]
    expect.changing("grads", items=True).clip_gradients(grads, 2.5)


# Cost


@question("conv2d_vectorised", needs="conv2d", hint="No loop may run over the rows of the image or the output.")
def test_conv_steps_with_height(cost):
    """A taller image takes no more steps, with a stride and padding too."""
    cost.conv2d(convolution, height=(8, 32, 128), width=5, stride=2, pad=1).steps_grow_at_most("1")


@question("conv2d_vectorised", needs="conv2d", hint="No loop may run over the columns of the image or the output.")
def test_conv_steps_with_width(cost):
    """A wider image takes no more steps, with a stride and padding too."""
    cost.conv2d(convolution, height=5, width=(8, 32, 128), stride=2, pad=1).steps_grow_at_most("1")


@question(
    "rnn_backward_time", points=2, needs="rnn_backward", hint="One sweep from the last step to the first will do."
)
def test_rnn_backward_time_on_other_runs(cost):
    """The work is linear in T."""
    cost.rnn_backward(long_run, T=(20, 80, 320)).grows_at_most("T")
