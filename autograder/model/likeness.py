"""Work that is alike. It is evidence for a person, and never changes a score."""

from msgspec import Struct

Lines = list[tuple[int, str]]
"""Lines of code with their numbers."""


class Pair(Struct, frozen=True):
    share: float
    left: str
    right: str
    """A student, or the name of a published solution or of earlier work."""
    blocks: list[tuple[Lines, Lines]]
    """Each stretch of the left's code, beside its match."""


class Ring(Struct, frozen=True):
    """Three or more who handed in nearly the same."""

    students: list[str]
    example: Pair


class Likeness(Struct, frozen=True):
    pairs: list[Pair] = []
    rings: list[Ring] = []
    copies: list[Ring] = []
    """Those who match one published solution or one piece of earlier work, which is the example's right side."""
    more_pairs: int = 0
