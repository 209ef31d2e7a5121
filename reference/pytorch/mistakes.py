"""Known mistakes in PyTorch."""

from itertools import pairwise

import solution
import torch
from torch import nn

from autograder.testing import mistake

# MLP


@mistake(of="MLP", hint="The logits go through a ReLU. The last layer has none.")
class ReluOnTheLogits(solution.MLP):
    def forward(self, X):
        return super().forward(X).relu()


@mistake(of="MLP", hint="These are probabilities. Return the logits: the cross-entropy applies the softmax itself.")
class GivesProbabilities(solution.MLP):
    def forward(self, X):
        return super().forward(X).softmax(dim=1)


@mistake(of="MLP", hint="No ReLU acts between the layers, so the whole network is linear.")
class NoRelu(solution.MLP):
    def forward(self, X):
        return nn.Sequential(*self.layers)(X)


@mistake(of="MLP", hint="No parameter is registered. Hold the layers in an nn.ModuleList: a plain list hides them.")
class PlainList(solution.MLP):
    def __init__(self, sizes):
        nn.Module.__init__(self)
        self.layers = [nn.Linear(d, m) for d, m in pairwise(sizes)]


# SmallCNN


@mistake(of="SmallCNN", hint="The batch axis is lost for a single image, as it is after squeeze(). Use flatten(1).")
class Squeezes(solution.SmallCNN):
    def forward(self, X):
        return super().forward(X).squeeze()


@mistake(of="SmallCNN", hint="Only a convolution that forward calls counts. Making one in __init__ is not enough.")
class NeverConvolves(nn.Module):
    def __init__(self):
        super().__init__()
        self.convolution, self.linear = nn.Conv2d(1, 8, 3), nn.Linear(64, 10)

    def forward(self, X):
        return self.linear(X.flatten(1))


@mistake(of="SmallCNN", hint="Most of the parameters are in the linear layer. Pool, or use fewer channels, before it.")
class TooLarge(solution.SmallCNN):
    def __init__(self):
        nn.Module.__init__(self)
        self.layers = nn.Sequential(nn.Conv2d(1, 16, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Linear(1024, 10))


# train_epoch


def _epoch(model, batches, lr, loss_of=nn.functional.cross_entropy, clears=True):
    """Each batch's loss, in whichever mode the model is."""
    optimiser, losses = torch.optim.SGD(model.parameters(), lr=lr), []
    for X, y in batches:
        if clears:
            optimiser.zero_grad()
        loss = loss_of(model(X), y)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return torch.tensor(losses)


@mistake(of="train_epoch", hint="Gradients pile up from batch to batch. backward() adds to them, so clear them first.")
def never_clears(model, batches, lr):
    return _epoch(model.train(), batches, lr, clears=False).mean().item()


@mistake(of="train_epoch", hint="The first step includes the stale gradients. Clear them before backward(), not after.")
def clears_afterwards(model, batches, lr):
    losses = []
    for batch in batches:
        losses.append(_epoch(model.train(), [batch], lr, clears=False).item())
        model.zero_grad()
    return sum(losses) / len(losses)


@mistake(of="train_epoch", hint="The layers stay in evaluation mode. Call model.train() first.")
def keeps_the_mode(model, batches, lr):
    return _epoch(model, batches, lr).mean().item()


@mistake(of="train_epoch", hint="The losses are weighted by the batches' sizes. Here each batch counts equally.")
def weights_by_size(model, batches, lr):
    sizes = torch.tensor([len(y) for _, y in batches])
    return ((_epoch(model.train(), batches, lr) * sizes).sum() / sizes.sum()).item()


@mistake(of="train_epoch", hint="This is the sum of the batches' losses. Return their mean.")
def sums_the_losses(model, batches, lr):
    return _epoch(model.train(), batches, lr).sum().item()


@mistake(of="train_epoch", hint="The softmax is applied twice. cross_entropy takes the logits themselves.")
def softmax_twice(model, batches, lr):
    def loss_of(logits, y):
        return nn.functional.cross_entropy(logits.softmax(dim=1), y)

    return _epoch(model.train(), batches, lr, loss_of).mean().item()


# accuracy


def _share(model, X, y):
    return (model(X).argmax(dim=1) == y).float().mean().item()


@mistake(of="accuracy", hint="This is a percentage. Return a share, from 0 to 1.")
def percentage(model, X, y):
    return 100 * solution.accuracy(model, X, y)


@mistake(of="accuracy", hint="This is the number of right rows. Divide it by the number of rows.")
def count(model, X, y):
    return round(len(y) * solution.accuracy(model, X, y))


@mistake(of="accuracy", hint="The model predicts in training mode. no_grad() does not change that: call model.eval().")
def predicts_in_training_mode(model, X, y):
    with torch.no_grad():
        return _share(model, X, y)


@mistake(of="accuracy", hint="The share is right, but training mode is not restored. Note model.training beforehand.")
def stays_in_evaluation_mode(model, X, y):
    return _share(model.eval(), X, y)


@mistake(of="accuracy", hint="The share is right, but evaluation mode is not kept. Go back to the mode that you found.")
def always_ends_in_training_mode(model, X, y):
    return solution.accuracy(model.train(), X, y)


# fit_digits


@mistake(of="fit_digits", hint="Nothing is returned. End with `return model`.")
def returns_nothing(X, y):
    solution.train_epoch(solution.SmallCNN(), [(X[:32], y[:32])], 0.1)


@mistake(of="fit_digits", hint="The module that you return still has its first weights. Is it the one that you train?")
def untrained(X, y):
    return solution.SmallCNN()


@mistake(of="fit_digits", hint="Every logit is nan. Training may have diverged: print the loss, and try a smaller lr.")
def diverges(X, y):
    model = solution.SmallCNN()
    solution.train_epoch(model, [(X[:32], y[:32])] * 4, 1e30)
    return model
