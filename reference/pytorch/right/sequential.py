"""Subclasses of nn.Sequential, with batch normalisation, dropout, a lazy layer, data loaders and Adam."""

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class MLP(nn.Sequential):
    def __init__(self, sizes):
        layers, width = [], sizes.pop(0)
        for size in sizes:
            layers += [nn.Linear(width, size), nn.ReLU(inplace=True)]
            width = size
        super().__init__(*layers[:-1])


class SmallCNN(nn.Sequential):
    def __init__(self):
        features = [nn.Conv2d(1, 12, 3, stride=2, padding=1), nn.GELU(), nn.Flatten()]
        super().__init__(
            *features, nn.LazyLinear(32), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 10)
        )


def train_epoch(model, batches, lr):
    criterion, losses = nn.CrossEntropyLoss(), []
    model.train()
    while batches:
        X, y = batches.pop(0)
        with torch.no_grad():
            losses.append(float(criterion(model(X), y)))
        model.zero_grad(set_to_none=False)
        criterion(model(X), y).backward()
        torch.optim.SGD(model.parameters(), lr).step()
    model.zero_grad()
    model.eval()
    return np.mean(losses)


@torch.inference_mode()
def accuracy(model, X, y):
    modes = {part: part.training for part in model.modules()}
    model.eval()
    loader = DataLoader(TensorDataset(X, y), batch_size=64, shuffle=True)
    right = sum(int(model(rows).max(1).indices.eq(labels).sum()) for rows, labels in loader)
    for part, mode in modes.items():
        part.training = mode
    return right / len(y)


def fit_digits(X, y):
    model = SmallCNN()
    model(X)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(6):
        for rows, labels in DataLoader(TensorDataset(X, y), batch_size=64, shuffle=True, drop_last=True):
            nn.functional.cross_entropy(model(rows), labels).backward()
            optimiser.step()
            optimiser.zero_grad()
    return model
