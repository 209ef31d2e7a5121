"""One of a course's own assignments, as a batch sees it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.batch.digests import digest_paths
from autograder.course import Assignment
from autograder.formats.archives import Files, write_files
from autograder.formats.gradescope import results_json
from autograder.formats.sources import parse_file
from autograder.formats.submissions import Brief, choose
from autograder.results import DECIMALS, Result
from autograder.sandbox.host import Sandbox
from autograder.submission import Submission

if TYPE_CHECKING:
    from autograder.testing.suite import Suite


class CourseSource:
    warm_modules: Sequence[str] = ()

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.secrets = [assignment.course.root]

    def fingerprint(self) -> bytes:
        assignment, course = self.assignment, self.assignment.course
        data = [course.root / "data" / source.file for source in assignment.settings.data.values()]
        return digest_paths([assignment.folder, assignment.reference, course.seed_file, *data, *self._notebooks()])

    def open(self) -> "CourseExam":
        from autograder.testing.suite import Suite  # pytest and NumPy, which an unchanged class does without

        notebooks = [parse_file(path.name, path.read_bytes()) for path in self._notebooks()]
        return CourseExam(Suite.record(self.assignment), [code for book in notebooks for code in book.code.values()])

    def _notebooks(self) -> list[Path]:
        return sorted(self.assignment.templates.glob("*.ipynb"))


class CourseExam:
    def __init__(self, suite: "Suite", given_cells: list[str]) -> None:
        recording = suite.recording
        self.suite, self._given_cells = suite, given_cells
        self.title = suite.settings.title
        self.questions = {question.id: question.points for question in recording.questions}
        self.points = round(sum(self.questions.values()), DECIMALS)
        self.written = dict(suite.settings.written)
        self.template = "\n".join([recording.template, *given_cells])
        self.notices: list[str] = []

    def read(self, files: Files) -> Submission:
        recording = self.suite.recording
        return choose(files, Brief(recording.slug, recording.names, recording.template))

    def mark(self, sandbox: Sandbox, submission: Submission) -> Result:
        return self.suite.mark(sandbox, submission)

    def results_json(self, result: Result) -> bytes:
        return results_json(result)

    def class_files(self, results: Mapping[str, Result | None]) -> Files:
        return {}

    def portable(self) -> Callable[[Path], "CourseExam"]:
        return partial(_unpack, self.suite.bundle(hidden=True), self._given_cells)


def _unpack(bundle: Files, given_cells: list[str], folder: Path) -> CourseExam:
    from autograder.testing.suite import Suite

    write_files(folder, bundle)
    return CourseExam(Suite.load(folder), given_cells)
