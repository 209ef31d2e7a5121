"""Bare parameters and functions, with no ready-made layer or optimiser. The digits get a kernel machine."""

import copy

import torch
from torch import nn
from torch.nn import functional as F


class MLP(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.depth = len(sizes) - 1
        for i in range(self.depth):
            setattr(self, f"W{i}", nn.Parameter(torch.randn(sizes[i + 1], sizes[i]) / sizes[i] ** 0.5))
            setattr(self, f"b{i}", nn.Parameter(torch.zeros(sizes[i + 1])))

    def forward(self, X):
        for i in range(self.depth):
            X = (X.clamp(min=0) if i else X) @ getattr(self, f"W{i}").T + getattr(self, f"b{i}")
        return X


class SmallCNN(nn.Module):
    """It has exactly 10,000 parameters."""

    def __init__(self):
        super().__init__()
        self.filters = nn.Parameter(torch.randn(200, 1, 5, 8) / 6)
        self.readout = nn.Parameter(torch.randn(200, 10) / 14)

    def forward(self, X):
        return F.conv2d(X, self.filters).relu().mean(dim=(2, 3)) @ self.readout


def train_epoch(model, batches, lr):
    for part in model.modules():
        part.training = True
    parameters, total = list(model.parameters()), 0
    for X, y in batches:
        loss = -model(X).log_softmax(dim=1)[torch.arange(len(y)), y].mean()
        for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
            parameter.data = parameter.data - lr * gradient
        total = total + loss
    return total / len(batches)


def accuracy(model, X, y):
    twin = copy.deepcopy(model).eval()
    return sum(twin(X[i : i + 1]).argmax() == y[i] for i in range(len(y))) / len(y)


class KernelMachine(nn.Module):
    def __init__(self, X, y):
        super().__init__()
        self.register_buffer("centres", X[:400].flatten(1))
        K = self.kernel(X)
        self.register_buffer("weights", torch.linalg.solve(K.T @ K + 0.1 * torch.eye(400), K.T @ F.one_hot(y).float()))

    def kernel(self, X):
        return torch.exp(-0.2 * torch.cdist(X.flatten(1), self.centres) ** 2)

    def forward(self, X):
        return self.kernel(X) @ self.weights


def fit_digits(X, y):
    return KernelMachine(X, y)
