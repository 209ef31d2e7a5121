"""Finds the marker for what `grade` was given. Opening one is slow, and an unchanged class can do without."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.files.course import Master
from autograder.files.digests import digest, digest_paths
from autograder.marking.marker import Marker
from autograder.model.assignment import Limits
from autograder.model.errors import UserError
from autograder.worker.kernel import KERNEL


@dataclass(frozen=True)
class LazyMarker:
    open: Callable[[], Marker]
    slug: str
    fingerprint: bytes
    """A digest of the tests, data and settings."""
    home: Path
    """The course or the zip, which student code must not read."""
    warm_modules: tuple[str, ...] = ()
    """What a sandbox can import while the marker is being opened."""


def for_course(master: Master) -> LazyMarker:
    def open_marker() -> Marker:
        from autograder.marking.course_marker import CourseMarker

        return CourseMarker.record(master)

    course = master.course
    data = [course.root / "data" / source.file for source in master.settings.data.values()]
    fingerprint = digest_paths([master.folder, master.reference, course.seed_file, *data, *master.notebooks])
    return LazyMarker(open_marker, master.slug, fingerprint, course.root)


def for_otter(path: Path, limits: Limits) -> LazyMarker:
    def open_marker() -> Marker:
        from autograder.foreign.otter.marker import OtterMarker

        return OtterMarker(path, limits)

    if not path.is_file():
        raise UserError(f"{path} does not exist; give the autograder zip that otter made.")
    with path.open("rb") as file:
        fingerprint = digest([hashlib.file_digest(file, "sha256").digest(), repr(limits).encode()])
    slug = path.stem.partition("-autograder")[0].removesuffix("-otter")
    return LazyMarker(open_marker, slug, fingerprint, path, (KERNEL,))
