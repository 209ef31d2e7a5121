"""Public tests for PyTorch. Most can be worked by hand."""

import numpy as np
import torch
from helpers import (
    FLOAT32,
    assert_convolves,
    assert_mode,
    assert_raw,
    assert_small,
    digit_accuracy,
    floats,
    images,
    logits_of,
    mlp_with_parameters,
    set_values,
    small_cnn,
)
from torch import nn

from autograder.testing import question

# The handout's examples.
WEIGHTS = [[[1.0, 1], [1, -2]], [-1.0, 1], [[1.0, 3], [-2, 1]], [-1.0, 1]]
FIRST = floats([[1, 2]]), torch.tensor([0])
SECOND = floats([[2, 0], [0, 1], [1, -1]]), torch.tensor([1, 0, 1])
LOGITS, LABELS = floats([[2, 1, 0], [0, 1, 3], [1, 4, 2], [5, 0, 1]]), torch.tensor([0, 2, 1, 2])


def blank_layer():
    layer = nn.Linear(2, 2)
    set_values(layer.parameters(), [0, 0])
    return layer


@question("MLP")
def test_mlp_by_hand(student):
    """With the handout's weights, gives the handout's logits."""
    net, parameters = mlp_with_parameters(student, [2, 2, 2])
    set_values(parameters, WEIGHTS)
    net.using(FLOAT32)(floats([[1, 2], [0, -1]]))


@question("MLP", hint="sizes may have any length from 2. Each pair of neighbours is one layer.")
def test_mlp_other_depths(student):
    """Builds one layer, and three, here with every weight 1 and every bias -1."""
    for sizes in ([3, 2], [3, 4, 2, 1]):
        net, parameters = mlp_with_parameters(student, sizes)
        set_values(parameters, [1, -1] * (len(sizes) - 1))
        net.using(FLOAT32)(floats([[1, 2, 0], [0, -1, 0]]))


@question("SmallCNN", hint="Print the shape after each layer. The first axis should be the batch throughout.")
def test_cnn_shapes(student, rng):
    """Gives ten logits for each of three images, and for a single one."""
    net = small_cnn(student)
    logits_of(net, images(rng, 3))
    logits_of(net, images(rng, 1))


@question("SmallCNN")
def test_cnn_raw(student, rng):
    """Gives raw logits."""
    assert_raw(logits_of(small_cnn(student), images(rng, 4)))


@question("SmallCNN")
def test_cnn_size(student):
    """Has at most 10,000 parameters."""
    net = small_cnn(student)
    net(torch.zeros(2, 1, 8, 8))  # a lazy layer has no size until it has run
    assert_small(net)


@question("SmallCNN", hint="Only a convolution that forward calls counts. Making one in __init__ is not enough.")
def test_cnn_convolves(student, rng):
    """Runs a convolution."""
    assert_convolves(student, small_cnn(student), images(rng, 2))


@question("train_epoch")
def test_epoch_by_hand(expect):
    """Takes the handout's step from zero weights."""
    expect.using(FLOAT32).changing("model").train_epoch(blank_layer(), [FIRST], 0.5)


@question("train_epoch")
def test_epoch_two_batches(expect):
    """Takes one step for a batch of one row, and another for a batch of three."""
    expect.using(FLOAT32).changing("model").train_epoch(blank_layer(), [FIRST, SECOND], 0.5)


@question("train_epoch", hint="The gradients that the model arrives with must play no part.")
def test_epoch_stale_gradients(expect):
    """Takes the handout's step although every gradient starts at 1."""
    model = blank_layer()
    for parameter in model.parameters():
        parameter.grad = torch.ones_like(parameter)
    expect.using(FLOAT32).changing("model").train_epoch(model, [FIRST], 0.5)


@question("train_epoch", hint="This model arrives in evaluation mode, and gives other logits in training mode.")
def test_epoch_mode(expect):
    """Trains in training mode, where batch normalisation uses the batch's own mean and variance."""
    expect.using(FLOAT32).train_epoch(nn.BatchNorm1d(2).eval(), [SECOND], 0.5)


@question("accuracy")
def test_accuracy_by_hand(expect):
    """Finds three of four rows right, with a model that hands its input on."""
    model = nn.Linear(3, 3)
    set_values(model.parameters(), [torch.eye(3), 0])
    expect.using(FLOAT32).accuracy(model, LOGITS, LABELS)


def with_total_dropout():
    """It hands its input on in evaluation mode, and gives zeros in training mode."""
    model = nn.Sequential(nn.Linear(3, 3), nn.Dropout(1.0))
    set_values(model.parameters(), [torch.eye(3), 0])
    return model


@question("accuracy")
def test_accuracy_while_training(expect):
    """Predicts without dropout, and then puts the model back in training mode."""
    model = with_total_dropout().train()
    expect.using(FLOAT32).accuracy(model, LOGITS, LABELS)
    assert_mode(model, training=True)


@question("accuracy")
def test_accuracy_while_evaluating(expect):
    """Leaves a model in evaluation mode if it came so."""
    model = with_total_dropout().eval()
    expect.using(FLOAT32).accuracy(model, LOGITS, LABELS)
    assert_mode(model, training=False)


@question("fit_digits", hint="Print the loss after each epoch. It should start near ln 10 = 2.3, and fall steadily.")
def test_digits_practice(student, measure, data, rng):
    """Points rise with accuracy on a shuffled 80/20 split of your own table."""
    rows = rng.permutation(data.array("digits"))
    train, test = np.split(rows, [len(rows) * 4 // 5])
    measure("accuracy", digit_accuracy(student, train, test), zero=0.80, full=0.92)
