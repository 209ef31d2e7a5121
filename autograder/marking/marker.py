"""Turns a submission into a result, for our own assignments and for other tools'."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path

from autograder.files.archives import Files, Refused
from autograder.model.assignment import Assignment
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.sandbox.host import Sandbox
from autograder.source.choosing import choose
from autograder.source.reading import unread


class Marker(ABC):
    @property
    @abstractmethod
    def assignment(self) -> Assignment: ...

    @abstractmethod
    def mark(self, sandbox: Sandbox, submission: Submission) -> Result: ...

    @abstractmethod
    def portable(self) -> Callable[[Path], "Marker"]:
        """Opens this marker on another machine, in an empty folder. It can be pickled."""

    def read(self, files: Callable[[], Files]) -> Submission:
        """Finds the work among what one student handed in."""
        try:
            return self.choose(files())
        except Refused as refusal:
            return unread("", f"The submission was refused. {refusal}")

    def choose(self, files: Files) -> Submission:
        return choose(files, self.assignment)

    def results_json(self, result: Result) -> bytes | None:
        """If the assignment's tool has a shape of its own for it. `result` holds only what the student may see."""
        return None

    def class_files(self, results: Iterable[tuple[str, Result | None]]) -> Files:
        """What that tool would write for a class. A student whom the grader failed has no result."""
        return {}
