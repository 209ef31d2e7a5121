"""Neural networks in PyTorch

Read handout.md, and check your work with: python -m autograder check
"""

import torch
from torch import nn


class MLP(nn.Module):
    """Linear layers with biases, and a ReLU between each and the next."""

    def __init__(self, sizes):
        """sizes is a list of two or more widths, from the input's to the output's.

        parameters() must yield each layer's (out, in) weight and then its bias, first layer first.
        """
        raise NotImplementedError

    def forward(self, X):
        """Return the logits, of shape (n, sizes[-1]), for X of shape (n, sizes[0])."""
        raise NotImplementedError


class SmallCNN(nn.Module):
    """A network of your own design, with a convolution and at most 10,000 parameters."""

    def __init__(self):
        """Make the layers."""
        raise NotImplementedError

    def forward(self, X):
        """Return the logits, of shape (n, 10), for images X of shape (n, 1, 8, 8)."""
        raise NotImplementedError


def train_epoch(model, batches, lr):
    """In training mode, take one plain SGD step on the mean cross-entropy of each (X, y) in the list.

    The model may arrive in evaluation mode, and with stale gradients. Change the model itself, and
    return the plain mean of the batches' losses, each taken before its step.
    """
    raise NotImplementedError


def accuracy(model, X, y):
    """Return the share of the rows, from 0 to 1, whose highest logit is their label's.

    Predict in evaluation mode. Leave the model with the weights and the mode that it came with.
    """
    raise NotImplementedError


def fit_digits(X, y):
    """Return a module that is trained to give ten logits for each image in a batch like X.

    X has shape (n, 1, 8, 8), with pixels from 0 to 1, and y holds the n labels, from 0 to 9.
    """
    raise NotImplementedError


# Answer (hidden_state):
# Write your answer here.

# Answer (why_convolution):
# Write your answer here.
