"""Inputs and checks for the PyTorch tests."""

import os
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from autograder.testing import as_array, close

FLOAT32 = close(rtol=1e-4, atol=1e-4)
MOST_PARAMETERS = 10_000

os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or the profiler logs each start and stop to the terminal


def floats(values):
    return torch.tensor(values, dtype=torch.float32)


def normal(rng, *shape):
    return floats(rng.normal(size=shape))


def images(rng, n):
    return floats(rng.uniform(size=(n, 1, 8, 8)))


def module(value, name):
    assert isinstance(value, nn.Module), f"{name} should give an nn.Module."
    return value


def set_values(parameters, values):
    for parameter, value in zip(parameters, values, strict=True):
        parameter.data.copy_(torch.as_tensor(value))


def mlp_with_parameters(student, sizes):
    """The student's MLP, and its parameters, whose shapes are checked."""
    net = module(student.MLP(list(sizes)), "MLP")
    parameters = list(net.parameters())
    found = [tuple(parameter.shape) for parameter in parameters]
    wanted = [shape for d, m in pairwise(sizes) for shape in ((m, d), (m,))]
    assert found == wanted, f"parameters() should yield the shapes {wanted}, and yields {found}."
    return net, parameters


def logits_of(net, X):
    logits = net(X)
    assert isinstance(logits, torch.Tensor), "The module should return a tensor."
    found, wanted = tuple(logits.shape), (len(X), 10)
    assert found == wanted, f"A batch of shape {tuple(X.shape)} should give logits of shape {wanted}, not {found}."
    return logits


def assert_raw(logits):
    is_squashed = logits.min() >= 0 and (torch.allclose(logits.sum(1), floats(1)) or logits.min() == 0 < logits.max())
    assert not is_squashed, "These outputs have been through a softmax or a ReLU. Put nothing after the last layer."


def small_cnn(student):
    """In evaluation mode, where batch normalisation takes a single image too."""
    net = module(student.SmallCNN(), "SmallCNN")
    net.eval()
    return net


def assert_convolves(student, net, X):
    """PyTorch's profiler sees a convolution whether it is a module or a function, and only if it runs."""
    profiler = student.library("torch.profiler").profile()
    profiler.start()
    try:
        logits_of(net, X)
    finally:
        profiler.stop()
    operations = student.library("builtins").str(profiler.key_averages())
    assert "aten::convolution" in operations, "No convolution runs in the forward pass."


def assert_small(net):
    count = sum(parameter.numel() for parameter in net.parameters())
    assert count > 0, "parameters() yields nothing, so there is nothing to train."
    assert count <= MOST_PARAMETERS, f"The network has {count:,} parameters, and may have {MOST_PARAMETERS:,}."


def assert_mode(model, training):
    mode = "training" if training else "evaluation"
    assert all(part.training == training for part in model.modules()), f"The model should be left in {mode} mode."


def digit_accuracy(student, train, test):
    """train and test hold an image in each row, and then its label."""
    X, X_test = (floats(rows[:, :-1] / 16).reshape(-1, 1, 8, 8) for rows in (train, test))
    model = module(student.fit_digits(X, torch.tensor(train[:, -1], dtype=torch.int64)), "fit_digits")
    model.eval()
    return np.mean(as_array(logits_of(model, X_test)).argmax(axis=1) == test[:, -1])
