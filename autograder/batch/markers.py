"""Finds the marker for what `grade` was given. Opening one is slow, and an unchanged class can do without."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.files.archives import STORE
from autograder.files.course import Course, Master
from autograder.files.digests import digest, digest_paths
from autograder.files.text import printable
from autograder.foreign.otter import LIMITS
from autograder.gradebook.store import open_store
from autograder.marking.marker import Marker
from autograder.model.assignment import Assignment, Limits
from autograder.model.errors import UserError
from autograder.model.writing import Brief
from autograder.worker.kernel import KERNEL

COURSE_NOTE = "course"


@dataclass(frozen=True)
class LazyMarker:
    open: Callable[[], Marker]
    slug: str
    fingerprint: bytes
    """A digest of the tests, data and settings."""
    home: Path
    """The course or the zip, which student code must not read."""
    brief: Callable[[Marker], Brief]
    warm_modules: tuple[str, ...] = ()
    """What a sandbox can import while the marker is being opened."""
    rubric: bytes = b""
    """Its digest. A change to it marks nobody again."""
    modules: tuple[str, ...] = ()


def find_marker(name: str, out: Path, course: Path | None, seconds: int | None, memory_mb: int | None) -> LazyMarker:
    given = {"seconds": seconds, "load_seconds": seconds, "memory_mb": memory_mb}
    limits = {setting: value for setting, value in given.items() if value}
    if name.lower().endswith(".zip"):
        return for_otter(Path(name), replace(LIMITS, **limits))
    if limits:
        raise UserError("--seconds and --memory-mb are for otter zips; set [limits] in assignment.toml instead.")
    master, notice = find_master(name, out, course)
    if notice:
        print(printable(notice))
    return for_course(master)


def for_course(master: Master) -> LazyMarker:
    def open_marker() -> Marker:
        from autograder.marking.course_marker import CourseMarker

        return CourseMarker.record(master)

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
    return LazyMarker(open_marker, master.slug, fingerprint, course.root, brief, rubric=rubric, modules=modules)


def for_otter(path: Path, limits: Limits) -> LazyMarker:
    def open_marker() -> Marker:
        from autograder.foreign.otter.marker import OtterMarker

        return OtterMarker(path, limits)

    if not path.is_file():
        raise UserError(f"{path} does not exist; give the autograder zip that otter made.")
    with path.open("rb") as file:
        fingerprint = digest([hashlib.file_digest(file, "sha256").digest(), repr(limits).encode()])
    slug = path.stem.partition("-autograder")[0].removesuffix("-otter")
    return LazyMarker(open_marker, slug, fingerprint, path, lambda _: Brief(is_otter=True), (KERNEL,))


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
