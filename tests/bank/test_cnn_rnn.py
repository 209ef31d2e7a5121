"""The reference for convolutional and recurrent layers agrees with SciPy, PyTorch and its handout."""

import numpy as np
import pytest
from authoring_support import needs_torch
from numpy.testing import assert_allclose
from scipy.signal import correlate

IMAGE = np.array([[[[1.0, 2, 0, 1], [0, 1, 3, 2], [2, 0, 1, 4]]]])
FILTER = np.array([[[[1.0, 2], [0, -1]]]])
STRIDES_AND_PADS = [(1, 0), (1, 2), (2, 1), (3, 0), (4, 3)]


@pytest.fixture
def layers(reference):
    return reference("cnn_rnn")


def normal(*shapes):
    generator = np.random.default_rng(0)
    return [generator.normal(size=shape) for shape in shapes]


def by_autograd(function, *arrays):
    """The output, a random gradient for it, and the gradient that this gives each array."""
    import torch

    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    out = function(*tensors)
    (dout,) = normal(tuple(out.shape))
    (out * torch.tensor(dout)).sum().backward()
    return out.detach().numpy(), dout, [tensor.grad.numpy() for tensor in tensors]


def assert_parts_close(ours, theirs):
    for got, want in zip(ours, theirs, strict=True):
        assert_allclose(got, want, atol=1e-10, strict=True)


@pytest.mark.parametrize(("stride", "pad"), STRIDES_AND_PADS)
def test_convolution_matches_scipy(layers, stride, pad):
    X, W, b = normal((2, 3, 8, 7), (4, 3, 3, 2), 4)
    padded = np.pad(X, [(0,), (0,), (pad,), (pad,)])
    want = [[correlate(x, w, "valid")[0, ::stride, ::stride] for w in W] for x in padded] + b[:, None, None]
    assert_allclose(layers.conv2d(X, W, b, stride, pad), want)
    assert want.shape[2:] == (layers.conv_output_size(8, 3, stride, pad), layers.conv_output_size(7, 2, stride, pad))


@needs_torch
@pytest.mark.parametrize(("stride", "pad"), STRIDES_AND_PADS)
def test_convolution_gradients_match_autograd(layers, stride, pad):
    from torch.nn.functional import conv2d

    X, W, b = normal((2, 3, 8, 7), (4, 3, 3, 2), 4)
    _, dout, gradients = by_autograd(lambda *tensors: conv2d(*tensors, stride, pad), X, W, b)
    assert_parts_close(layers.conv2d_backward(dout, X, W, stride, pad), gradients)


@needs_torch
@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_pooling_matches_autograd(layers, size):
    from torch.nn.functional import max_pool2d

    (X,) = normal((2, 3, 6, 12))
    out, dout, (dX,) = by_autograd(lambda images: max_pool2d(images, size), X)
    assert_parts_close([layers.max_pool(X, size), layers.max_pool_backward(dout, X, size)], [out, dX])


@needs_torch
@pytest.mark.parametrize("T", [1, 7])
def test_recurrence_matches_autograd(layers, T):
    import torch

    def run(X, h0, Wx, Wh, b):
        weights = {"weight_ih_l0": Wx.T, "weight_hh_l0": Wh.T, "bias_ih_l0": b, "bias_hh_l0": torch.zeros_like(b)}
        return torch.func.functional_call(torch.nn.RNN(3, 4).double(), weights, (X, h0[None]))[0]

    X, h0, Wx, Wh, b = normal((T, 2, 3), (2, 4), (3, 4), (4, 4), 4)
    H, dH, gradients = by_autograd(run, X, h0, Wx, Wh, b)
    assert_allclose(layers.rnn_forward(X, h0, Wx, Wh, b), H)
    assert_parts_close(layers.rnn_backward(dH, X, h0, H, Wx, Wh), gradients)


@needs_torch
@pytest.mark.parametrize("max_norm", [1.0, 100.0])
def test_clipping_matches_torch(layers, max_norm):
    import torch

    grads = normal((3, 4), 5)
    parameters = [torch.tensor(grad, requires_grad=True) for grad in grads]
    for parameter in parameters:
        parameter.grad = parameter.detach().clone()
    norm = torch.nn.utils.clip_grad_norm_(parameters, max_norm)
    assert layers.clip_gradients(list(grads), max_norm) == pytest.approx(norm.item())
    for grad, parameter in zip(grads, parameters, strict=True):
        assert_allclose(grad, parameter.grad.numpy(), rtol=1e-6)  # it adds an epsilon


@needs_torch
def test_counts_match_torch(layers):
    from torch import nn

    assert layers.conv_parameters == sum(parameter.numel() for parameter in nn.Conv2d(3, 16, 5).parameters())
    stack = nn.Sequential(*(nn.Conv2d(1, 1, 3) for _ in range(3))).double()
    _, _, (dX,) = by_autograd(lambda X: stack(X)[..., 3, 3], np.ones((1, 1, 15, 15)))
    assert np.count_nonzero(dX) == layers.receptive_field**2


def test_handout_convolution(layers):
    assert layers.conv_output_size(7, 3, 2, 0) == layers.conv_output_size(8, 3, 2, 0) == 3
    with pytest.raises(ValueError):
        layers.conv_output_size(3, 6, 1, 1)
    assert layers.conv2d(IMAGE, FILTER, np.ones(1)).tolist() == [[[[5, 0, 1], [3, 7, 4]]]]
    assert layers.conv2d(IMAGE, FILTER, np.ones(1), 2, 1).tolist() == [[[[0, 1, 1], [-1, 7, 3]]]]
    dX, dW, db = layers.conv2d_backward(np.array([[[[1.0, 0, 0], [0, 2, 0]]]]), IMAGE, FILTER)
    assert dX.tolist() == [[[[1, 2, 0, 0], [0, 1, 4, 0], [0, 0, -2, 0]]]]
    assert (dW.tolist(), db.tolist()) == ([[[[3, 8], [0, 3]]]], [3])


def test_handout_pooling(layers):
    X = np.array([[[[1.0, 5, -2, -4], [3, 2, -1, -3]]]])
    assert layers.max_pool(X, 2).tolist() == [[[[5, -1]]]]
    assert layers.max_pool_backward(np.array([[[[10.0, 20]]]]), X, 2).tolist() == [[[[0, 10, 0, 0], [0, 0, 20, 0]]]]


def test_handout_recurrence(layers):
    X, dH = np.array([[0.5, 0, 0], [0, 0, 1]]).reshape(2, 3, 1, 1)
    h0, Wx, Wh = np.array([0, 2, 0.5]).reshape(3, 1, 1)
    H = layers.rnn_forward(X, h0, Wx, Wh, np.zeros(1))
    assert H.ravel() == pytest.approx([0.7616, 0.3634, 0.1797], abs=5e-5)
    gradients = np.concatenate(layers.rnn_backward(dH, X, h0, H, Wx, Wh), axis=None)
    assert gradients == pytest.approx([0.1764, 0.8399, 1.9354, 0.0441, 0.0441, 0.6715, 1.4758], abs=5e-5)


def test_handout_clipping(layers):
    first, second = np.array([3.0, -4]), np.array([[12.0]])
    assert layers.clip_gradients([first, second], 6.5) == 13
    assert (first.tolist(), second.tolist()) == ([1.5, -2], [[6]])
