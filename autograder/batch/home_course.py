"""Which course a results folder is graded with. Two courses may have an assignment of one name."""

import os
from pathlib import Path

from autograder.files.archives import STORE
from autograder.files.course import Course, Master
from autograder.gradebook.store import open_store
from autograder.model.assignment import Assignment
from autograder.model.errors import UserError

NOTE = "course"


def find_master(slug: str, out: Path, given: Path | None) -> tuple[Master, str]:
    """The assignment, and what the grader should be told of the choice of course."""
    course, earlier, graded = Course.find(given), None, None
    if (out / STORE).exists():
        with open_store(out) as store:
            root, graded = store.recall(NOTE, bytes), store.recall("assignment", Assignment)
        earlier = Path(os.fsdecode(root)) if root else None
    is_default = given is None and course.root in Course.bundled_roots()
    if earlier and earlier != course.root:
        if not is_default:
            return course.master(slug), f"The course is {course.root}, but {out} was last graded with {earlier}."
        if not (earlier / "assignments").is_dir():
            raise UserError(f"{out} was graded with the course {earlier}, which is gone; name its place with --course.")
        return Course.find(earlier).master(slug), f"The course is {earlier}, as when {out} was last graded."
    master = course.master(slug)
    if not is_default:
        return master, ""
    # A folder that was made in format 1 does not name its course.
    settings = master.settings
    if graded and not earlier and (graded.questions, graded.written) != (settings.points, settings.written):
        raise UserError(f"{out} was not graded with the bundled bank's {slug}; name its course with --course.")
    return master, "The assignment is the bundled bank's. For your own, run this in its course or pass --course."
