"""Each cache is the backward function itself, and the network is a recursion. The digits use random features."""

import numpy as np
from scipy.special import log_softmax, softmax


def perceptron(X, y, epochs):
    signed = np.column_stack([X, np.ones(len(X))]) * y[:, None]
    theta = np.zeros(signed.shape[1])
    for row in np.tile(signed, (epochs, 1)):
        theta += row * (row @ theta <= 0)
    return theta[:-1, None], theta[-1:]


def affine_forward(X, W, b):
    def backward(dout):
        return np.einsum("nm,dm->nd", dout, W), np.einsum("nd,nm->dm", X, dout), dout.sum(axis=0, keepdims=True)

    return np.einsum("nd,dm->nm", X, W) + b, backward


def affine_backward(dout, cache):
    return cache(dout)


def relu_forward(X):
    is_on = X > 0
    X *= is_on
    return X, lambda dout: dout * is_on


def relu_backward(dout, cache):
    return cache(dout)


def softmax_loss(scores, y):
    one_hot = np.eye(scores.shape[1])[y]
    return -np.sum(one_hot * log_softmax(scores, axis=1)) / len(y), (softmax(scores, axis=1) - one_hot) / len(y)


def numerical_gradient(f, x, h=1e-5):
    steps = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([f(x + step) - f(x - step) for step in steps], x.shape) / (2 * h)


def momentum_step(w, velocity, grad, lr, beta):
    grad *= lr
    np.subtract(beta * velocity, grad, out=velocity)
    np.add(w, velocity, out=w)
    return w


def descend(params, X, y):
    """The loss, its gradient with respect to X, and the gradients of these layers."""
    out, back = affine_forward(X, *params[0])
    if params[1:]:
        out, gate = relu_forward(out)
        loss, dout, grads = descend(params[1:], out, y)
        dout = gate(dout)
    else:
        (loss, dout), grads = softmax_loss(out, y), []
    dX, dW, db = back(dout)
    return loss, dX, [(dW, db)] + grads


def mlp_loss(params, X, y):
    loss, _, grads = descend(params, X, y)
    return loss, tuple(grads)


def train_digits(X, y, X_test, rng):
    W = rng.normal(size=(64, 250)) / 8
    H, H_test = (np.maximum((images / 8 - 0.6) @ W, 0) for images in (X, X_test))
    readout = np.linalg.solve(H.T @ H + np.eye(250), H.T @ np.eye(10)[y])
    return (H_test @ readout).argmax(axis=1)[:, None].astype(float)
