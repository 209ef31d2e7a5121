"""The layers of convolutional and recurrent networks, forward and backward."""

import numpy as np


def conv_output_size(size, kernel, stride, pad):
    """Return the number of positions that a kernel takes along one side of an image, rounded down.

    All four are integers: size, kernel and stride are at least 1, and pad zeros are added at each end.
    Raise ValueError if the kernel is larger than the padded side.
    """
    room = size + 2 * pad - kernel
    if room < 0:
        raise ValueError(f"A kernel of {kernel} does not fit a side of {size} with a padding of {pad}.")
    return room // stride + 1


def _padded(X, pad):
    return np.pad(X, [(0, 0), (0, 0), (pad, pad), (pad, pad)])


def _taps(X, W, stride, pad):
    """For each place in the kernel: the index of its weights in W, and of the padded pixels that they meet."""
    rows = conv_output_size(X.shape[2], W.shape[2], stride, pad)
    columns = conv_output_size(X.shape[3], W.shape[3], stride, pad)
    for u, v in np.ndindex(W.shape[2:]):
        yield np.s_[..., u, v], np.s_[..., u : u + rows * stride : stride, v : v + columns * stride : stride]


def conv2d(X, W, b, stride=1, pad=0):
    """Return the cross-correlation of the zero-padded images with each filter, plus that filter's bias.

    X has shape (n, channels, height, width), W (filters, channels, kh, kw) and b (filters,). The result has
    shape (n, filters, out_height, out_width). Aim for no Python loop over the rows or columns of an image.
    """
    padded = _padded(X, pad)
    out = sum(np.einsum("ncij,fc->nfij", padded[pixels], W[tap]) for tap, pixels in _taps(X, W, stride, pad))
    return out + b[:, None, None]


conv_parameters = 16 * (3 * 5 * 5 + 1)

receptive_field = 1 + 3 * (3 - 1)


def conv2d_backward(dout, X, W, stride=1, pad=0):
    """Return (dX, dW, db), in the shapes of X, W and the biases.

    dout is the gradient of the loss with respect to conv2d(X, W, b, stride, pad), and has its shape.
    """
    padded = _padded(X, pad)
    dpadded, dW = np.zeros_like(padded), np.empty_like(W)
    for tap, pixels in _taps(X, W, stride, pad):
        dW[tap] = np.einsum("nfij,ncij->fc", dout, padded[pixels])
        dpadded[pixels] += np.einsum("nfij,fc->ncij", dout, W[tap])
    height, width = X.shape[2:]
    return dpadded[..., pad : pad + height, pad : pad + width], dW, dout.sum(axis=(0, 2, 3))


def max_pool(X, size):
    """Return the largest value of each size x size window. Windows do not overlap.

    X has shape (n, channels, height, width), and size divides both sides. The result has shape
    (n, channels, height // size, width // size).
    """
    n, channels, height, width = X.shape
    return X.reshape(n, channels, height // size, size, width // size, size).max(axis=(3, 5))


def _spread(pooled, size):
    """Copy each window's value to all of its pixels."""
    return pooled.repeat(size, axis=2).repeat(size, axis=3)


def max_pool_backward(dout, X, size):
    """Return dX, in the shape of X.

    dout is the gradient of the loss with respect to max_pool(X, size), and has its shape. Treat a tie
    within a window as you like.
    """
    is_largest = _spread(max_pool(X, size), size) == X
    return np.where(is_largest, _spread(dout, size), 0.0)


def rnn_forward(X, h0, Wx, Wh, b):
    """Return H, the state after each step, with shape (T, n, h). It does not include h0.

    X has shape (T, n, d), h0 (n, h), Wx (d, h), Wh (h, h) and b (h,). A step takes the state to
    tanh(x @ Wx + state @ Wh + b).
    """
    states = [h0]
    for x in X:
        states.append(np.tanh(x @ Wx + states[-1] @ Wh + b))
    return np.array(states[1:])


def rnn_backward(dH, X, h0, H, Wx, Wh):
    """Return (dX, dh0, dWx, dWh, db), in the shapes of X, h0, Wx, Wh and the biases.

    H is what rnn_forward gave. dH has its shape, and dH[t] is the gradient that reaches H[t] from outside
    the layer, without what comes back through later steps. Aim for time that is linear in T.
    """
    dA = np.empty_like(H)  # the gradient of what tanh is given at each step
    carried = np.zeros_like(h0)
    for t in reversed(range(len(H))):
        dA[t] = (dH[t] + carried) * (1 - H[t] ** 2)
        carried = dA[t] @ Wh.T
    previous = np.concatenate([h0[None], H[:-1]])
    dWx = np.einsum("tnd,tnh->dh", X, dA)
    dWh = np.einsum("tng,tnh->gh", previous, dA)
    return dA @ Wx.T, carried, dWx, dWh, dA.sum(axis=(0, 1))


def clip_gradients(grads, max_norm):
    """Return the joint norm of the arrays in the list grads, as it was before the call.

    If that is above max_norm, which is positive, scale the arrays themselves, in place and all by one
    factor, so that their joint norm becomes max_norm.
    """
    norm = np.sqrt(sum(np.sum(grad**2) for grad in grads))
    if norm > max_norm:
        for grad in grads:
            grad *= max_norm / norm
    return norm
