"""Turns a submission into a result, for our assignments and other tools'. What is kept is facts, and no page."""

import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.files.archives import Files, Refused
from autograder.files.digests import digest
from autograder.files.notebooks import unix_lines
from autograder.files.text import printable
from autograder.model.assignment import Assignment
from autograder.model.results import QuestionResult, Result
from autograder.model.submission import Submission
from autograder.sandbox.host import Sandbox
from autograder.source.choosing import choose, without_given
from autograder.source.documents import AnswerCells, read_documents
from autograder.source.fingerprints import fingerprints
from autograder.source.reading import unread

MAX_SHOWN_CODE = 100_000


class Marker(ABC):
    python = sys.executable
    """What student code runs on."""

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

    def check_needs(self, sample: Iterable[Submission]) -> None:  # noqa: B027
        """Refuses to go on if a class like this one needs what is not installed."""

    def answer_cells(self, submission: Submission) -> AnswerCells:
        """Where the written answers are, if the notebooks' cells say so themselves."""
        return {}

    def results_json(self, result: Result) -> bytes | None:
        """If the assignment's tool has a shape of its own for it. `result` holds only what the student may see."""
        return None

    def class_files(self, results: Iterable[tuple[str, Result | None]]) -> Files:
        """What that tool would write for a class. A student whom the grader failed has no result."""
        return {}


class Summary(Struct, frozen=True, array_like=True):
    """What the class's tables need of one result."""

    score: float
    questions: dict[str, float]
    review: list[str]
    attempted: list[tuple[str, str, bool]]
    """Each test that the student's code reached: its question, its title and whether it failed."""
    hints: list[tuple[str, str]]
    """The hint of each question's first failure. Later ones mostly follow from the same mistake."""
    failures: dict[str, str]
    """For each failed question, a digest that is the same for all who fail it in the same way."""
    file: str = ""
    measures: dict[str, float] = {}


class Marked(Struct, frozen=True):
    """Packed by the process that marked it."""

    summary: bytes
    fingerprints: bytes
    result: bytes
    sources: bytes
    documents: bytes
    pictures: Files


def pack(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def mark_one(marker: Marker, sandbox: Sandbox, read: Callable[[], Files]) -> Marked:
    files: Files = {}

    def keep() -> Files:
        files.update(read())
        return files

    submission = marker.read(keep)
    result = marker.mark(sandbox, submission)
    sources = shown_sources(submission)
    prints = fingerprints("\n\n".join(sources.values()), marker.assignment.given_code)
    documents, pictures = read_documents(
        without_given(files, marker.assignment), submission.name, marker.answer_cells(submission)
    )
    return Marked(pack(_summary(result)), prints, pack(result), pack(sources), pack(documents), pictures)


def shown_sources(submission: Submission) -> dict[str, str]:
    """The graded file's code and the scripts beside it, up to a limit for them all."""
    sources, room = {}, MAX_SHOWN_CODE
    for name, text in (submission.code | submission.scripts()).items():
        if text.strip() and room > 0:
            sources[name] = _cut(unix_lines(text).rstrip(), room)
            room -= len(name) + len(text)
    return sources


def _cut(text: str, most: int) -> str:
    return printable(text[:most]) + ("\n[The rest is in the submission.]" if len(text) > most else "")


def _summary(result: Result) -> Summary:
    attempted: dict[tuple[str, str], bool] = {}
    hints = [(q.id, q.first_failed.hint) for q in result.questions if q.first_failed and q.first_failed.hint]
    for question in result.questions:
        for case in question.cases:
            if not case.failure or case.failure.kind not in ("load", "unwritten", "skipped"):
                test = question.id, case.title
                attempted[test] = attempted.get(test, False) or bool(case.failure)
    scores = {question.id: question.score for question in result.questions}
    tests = [(*test, failed) for test, failed in attempted.items()]
    # What is not written, or waits for another question, has not failed in any way of its own.
    tried = {id for id, _, failed in tests if failed}
    failures = {question.id: _way_of_failing(question) for question in result.questions if question.id in tried}
    measures = {name: measure.value or 0.0 for name, measure in result.measures().items()}
    return Summary(result.score, scores, result.review, tests, hints, failures, result.file, measures)


def _way_of_failing(question: QuestionResult) -> str:
    """The same tests fail, and the first gives the same wrong answer or the same error."""
    first = question.first_failed
    assert first and first.failure
    outcome = "" if first.failure.kind == "cost" else first.failure.got or first.failure.message
    failed = [number for number, case in enumerate(question.cases) if case.failure]
    return digest([ascii([question.score, failed, first.failure.kind, first.hint, outcome]).encode()]).hex()[:12]
