"""Known mistakes in neural networks."""

import numpy as np
import solution

from autograder.testing import mistake

# perceptron


def _perceptron(X, y, epochs, is_wrong=lambda label, score: label * score <= 0, bias_step=1):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for row, label in zip(X, y, strict=True):
            if is_wrong(label, row @ w + b):
                w, b = w + label * row, b + bias_step * label
    return w, b


@mistake(of="perceptron", hint="The weights never leave zero. A score of exactly 0 counts as a mistake.")
def strict_inequality(X, y, epochs):
    return _perceptron(X, y, epochs, lambda label, score: label * score < 0)


@mistake(of="perceptron", hint="A score of exactly 0 passes as +1. It needs an update, whichever the label.")
def zero_is_positive(X, y, epochs):
    return _perceptron(X, y, epochs, lambda label, score: (1 if score >= 0 else -1) != label)


@mistake(of="perceptron", hint="The bias stays at 0. Each update adds the row's label to it.")
def no_bias(X, y, epochs):
    return _perceptron(X, y, epochs, bias_step=0)


@mistake(of="perceptron", hint="These are the weights after one epoch. Each further epoch goes on from the last.")
def one_epoch(X, y, epochs):
    return _perceptron(X, y, 1)


@mistake(of="perceptron", hint="All the rows are scored before any update. Each row should see the latest weights.")
def updates_in_a_batch(X, y, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        wrong = y * (X @ w + b) <= 0
        w, b = w + y[wrong] @ X[wrong], b + y[wrong].sum()
    return w, b


# affine_forward


@mistake(of="affine_forward", hint="The bias is missing. Add b to every row.")
def forgets_the_bias(X, W, b):
    return X @ W, {"X": X, "W": W}


@mistake(of="affine_forward", hint="The output is right, but it comes alone. Return the pair (out, cache).")
def affine_without_cache(X, W, b):
    return X @ W + b


@mistake(of="affine_forward", hint="W is transposed. It has a row for each input, and a column for each output.")
def transposed_weights(X, W, b):
    return X @ W.T + b, {"X": X, "W": W}


# affine_backward


@mistake(of="affine_backward", hint="db is the mean over the rows. Every row uses the bias, so their gradients add up.")
def averages_db(dout, cache):
    dX, dW, db = solution.affine_backward(dout, cache)
    return dX, dW, db / len(dout)


@mistake(of="affine_backward", hint="dW and db are divided by n. If the loss is a mean, dout already holds that 1/n.")
def averages_dw_and_db(dout, cache):
    dX, dW, db = solution.affine_backward(dout, cache)
    return dX, dW / len(dout), db / len(dout)


@mistake(of="affine_backward", hint="db is summed along the wrong axis. It has one entry for each output unit.")
def sums_along_the_rows(dout, cache):
    return *solution.affine_backward(dout, cache)[:2], dout.sum(axis=1)


@mistake(of="affine_backward", hint="dW is transposed. It has the shape of W: a row for each input.")
def transposed_dw(dout, cache):
    dX, dW, db = solution.affine_backward(dout, cache)
    return dX, dW.T, db


@mistake(of="affine_backward", hint="dX is computed with W itself. Going backwards takes its transpose.")
def forgets_the_transpose(dout, cache):
    X, W = cache["X"], cache["W"]
    return dout @ W, X.T @ dout, dout.sum(axis=0)


@mistake(of="affine_backward_vectorised")
def outer_product_for_each_row(dout, cache):
    X, W = cache["X"], cache["W"]
    return dout @ W.T, sum(np.outer(row, drow) for row, drow in zip(X, dout, strict=True)), dout.sum(axis=0)


@mistake(of="affine_backward_vectorised")
def hides_a_loop_over_units(dout, cache):
    X, W = cache["X"], cache["W"]
    return dout @ W.T, X.T @ dout, np.apply_along_axis(np.sum, 0, dout)


# relu_forward


@mistake(of="relu_forward", hint="The output is right, but it comes alone. Return the pair (out, cache).")
def relu_without_cache(X):
    return np.maximum(X, 0)


@mistake(of="relu_forward", hint="This is the largest entry of each column. np.maximum, not np.max, works entrywise.")
def largest_of_each_column(X):
    return np.max(X, 0), {"X": X}


@mistake(of="relu_forward", hint="This is the slope, 0 or 1. A positive entry should keep its value.")
def step_function(X):
    return (X > 0) * 1.0, {"X": X}


# relu_backward


@mistake(of="relu_backward", hint="The sign of dout decides what passes. It should be the sign of the forward input.")
def gates_on_the_gradient(dout, cache):
    return np.maximum(dout, 0)


@mistake(of="relu_backward", hint="This is the slope alone. The chain rule multiplies it by dout.")
def slope_alone(dout, cache):
    return (cache["X"] > 0) * 1.0


@mistake(of="relu_backward", hint="dout is multiplied by the ReLU's output. Use its slope, which is 0 or 1.")
def times_the_output(dout, cache):
    return dout * np.maximum(cache["X"], 0)


@mistake(of="relu_backward", hint="The gradient passes everywhere. It should stop where the input was negative.")
def always_open(dout, cache):
    return dout


# softmax_loss


def _from_probabilities(p, y, epsilon=0.0):
    return -np.log(p[np.arange(len(y)), y] + epsilon).mean(), (p - np.eye(p.shape[1])[y]) / len(y)


def _softmax(scores, axis=1):
    return np.exp(scores) / np.exp(scores).sum(axis=axis, keepdims=True)


@mistake(of="softmax_loss", hint="The gradient is n times too large. The loss is a mean, so its gradient has a 1/n.")
def gradient_of_the_sum(scores, y):
    loss, dscores = solution.softmax_loss(scores, y)
    return loss, dscores * len(y)


@mistake(of="softmax_loss", hint="The loss is summed over the rows. Take the mean.")
def summed_loss(scores, y):
    loss, dscores = solution.softmax_loss(scores, y)
    return loss * len(y), dscores


@mistake(of="softmax_loss", hint="The gradient has the wrong sign. It is the probability minus the one-hot label.")
def gradient_backwards(scores, y):
    loss, dscores = solution.softmax_loss(scores, y)
    return loss, -dscores


@mistake(of="softmax_loss", hint="The probabilities sum to 1 over the whole matrix. Each row should sum to 1.")
def normalises_the_matrix(scores, y):
    return _from_probabilities(_softmax(scores, axis=None), y)


@mistake(of="softmax_loss", hint="The probabilities sum to 1 down each column. Each row should sum to 1.")
def normalises_the_columns(scores, y):
    return _from_probabilities(_softmax(scores, axis=0), y)


@mistake(
    of="softmax_loss_stability",
    hint="Huge scores give nan, as inf / inf or 0 / 0 does. Subtract each row's largest score before exp.",
)
def no_shift(scores, y):
    return _from_probabilities(_softmax(scores), y)


@mistake(
    of="softmax_loss_stability",
    hint="A row far below the others gives nan, as 0 / 0 does. Shift each row by its own largest score.",
)
def one_shift_for_all(scores, y):
    return _from_probabilities(_softmax(scores - scores.max()), y)


@mistake(
    of="softmax_loss_stability",
    hint="The label's probability rounds to 0, and its log is infinite. Get log p straight from the shifted scores.",
)
def log_of_the_probability(scores, y):
    return _from_probabilities(_softmax(scores - scores.max(axis=1, keepdims=True)), y)


@mistake(
    of="softmax_loss_stability",
    hint="An epsilon or a clip caps a row's loss at about 28. Get log p straight from the shifted scores.",
)
def epsilon_in_the_log(scores, y):
    return _from_probabilities(_softmax(scores - scores.max(axis=1, keepdims=True)), y, 1e-12)


# numerical_gradient


def _for_each_entry(x, h, slope):
    return np.reshape([slope(step.reshape(x.shape)) for step in h * np.eye(x.size)], x.shape)


@mistake(of="numerical_gradient", hint="This is a one-sided difference. Step by h to both sides of x.")
def one_sided(f, x, h=1e-5):
    return _for_each_entry(x, h, lambda step: (f(x + step) - f(x)) / h)


@mistake(of="numerical_gradient", hint="Every slope is twice too large. The two points are 2h apart.")
def divides_by_h(f, x, h=1e-5):
    return 2 * solution.numerical_gradient(f, x, h)


@mistake(of="numerical_gradient", hint="Every slope is h² times the right one. `/ 2 * h` is not `/ (2 * h)`.")
def missing_brackets(f, x, h=1e-5):
    return _for_each_entry(x, h, lambda step: (f(x + step) - f(x - step)) / 2 * h)


@mistake(of="numerical_gradient", hint="The second point is x itself. From x + h, it takes 2h to get to x - h.")
def steps_back_once(f, x, h=1e-5):
    return _for_each_entry(x, h, lambda step: (f(x + step) - f(x)) / (2 * h))


@mistake(of="numerical_gradient", hint="Each entry of x is left at x - h. Put it back before you move the next.")
def does_not_restore(f, x, h=1e-5):
    gradient = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        x[index] += h
        above = f(x)
        x[index] -= 2 * h
        gradient[index] = (above - f(x)) / (2 * h)
    return gradient


# momentum_step


@mistake(of="momentum_step", hint="Neither array changes. `w = w + v` makes a new array, and `w += v` changes w.")
def makes_new_arrays(w, velocity, grad, lr, beta):
    velocity = beta * velocity - lr * grad
    w = w + velocity


@mistake(of="momentum_step", hint="w moves, but the caller's velocity stays as it was. Change that in place too.")
def new_velocity(w, velocity, grad, lr, beta):
    velocity = beta * velocity - lr * grad
    w += velocity


@mistake(of="momentum_step", hint="w moves by the old velocity. Update the velocity first.")
def moves_first(w, velocity, grad, lr, beta):
    w += velocity
    velocity[:] = beta * velocity - lr * grad


@mistake(of="momentum_step", hint="Your velocity adds up plain gradients, as PyTorch's does. Here it takes -lr * grad.")
def other_convention(w, velocity, grad, lr, beta):
    velocity[:] = beta * velocity + grad
    w -= lr * velocity


# mlp_loss


def _inputs(params, X):
    """What each layer is given."""
    inputs = [X]
    for W, b in params[:-1]:
        inputs.append(np.maximum(inputs[-1] @ W + b, 0))
    return inputs


def _scores(params, inputs):
    W, b = params[-1]
    return inputs[-1] @ W + b


def _backwards(params, inputs, dout, gate=lambda dout, given: dout * (given > 0)):
    grads = []
    for (W, _), given in zip(params[::-1], inputs[::-1], strict=True):
        grads.append((given.T @ dout, dout.sum(axis=0)))
        dout = gate(dout @ W.T, given)
    return grads[::-1]


@mistake(of="mlp_loss", hint="The gradients come last layer first. Return them in the order of params.")
def last_layer_first(params, X, y):
    loss, grads = solution.mlp_loss(params, X, y)
    return loss, grads[::-1]


@mistake(of="mlp_loss", hint="The scores go through a ReLU. The last layer has none.")
def relu_on_the_scores(params, X, y):
    inputs = _inputs(params, X)
    scores = _scores(params, inputs)
    loss, dscores = solution.softmax_loss(np.maximum(scores, 0), y)
    return loss, _backwards(params, inputs, dscores * (scores > 0))


@mistake(of="mlp_loss", hint="On the way back, the gradient passes through units that were off. Each ReLU stops it.")
def skips_relu_backward(params, X, y):
    inputs = _inputs(params, X)
    loss, dscores = solution.softmax_loss(_scores(params, inputs), y)
    return loss, _backwards(params, inputs, dscores, gate=lambda dout, given: dout)


@mistake(of="mlp_loss", hint="The gradients are n times too small. The softmax's gradient already holds the 1/n.")
def averages_twice(params, X, y):
    loss, grads = solution.mlp_loss(params, X, y)
    return loss, [(dW / len(y), db / len(y)) for dW, db in grads]


@mistake(of="mlp_loss_time")
def runs_forwards_for_each_layer(params, X, y):
    inputs = [_inputs(params[: layer + 1], X)[-1] for layer in range(len(params))]
    loss, dscores = solution.softmax_loss(_scores(params, inputs), y)
    return loss, _backwards(params, inputs, dscores)


@mistake(of="mlp_loss_time")
def runs_backwards_for_each_layer(params, X, y):
    inputs = _inputs(params, X)
    loss, dscores = solution.softmax_loss(_scores(params, inputs), y)
    return loss, [_backwards(params[layer:], inputs[layer:], dscores)[0] for layer in range(len(params))]


# train_digits


@mistake(
    of="train_digits",
    hint="Every image gets the label 0, which is what argmax gives when the scores are nan or equal. Print the loss.",
)
def diverges(X, y, X_test, rng):
    return np.full((len(X_test), 10), np.nan).argmax(axis=1)


@mistake(of="train_digits", hint="These are the labels of the training images. Predict those of X_test.")
def labels_the_training_rows(X, y, X_test, rng):
    return y
