"""Builds an assignment's zips."""

from pathlib import Path

from autograder.authoring.exports import SCRIPTS, gradescope_files, otter_files
from autograder.authoring.student_zip import student_files
from autograder.authoring.templates import Templates
from autograder.course import ENGINE, Assignment
from autograder.formats.archives import write_files, write_zip
from autograder.formats.notebooks import write_cells
from autograder.testing.suite import Suite


def build(assignment: Assignment, out: Path, suite: Suite | None = None, solved: bool = False) -> list[Path]:
    suite = suite or Suite.record(assignment)
    slug = assignment.slug
    if not assignment.course.root.is_relative_to(ENGINE):  # an installed bank is not ours to change
        _refresh_templates(assignment, suite)
    files = {f"{slug}/{name}": content for name, content in student_files(assignment, suite).items()}
    built = {
        f"{slug}-student.zip": write_zip(files),
        f"{slug}-gradescope.zip": write_zip(gradescope_files(suite), SCRIPTS),
        f"{slug}-otter.zip": write_zip(otter_files(suite), SCRIPTS),
    }
    if solved:
        source = assignment.read(assignment.reference / "solution.py")
        built[f"{slug}-solved.ipynb"] = write_cells(Templates(assignment, suite.recording).solved_cells(source))
    write_files(out, built)
    return [out / name for name in built]


def _refresh_templates(assignment: Assignment, suite: Suite) -> None:
    for name, content in Templates(assignment, suite.recording).files().items():
        path = assignment.templates / name
        if not path.exists() or path.read_bytes() != content:
            write_files(assignment.templates, {name: content})
