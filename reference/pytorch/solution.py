"""Two networks, a training loop and an evaluation, in PyTorch."""

from itertools import pairwise

import torch
from torch import nn


class MLP(nn.Module):
    """Linear layers with biases, and a ReLU between each and the next."""

    def __init__(self, sizes):
        """sizes is a list of two or more widths, from the input's to the output's.

        parameters() must yield each layer's (out, in) weight and then its bias, first layer first.
        """
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(d, m) for d, m in pairwise(sizes))

    def forward(self, X):
        """Return the logits, of shape (n, sizes[-1]), for X of shape (n, sizes[0])."""
        *hidden, last = self.layers
        for layer in hidden:
            X = layer(X).relu()
        return last(X)


class SmallCNN(nn.Module):
    """A network of your own design, with a convolution and at most 10,000 parameters."""

    def __init__(self):
        """Make the layers."""
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(1, 16, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(16, 32, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Flatten(),
            nn.Linear(32 * 2 * 2, 10),
        )

    def forward(self, X):
        """Return the logits, of shape (n, 10), for images X of shape (n, 1, 8, 8)."""
        return self.layers(X)


def train_epoch(model, batches, lr):
    """In training mode, take one plain SGD step on the mean cross-entropy of each (X, y) in the list.

    The model may arrive in evaluation mode, and with stale gradients. Change the model itself, and
    return the plain mean of the batches' losses, each taken before its step.
    """
    model.train()
    optimiser = torch.optim.SGD(model.parameters(), lr=lr)
    losses = []
    for X, y in batches:
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return sum(losses) / len(losses)


def accuracy(model, X, y):
    """Return the share of the rows, from 0 to 1, whose highest logit is their label's.

    Predict in evaluation mode. Leave the model with the weights and the mode that it came with.
    """
    was_training = model.training
    model.eval()
    with torch.no_grad():
        labels = model(X).argmax(dim=1)
    model.train(was_training)
    return (labels == y).float().mean().item()


def fit_digits(X, y):
    """Return a module that is trained to give ten logits for each image in a batch like X.

    X has shape (n, 1, 8, 8), with pixels from 0 to 1, and y holds the n labels, from 0 to 9.
    """
    model = SmallCNN()
    for epoch in range(10):
        batches = [(X[rows], y[rows]) for rows in torch.randperm(len(y)).split(32)]
        train_epoch(model, batches, lr=0.3 if epoch < 7 else 0.05)
    return model
