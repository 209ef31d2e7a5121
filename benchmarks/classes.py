"""Generates a class of any size, laid out as an LMS's download, with that LMS's gradebook export.

python benchmarks/classes.py canvas 500 DIR
"""

import argparse
import csv
import itertools
import json
import random
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from autograder.files.archives import write_files
from autograder.files.course import Course

DUE = datetime(2031, 3, 4, 23, 59)
"""In UTC. Every tenth student is an hour late."""
ABSENT = 2
"""How many more students the roster has than the download."""

Entries = Iterator[tuple[str, bytes]]


@dataclass(frozen=True)
class Student:
    number: int

    first = "Learner"

    @property
    def last(self) -> str:
        return f"No{self.number}"

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def lms_id(self) -> str:
        return str(40000 + self.number)

    @property
    def sid(self) -> str:
        return f"{400000 + self.number:08}"

    @property
    def login(self) -> str:
        return f"user_{self.number}"

    @property
    def time(self) -> datetime:
        return DUE + timedelta(hours=1 if self.number % 10 == 9 else -1 - self.number % 40)


def _plain(student: Student, file: str) -> str:
    return student.login + Path(file).suffix


def _git(student: Student, file: str) -> str:
    return f"hw-submissions/hw-{student.login}/{file}"


def _canvas(student: Student, file: str) -> str:
    late = "_LATE" if student.time > DUE else ""
    return f"{(student.last + student.first).lower()}{late}_{student.lms_id}_{8800000 + student.number}_{file}"


def _moodle(student: Student, file: str) -> str:
    return f"{student.name}_{student.lms_id}_assignsubmission_file/{file}"


def _blackboard(student: Student, file: str) -> str:
    return f"Homework_{student.login}_attempt_{student.time:%Y-%m-%d-%H-%M-%S}_{file}"


def _brightspace(student: Student, file: str) -> str:
    time = student.time
    when = f"{time:%b} {time.day}, {time:%Y} {int(f'{time:%I%M}')} {time:%p}"
    return f"{student.lms_id}-20944 - {student.name} - {when}/{file}"


def _gradescope(student: Student, file: str) -> str:
    return f"assignment_1_export/submission_{student.lms_id}/{file}"


LAYOUTS: dict[str, Callable[[Student, str], str]] = {
    layout.__name__[1:]: layout for layout in (_plain, _git, _canvas, _moodle, _blackboard, _brightspace, _gradescope)
}


def key(layout: str, student: Student) -> str:
    """The student's id in grades.csv."""
    ids = {"plain": student.login, "git": student.login, "blackboard": student.login, "gradescope": student.sid}
    return ids.get(layout, student.lms_id)


def make_class(
    folder: Path, layout: str, size: int, works: Iterable[tuple[str, bytes]], points: float = 100, zipped: bool = True
) -> tuple[Path, Path]:
    """Returns the download and the roster. Student n hands in the nth of `works`, a file's name and content."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = _entries(layout, zip(map(Student, range(size)), works, strict=False))
    download = folder / ("download.zip" if zipped else "download")
    if zipped:
        with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in entries:
                archive.writestr(name, content)
    else:
        for name, content in entries:
            write_files(download, {name: content})
    with open(folder / "roster.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(_roster(layout, [*map(Student, range(size + ABSENT))], points))
    return download, folder / "roster.csv"


def distinct_works(samples: Mapping[str, bytes], slug: str, seed: int = 0) -> Entries:
    """Endless draws from `samples`, by file name. Each gets a line of its own, so that no two are the same."""
    chance = random.Random(seed)
    for number in itertools.count():
        name = chance.choice(sorted(samples))
        suffix = ".ipynb" if name.endswith(".ipynb") else ".py"
        yield slug + suffix, with_own_line(suffix, samples[name], number)


def with_own_line(suffix: str, content: bytes, number: int) -> bytes:
    line = f"attempt_number = {number}\n"
    if suffix != ".ipynb":
        return content + f"\n{line}".encode()
    notebook = json.loads(content)
    cell = {"cell_type": "code", "id": "own", "metadata": {}, "execution_count": None, "outputs": []}
    notebook["cells"].append(cell | {"source": [line]})
    return json.dumps(notebook).encode()


def _entries(layout: str, handed_in: Iterable[tuple[Student, tuple[str, bytes]]]) -> Entries:
    metadata = ["---\n"]
    for student, (file, content) in handed_in:
        path = LAYOUTS[layout](student, file)
        yield path, content
        if layout == "git":
            yield f"{path.rpartition('/')[0]}/.git/HEAD", b"ref: refs/heads/main\n"
        if layout == "blackboard":
            receipt = (
                f"Name: {student.name} ({student.login})\nFiles:\n\tOriginal filename: {file}\n\tFilename: {path}\n"
            )
            yield path.removesuffix(f"_{file}") + ".txt", receipt.encode()
        metadata.append(
            f"submission_{student.lms_id}:\n  :submitters:\n  - :name: {student.name}\n    :sid: '{student.sid}'\n"
            f"    :email: {student.login}@example.edu\n  :created_at: {student.time}.123456000 Z\n"
            "  :score: 0.0\n  :results:\n    score: 0.0\n    tests: []\n  :history: []\n"
        )
    if layout == "gradescope":
        yield "assignment_1_export/submission_metadata.yml", "".join(metadata).encode()
    if layout == "brightspace":
        yield "index.html", b"<html></html>"


def _roster(layout: str, students: list[Student], points: float) -> list[list[str]]:
    most = f"{points:.2f}"
    if layout == "canvas":
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework (77012)", "Current Score"],
            ["", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", most, "(read only)"],
            *([f"{s.last}, {s.first}", s.lms_id, s.sid, s.login, "ML 101", "", ""] for s in students),
            ["Student, Test", "39999", "", "0a1b2c", "ML 101", "", ""],
        ]
    if layout == "moodle":
        header = "Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade)"
        when = "%A, %d %B %Y, %I:%M %p"
        rows = ([f"Participant {s.lms_id}", s.name, "", most, f"{s.time:{when}}", "-", ""] for s in students)
        return [[*header.split(","), "Feedback comments"], *rows]
    if layout == "blackboard":
        header = f"Last Name,First Name,Username,Student ID,Last Access,Homework [Total Pts: {points:g} Score] |330021"
        return [header.split(","), *([s.last, s.first, s.login, s.sid, "", ""] for s in students)]
    if layout == "brightspace":
        header = f"OrgDefinedId,Username,Last Name,First Name,Homework Points Grade <Numeric MaxPoints:{points:g}>"
        rows = ([f"#{s.sid}", f"#{s.login}", s.last, s.first, "", "#"] for s in students)
        return [[*header.split(","), "End-of-Line Indicator"], *rows]
    return [["name", "student id", "username"], *([s.name, s.sid, s.login] for s in students)]


def main() -> None:
    from autograder.demo import sample_class
    from autograder.export.templates import Templates
    from autograder.marking.course_marker import CourseMarker

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layout", choices=LAYOUTS)
    parser.add_argument("size", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--slug", default="knn", help="an assignment that has a sample_class.toml")
    options = parser.parse_args()
    master = Course.find().master(options.slug)
    recording = CourseMarker.record(master).recording
    samples = sample_class(master, Templates(master, recording), master.reference / "sample_class.toml")
    points = sum(question.points for question in recording.questions)
    works = distinct_works(samples, options.slug)
    print(*make_class(options.folder, options.layout, options.size, works, points), sep="\n")


if __name__ == "__main__":
    main()
