"""The file that an LMS imports. It holds one assignment, and only the students who have a score."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder.files.handins import Lms
from autograder.files.tables import Row, heading, read_number
from autograder.lms.rosters import Roster
from autograder.model.errors import UserError, suggest

FILES: dict[Lms, str] = {
    "Canvas": "canvas_import.csv",
    "Moodle": "moodle_import.csv",
    "Blackboard": "blackboard_import.csv",
    "Brightspace": "brightspace_import.csv",
}

_ASSIGNMENT: dict[Lms, str] = {
    "Canvas": r"(.+) \(\d+\)",
    "Moodle": r"(Grade)",
    "Blackboard": r"(?!(?:Weighted )?Total \[)(.+?) *(?:\[.*\])? *\|\d+",
    "Brightspace": r"(.+) Points Grade(?: <.*>)?",
}


class ImportRow(NamedTuple):
    id: str
    name: str
    row: Row | None
    """The student's row in the roster."""
    score: float
    comment: str


@dataclass(frozen=True)
class Target:
    """The column of an LMS's gradebook that the scores are for."""

    lms: Lms
    header: str
    export: Roster | None = None
    maximum: float | None = None
    exists: bool = False

    @classmethod
    def find(cls, lms: Lms, export: Roster | None, wanted: str | None, names: Sequence[str]) -> "Target":
        """The `wanted` column, else the one that has one of the assignment's `names`, else a new one."""
        table = export.table if export else None
        matches = (re.fullmatch(_ASSIGNMENT[lms], text) for text in (table.header if table else []))
        titles = {found[0]: found[1] for found in matches if found}
        chosen = _named(titles, [wanted] if wanted else names)
        if table and len(titles) == 1 and not chosen:
            # Scores in a column of another name may be another assignment's, and must not be replaced.
            [only] = titles
            column = table.header.index(only)
            is_empty = export and not any(person.row.cells[column] for person in export.people)
            chosen = only if lms == "Moodle" or (is_empty and not wanted) else None
        if export and chosen:
            return cls(lms, chosen, export, _maximum(export, chosen), exists=True)
        if table and wanted and titles:
            raise UserError(f"{table.path} has no one column '{wanted}'; {suggest(wanted, titles)}")
        title = wanted or names[0]
        return cls(lms, {"Moodle": "Grade", "Brightspace": f"{title} Points Grade"}.get(lms, title), export)

    def rows(self, marks: list[ImportRow], maximum: float) -> list[list[str]]:
        writer = {"Canvas": _canvas, "Moodle": _moodle, "Blackboard": _blackboard, "Brightspace": _brightspace}
        return writer[self.lms](self, marks, maximum)


def _named(titles: dict[str, str], names: Sequence[str]) -> str | None:
    exact = [[text for text, title in titles.items() if heading(n) in (heading(title), heading(text))] for n in names]
    within = [[text for text in titles if re.search(rf"(?i)\b{re.escape(n)}\b", titles[text])] for n in names]
    return next((found[0] for found in exact + within if len(found) == 1), None)


def _maximum(export: Roster, header: str) -> float | None:
    table = export.table
    stated = re.findall(r"(?:Total Pts: |MaxPoints:)([\d.,]+)", header)
    stated += [row.cells[table.header.index(header)] for row in table.rows if row.cells[0] == "Points Possible"]
    with contextlib.suppress(ValueError):
        return read_number([*stated, export.people[0].row.get("maximumgrade")][0]) or None
    return None


def _points(score: float) -> str:
    return f"{score:.2f}"


def _canvas(target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", target.header]
    rows = [header, ["    Points Possible", "", "", "", "", _points(maximum)]]
    for mark in marks:
        others = [mark.row.get(name) if mark.row else "" for name in ("sisuserid", "sisloginid", "section")]
        rows.append([mark.name, mark.id, *others, _points(mark.score)])
    return rows


def _moodle(target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
    """An empty feedback cell would erase a comment in Moodle, so the worksheet's other cells are kept."""
    if not target.export:
        header = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
        return [header, *([f"Participant {m.id}", m.name, _points(m.score), "-"] for m in marks)]
    table = target.export.table
    rows = [table.header]
    for mark in marks:
        assert mark.row
        changes = {"grade": _points(mark.score), "feedbackcomments": mark.comment}
        rows.append([changes.get(name) or cell for name, cell in zip(table.headings, mark.row.cells, strict=True)])
    return rows


def _blackboard(target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
    names = ["Last Name", "First Name"] if target.export else []
    rows = [[*(m.row.get(heading(name)) for name in names if m.row), m.id, _points(m.score)] for m in marks]
    return [[*names, "Username", target.header], *rows]


def _brightspace(target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
    assert target.export
    ids = [name for name in ("OrgDefinedId", "Username") if heading(name) in target.export.table.headings]
    rows = [[*(m.row.get(heading(name)) for name in ids if m.row), _points(m.score), "#"] for m in marks]
    return [[*ids, target.header, "End-of-Line Indicator"], *rows]
