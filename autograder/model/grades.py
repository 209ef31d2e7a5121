"""A class's final marks, as the tables and pages show them."""

from msgspec import Struct

from autograder.model.results import Status


class Grade(Struct):
    student: str
    name: str
    status: Status
    max_score: float
    score: float | None = None
    questions: dict[str, float] = {}
    autograded: float | None = None
    written: dict[str, float] = {}
    manual: float | None = None
    submitted: str = ""
    due: str = ""
    hours_late: float | None = None
    penalty: float | None = None
    override: float | None = None
    comment: str = ""
    review: list[str] = []


class Side(Struct, frozen=True):
    student: str
    code: str
    matched: list[int]
    """Line numbers, from zero."""

    def excerpt(self) -> list[tuple[int, str, bool]]:
        """The matched lines and their neighbours, each with its number and whether it matched."""
        matched = set(self.matched)
        near = {number + step for number in matched for step in (-1, 0, 1)}
        return [(n + 1, line, n in matched) for n, line in enumerate(self.code.split("\n")) if n in near]


class Pair(Struct, frozen=True):
    share: float
    left: Side
    right: Side
