"""The PyTorch reference agrees with scikit-learn and its handout."""

import numpy as np
import pytest
from authoring_support import needs_torch
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

pytestmark = needs_torch


@pytest.fixture
def torch():
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield torch
    torch.set_num_threads(threads)


@pytest.fixture
def nets(reference, torch):
    return reference("pytorch")


def with_values(model, values):
    for parameter, value in zip(model.parameters(), values, strict=True):
        parameter.data.copy_(parameter.new_tensor(value))
    return model


def weights_of(classifier):
    return [part for W, b in zip(classifier.coefs_, classifier.intercepts_, strict=True) for part in (W.T, b)]


def test_an_epoch_matches_scikit_learn(nets, torch):
    X, y = np.random.default_rng(0).normal(size=(12, 4)), np.arange(12) % 3
    theirs = MLPClassifier((6, 5), solver="sgd", alpha=0, batch_size=4, learning_rate_init=0.3, momentum=0)
    theirs.set_params(shuffle=False, random_state=0).partial_fit(X, y, classes=[0, 1, 2])
    ours = with_values(nets.MLP([4, 6, 5, 3]).double(), weights_of(theirs))
    rows, labels = torch.tensor(X), torch.tensor(y)

    loss = nets.train_epoch(ours, list(zip(rows.split(4), labels.split(4), strict=True)), 0.3)
    assert loss == pytest.approx(theirs.partial_fit(X, y).loss_)
    for parameter, wanted in zip(ours.parameters(), weights_of(theirs), strict=True):
        assert_allclose(parameter.detach().numpy(), wanted)
    assert nets.accuracy(ours, rows, labels) == pytest.approx(theirs.score(X, y))


def test_handout_logits(nets, torch):
    model = with_values(nets.MLP([2, 2, 2]), [[[1, 1], [1, -2]], [-1, 1], [[1, 3], [-2, 1]], [-1, 1]])
    assert model(torch.tensor([[1.0, 2], [0, -1]])).tolist() == [[1, -3], [8, 4]]


def test_handout_epoch(nets, torch):
    first = torch.tensor([[1.0, 2]]), torch.tensor([0])
    second = torch.tensor([[2.0, 0], [0, 1], [1, -1]]), torch.tensor([1, 0, 1])
    model = with_values(torch.nn.Linear(2, 2), [0, 0])
    assert nets.train_epoch(model, [first], 0.5) == pytest.approx(0.6931, abs=5e-5)
    assert (model.weight.tolist(), model.bias.tolist()) == ([[0.25, 0.5], [-0.25, -0.5]], [0.25, -0.25])
    assert nets.train_epoch(model, [second], 0.5) == pytest.approx(0.8653, abs=5e-5)
    assert nets.train_epoch(with_values(model, [0, 0]), [first, second], 0.5) == pytest.approx(0.7792, abs=5e-5)


def test_handout_share(nets, torch):
    logits = torch.tensor([[2.0, 1, 0], [0, 1, 3], [1, 4, 2], [5, 0, 1]])
    assert nets.accuracy(torch.nn.Identity(), logits, torch.tensor([0, 2, 1, 2])) == 0.75


def test_handout_digits(nets, torch):
    X, y = load_digits(return_X_y=True)
    images = (X / 16).astype(np.float32).reshape(-1, 1, 8, 8)
    X, X_test, y, y_test = map(torch.tensor, train_test_split(images, y, test_size=0.2, random_state=0))
    assert nets.accuracy(nets.fit_digits(X, y), X_test, y_test) > 0.96
