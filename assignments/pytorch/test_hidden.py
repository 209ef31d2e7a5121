"""Hidden tests for PyTorch.

Every weight is set by the test, since right solutions draw theirs differently. Modes are told apart by batch
normalisation, which draws no random numbers.
"""

import copy

import pytest
import torch
from helpers import (
    FLOAT32,
    assert_convolves,
    assert_mode,
    assert_small,
    digit_accuracy,
    floats,
    images,
    logits_of,
    mlp_with_parameters,
    normal,
    set_values,
    small_cnn,
)
from torch import nn

from autograder.testing import question


def randomise(rng, parameters):
    parameters = list(parameters)
    set_values(parameters, [0.5 * normal(rng, *parameter.shape) for parameter in parameters])


# MLP


def random_mlp(student, rng, sizes):
    net, parameters = mlp_with_parameters(student, sizes)
    randomise(rng, parameters)
    return net, parameters


@question("MLP", points=2)
@pytest.mark.parametrize("sizes", [[6, 4], [5, 9, 3], [7, 7, 7, 7], [1, 12, 8, 10, 6, 2]], ids=str)
def test_mlp_logits(student, rng, sizes):
    """Gives the right logits with one layer and with many, for a batch and for a single row."""
    net, _ = random_mlp(student, rng, sizes)
    for n in (11, 1):
        net.using(FLOAT32)(normal(rng, n, sizes[0]))


@question("MLP")
def test_mlp_gradients(student, rng):
    """Gradients reach every weight and bias."""
    net, parameters = random_mlp(student, rng, [4, 8, 6, 3])
    logits = net.using(FLOAT32)(normal(rng, 9, 4))
    assert getattr(logits, "requires_grad", False), "The logits should be a tensor that has a gradient."
    logits.square().sum().backward()
    assert all(parameter.grad is not None for parameter in parameters), "A parameter gets no gradient."


@question("MLP", hint="Each network needs its own layers, made once, and no others than those asked for.")
def test_mlp_two_networks(student, rng):
    """Keeps two networks apart, and gives the same logits in either mode."""
    nets = [random_mlp(student, rng, [3, 8, 4])[0] for _ in range(2)]
    X = normal(rng, 7, 3)
    for training in (True, False):
        for net in nets:
            net.train(training)
            net.using(FLOAT32)(X)


# SmallCNN


@question("SmallCNN", points=2, hint="The first axis should be the batch throughout, whatever its length.")
def test_cnn_batches(student, rng):
    """Gives ten logits an image for other batch sizes, in both modes."""
    net = small_cnn(student)
    for n in (1, 8, 10, 37):
        assert logits_of(net, images(rng, n)).isfinite().all(), "Some logits are not finite."
    net.train()
    logits_of(net, images(rng, 16))


@question("SmallCNN", points=4)
def test_cnn_can_learn(student, rng):
    """Is a small convolutional network whose parameters get gradients."""
    net = small_cnn(student)
    logits_of(net, images(rng, 2))
    assert_small(net)
    assert_convolves(student, net, images(rng, 5))
    parameters = list(net.parameters())
    logits = logits_of(net, images(rng, 6))
    assert logits.requires_grad, "The logits have no gradient, so the network cannot be trained."
    logits.square().sum().backward()
    assert any(parameter.grad is not None for parameter in parameters), "No parameter gets a gradient."


# train_epoch


def dense(rng, *middle):
    """From 4 features to 3 classes. Unlike a ReLU, tanh has no kink at which rounding could change a gradient."""
    model = nn.Sequential(nn.Linear(4, 6), *middle, nn.Tanh(), nn.Linear(6, 3))
    randomise(rng, model.parameters())
    return model


def convolutional(rng):
    model = nn.Sequential(nn.Conv2d(1, 2, 3, stride=2), nn.Tanh(), nn.Flatten(), nn.Linear(18, 3))
    randomise(rng, model.parameters())
    return model


def batches_of(rng, sizes, shape=(4,)):
    return [(normal(rng, n, *shape), torch.tensor(rng.integers(3, size=n))) for n in sizes]


def shifted_norm(rng):
    """Its running means are far from any batch's, so that the two modes disagree."""
    norm = nn.BatchNorm1d(6)
    norm.running_mean.copy_(2 * normal(rng, 6))
    return norm


@question("train_epoch", points=3)
@pytest.mark.parametrize("sizes", [[9], [5, 5, 5, 5], [8, 12, 1]], ids=str)
def test_epoch_steps(expect, rng, sizes):
    """Gives the right loss and weights after one batch, equal batches and unequal ones."""
    expect.using(FLOAT32).changing("model").train_epoch(dense(rng), batches_of(rng, sizes), rng.uniform(0.15, 0.4))


