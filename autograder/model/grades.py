"""A class's final marks, as the tables and pages show them."""

from typing import Literal

from msgspec import Struct

from autograder.model.results import Status

Excused = Literal["EX"]
EXCUSED: Excused = "EX"


class Remark(Struct, frozen=True):
    """What staff tell a student about one question."""

    text: str
    points: float | None = None
    """What it gave or took, if it is a rubric's item."""


class Grade(Struct):
    student: str
    name: str
    status: Status
    max_score: float
    score: float | None = None
    questions: dict[str, float] = {}
    autograded: float | None = None
    """With the regrades."""
    regrades: dict[str, float] = {}
    """What a regrade of each question added to the total."""
    written: dict[str, float] = {}
    remarks: dict[str, list[Remark]] = {}
    manual: float | None = None
    submitted: str = ""
    due: str = ""
    hours_late: float | None = None
    penalty: float | None = None
    override: float | Excused | None = None
    comment: str = ""
    review: list[str] = []
    measures: dict[str, float] = {}

    @property
    def is_held(self) -> bool:
        """Whether it stays out of the LMS until a person has decided."""
        return bool(self.review)

    @property
    def outcome(self) -> float | str | None:
        return EXCUSED if self.override == EXCUSED else self.score

    def comments(self) -> str:
        """All that staff said, as plain text."""
        lines = [f"{id}: {' '.join(remark.text for remark in remarks)}" for id, remarks in self.remarks.items()]
        return "\n".join(filter(None, [self.comment, *lines]))
