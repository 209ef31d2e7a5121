"""Nudges x itself, rebinds the dicts' entries, and trains on the whole batch."""

import layers
import numpy as np


def numerical_gradient(f, x, h=1e-5):
    slopes = []
    for i, old in enumerate(x.flatten()):
        x.flat[i] = old + h
        above = f(x)
        x.flat[i] = old - h
        below = f(x)
        x.flat[i] = old
        slopes.append((above - below) / (2 * h))
    return np.reshape(slopes, x.shape)


def momentum_step(params, grads, velocity, lr, beta=0.9):
    for name, grad in grads.items():
        velocity[name] = beta * velocity[name] + grad
        params[name] = params[name] - lr * velocity[name]
    return params


def train(X, y, rng):
    shapes = {"w1": (X.shape[1], 40), "b1": (40,), "w2": (40, 10), "b2": (10,)}
    params = {name: rng.uniform(-0.2, 0.2, shape) for name, shape in shapes.items()}
    velocity = {name: np.zeros(shape) for name, shape in shapes.items()}
    for _ in range(100):
        z, first = layers.affine_forward(X, params["w1"], params["b1"])
        scores, second = layers.affine_forward(z.clip(0), params["w2"], params["b2"])
        grads = {}
        dh, grads["w2"], grads["b2"] = layers.affine_backward(layers.softmax_loss(scores, y)[1], second)
        _, grads["w1"], grads["b1"] = layers.affine_backward(dh * (z > 0), first)
        momentum_step(params, grads, velocity, 0.3)
    return params
