"""Convolutional and recurrent networks

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def conv_output_size(size, kernel, stride, pad):
    """Return the number of positions that a kernel takes along one side of an image, rounded down.

    All four are integers: size, kernel and stride are at least 1, and pad zeros are added at each end.
    Raise ValueError if the kernel is larger than the padded side.
    """
    raise NotImplementedError


def conv2d(X, W, b, stride=1, pad=0):
    """Return the cross-correlation of the zero-padded images with each filter, plus that filter's bias.

    X has shape (n, channels, height, width), W (filters, channels, kh, kw) and b (filters,). The result has
    shape (n, filters, out_height, out_width). Aim for no Python loop over the rows or columns of an image.
    """
    raise NotImplementedError


conv_parameters = ...


receptive_field = ...


def conv2d_backward(dout, X, W, stride=1, pad=0):
    """Return (dX, dW, db), in the shapes of X, W and the biases.

    dout is the gradient of the loss with respect to conv2d(X, W, b, stride, pad), and has its shape.
    """
    raise NotImplementedError


def max_pool(X, size):
    """Return the largest value of each size x size window. Windows do not overlap.

    X has shape (n, channels, height, width), and size divides both sides. The result has shape
    (n, channels, height // size, width // size).
    """
    raise NotImplementedError


def max_pool_backward(dout, X, size):
    """Return dX, in the shape of X.

    dout is the gradient of the loss with respect to max_pool(X, size), and has its shape. Treat a tie
    within a window as you like.
    """
    raise NotImplementedError


def rnn_forward(X, h0, Wx, Wh, b):
    """Return H, the state after each step, with shape (T, n, h). It does not include h0.

    X has shape (T, n, d), h0 (n, h), Wx (d, h), Wh (h, h) and b (h,). A step takes the state to
    tanh(x @ Wx + state @ Wh + b).
    """
    raise NotImplementedError


def rnn_backward(dH, X, h0, H, Wx, Wh):
    """Return (dX, dh0, dWx, dWh, db), in the shapes of X, h0, Wx, Wh and the biases.

    H is what rnn_forward gave. dH has its shape, and dH[t] is the gradient that reaches H[t] from outside
    the layer, without what comes back through later steps. Aim for time that is linear in T.
    """
    raise NotImplementedError


def clip_gradients(grads, max_norm):
    """Return the joint norm of the arrays in the list grads, as it was before the call.

    If that is above max_norm, which is positive, scale the arrays themselves, in place and all by one
    factor, so that their joint norm becomes max_norm.
    """
    raise NotImplementedError


# Answer (shifted_digits):
# Write your answer here.

# Answer (vanishing_gradients):
# Write your answer here.