@question("train_epoch", hint="Take the gradient as it is, however large, from `cross_entropy` of the raw logits.")
def test_epoch_large(expect):
    """Takes a plain step when the model is sure of a wrong class."""
    model = nn.Linear(2, 2)
    set_values(model.parameters(), [[[1.0, 0], [0, 1]], [0.0, 0]])
    expect.using(FLOAT32).changing("model").train_epoch(model, [(floats([[40, 2]]), torch.tensor([1]))], 0.01)


@question("train_epoch", hint="Give the model each X as it is, and let each call use its own model and its own lr.")
def test_epoch_images(expect, rng):
    """Trains on images for two epochs, with a falling learning rate, and then trains another model."""
    model, batches = convolutional(rng), batches_of(rng, [6, 4], (1, 8, 8))
    for lr in (0.2, 0.05):
        expect.using(FLOAT32).changing("model").train_epoch(model, batches, lr)
    expect.using(FLOAT32).changing("model").train_epoch(dense(rng), batches_of(rng, [3]), 0.3)


@question("train_epoch", points=2, hint="The gradients that the model arrives with must play no part.")
def test_epoch_stale(expect, rng):
    """Ignores gradients that were left from earlier work."""
    model = dense(rng)
    for parameter in model.parameters():
        parameter.grad = normal(rng, *parameter.shape)
    expect.using(FLOAT32).changing("model").train_epoch(model, batches_of(rng, [7, 7]), 0.25)


@question("train_epoch", points=2, hint="Every layer should be in training mode, whichever mode the model arrives in.")
def test_epoch_from_evaluation(expect, rng):
    """Switches a model from evaluation mode to training mode."""
    # The weights show in the later losses. The running means are not compared, since a second forward pass moves them.
    expect.using(FLOAT32).train_epoch(dense(rng, shifted_norm(rng)).eval(), batches_of(rng, [10, 10, 10]), 0.2)


# accuracy


def labelled(rng, model, X, right):
    """Labels of which the model gets exactly `right` right in evaluation mode, on the rows that it is surest of."""
    top = copy.deepcopy(model).eval()(X).detach().topk(2)
    rows = (top.values[:, 0] - top.values[:, 1]).argsort(descending=True)[: len(X) // 2]
    rows = rows[torch.tensor(rng.permutation(len(rows)))]
    is_right = torch.tensor(rng.permutation(len(rows)) < right)
    return X[rows], torch.where(is_right, top.indices[rows, 0], top.indices[rows, 1])


@question("accuracy", points=2)
@pytest.mark.parametrize(("n", "right"), [(1, 1), (3, 0), (37, 23), (301, 200)])
def test_accuracy_shares(expect, rng, n, right):
    """Counts every row, whether there is one or there are hundreds."""
    model = dense(rng)
    expect.using(FLOAT32).changing("model").accuracy(model, *labelled(rng, model, normal(rng, 2 * n, 4), right))


@question("accuracy", hint="Give the model X as it is.")
def test_accuracy_images(expect, rng):
    """Scores a convolutional network."""
    model = convolutional(rng)
    expect.using(FLOAT32).changing("model").accuracy(model, *labelled(rng, model, normal(rng, 60, 1, 8, 8), 19))


@question("accuracy", points=3, hint="Predict in evaluation mode, and then put every layer back in the model's mode.")
@pytest.mark.parametrize("training", [True, False], ids=["training", "evaluation"])
def test_accuracy_modes(expect, rng, training):
    """Predicts in evaluation mode, and changes neither the weights, the running means nor the mode."""
    model = dense(rng, shifted_norm(rng)).train(training)
    expect.using(FLOAT32).changing("model").accuracy(model, *labelled(rng, model, normal(rng, 100, 4), 43))
    assert_mode(model, training)


# fit_digits


@question("fit_digits", points=2, hint="Learn from the X and y that are given. Does the loss fall steadily?")
def test_digits_held_out(student, measure, data, rng):
    """Points rise with accuracy on images that you have not seen."""
    train, test = (rng.permutation(data.array("digits", held_out=held_out)) for held_out in (False, True))
    names = rng.permutation(10)  # the whole table is public, so looking an image up must not help
    for rows in (train, test):
        rows[:, -1] = names[rows[:, -1].astype(int)]
    measure("accuracy", digit_accuracy(student, train, test), zero=0.80, full=0.92)
