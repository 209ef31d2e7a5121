"""The decorators with which an author labels tests and known mistakes."""

from collections.abc import Callable
from typing import Any, TypeVar

import pytest

from autograder.marking.reference import Mistake

T = TypeVar("T")


def question(
    id: str, *, points: float = 1, needs: str = "", hint: str = "", stretch: bool = False
) -> pytest.MarkDecorator:
    """Counts a test towards a question. Its parameter sets share `points` equally.

    The tests of a cost question stand or fall together, except that a failed `stretch` test spares the others.
    """
    return pytest.mark.question(id=id, points=points, needs=needs, hint=hint, stretch=stretch)


def mistake(*, of: str, hint: str = "", earns: float = 0) -> Callable[[T], T]:
    """Marks a function or class as a known wrong answer to a question. A slow solution needs no hint."""

    def label(code: Any) -> Any:
        code._mistake = Mistake(code.__name__, of, hint, code, earns)
        return code

    return label
