import numpy as np


def double(x):
    """Twice each value."""
    return 2 * np.asarray(x)


def total(x):
    """The sum."""
    return float(np.sum(x))


class Tally:
    """A running sum."""

    def __init__(self, start):
        self.sum = start

    def add(self, amount):
        self.sum += amount

    def value(self):
        return self.sum
