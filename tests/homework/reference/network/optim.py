import numpy as np
from layers import affine_backward, affine_forward, relu_backward, relu_forward, softmax_loss

from autograder.testing import given


@given
def init_params(d, hidden, classes, rng):
    """Return the first weights of a network with one hidden layer, by name."""
    return {
        "w1": rng.normal(scale=(2 / d) ** 0.5, size=(d, hidden)),
        "b1": np.zeros(hidden),
        "w2": rng.normal(scale=(2 / hidden) ** 0.5, size=(hidden, classes)),
        "b2": np.zeros(classes),
    }


@given
def loss_and_grads(params, X, y):
    """Return the network's loss on (X, y), and a dict with the gradient of each parameter."""
    z, first = affine_forward(X, params["w1"], params["b1"])
    h, active = relu_forward(z)
    scores, second = affine_forward(h, params["w2"], params["b2"])
    loss, dscores = softmax_loss(scores, y)
    dh, dw2, db2 = affine_backward(dscores, second)
    _, dw1, db1 = affine_backward(relu_backward(dh, active), first)
    return loss, {"w1": dw1, "b1": db1, "w2": dw2, "b2": db2}


def numerical_gradient(f, x, h=1e-5):
    """Return the central-difference gradient of the scalar function f at the float array x, in the shape of x.

    When you return, x must hold the values that it came with.
    """
    grad = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        step = np.zeros(x.shape)
        step[index] = h
        grad[index] = (f(x + step) - f(x - step)) / (2 * h)
    return grad


def momentum_step(params, grads, velocity, lr, beta=0.9):
    """Take one step in place: v <- beta v + g, then w <- w - lr v.

    The three dicts have the same keys, and hold arrays. Update `params` and `velocity`, and leave `grads` as it is.
    """
    for name in params:
        velocity[name] *= beta
        velocity[name] += grads[name]
        params[name] -= lr * velocity[name]


def train(X, y, rng):
    """Return trained parameters, in the form of `init_params`, for pixels X in [0, 1] and digits y."""
    params = init_params(X.shape[1], 32, 10, rng)
    velocity = {name: np.zeros_like(value) for name, value in params.items()}
    for _ in range(20):
        for batch in np.array_split(rng.permutation(len(y)), 25):
            _, grads = loss_and_grads(params, X[batch], y[batch])
            momentum_step(params, grads, velocity, 0.05)
    return params
