import os
import shutil
import textwrap

import pytest
from authoring_support import HEAD, course_of, one_test
from support import BANK, TOY, first_failure

from autograder import use_one_thread
from autograder.cli import main
from autograder.files.archives import write_files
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
def assignment(tmp_path):
    """Records an assignment of one test, of the question `f`, or of the given files."""

    def record(solution, body="", before="", fixtures="expect, student, rng, cost", **files):
        wanted = ", ".join(name for name in fixtures.split(", ") if name in body)
        files = {name.replace("_py", ".py").replace("_toml", ".toml"): text for name, text in files.items()}
        tests = HEAD + textwrap.dedent(before) + (one_test(body, wanted) if body else "")
        solution = "import numpy as np\n" + textwrap.dedent(solution)
        return CourseMarker.record(
            course_of(tmp_path / "a", {"solution.py": solution, "test_public.py": tests} | files)
        )

    return record


@pytest.fixture
def verdict(mark):
    """The first failure's message, or nothing for full marks without a doubt."""

    def verdict(marker, code):
        result = mark("import numpy as np\n" + textwrap.dedent(code), marker)
        return " ".join(result.review) if result.passed else first_failure(result).failure.message

    return verdict


@pytest.fixture
def course(tmp_path):
    """A copy of the toy course, to change."""
    return Course(shutil.copytree(TOY.root, tmp_path / "course"))


@pytest.fixture(scope="session")
def reference():
    return lambda slug: Reference(BANK.master(slug)).module


@pytest.fixture
def grade(course, tmp_path, monkeypatch, capfd):
    """Runs `grade toy ... --out out` in this process, in a scratch folder. Returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def grade(*arguments, status=0, out="out"):
        capfd.readouterr()
        code = main(["grade", "toy", *map(str, arguments), "--out", out, "--course", str(course.root), "-j", "1"])
        printed = "".join(capfd.readouterr())
        assert code == status, printed
        assert status != 2 or printed.count("\n") == 1
        return printed

    return grade


@pytest.fixture
def write(tmp_path):
    def write(files):
        write_files(tmp_path, {n: text.encode() if isinstance(text, str) else text for n, text in files.items()})

    return write


@pytest.fixture
def essay(course):
    """Gives the toy a written question, `why`, worth 4."""
    with open(course.root / "assignments/toy/assignment.toml", "a") as file:
        file.write("\n[written]\nwhy = 4\n")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("chromium is not installed")
    assert chromium
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
