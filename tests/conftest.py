import shutil

import pytest
from support import BANK, TOY

from autograder import use_one_thread
from autograder.course import Course
from autograder.formats.submissions import Brief, choose
from autograder.sandbox.host import Sandbox
from autograder.testing.reference import Reference
from autograder.testing.suite import Suite

use_one_thread()


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def toy():
    return Suite.record(TOY.assignment("toy"))


@pytest.fixture(scope="session")
def mark(toy, sandbox):
    """Marks a script's text, or files by name, on the toy assignment or another suite."""

    def mark(work, suite=toy, sandbox=sandbox, only=()):
        recording = suite.recording
        files = work if isinstance(work, dict) else {f"{recording.slug}.py": work}
        files = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
        return suite.mark(sandbox, choose(files, Brief(recording.slug, recording.names, recording.template)), only)

    return mark


@pytest.fixture
def course(tmp_path):
    """A copy of the toy course, to change."""
    return Course(shutil.copytree(TOY.root, tmp_path / "course"))


@pytest.fixture(scope="session")
def reference():
    return lambda slug: Reference(BANK.assignment(slug)).module
