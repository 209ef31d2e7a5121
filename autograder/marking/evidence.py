"""What one trial showed."""

from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from autograder.marking.recording import Case
from autograder.model.results import Failure, Growth, Measure


class Clue(NamedTuple):
    about: str
    """The part of the answer."""
    text: str


class Evidence(Struct, frozen=True):
    case: Case
    failure: Failure | None = None
    ends_question: bool = False
    hints: list[str] = []
    """Of the known mistakes that fail this case in the same way."""
    review: str = ""
    growth: Growth | None = None
    measures: list[Measure] = []
    given: list[str] = []
    """The functions that the reference answered for."""
    relations: list[Clue] | None = None
    """All that holds between the wrong answer and the right one, or None if the two cannot be set side by side."""
    traits: list[str] = []
    """What is special about the input on which it failed."""
    passed_traits: list[str] = []
    """And about any on which it was right."""
    flaws: list[str] = []
    echo: Failure | None = None

    @property
    def share(self) -> Fraction:
        """Of the case's points."""
        if self.failure and self.failure.kind == "measured":
            return sum((Fraction(measure.share) for measure in self.measures), Fraction()) / len(self.measures)
        return Fraction(not self.failure)
