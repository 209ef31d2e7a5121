"""The zip of feedback that an LMS takes in one upload."""

import io
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.files.archives import add_member, write_zip
from autograder.files.notebooks import Cell, write_cells
from autograder.gradebook.students import Student
from autograder.lms.system import System
from autograder.model.errors import listing
from autograder.model.grades import Grade

_FORMS = (".html", ".htm", ".zip", ".ipynb", ".py", ".md", ".txt")


class Parcel(NamedTuple):
    student: Student
    grade: Grade
    is_shared: bool
    """The LMS shows it to a whole group, so it holds nothing that is one member's alone."""


def address(
    system: System, students: list[Student], grades: list[Grade], graded: Callable[[Student], str]
) -> tuple[dict[str, Parcel], list[str]]:
    """Each file's path and whose it is, and what the grader should know. `graded` names a student's graded file."""
    claims: dict[str, list[Parcel]] = {}
    unsent: dict[str, list[str]] = {}
    for student, grade in zip(students, grades, strict=True):
        if not student.work or student.work.lms != system.name or grade.autograded is None:
            continue
        name = system.feedback_name(student.work, student.person, graded(student))
        if not name or student.unmatched:
            unsent.setdefault(f"have no upload or id that {system.name} can match", []).append(student.id)
        elif PurePosixPath(name).suffix.lower() not in _FORMS:
            unsent.setdefault("would get it under the name of a file that cannot hold it", []).append(student.id)
        else:
            claims.setdefault(name, []).append(Parcel(student, grade, is_shared=False))
    parcels = {}
    for name, claimants in claims.items():
        student, grade, _ = claimants[0]
        assert student.work
        if any(claimant.grade.is_held for claimant in claimants):
            why = "need review, or share a file with one who does" if claimants[1:] else "need review"
            unsent.setdefault(why, []).extend(claimant.student.id for claimant in claimants)
        elif len(claimants) > 1 or system.may_share(student.work, student.person):
            parcels[name] = Parcel(student, _common(student, [claimant.grade for claimant in claimants]), True)
        else:
            parcels[name] = claimants[0]
    notices = [
        f"{system.feedback_file} leaves out {len(ids):,} who {why}: {listing(ids)}." for why, ids in unsent.items()
    ]
    return parcels, notices


def _common(student: Student, grades: list[Grade]) -> Grade:
    """What was given for the work itself, and whatever else is known to be the same for every member."""
    first = replace(grades[0], student=student.group or "your group", name="")
    if len(grades) > 1 and all(replace(grade, student=first.student, name="") == first for grade in grades):
        return first
    written = {id: points for id, points in first.written.items() if all(g.written.get(id) == points for g in grades)}
    remarks = {id: said for id, said in first.remarks.items() if all(g.remarks.get(id) == said for g in grades)}
    comment = first.comment if len(grades) > 1 and len({grade.comment for grade in grades}) == 1 else ""
    common = Grade(first.student, "", "ok", first.max_score, None, first.questions, first.autograded, first.regrades)
    return replace(common, written=written, remarks=remarks, comment=comment)


def in_form(name: str, page: Callable[[], bytes], text: Callable[[], str]) -> bytes:
    """Canvas shows the file under the name of the student's own upload, so it has to open as that would."""
    match PurePosixPath(name).suffix.lower():
        case ".html" | ".htm":
            return page()
        case ".zip":
            return write_zip({"feedback.html": page()})
        case ".py":
            return "".join(f"# {line}".rstrip() + "\n" for line in text().splitlines()).encode()
        case ".ipynb":
            return write_cells([Cell("raw", text())])  # which Jupyter shows as it stands
        case ".md":
            return "".join(f"    {line}\n" for line in text().splitlines()).encode()
    return text().encode()


def zip_pieces(files: Iterator[tuple[str, bytes]]) -> Iterator[bytes]:
    """A zip as it is written, so that a class is never in memory at once."""
    pieces: list[bytes] = []

    class Pipe(io.RawIOBase):
        def write(self, piece: Any) -> int:
            pieces.append(bytes(piece))
            return len(piece)

    with zipfile.ZipFile(Pipe(), "w") as archive:
        for name, content in files:
            add_member(archive, name, content)
            yield b"".join(pieces)
            pieces.clear()
    yield from pieces
