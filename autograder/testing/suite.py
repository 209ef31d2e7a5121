"""An assignment's tests with their recording, ready to mark any number of submissions."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import pytest
from msgspec.structs import replace

from autograder.course import Assignment, Settings
from autograder.errors import UserError, suggest
from autograder.results import DECIMALS, CaseResult, Failure, QuestionResult, Result
from autograder.sandbox.host import Sandbox
from autograder.sandbox.proxy import Fault, Proxy
from autograder.submission import Submission
from autograder.testing import recorder, session
from autograder.testing.hints import diagnose
from autograder.testing.recording import Question, Recording
from autograder.testing.trial import Trial

RECORDING, SETTINGS = "recording.bin", "assignment.toml"
_TOGETHER = "A bound must hold on every input, and another test of this question did not pass."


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
        sandbox.preload(recording.libraries)
        proxy = Proxy(sandbox, submission, recording.names, recording.data_files(), settings.limits, recording.metered)
        results: dict[str, QuestionResult] = {}
        try:
            for question in questions:
                needed = results.get(question.needs)
                unmet = f"This question counts once `{needed.id}` is right." if needed and not needed.passed else ""
                allowed = [*settings.allow, *settings.allow_in.get(question.id, [])]
                proxy.start_question(allowed + settings.allow_in.get(question.needs, []), question.metered)
                results[question.id] = self._mark_question(question, proxy, unmet)
                if results[question.id].score:
                    proxy.review.append(proxy.tampering)
        finally:
            proxy.close()
        review = [submission.review, *proxy.review, *(case.review for q in results.values() for case in q.cases)]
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

    def _mark_question(self, question: Question, proxy: Proxy, skip_because: str) -> QuestionResult:
        """Public cases come first: once a worker has seen a hidden input, nothing it says reaches the student."""
        cases = sorted((case for case in question.cases if case.id in self.tests), key=lambda case: case.hidden)
        failures: dict[str, Failure] = {}
        passed: list[Trial] = []
        failed: list[Trial] = []
        for case in cases:
            if skip_because:
                failures.setdefault(case.id, Failure("skipped", skip_because))
            if case.id in failures:
                continue
            proxy.start_test(case.hidden)
            trial = Trial(case, proxy, self.recording.tables)
            error = session.run(self.tests[case.id], trial)
            (failed if error else passed).append(trial)
            if error:
                failures[case.id] = trial.failure(error)
            if isinstance(error, Fault) and error.failure.kind == "forbidden":
                skip_because = "Calling a library that is not allowed forfeits the whole question."
                failures |= {other.case.id: Failure("skipped", skip_because) for other in passed}
            elif isinstance(error, Fault) and error.ends_question:
                skip_because = "Skipped, because an earlier test of this question ran out of time."
            elif error and question.metered:
                lost = [other.id for other in cases if other.stretch or not case.stretch]
                failures = dict.fromkeys(lost, Failure("skipped", _TOGETHER)) | failures

        hints = diagnose(passed, failed)
        trials = {trial.case.id: trial for trial in passed + failed}
        results = []
        for case in cases:
            result = CaseResult(case.id, case.title, case.hidden, float(case.points), float(case.points))
            if trial_of_case := trials.get(case.id):
                review = "" if case.id in failures else trial_of_case.review
                result = replace(result, growth=trial_of_case.growth, review=review and f"{question.id}: {review}")
            if failure := failures.get(case.id):
                fallback = case.hint if failure.kind not in ("load", "unwritten", "skipped") else ""
                result = replace(result, score=0.0, failure=failure, hint=hints.get(case.id, fallback))
            results.append(result)
        points = sum((case.points for case in cases), Fraction())
        score = sum((case.points for case in cases if case.id not in failures), Fraction())
        return QuestionResult(question.id, float(round(points, DECIMALS)), float(round(score, DECIMALS)), results)
