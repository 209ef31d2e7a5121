"""Marks a submission to an otter assignment. The worker reports verdicts, and the scores are worked out here."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from autograder.files.archives import Files
from autograder.foreign import LIMITS
from autograder.foreign.notebook_marker import LabelledCell, NotebookMarker, cell_notes, run_doubts, solution_doubts
from autograder.foreign.notebook_run import ForeignTest, NotebookRun, Transcript
from autograder.foreign.otter import scoring
from autograder.foreign.otter.bundle import public_source, read_bundle
from autograder.foreign.otter.notebook import assignment_name, cells_of, find_work
from autograder.model.assignment import Assignment, Limits
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.protocol.messages import CaseEnded
from autograder.sandbox.host import Sandbox
from autograder.sandbox.worker import Stopped

_AFTER_HIDDEN = "This test passes on its own, but failed once hidden tests had run."


class OtterMarker(NotebookMarker):
    tool = "otter"

    def __init__(self, path: Path, limits: Limits = LIMITS, install: bool = False) -> None:
        self.bundle = bundle = read_bundle(path, install)
        super().__init__(bundle.support, bundle.sources.values(), bundle.environment, limits)
        is_secret = not bundle.settings.show_hidden
        self._tests: dict[str, ForeignTest] = {}
        for stem, source in bundle.sources.items():
            hidden = [is_secret and bool(case.hidden) for case in bundle.tests[stem].test_cases]
            self._tests[stem] = ForeignTest(source, hidden, public_source(source, bundle.tests[stem]))
        self._support = {path.name for path in bundle.support.iterdir()}
        self._failed_by_solution: set[str] | None = None

    @cached_property
    def assignment(self) -> Assignment:
        title, nothing = self.bundle.title, scoring.score(self.bundle, "", {})
        questions = {question.id: question.points for question in nothing.questions}
        names = sorted(set(re.findall(r"[A-Za-z_]\w*", "\n".join(self.bundle.sources.values()))))
        return Assignment(title, questions, nothing.points, {}, title.lower(), names, notices=self.bundle.notices)

    def choose(self, files: Files) -> Submission:
        return find_work(files, self.assignment, self._support)

    def mark(self, sandbox: Sandbox, submission: Submission) -> Result:
        if refusal := submission.unreadable or self._other_assignment(submission):
            return replace(scoring.score(self.bundle, submission.name, {}), notes=[refusal], review=[refusal])
        cells = cells_of(submission, self.bundle.settings)
        run = self.new_run(sandbox, submission, cells, self._tests, self.bundle.settings.seed)
        transcript = run.perform()
        if transcript.spoke_since:
            # Those words could carry a hidden input. The student reads what a run without hidden cases says.
            self._reword(transcript, dataclasses.replace(run, public_only=True).perform())
        result = scoring.score(self.bundle, submission.name, transcript.cases)
        review = [submission.review] if submission.review else []
        if self.bundle.settings.assignment_name and submission.is_notebook and not assignment_name(submission):
            review.append("The notebook does not say which assignment it is for, so otter would not have graded it.")
        if not result.passed:
            review += run_doubts(run, transcript, self.limits.seconds != LIMITS.seconds)
            review += solution_doubts(sorted(_failed_cases(result) & self._solution_failures(sandbox)))
        return replace(result, notes=self._notes(cells, run, transcript), review=review)

    def results_json(self, result: Result) -> bytes:
        return scoring.results_json(self.bundle, result)

    def class_files(self, results: Iterable[tuple[str, Result | None]]) -> Files:
        return {"final_grades.csv": scoring.final_grades(self.assignment.questions, results)}

    def portable(self) -> Callable[[Path], "OtterMarker"]:
        return partial(
            _unpack, self.bundle.path.name, self.bundle.path.read_bytes(), self.limits, self.environment.is_built
        )

    def _solution_failures(self, sandbox: Sandbox) -> set[str]:
        if self._failed_by_solution is None and self.bundle.solution:
            solution = self.choose(self.bundle.solution)
            cells = cells_of(solution, self.bundle.settings)
            transcript = self.new_run(sandbox, solution, cells, self._tests, self.bundle.settings.seed).perform()
            self._failed_by_solution = _failed_cases(scoring.score(self.bundle, "", transcript.cases))
        return self._failed_by_solution or set()

    def _reword(self, transcript: Transcript, public: Transcript) -> None:
        """Keeps the verdicts, which are otter's, and takes the words from the `public` run."""
        transcript.errors = public.errors
        for stem, cases in transcript.cases.items():
            for number, ended in cases.items():
                if _failed(ended) and not self._tests[stem].hidden[number]:
                    alone = public.cases.get(stem, {}).get(number)
                    cases[number] = alone if alone and _failed(alone) else CaseEnded(False, _AFTER_HIDDEN)

    def _other_assignment(self, submission: Submission) -> str:
        wanted = self.bundle.settings.assignment_name
        if wanted and submission.is_notebook and (got := assignment_name(submission)) and got != wanted:
            return f"The notebook is for '{str(got)[:80]}', and this is '{wanted}', so as in otter it was not graded."
        return ""

    def _notes(self, cells: list[LabelledCell], run: NotebookRun, transcript: Transcript) -> list[str]:
        notes = cell_notes(cells, run, transcript.errors)
        if transcript.renamed:
            notes.append("Unlike otter: the notebook was renamed, and that cost nothing.")
        outcomes = ((stem, case) for stem, cases in transcript.cases.items() for case in cases.values())
        ended = [(stem, case) for stem, case in outcomes if isinstance(case, CaseEnded)]
        if run.stops or any(case.escaped for _, case in ended):
            notes.append("Unlike otter: a hang or crash cost only the tests that it affected.")
        if forgiven := dict.fromkeys(self.bundle.tests[stem].name for stem, case in ended if case.forgiven):
            cause = "NumPy 2 printing values as np.True_ or np.float64(1.5)"
            notes.append(f"Unlike otter: {', '.join(forgiven)} lost nothing for {cause}.")
        return notes


def _unpack(name: str, content: bytes, limits: Limits, install: bool, folder: Path) -> OtterMarker:
    (folder / name).write_bytes(content)
    return OtterMarker(folder / name, limits, install)


def _failed(ended: CaseEnded | Stopped) -> bool:
    """In the worker's own words. A stop is in the grader's."""
    return isinstance(ended, CaseEnded) and not ended.passed


def _failed_cases(result: Result) -> set[str]:
    return {case.id for question in result.questions for case in question.cases if case.failure}
