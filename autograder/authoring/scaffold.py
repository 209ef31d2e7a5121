"""Starts a course, or an assignment in one."""

import importlib.util
import keyword
import re
import secrets
from pathlib import Path

from autograder import ENGINE
from autograder.authoring.origin import Origin, bank_files, fingerprint, this_version
from autograder.export.templates import Templates
from autograder.files.archives import write_files
from autograder.files.course import CHECKS, COURSE_FOLDERS, Course
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError

_EXAMPLE = Path(__file__).with_name("example")
_TAKEN = (CHECKS, "conftest", "data", "helpers", "mistakes", "solution", "test_hidden", "test_public")


def init(folder: Path) -> Course:
    """A copy of the bank, under a secret seed of its own."""
    bank, course = Course.bundled(), Course(folder.resolve())
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder; give a new or empty one.")
    if any(course.root.is_relative_to(bank.root / name) for name in COURSE_FOLDERS):
        raise UserError(f"{folder} lies inside the bank that it would copy; give a folder elsewhere.")
    files = bank_files(bank)
    write_files(course.root, files)
    Origin(this_version(), {name: fingerprint(content) for name, content in files.items()}).save(course)
    course.seed_file.write_text(f"{secrets.token_hex(32)}\n")
    return course


def own_course(given: Path | None, command: str) -> Course:
    course = Course.find(given)
    # Away from any course, `find` falls back to the bank, which nobody asked to change.
    if course.root.is_relative_to(ENGINE) or not (given or Path.cwd().is_relative_to(course.root)):
        fix = f"run `autograder init DIR`, and `{command}` in that folder."
        raise UserError("The bundled bank is not yours to change", fix)
    return course


def new(slug: str, given: Path | None) -> list[Path]:
    """Writes a small, whole assignment, and gives its files."""
    course = own_course(given, "new")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", slug):
        raise UserError(f"'{slug}' cannot name a Python file; use up to 50 lower-case letters, digits and underscores.")
    for folder in (course.root / name / slug for name in COURSE_FOLDERS if name != "data"):
        if folder.exists():
            raise UserError(f"{folder} already exists; choose another name.")
    if slug in _TAKEN or keyword.iskeyword(slug) or ((spec := importlib.util.find_spec(slug)) and spec.origin):
        raise UserError(f"A student's {slug}.py would clash with another use of that name; choose another.")
    _ = course.seed  # refuses a course without one before anything is written

    files = {}
    for path in sorted(_EXAMPLE.rglob("*.in")):
        top, *rest = path.relative_to(_EXAMPLE).with_suffix("").parts
        files["/".join([top, slug, *rest])] = path.read_bytes()
    write_files(course.root, files)
    master = course.master(slug)
    write_files(master.templates, Templates(master, CourseMarker.record(master).recording).files())
    return [course.root / name for name in files]
