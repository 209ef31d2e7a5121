"""An assignment's tests with their recording, ready to mark any number of submissions."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pytest

from autograder.course import Assignment, Settings
from autograder.errors import UserError, suggest
from autograder.results import QuestionResult, Result
from autograder.sandbox import randomness
from autograder.sandbox.host import Sandbox
from autograder.sandbox.proxy import Proxy
from autograder.submission import Submission
from autograder.testing import recorder, session
from autograder.testing.recording import Case, Question, Recording
from autograder.testing.scoring import barred, in_public, score
from autograder.testing.trial import Trial

RECORDING, SETTINGS = "recording.bin", "assignment.toml"
_OWN_DOING = ("unwritten", "limit", "forbidden", "cost")
"""Failures that no missing file or package can explain."""


@dataclass(frozen=True)
class Suite:
    folder: Path
    settings: Settings
    recording: Recording
    tests: dict[str, pytest.Function]

    @classmethod
    def record(cls, assignment: Assignment, seed: str | None = None) -> "Suite":
        """From a course, under its secret seed or another."""
        tests = session.collect(assignment.folder)
        recording = recorder.record(assignment, tests, assignment.course.seed if seed is None else seed)
        return cls(assignment.folder, assignment.settings, recording, tests)

    @classmethod
    def load(cls, folder: Path, tests: dict[str, pytest.Function] | None = None) -> "Suite":
        """From a folder that holds the files of `bundle`."""
        try:
            recording = Recording.decode((folder / RECORDING).read_bytes())
        except (OSError, ValueError):
            raise UserError(f"{folder / RECORDING} is missing or damaged; unpack the zip again.") from None
        tests = session.collect(folder) if tests is None else tests
        return cls(folder, Settings.read(folder / SETTINGS), recording, tests)

    def public(self) -> "Suite":
        return Suite(self.folder, self.settings, self.recording.public(), self.tests)

    def bundle(self, hidden: bool) -> dict[str, bytes]:
        """The files that mark without the reference or the secret seed."""
        names = [SETTINGS, session.HELPERS, session.PUBLIC_TESTS] + [session.HIDDEN_TESTS] * hidden
        files = {name: (self.folder / name).read_bytes() for name in names if (self.folder / name).exists()}
        return files | {RECORDING: (self.recording if hidden else self.recording.public()).encode()}

    def mark(self, sandbox: Sandbox, submission: Submission, only: Collection[str] = ()) -> Result:
        """Marks every question, or `only` these and what they need."""
        recording, settings = self.recording, self.settings
        questions = self._chosen(only)
        data, limits = recording.data_files(), settings.limits
        proxy = Proxy(sandbox, submission, recording.names, data, limits, recording.metered, recording.libraries)
        results: dict[str, QuestionResult] = {}
        doubts = []
        with contextlib.closing(proxy), randomness.borrowed():
            for question in questions:
                allowed = [*settings.allow, *settings.allow_in.get(question.id, [])]
                proxy.start_question(allowed + settings.allow_in.get(question.needs, []), question.metered)
                needed = results.get(question.needs)
                trials = self._run(question, proxy, needed)
                results[question.id] = score(question, self._cases(question), trials, needed)
                if any(trial.failure and trial.failure.kind not in _OWN_DOING for trial in trials):
                    doubts += [f"{question.id} lost points, and {obstacle}." for obstacle in proxy.obstacles[:3]]
                if results[question.id].score:
                    doubts.append(proxy.tampering)
        review = [submission.review, *proxy.review, *doubts]
        review += [case.review for question in results.values() for case in question.cases]
        return Result(submission.name, list(results.values()), proxy.notes, [*filter(None, dict.fromkeys(review))])

    def _chosen(self, only: Collection[str]) -> list[Question]:
        questions = self.recording.questions
        ids = [question.id for question in questions]
        for id in only:
            if id not in ids:
                raise UserError(f"{self.recording.slug} has no question '{id}'; {suggest(id, ids)}")
        wanted = set(only or ids)
        for question in reversed(questions):
            if question.id in wanted:
                wanted.add(question.needs)
        return [question for question in questions if question.id in wanted]

    def _cases(self, question: Question) -> list[Case]:
        """Public ones come first: once a worker has seen a hidden input, nothing it says reaches the student."""
        return sorted((case for case in question.cases if case.id in self.tests), key=lambda case: case.hidden)

    def _run(self, question: Question, proxy: Proxy, needed: QuestionResult | None) -> list[Trial]:
        """Runs each case that could still earn its points, or be shown as if it could."""
        trials: list[Trial] = []
        for case in self._cases(question):
            if not barred(question, case, trials, needed if case.hidden else in_public(needed)):
                proxy.start_test(case.hidden)
                trial = Trial(case, proxy, self.recording.tables)
                trial.end(session.run(self.tests[case.id], trial))
                trials.append(trial)
        return trials
