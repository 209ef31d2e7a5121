"""Marks submissions. `Markers` is all that the rest of a batch knows of where and how that is done."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from autograder.batch.exam import Exam
from autograder.batch.similarity import fingerprints
from autograder.batch.store import Marked, Summary, pack
from autograder.formats.archives import Files, Refused
from autograder.formats.handins import Handin
from autograder.formats.notebooks import unix_lines
from autograder.formats.submissions import refused
from autograder.formats.written import written_answers
from autograder.reports.pages import student_details
from autograder.reports.text import printable
from autograder.results import Result
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, cores, run_jobs
from autograder.submission import Submission

MAX_SHOWN_CODE = 100_000
MAX_SHOWN_ANSWER = 10_000


class Markers(Protocol):
    def prepare(self, modules: Sequence[str]) -> None:
        """Says that there will be work that needs `modules`, before the exam is opened. Returns at once."""

    def mark(self, exam: Exam, handins: Sequence[Handin]) -> Iterator[tuple[Handin, Marked | GraderFailure]]:
        """Yields `mark_one`'s outcomes as they finish."""

    def close(self) -> None: ...


class LocalMarkers:
    """This machine's cores."""

    def __init__(self, secrets: list[Path], jobs: int | None, unconfined: bool) -> None:
        self.secrets, self.jobs, self.unconfined = secrets, jobs or cores(), unconfined
        self._first: Sandbox | None = None
        self._started = contextlib.ExitStack()

    def prepare(self, modules: Sequence[str]) -> None:
        self._first = self._first or self._started.enter_context(self._new_sandbox())
        self._first.warm_up(["numpy", *modules])  # while the grader loads the tests

    def mark(self, exam: Exam, handins: Sequence[Handin]) -> Iterator[tuple[Handin, Marked | GraderFailure]]:
        from autograder.sandbox.probe import require_confinement  # NumPy, which an unchanged class does without

        self.prepare([])
        if self._first and not self.unconfined:
            require_confinement(self._first)

        def work(sandbox: Sandbox, handin: Handin) -> Marked:
            return mark_one(exam, sandbox, handin.read)

        outcomes = run_jobs(work, handins, self._new_sandbox, self.jobs, self._first)
        return self._started.enter_context(contextlib.closing(outcomes))

    def close(self) -> None:
        self._started.close()

    def _new_sandbox(self) -> Sandbox:
        return Sandbox(self.secrets, "none" if self.unconfined else "any")


def mark_one(exam: Exam, sandbox: Sandbox, read: Callable[[], Files]) -> Marked:
    try:
        submission = exam.read(read())
    except Refused as refusal:
        submission = refused(refusal)
    result = exam.mark(sandbox, submission)
    answers = {id: _cut(text, MAX_SHOWN_ANSWER) for id, text in written_answers(submission).items()}
    sources = _sources(submission)
    code = "\n\n".join(sources.values())
    return Marked(
        summary=pack(_summary(result, answers)),
        fingerprints=fingerprints(code, exam.template),
        page=student_details(result, sources),
        result=pack(result),
        code=pack(code),
    )


def _sources(submission: Submission) -> dict[str, str]:
    """The graded file's code and the scripts beside it, up to a limit for them all."""
    scripts = {name: text.decode(errors="replace") for name, text in submission.files.items() if name.endswith(".py")}
    sources, room = {}, MAX_SHOWN_CODE
    for name, text in (submission.code | scripts).items():
        if text.strip() and room > 0:
            sources[name] = _cut(unix_lines(text).rstrip(), room)
            room -= len(name) + len(text)
    return sources


def _cut(text: str, most: int) -> str:
    return printable(text[:most]) + ("\n[The rest is in the submission.]" if len(text) > most else "")


def _summary(result: Result, answers: dict[str, str]) -> Summary:
    attempted: dict[tuple[str, str], bool] = {}
    hints = [(q.id, q.first_failed.hint) for q in result.questions if q.first_failed and q.first_failed.hint]
    for question in result.questions:
        for case in question.cases:
            if not case.failure or case.failure.kind not in ("load", "unwritten", "skipped"):
                test = question.id, case.title
                attempted[test] = attempted.get(test, False) or bool(case.failure)
    scores = {question.id: question.score for question in result.questions}
    tests = [(*test, failed) for test, failed in attempted.items()]
    return Summary(result.score, scores, result.review, tests, hints, answers)
