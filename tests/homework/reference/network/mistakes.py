import numpy as np
import solution

from autograder.testing import mistake


@mistake(of="affine_forward", hint="The bias is missing.")
def no_bias(x, w, b):
    return solution.affine_forward(x, w, 0 * b)


@mistake(of="affine_backward", hint="Every row uses the bias, so its gradient is a sum over the rows, not a mean.")
def averages_bias(dout, cache):
    dx, dw, db = solution.affine_backward(dout, cache)
    return dx, dw, db / len(dout)


@mistake(of="dropout_forward", hint="Divide the entries that you keep by 1 - p.")
def not_rescaled(x, p, rng):
    mask = rng.random(x.shape) >= p
    return x * mask, mask


@mistake(of="dropout_forward", hint="p is the chance of dropping an entry, not of keeping it.")
def keeps_with_chance_p(x, p, rng):
    mask = (rng.random(x.shape) < p) / (1 - p)
    return x * mask, mask


@mistake(of="dropout_backward", hint="The forward pass also divides by 1 - p.")
def forgets_scale(dout, cache):
    return dout * (cache > 0)


@mistake(of="softmax_loss", hint="The loss is a mean, so its gradient is divided by n too.")
def summed_gradient(scores, y):
    loss, grad = solution.softmax_loss(scores, y)
    return loss, grad * len(y)


@mistake(of="softmax_loss_stability", hint="Subtract each row's largest score before you exponentiate.")
def overflows(scores, y):
    p = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    one_hot = np.eye(scores.shape[1])[y]
    return -np.log(p[np.arange(len(y)), y]).mean(), (p - one_hot) / len(y)


@mistake(of="softmax_loss_vectorised")
def row_by_row(scores, y):
    each = [solution.softmax_loss(scores[i : i + 1], y[i : i + 1]) for i in range(len(y))]
    return np.mean([loss for loss, _ in each]), np.vstack([grad for _, grad in each]) / len(y)


@mistake(of="numerical_gradient", hint="The two points are 2h apart.")
def divides_by_h(f, x, h=1e-5):
    return 2 * solution.numerical_gradient(f, x, h)


@mistake(of="momentum_step", hint="The new velocity is lost. Store it in `velocity`.")
def loses_velocity(params, grads, velocity, lr, beta=0.9):
    for name in params:
        params[name] -= lr * (beta * velocity[name] + grads[name])


@mistake(of="train", hint="These weights have not been trained.")
def untrained(X, y, rng):
    return solution.init_params(X.shape[1], 32, 10, rng)
