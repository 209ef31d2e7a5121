"""Finds the marker for what `grade` was given."""

import gc
import os
from argparse import Namespace
from pathlib import Path

from msgspec.structs import replace

from autograder.batch.foreign_markers import for_nbgrader, for_notebook, for_otter, installed
from autograder.batch.lazy_marker import LazyMarker
from autograder.files.archives import STORE
from autograder.files.course import Course, Master
from autograder.files.digests import digest, digest_paths
from autograder.files.text import printable
from autograder.foreign import LIMITS
from autograder.gradebook.store import open_store
from autograder.marking.marker import Marker
from autograder.model.assignment import Assignment
from autograder.model.errors import UserError
from autograder.model.writing import Brief
from autograder.source.imports import imported_modules

COURSE_NOTE = "course"


def find_marker(given: Namespace, install: bool, scratch: Path) -> LazyMarker:
    """`scratch` is an empty folder that lasts as long as the marker."""
    settings = {"seconds": given.seconds, "load_seconds": given.seconds, "memory_mb": given.memory_mb}
    limits, path = {setting: value for setting, value in settings.items() if value}, Path(given.assignment)
    if path.suffix.lower() == ".zip":
        marker = for_otter(path, replace(LIMITS, **limits), install)
    elif path.suffix.lower() == ".ipynb":
        marker = for_notebook(path, replace(LIMITS, **limits), install, [given.out, *given.inputs], scratch)
    elif _is_folder(given.assignment, given.course):
        marker = for_nbgrader(path, limits, install)
    elif limits or given.install:
        fix = "set [limits] and `requires` in assignment.toml instead."
        raise UserError("--seconds, --memory-mb and --install are for otter and nbgrader", fix)
    else:
        return _for_slug(given.assignment, given.out, given.course)
    return installed(marker) if install else marker


def _is_folder(name: str, course: Path | None) -> bool:
    """A slug comes first, since a folder of submissions is often named after it."""
    if not os.path.isdir(name):
        if Path(name).parent != Path():
            raise UserError(f"{name} does not exist; give a slug, an otter zip or notebook, or nbgrader's source/NAME.")
        return False
    if name != Path(name).name:
        return True
    notebooks = (path.read_bytes() for path in Path(name).glob("*.ipynb"))
    return not (Course.find(course).root / "assignments" / name).is_dir() and any(b'"nbgrader"' in n for n in notebooks)


def _for_slug(slug: str, out: Path, course: Path | None) -> LazyMarker:
    master, notice = find_master(slug, out, course)
    if notice:
        print(printable(notice))
    return for_course(master)


def for_course(master: Master) -> LazyMarker:
    def open_marker() -> Marker:
        gc.disable()  # imports leave no garbage worth looking for
        try:
            from autograder.marking.course_marker import CourseMarker
        finally:
            gc.freeze()
            gc.enable()
        return CourseMarker.record(master, lazily=True)

    def brief(marker: Marker) -> Brief:
        from autograder.export.brief import read_brief
        from autograder.marking.course_marker import CourseMarker

        assert isinstance(marker, CourseMarker)
        return read_brief(master, marker.recording)

    course = master.course
    data = [course.root / "data" / source.file for source in master.settings.data.values()]
    paths = [master.folder, master.reference, course.seed_file, *data, *master.notebooks]
    fingerprint = digest([master.slug.encode(), digest_paths(paths, but=master.rubric)])
    rubric, modules = digest_paths([master.rubric]), tuple(master.settings.modules)
    likely = tuple(module for source in master.sources.values() for module in imported_modules(source))
    return LazyMarker(
        open_marker, master.slug, fingerprint, course.root, brief, rubric=rubric, modules=modules, likely_imports=likely
    )


def find_master(slug: str, out: Path, given: Path | None) -> tuple[Master, str]:
    """Two courses may have an assignment of one name, so this also gives what to tell the grader of the choice."""
    course, earlier, graded = Course.find(given), None, None
    if (out / STORE).exists():
        with open_store(out) as store:
            root, graded = store.recall(COURSE_NOTE, bytes), store.recall("assignment", Assignment)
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
