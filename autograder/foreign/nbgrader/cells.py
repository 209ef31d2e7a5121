"""A notebook's cells with nbgrader's marks, as the instructor wrote them and as students got them."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from autograder.files.notebooks import decode_notebook, unix_lines
from autograder.foreign.nbgrader.config import NbgraderConfig

Role = Literal["plain", "locked", "solution", "test", "manual", "task"]


class MarkedCell(NamedTuple):
    kind: str
    text: str
    marks: dict[str, Any]
    is_skipped: bool

    @property
    def id(self) -> str:
        return str(self.marks.get("grade_id") or "")


@dataclass(frozen=True)
class SourceCell:
    role: Role
    kind: str
    id: str
    points: float
    whole: str
    """With the solution and all else."""
    graded: str
    """With its hidden tests."""
    released: str
    is_skipped: bool

    @property
    def is_restored(self) -> bool:
        return self.role in ("locked", "test")

    @property
    def is_written(self) -> bool:
        """Whether a person gives its points."""
        return self.role in ("manual", "task") and self.points > 0

    @property
    def is_answer(self) -> bool:
        return self.role in ("solution", "manual")


def marked_cells(content: bytes) -> list[MarkedCell]:
    """Raises ValueError if this is not a notebook."""
    cells = []
    for cell in decode_notebook(content).cells:
        metadata = cell.metadata if isinstance(cell.metadata, dict) else {}
        marks, tags = metadata.get("nbgrader"), metadata.get("tags")
        is_skipped = isinstance(tags, list) and "skip-execution" in tags
        text = unix_lines("".join(cell.source or ""))
        cells.append(MarkedCell(cell.cell_type, text, marks if isinstance(marks, dict) else {}, is_skipped))
    return cells


def source_cell(cell: MarkedCell, config: NbgraderConfig) -> SourceCell:
    """Raises ValueError with the end of a sentence about the cell. Schemas 1 to 3 differ in nothing that is read."""
    role = _role(cell.marks)
    if role != "plain" and not cell.id:
        raise ValueError("has no grade_id")
    if role == "test" and cell.kind != "code":
        raise ValueError("has points, but is neither code, an answer nor a task")
    if isinstance(version := cell.marks.get("schema_version"), int) and version > 3:
        raise ValueError(f"has schema {version}, and only 1 to 3 are known")
    stubs = config.code_stub if isinstance(config.code_stub, dict) else {"python": config.code_stub}
    stub = stubs.get("python", "") if cell.kind == "code" else config.text_stub
    graded = _replaced(cell.text, config.begin_solution_delimeter, config.end_solution_delimeter, stub)
    if role in ("solution", "manual") and config.begin_solution_delimeter not in cell.text:
        graded = stub
    released = _replaced(graded, config.begin_test_delimeter, config.end_test_delimeter)
    released = _replaced(released, config.begin_mark_scheme_delimeter, config.end_mark_scheme_delimeter)
    is_skipped = cell.is_skipped and role != "test"
    points = _points(cell.marks) if role in ("test", "manual", "task") else 0
    return SourceCell(role, cell.kind, cell.id * (role != "plain"), points, cell.text, graded, released, is_skipped)


def _role(marks: dict[str, Any]) -> Role:
    if marks.get("task"):
        return "task"
    if marks.get("solution"):
        return "manual" if marks.get("grade") else "solution"
    return "test" if marks.get("grade") else "locked" if marks.get("locked") else "plain"


def _points(marks: dict[str, Any]) -> float:
    """Old notebooks keep them as text."""
    if not re.fullmatch(r"\d{1,6}(\.\d*)?|\.\d+", text := str(marks.get("points") or 0)):
        raise ValueError(f"has '{text[:40]}' for its points")
    return float(text)


def _replaced(text: str, begin: str, end: str, stub: str | None = None) -> str:
    """Each region between lines that hold these words becomes the stub, at the first line's indentation."""
    lines, is_inside = [], False
    for line in text.split("\n"):
        if begin in line:
            if is_inside:
                raise ValueError(f"has one {begin} inside another")
            is_inside, indent = True, line[: len(line) - len(line.lstrip())]
            lines += [] if stub is None else [indent + part for part in stub.split("\n")]
        elif end in line:
            is_inside = False
        elif not is_inside:
            lines.append(line)
    if is_inside:
        raise ValueError(f"has {begin} and no {end}")
    return "\n".join(lines)


def lines_of(text: str) -> tuple[str, ...]:
    """What tells one text from another, whatever an editor did to its spacing."""
    return tuple(line.strip() for line in text.split("\n") if line.strip())
