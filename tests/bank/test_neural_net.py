"""The neural network reference agrees with scikit-learn, SciPy, PyTorch's autograd and its handout."""

from itertools import pairwise

import numpy as np
import pytest
from authoring_support import needs_torch
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der
from scipy.special import log_softmax, softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split


@pytest.fixture
def net(reference):
    return reference("neural_net")


@pytest.mark.parametrize("epochs", [1, 7])
def test_perceptron_matches_scikit_learn(net, epochs):
    generator = np.random.default_rng(epochs)
    X, y = generator.normal(size=(30, 3)), generator.choice([-1, 1], size=30)
    theirs = Perceptron(max_iter=epochs, tol=None, shuffle=False).fit(X, y)
    assert_allclose(np.append(*net.perceptron(X, y, epochs)), np.append(theirs.coef_, theirs.intercept_))


@pytest.mark.parametrize("scale", [1, 1000])
def test_softmax_matches_scipy(net, scale):
    scores, y = scale * np.random.default_rng(0).uniform(-1, 1, size=(6, 4)), np.array([0, 2, 1, 1, 0, 2])
    loss, gradient = net.softmax_loss(scores, y)
    assert loss == pytest.approx(-log_softmax(scores, axis=1)[range(6), y].mean())
    assert_allclose(gradient, (softmax(scores, axis=1) - np.eye(4)[y]) / 6, atol=1e-12)


def test_numerical_gradient_matches_scipy(net):
    x = np.random.default_rng(0).normal(size=(2, 3))
    assert_allclose(net.numerical_gradient(lambda x: rosen(x.ravel()), x).ravel(), rosen_der(x.ravel()), rtol=1e-6)


@needs_torch
@pytest.mark.parametrize("sizes", [[4, 3], [4, 6, 5, 3]])
def test_backpropagation_matches_autograd(net, sizes):
    import torch

    generator = np.random.default_rng(0)
    params = [(generator.normal(size=(d, m)), generator.normal(size=m)) for d, m in pairwise(sizes)]
    X, y = generator.normal(size=(7, 4)), generator.integers(3, size=7)
    leaves = [[torch.tensor(part, requires_grad=True) for part in layer] for layer in params]
    hidden = torch.tensor(X)
    for W, b in leaves:
        scores = hidden @ W + b
        hidden = scores.relu()
    theirs = torch.nn.functional.cross_entropy(scores, torch.tensor(y))
    theirs.backward()

    loss, grads = net.mlp_loss(params, X, y)
    assert loss == pytest.approx(theirs.item())
    for (dW, db), (W, b) in zip(grads, leaves, strict=True):
        assert_allclose(dW, W.grad.numpy(), atol=1e-12)
        assert_allclose(db, b.grad.numpy(), atol=1e-12)


def test_handout_perceptron(net):
    X, y = np.array([[2.0, 1], [0, 2], [1, 2]]), np.array([1, -1, 1])
    for epochs, wanted in [(1, [3, 1, 1]), (2, [3, -1, 0]), (3, [3, -1, 0])]:
        assert np.append(*net.perceptron(X, y, epochs)).tolist() == wanted


def test_handout_softmax(net):
    loss, gradient = net.softmax_loss(np.log([[1.0, 1, 2], [1, 6, 1]]), np.array([2, 0]))
    assert loss == pytest.approx(1.3863, abs=5e-5)
    assert_allclose(gradient, [[1 / 8, 1 / 8, -1 / 4], [-7 / 16, 3 / 8, 1 / 16]])
    assert net.softmax_loss(np.array([[1000.0, -1000]]), np.array([1]))[0] == 2000


def test_handout_difference_and_momentum(net):
    w, velocity = np.array([1.0, 2]), np.array([0.5, -1])
    assert_allclose(net.numerical_gradient(lambda x: np.sum(x**3), w, 0.5), [3.25, 12.25])
    net.momentum_step(w, velocity, np.array([2.0, 4]), 0.1, 0.8)
    assert_allclose([velocity, w], [[0.2, -1.2], [1.2, 0.8]])


def test_handout_network(net):
    weights, bias = np.array([[[1.0, 1], [1, -2]], [[1, 0], [3, -1]]]), np.array([-1.0, 1])
    loss, (first, second) = net.mlp_loss([(W, bias) for W in weights], np.array([[1.0, 2]]), np.array([0]))
    assert loss == pytest.approx(np.log(2))
    assert_allclose(np.vstack(first), [[-0.5, 0], [-1, 0], [-0.5, 0]])
    assert_allclose(np.vstack(second), [[-1, 1], [0, 0], [-0.5, 0.5]])


def test_handout_accuracy(net):
    X, X_test, y, y_test = train_test_split(*load_digits(return_X_y=True), test_size=0.2, random_state=0)
    assert np.mean(net.train_digits(X, y, X_test, np.random.default_rng(0)) == y_test) == pytest.approx(0.97, abs=0.02)
