"""Which course a results folder is graded with. Two courses may have an assignment of one name."""

import os
from pathlib import Path

from autograder.batch.store import open_store
from autograder.course import Course
from autograder.errors import UserError
from autograder.formats.archives import STORE

NOTE = "course"


def course_for(out: Path, given: Path | None) -> tuple[Course, str]:
    """The course, and what the grader should be told of that choice."""
    course, earlier = Course.find(given), _earlier(out)
    is_default = given is None and course.root in Course.bundled_roots()
    if is_default and earlier and earlier != course.root:
        if not (earlier / "assignments").is_dir():
            raise UserError(f"{out} was graded with the course {earlier}, which is gone; name its place with --course.")
        return Course.find(earlier), f"The course is {earlier}, as when {out} was last graded."
    if earlier and earlier != course.root:
        return course, f"The course is {course.root}, but {out} was last graded with {earlier}."
    if is_default:
        return course, "The assignment is the bundled bank's. For your own, run this in its course or pass --course."
    return course, ""


def _earlier(out: Path) -> Path | None:
    if not (out / STORE).exists():
        return None
    with open_store(out) as store:
        root = store.recall(NOTE, bytes)
    return Path(os.fsdecode(root)) if root else None
