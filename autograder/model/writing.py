"""Written questions: what is asked, what students wrote, and what it is marked by."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

PICTURE = "picture:"
"""Starts the address of a stored image. A digest and a suffix follow."""

_POINTER = re.compile(r"(?i)\b(see|above|below|end|top|bottom|cells?|attached|next|previous)\b|\.\.\.$")

Change = Annotated[float, Meta(ge=-1e6, le=1e6)]


class Block(Struct, frozen=True, array_like=True):
    kind: Literal["markdown", "code", "text", "html"]
    text: str
    is_output: bool = False
    is_locked: bool = False


class Document(Struct, frozen=True, array_like=True):
    """One file of a submission, as a person would read it."""

    name: str
    form: Literal["notebook", "script", "attachment"]
    blocks: list[Block] = []
    stored: str = ""
    """An attachment's name in the store."""
    answers: dict[str, "Writing"] = {}
    """By question, where the notebook's cells say which they answer."""


class Writing(Struct, frozen=True, array_like=True):
    """A student's answer to one written question."""

    blocks: list[Block] = []
    attachments: list[str] = []
    """Stored files that may hold part of it, such as a PDF."""
    elsewhere: list[Block] = []
    """What the student wrote outside every answer."""

    @property
    def is_blank(self) -> bool:
        return not (self.blocks or self.attachments or self.elsewhere)

    @property
    def is_astray(self) -> bool:
        """Nothing stands in its place, but it may be somewhere else."""
        return not (self.blocks or self.is_blank)

    @property
    def may_point_away(self) -> bool:
        """As "See the end of the notebook" does, or a stub that still ends in its dots."""
        return not self.blocks or (len(self.text) < 200 and bool(_POINTER.search(self.text)))

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    points: Change
    comment: str
    id: int = 0
    """Stays the same through edits, and is never used twice."""


class Rubric(Struct, frozen=True):
    items: list[RubricItem] = []
    from_zero: bool = False
    """Whether a mark starts at nothing, and not at the question's points."""

    def score(self, chosen: list[int], most: float) -> float | None:
        """None if no item is chosen."""
        if not (points := [item.points for item in self.items if item.id in chosen]):
            return None
        return round(min(max(sum(points) + (0 if self.from_zero else most), 0), most), 4)


class WrittenQuestion(Struct, frozen=True):
    prompt: str = ""
    model_answer: str = ""
    rubric: Rubric = Rubric()


class Brief(Struct, frozen=True):
    """What markers need of an assignment. It is for staff only, and in no zip."""

    questions: dict[str, WrittenQuestion] = {}
    template: list[Block] = []
    """The notebook that students got."""
    solutions: dict[str, str] = {}
    """The reference and the other right solutions, by file name."""
    tool: Literal["", "otter", "nbgrader"] = ""
    """The other tool that it was written for."""
