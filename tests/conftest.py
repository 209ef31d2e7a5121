import shutil

import pytest
from support import BANK, TOY

from autograder import use_one_thread
from autograder.files.course import Course
from autograder.marking.course_marker import CourseMarker
from autograder.marking.reference import Reference
from autograder.sandbox.host import Sandbox
from autograder.source.choosing import choose

use_one_thread()


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def toy():
    return CourseMarker.record(TOY.master("toy"))


@pytest.fixture(scope="session")
def mark(toy, sandbox):
    """Marks a script's text, or files by name, on the toy assignment or another marker."""

    def mark(work, marker=toy, sandbox=sandbox, only=()):
        recording = marker.recording
        files = work if isinstance(work, dict) else {f"{recording.slug}.py": work}
        files = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
        return marker.mark(sandbox, choose(files, marker.assignment), only)

    return mark


@pytest.fixture
def course(tmp_path):
    """A copy of the toy course, to change."""
    return Course(shutil.copytree(TOY.root, tmp_path / "course"))


@pytest.fixture(scope="session")
def reference():
    return lambda slug: Reference(BANK.master(slug)).module
