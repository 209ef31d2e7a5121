"""Neural networks from scratch

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def perceptron(X, y, epochs):
    """Return (w, b) after `epochs` passes over the rows, in order, starting from zero.

    X has shape (n, d), and y holds -1 and +1. Wherever y[i] * (X[i] @ w + b) <= 0, add y[i] * X[i]
    to w and y[i] to b before going on to the next row.
    """
    raise NotImplementedError


def affine_forward(X, W, b):
    """Return (out, cache), where out = X W + b has shape (n, m).

    X has shape (n, d), W has shape (d, m) and b has shape (m,). The cache is whatever your
    affine_backward needs.
    """
    raise NotImplementedError


def affine_backward(dout, cache):
    """Return (dX, dW, db), the gradients of the loss with respect to X, W and b, in their shapes.

    dout, of shape (n, m), is its gradient with respect to out. The cache is the one that your
    affine_forward returned. Aim for no Python loop over the rows or the units.
    """
    raise NotImplementedError


def relu_forward(X):
    """Return (out, cache), where out is max(X, 0) in each entry of the matrix X.

    The cache is whatever your relu_backward needs.
    """
    raise NotImplementedError


def relu_backward(dout, cache):
    """Return dX, the gradient of the loss with respect to X.

    dout is its gradient with respect to out. The cache is the one that your relu_forward returned.
    Where X is exactly 0, either slope will do.
    """
    raise NotImplementedError


def softmax_loss(scores, y):
    """Return (loss, dscores): the mean cross-entropy, and its gradient with respect to the scores.

    scores has shape (n, classes), and y holds n integer labels, which count from 0. Aim to be right
    at scores of +1000 and -1000 too.
    """
    raise NotImplementedError


def numerical_gradient(f, x, h=1e-05):
    """Return the gradient of f at x by central differences of step h, in the shape of x.

    x is a float array of any shape. f takes an array of that shape, and returns a number. Leave x
    as you found it.
    """
    raise NotImplementedError


def momentum_step(w, velocity, grad, lr, beta):
    """Change velocity to beta * velocity - lr * grad, and then add it to w. Return nothing.

    The three arrays have one shape. Change w and velocity in place, so that the caller sees it.
    """
    raise NotImplementedError


def mlp_loss(params, X, y):
    """Return (loss, grads): the network's softmax loss on X and y, and a list of (dW, db).

    params is a list of one or more (W, b), first layer first, and grads is in the same order. There
    is a ReLU between layers, and none after the last. Aim for work that is linear in the layers.
    """
    raise NotImplementedError


def train_digits(X, y, X_test, rng):
    """Learn from the images X and their labels y, and return a label for each row of X_test.

    A row holds 64 pixels, each from 0 to 16, and labels are integers from 0 to 9. rng is a NumPy
    Generator, for any random numbers that you need.
    """
    raise NotImplementedError


# Answer (why_hidden_units):
# Write your answer here.

# Answer (reading_the_curves):
# Write your answer here.
