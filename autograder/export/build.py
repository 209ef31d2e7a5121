"""Builds an assignment's zips."""

from pathlib import Path

from autograder import ENGINE
from autograder.export.grader_zips import SCRIPTS, gradescope_files, otter_files
from autograder.export.student_zip import student_files
from autograder.export.templates import Templates
from autograder.files.archives import write_files, write_zip
from autograder.files.course import Master
from autograder.files.notebooks import write_cells
from autograder.marking.course_marker import CourseMarker


def build(master: Master, out: Path, marker: CourseMarker | None = None, solved: bool = False) -> list[Path]:
    marker = marker or CourseMarker.record(master)
    slug = master.slug
    if not master.course.root.is_relative_to(ENGINE):  # an installed bank is not ours to change
        _refresh_templates(master, marker)
    files = {f"{slug}/{name}": content for name, content in student_files(master, marker).items()}
    built = {
        f"{slug}-student.zip": write_zip(files),
        f"{slug}-gradescope.zip": write_zip(gradescope_files(marker), SCRIPTS),
        f"{slug}-otter.zip": write_zip(otter_files(marker), SCRIPTS),
    }
    if solved:
        built[f"{slug}-solved.ipynb"] = write_cells(Templates(master, marker.recording).solved_cells(master.solution))
    write_files(out, built)
    return [out / name for name in built]


def _refresh_templates(master: Master, marker: CourseMarker) -> None:
    for name, content in Templates(master, marker.recording).files().items():
        path = master.templates / name
        if not path.exists() or path.read_bytes() != content:
            write_files(master.templates, {name: content})
