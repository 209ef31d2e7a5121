"""Sliding views, a backward pass that is itself a convolution, and recursion through time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

conv_parameters = 16 * 76
receptive_field = 7.0


def conv_output_size(size, kernel, stride, pad):
    count = -((kernel - 1 - size - 2 * pad) // stride)
    if count < 1:
        raise ValueError(f"{kernel} > {size} + 2 * {pad}")
    return count


def windows(X, shape, stride, pad):
    padded = np.pad(X, ((0,), (0,), (pad,), (pad,)))
    return sliding_window_view(padded, shape, axis=(2, 3))[:, :, ::stride, ::stride]


def conv2d(X, W, b, stride=1, pad=0):
    return np.einsum("ncijuv,fcuv->nfij", windows(X, W.shape[2:], stride, pad), W, optimize=True) + b.reshape(-1, 1, 1)


def conv2d_backward(dout, X, W, stride=1, pad=0):
    (height, width), (kh, kw) = X.shape[2:], W.shape[2:]
    spaced = np.zeros((*dout.shape[:2], height + 2 * pad + kh - 1, width + 2 * pad + kw - 1))
    spaced[:, :, kh - 1 : height + 2 * pad : stride, kw - 1 : width + 2 * pad : stride] = dout
    dX = conv2d(spaced, W[:, :, ::-1, ::-1].swapaxes(0, 1), np.zeros(X.shape[1]))
    dW = np.einsum("ncijuv,nfij->fcuv", windows(X, (kh, kw), stride, pad), dout)
    return dX[:, :, pad:, pad:][:, :, :height, :width], dW, np.einsum("nfij->f", dout)


def max_pool(X, size):
    return windows(X, (size, size), size, 0).max(axis=(-2, -1))


def max_pool_backward(dout, X, size):
    block = np.ones((size, size))
    won = np.kron(max_pool(X, size), block) == X
    return won * np.kron(dout / windows(won, (size, size), size, 0).sum(axis=(-2, -1)), block)


def rnn_forward(X, h0, Wx, Wh, b):
    if not len(X):
        return []
    state = np.tanh(np.hstack([X[0], h0]) @ np.vstack([Wx, Wh]) + b)
    return [state, *rnn_forward(X[1:], state, Wx, Wh, b)]


def rnn_backward(dH, X, h0, H, Wx, Wh):
    dX = []

    def from_step(t, previous):
        if t == len(X):
            return 0, 0, 0, 0
        dh, dWx, dWh, db = from_step(t + 1, H[t])
        da = (dh + dH[t]) * (1 - H[t]) * (1 + H[t])
        dX.append(da @ Wx.T)
        return da @ Wh.T, dWx + X[t].T @ da, dWh + previous.T @ da, db + da.sum(axis=0)

    others = from_step(0, h0)
    return dX[::-1], *others


def clip_gradients(grads, max_norm):
    norm = float(sum(np.vdot(grad, grad) for grad in grads) + 1e-6) ** 0.5
    for grad in grads:
        np.divide(grad, max(norm / max_norm, 1), out=grad)
    return norm
