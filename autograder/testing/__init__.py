"""What an assignment's tests import. Students get this file, so nothing here solves a question."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pytest
from numpy.typing import ArrayLike

from autograder.marking.comparing import (
    any_of,
    any_order,
    anything,
    as_good_as,
    close,
    parts,
    up_to_relabelling,
    up_to_sign,
)
from autograder.marking.comparing.containers import as_array
from autograder.marking.comparing.quiz import as_choice, as_choices, as_number, choice, choices
from autograder.marking.reference import Mistake
from autograder.testing.distributions import assert_distribution

__all__ = ["any_of", "any_order", "as_array", "as_good_as", "close", "parts", "up_to_relabelling", "up_to_sign"]
__all__ += ["anything", "as_choice", "as_choices", "as_number", "assert_distribution", "choice", "choices"]
__all__ += ["column", "dealt", "given", "mistake", "question"]

T = TypeVar("T")


def column(*values: float) -> np.ndarray:
    """Points on a line, as a matrix with one feature."""
    return np.array(values, dtype=float).reshape(-1, 1)


def dealt(rng: np.random.Generator, values: ArrayLike, n: int) -> np.ndarray:
    """The values in turn until there are n, shuffled. Unlike a random draw, it has the same mix under every seed."""
    return rng.permutation(np.resize(values, n))


def question(
    id: str, *, points: float = 1, needs: str = "", hint: str = "", stretch: bool = False
) -> pytest.MarkDecorator:
    """Counts a test towards a question. Its parameter sets share `points` equally.

    The tests of a cost question stand or fall together, except that a failed `stretch` test spares the others.
    """
    return pytest.mark.question(id=id, points=points, needs=needs, hint=hint, stretch=stretch)


def given(code: T) -> T:
    """In a reference: students get this function, method or class whole. For a value, write `name = given(...)`."""
    return code


def mistake(*, of: str, hint: str = "", earns: float = 0) -> Callable[[T], T]:
    """Marks a function or class as a known wrong answer to a question. A slow solution needs no hint."""

    def label(code: Any) -> Any:
        code._mistake = Mistake(code.__name__, of, hint, code, earns)
        return code

    return label
