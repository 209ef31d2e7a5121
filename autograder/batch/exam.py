"""What a batch needs to know of an assignment, whether it is ours or otter's."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from autograder.formats.archives import Files
from autograder.results import Result
from autograder.sandbox.host import Sandbox
from autograder.submission import Submission


class Exam(Protocol):
    title: str
    questions: dict[str, float]
    """Each autograded question's points, in order."""
    points: float
    written: dict[str, float]
    """The points of the questions that a person marks."""
    template: str
    """The code that every student was given."""
    notices: list[str]
    """What the grader should know about this assignment, such as a setting that is not honoured."""

    def read(self, files: Files) -> Submission:
        """Finds the work among what one student handed in."""

    def mark(self, sandbox: Sandbox, submission: Submission) -> Result: ...

    def results_json(self, result: Result) -> bytes:
        """One student's results.json. `result` holds only what the student may see."""

    def class_files(self, results: Mapping[str, Result | None]) -> Files:
        """Further files for the output folder. A student whom the grader failed has no result."""

    def portable(self) -> Callable[[Path], "Exam"]:
        """Opens this exam on another machine, in an empty folder. It can be pickled."""


class ExamSource(Protocol):
    """An exam before it is opened, which may be slow. A rerun in which nothing changed need not open it."""

    secrets: list[Path]
    """What student code must not read."""
    warm_modules: Sequence[str]
    """What a sandbox can import while the exam is being opened."""

    def fingerprint(self) -> bytes:
        """A digest of the tests, data and settings."""

    def open(self) -> Exam: ...
