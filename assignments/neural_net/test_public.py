"""Public tests for neural networks. Most can be worked by hand."""

import numpy as np
from helpers import LOSS_AND_GRADIENT, OUT_AND_CACHE, cache_of, deep_network, digit_accuracy, through_a_layer

from autograder.testing import question

# The handout's examples.
POINTS, SIGNS = np.array([[2.0, 1], [0, 2], [1, 2]]), np.array([1, -1, 1])
X = np.array([[1.0, 2], [0, -1], [3, 1]])
W1, B1 = np.array([[1.0, 1], [1, -2]]), np.array([-1.0, 1])
W2, B2 = np.array([[1.0, 0], [3, -1]]), np.array([-1.0, 1])

# A layer from two units to three.
WIDE, WIDE_BIAS = np.array([[1.0, 0, -1], [0.5, 2, 1]]), np.array([0.5, 0, -1])
MIXED = np.array([[2.0, -2], [-0.5, 0.5], [3, -1]])


@question("perceptron")
def test_perceptron_by_hand(expect):
    """Follows the handout's three rows through one epoch, and through two."""
    expect.perceptron(POINTS, SIGNS, 1)
    expect.perceptron(POINTS, SIGNS, 2)


@question("perceptron")
def test_perceptron_never_settles(expect):
    """Keeps updating on four rows that no line separates."""
    for epochs in (1, 2, 3):
        expect.perceptron(np.array([[1.0, 0], [3, 1], [0, 2], [2, 1]]), np.array([-1, -1, -1, 1]), epochs)


@question("affine_forward")
def test_affine_by_hand(expect):
    """Sends three rows through the handout's first layer, and through a wider one."""
    expect.using(OUT_AND_CACHE).affine_forward(X, W1, B1)
    expect.using(OUT_AND_CACHE).affine_forward(X, W2, B2)
    expect.using(OUT_AND_CACHE).affine_forward(X, WIDE, WIDE_BIAS)


@question("affine_backward")
def test_affine_backward_by_hand(expect, student):
    """Sends a gradient back through the handout's second layer, for one row and then for three."""
    cache = cache_of(student.affine_forward(np.array([[2.0, 0]]), W2, B2))
    expect.affine_backward(np.array([[-0.5, 0.5]]), cache)
    cache = cache_of(student.affine_forward(X, W2, B2))
    expect.affine_backward(np.array([[1.0, 0], [2, -1], [0, 4]]), cache)


@question("affine_backward", hint="Each gradient has the shape of the array that it belongs to.")
def test_affine_backward_shapes(expect, student):
    """Handles one row, two inputs and three outputs."""
    cache = cache_of(student.affine_forward(X[:1], WIDE, WIDE_BIAS))
    expect.affine_backward(np.array([[1.0, -2, 3]]), cache)


@question("affine_backward_vectorised", needs="affine_backward", hint="Two matrix products and a sum are enough.")
def test_affine_backward_steps(cost):
    """More rows and more units take no more steps of Python."""
    sizes = {"n": (3, 12, 48), "d": (2, 8, 32), "m": (2, 8, 32)}
    cost.calls_to("affine_backward", through_a_layer, **sizes).steps_grow_at_most("1")


@question("relu_forward")
def test_relu_by_hand(expect):
    """Keeps the positive entries, and turns the others into 0."""
    expect.using(OUT_AND_CACHE).relu_forward(MIXED)


@question("relu_backward")
def test_relu_backward_by_hand(expect, student):
    """Lets a gradient of either sign through where the input was positive."""
    cache = cache_of(student.relu_forward(MIXED))
    expect.relu_backward(np.array([[-0.5, -2], [3, 4], [5, 6]]), cache)


@question("softmax_loss")
def test_softmax_by_hand(expect):
    """Scores the handout's two rows, whose probabilities are (1/4, 1/4, 1/2) and (1/8, 3/4, 1/8)."""
    expect.using(LOSS_AND_GRADIENT).softmax_loss(np.log([[1.0, 1, 2], [1, 6, 1]]), np.array([2, 0]))


@question("softmax_loss", hint="The number of classes is the number of columns, whichever labels occur.")
def test_softmax_absent_class(expect):
    """Handles a batch in which the last class does not occur."""
    scores = np.array([[1.0, 1, 1], [0, 1, -1], [2, 0, 1], [0, 0, 1]])
    expect.using(LOSS_AND_GRADIENT).softmax_loss(scores, np.array([0, 1, 1, 0]))


@question("softmax_loss_stability", needs="softmax_loss", hint="Which exp overflows, or which log is given 0?")
def test_softmax_extreme_scores(expect):
    """Gives ln 2 for two equal scores of any size, and 2000 for a label that trails by 2000."""
    check = expect.using(LOSS_AND_GRADIENT)
    check.softmax_loss(np.array([[1000.0, 1000], [-1000, -1000]]), np.array([0, 1]))
    check.softmax_loss(np.array([[1000.0, -1000]]), np.array([1]))


def sum_of_cubes(x):
    return float(np.sum(np.power(x, 3)))


def determinant(x):
    (a, b), (c, d) = x
    return float(a * d - b * c)


@question("numerical_gradient")
def test_gradient_by_hand(expect):
    """For the sum of cubes, gives 3x² + h² and leaves x alone."""
    expect.changing("x").numerical_gradient(sum_of_cubes, np.array([1.0, 2]), 0.5)


@question("numerical_gradient", hint="Move one entry at a time, and give f an array of the shape of x.")
def test_gradient_of_a_matrix(expect):
    """Differentiates the determinant ad - bc, with the default step."""
    expect.changing("x").numerical_gradient(determinant, np.array([[1.0, 2], [3, 4]]))


@question("momentum_step")
def test_momentum_by_hand(expect):
    """Takes the handout's step, in place."""
    expect.momentum_step(np.array([1.0, 2]), np.array([0.5, -1]), np.array([2.0, 4]), 0.1, 0.8)


@question("mlp_loss")
def test_mlp_by_hand(expect):
    """Gives the loss and the gradients of the worked example."""
    expect.using(LOSS_AND_GRADIENT).mlp_loss([(W1, B1), (W2, B2)], X[:1], np.array([0]))


@question("mlp_loss", hint="The list may hold any number of layers. The last has no ReLU.")
def test_mlp_other_depths(expect):
    """Handles three rows, with one layer and with three."""
    check, y = expect.using(LOSS_AND_GRADIENT), np.array([2, 0, 1])
    check.mlp_loss([(WIDE / 2, WIDE_BIAS)], X, y)
    check.mlp_loss([(W1, B1), (W2 / 4, np.array([-1, 0.6])), (WIDE / 2, WIDE_BIAS)], X, y)


@question("mlp_loss_time", needs="mlp_loss", hint="One pass forwards and one backwards give every gradient.")
def test_mlp_time(cost):
    """Four times the layers take four times the work."""
    cost.using(LOSS_AND_GRADIENT).mlp_loss(deep_network, layers=(4, 16, 64)).grows_at_most("layers n d^2")


@question("train_digits", hint="Print the loss after each epoch. It should start near ln 10 = 2.3, and fall steadily.")
def test_digits_practice(student, measure, data, rng):
    """Points rise with accuracy on a shuffled 80/20 split of your own table."""
    rows = rng.permutation(data.array("digits"))
    train, test = np.split(rows, [len(rows) * 4 // 5])
    measure("accuracy", digit_accuracy(student, train, test, rng), zero=0.80, full=0.92)
