"""Inputs that the tests of many assignments need. Students get this file, so nothing here solves a question."""

import numpy as np
from numpy.typing import ArrayLike


def column(*values: float) -> np.ndarray:
    """Points on a line, as a matrix with one feature."""
    return np.array(values, dtype=float).reshape(-1, 1)


def dealt(rng: np.random.Generator, values: ArrayLike, n: int) -> np.ndarray:
    """The values in turn until there are n, shuffled. Unlike a random draw, it has the same mix under every seed."""
    return rng.permutation(np.resize(values, n))
