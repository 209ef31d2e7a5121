"""Runs the public tests on a student's saved work."""

from pathlib import Path

from autograder.results import Result
from autograder.sandbox.host import Sandbox


def check(file: Path | None, questions: list[str], course: Path | None = None) -> Result:
    with Sandbox() as sandbox:
        # Imported late, so that the warm process starts meanwhile.
        from autograder.student.workspace import find_suite, find_work

        suite, folder = find_suite(file, course)
        return suite.mark(sandbox, find_work(suite, folder, file), questions)
