"""Lists and loops, but for conv2d, which loops over everything except the pixels. Rows go through the RNN alone."""

import math
from itertools import product

import numpy as np

conv_parameters = 1216.0
receptive_field = len({i + j + k for i, j, k in product(range(3), repeat=3)})


def zeros(*shape):
    return [zeros(*shape[1:]) for _ in range(shape[0])] if shape else 0


def conv_output_size(size, kernel, stride, pad):
    starts = range(-pad, size + pad - kernel + 1, stride)
    if not starts:
        raise ValueError
    return len(starts)


def conv2d(X, W, b, stride=1, pad=0):
    n, channels, height, width = X.shape
    filters, _, kh, kw = W.shape
    rows, columns = conv_output_size(height, kh, stride, pad), conv_output_size(width, kw, stride, pad)
    out = [[np.full((rows, columns), bias) for bias in b] for _ in range(n)]
    for k, c in product(range(n), range(channels)):
        plane = np.pad(X[k, c], pad)
        for f, u, v in product(range(filters), range(kh), range(kw)):
            out[k][f] += W[f, c, u, v] * plane[u::stride, v::stride][:rows, :columns]
    return out


def conv2d_backward(dout, X, W, stride=1, pad=0):
    dX, dW, db = zeros(*X.shape), zeros(*W.shape), zeros(len(W))
    for k, f, i, j in product(*map(range, dout.shape)):
        db[f] += dout[k, f, i, j]
        for c, u, v in product(*map(range, W.shape[1:])):
            row, column = i * stride + u - pad, j * stride + v - pad
            if 0 <= row < X.shape[2] and 0 <= column < X.shape[3]:
                dX[k][c][row][column] += dout[k, f, i, j] * W[f, c, u, v]
                dW[f][c][u][v] += dout[k, f, i, j] * X[k, c, row, column]
    return [dX, dW, db]


def winners(X, size):
    n, channels, height, width = X.shape
    for k, c, i, j in product(range(n), range(channels), range(height // size), range(width // size)):
        window = product(range(i * size, (i + 1) * size), range(j * size, (j + 1) * size))
        yield k, c, i, j, max((X[k, c, row, column], row, column) for row, column in window)


def max_pool(X, size):
    out = zeros(*X.shape[:2], X.shape[2] // size, X.shape[3] // size)
    for k, c, i, j, (value, _, _) in winners(X, size):
        out[k][c][i][j] = value
    return out


def max_pool_backward(dout, X, size):
    dX = zeros(*X.shape)
    for k, c, i, j, (_, row, column) in winners(X, size):
        dX[k][c][row][column] = dout[k, c, i, j]
    return dX


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def rnn_forward(X, h0, Wx, Wh, b):
    H = zeros(len(X), len(h0))
    for k, state in enumerate(h0):
        for t in range(len(X)):
            state = H[t][k] = [math.tanh(dot(X[t, k], Wx[:, j]) + dot(state, Wh[:, j]) + b[j]) for j in range(len(b))]
    return H


def rnn_backward(dH, X, h0, H, Wx, Wh):
    (T, n, d), h = X.shape, len(Wh)
    dX, dh0, dWx, dWh, db = zeros(T, n), [], zeros(d, h), zeros(h, h), zeros(h)
    dH, X, h0, H, Wx, Wh = (array.tolist() for array in (dH, X, h0, H, Wx, Wh))
    for k in range(n):
        later = [0] * h
        for t in range(T - 1, -1, -1):
            da = [(dH[t][k][j] + later[j]) * (1 - H[t][k][j] ** 2) for j in range(h)]
            for j in range(h):
                db[j] += da[j]
                for i in range(d):
                    dWx[i][j] += X[t][k][i] * da[j]
                for i in range(h):
                    dWh[i][j] += (H[t - 1] if t else h0)[k][i] * da[j]
            dX[t][k], later = [dot(row, da) for row in Wx], [dot(row, da) for row in Wh]
        dh0.append(later)
    return dX, dh0, dWx, dWh, db


def clip_gradients(grads, max_norm):
    norm = math.hypot(*(value for grad in grads for value in grad.flat))
    if norm >= max_norm:
        for grad in grads:
            for index in np.ndindex(grad.shape):
                grad[index] = grad[index] / norm * max_norm
    return norm
