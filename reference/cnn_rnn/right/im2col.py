"""Convolution as one matrix product, by index arrays. Clipping has an epsilon, and inputs are overwritten freely."""

import numpy as np

conv_parameters = np.zeros((16, 3, 5, 5)).size + 16
receptive_field = np.int64(7)


def conv_output_size(size, kernel, stride, pad):
    if kernel > size + 2 * pad:
        raise ValueError("too large")
    return np.floor((size + 2 * pad - kernel) / stride + 1)


def columns(X, kh, kw, stride, pad):
    """The padded images, and an index that gives (n, channels, out_height, out_width, kh, kw)."""
    n, channels, height, width = X.shape
    padded = np.zeros((n, channels, height + 2 * pad, width + 2 * pad))
    padded[:, :, pad : pad + height, pad : pad + width] = X
    i = stride * np.arange(int(conv_output_size(height, kh, stride, pad)))[:, None] + np.arange(kh)
    j = stride * np.arange(int(conv_output_size(width, kw, stride, pad)))[:, None] + np.arange(kw)
    return padded, (slice(None), slice(None), i[:, None, :, None], j[None, :, None, :])


def conv2d(X, W, b, stride=1, pad=0):
    padded, index = columns(X, *W.shape[2:], stride, pad)
    return (np.tensordot(padded[index], W, axes=([1, 4, 5], [1, 2, 3])) + b).transpose(0, 3, 1, 2)


def conv2d_backward(dout, X, W, stride=1, pad=0):
    padded, index = columns(X, *W.shape[2:], stride, pad)
    dW = np.tensordot(dout, padded[index], axes=([0, 2, 3], [0, 2, 3]))
    padded[:] = 0
    np.add.at(padded, index, np.einsum("nfij,fcuv->ncijuv", dout, W))
    return padded[:, :, pad : -pad or None, pad : -pad or None], dW, dout.sum(axis=(0, 2, 3))[:, None]


def max_pool(X, size):
    return np.max([X[:, :, u::size, v::size] for u in range(size) for v in range(size)], axis=0)


def max_pool_backward(dout, X, size):
    winner = np.argmax([X[:, :, u::size, v::size] for u in range(size) for v in range(size)], axis=0)
    for place in range(size * size):
        X[:, :, place // size :: size, place % size :: size] = dout * (winner == place)
    return X


def rnn_forward(X, h0, Wx, Wh, b):
    H = X @ Wx + b
    for row in H:
        h0 = np.tanh(row + h0 @ Wh, out=row)
    return H


def rnn_backward(dH, X, h0, H, Wx, Wh):
    inputs = np.concatenate([X, np.vstack([[h0], H[:-1]]), np.ones((*H.shape[:2], 1))], axis=2)
    dH *= (slopes := 1 - H * H)
    for t in range(len(H) - 1, 0, -1):
        dH[t - 1] += dH[t] @ Wh.T * slopes[t - 1]
    dWx, dWh, db = np.split(np.tensordot(inputs, dH, axes=([0, 1], [0, 1])), [len(Wx), -1])
    return dH @ Wx.T, dH[0] @ Wh.T, dWx, dWh, db


def clip_gradients(grads, max_norm):
    norm = np.linalg.norm([np.linalg.norm(grad) for grad in grads])
    for i in range(len(grads)):
        grads[i] *= min(1, max_norm / (norm + 1e-6))
    return norm
