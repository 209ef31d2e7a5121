"""Marks a submission to an otter assignment. The worker reports verdicts, and the scores are worked out here."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from autograder.files.archives import Files
from autograder.foreign.notebook_run import ForeignTest, InCell, NotebookRun, Transcript
from autograder.foreign.otter import LIMITS, scoring
from autograder.foreign.otter.bundle import public_source, read_bundle
from autograder.foreign.otter.notebook import LabelledCell, assignment_name, cells_of, find_work, layout_use
from autograder.marking.marker import Marker
from autograder.model.assignment import Assignment, Limits
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.protocol.messages import CaseEnded, OpenNotebook
from autograder.sandbox.host import Sandbox
from autograder.sandbox.worker import Stopped
from autograder.source.imports import imported_modules
from autograder.worker.kernel import KERNEL

MAX_ERRORS_NOTED = 5

_AFTER_HIDDEN = "This test passes on its own, but failed once hidden tests had run."


class OtterMarker(Marker):
    def __init__(self, path: Path, limits: Limits = LIMITS) -> None:
        self.bundle, self.limits = read_bundle(path), limits
        bundle, is_secret = self.bundle, not self.bundle.settings.show_hidden
        self._tests: dict[str, ForeignTest] = {}
        for stem, source in bundle.sources.items():
            hidden = [is_secret and bool(case.hidden) for case in bundle.tests[stem].test_cases]
            self._tests[stem] = ForeignTest(source, hidden, public_source(source, bundle.tests[stem]))
        self._support = {path.name for path in bundle.support.iterdir()}
        modules = (path.read_text(errors="replace") for path in bundle.support.rglob("*.py"))
        self._course_code = "\n".join([*bundle.sources.values(), *modules])
        self._course_imports = imported_modules(self._course_code)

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
        run = self._new_run(sandbox, submission, [cell.source for cell in cells])
        transcript = run.perform()
        if transcript.spoke_since:
            # Those words could carry a hidden input. The student reads what a run without hidden cases says.
            self._reword(transcript, dataclasses.replace(run, public_only=True).perform())
        result = scoring.score(self.bundle, submission.name, transcript.cases)
        review = [submission.review] if submission.review else []
        if not result.passed:
            review += _doubts(run, transcript)
        return replace(result, notes=self._notes(cells, run, transcript), review=review)

    def results_json(self, result: Result) -> bytes:
        return scoring.results_json(self.bundle, result)

    def class_files(self, results: Iterable[tuple[str, Result | None]]) -> Files:
        return {"final_grades.csv": scoring.final_grades(self.assignment.questions, results)}

    def portable(self) -> Callable[[Path], "OtterMarker"]:
        return partial(_unpack, self.bundle.path.name, self.bundle.path.read_bytes(), self.limits)

    def _new_run(self, sandbox: Sandbox, submission: Submission, cells: list[str]) -> NotebookRun:
        sandbox.warm_up([KERNEL])
        code = "\n".join([*cells, *submission.scripts().values()])
        support, layout = bytes(sandbox.share(self.bundle.support)), layout_use(f"{code}\n{self._course_code}")
        name, seed = PurePosixPath(submission.name).name, self.bundle.settings.seed
        setup = OpenNotebook(name, cells, set(), list(self._tests), support, seed, layout)
        imports = imported_modules(code) | self._course_imports
        return NotebookRun(sandbox, self.limits, setup, submission.files, imports, self._tests)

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
        if wanted and submission.is_notebook and (got := assignment_name(submission)) != wanted:
            found = f"is for the assignment '{str(got)[:80]}'" if got else "does not say which assignment it is for"
            return f"The notebook {found}, and this is '{wanted}', so as in otter it was not graded."
        return ""

    def _notes(self, cells: list[LabelledCell], run: NotebookRun, transcript: Transcript) -> list[str]:
        errors = [f"{cells[n].label} stopped at {error}" for n, error in transcript.errors.items() if cells[n].label]
        notes = errors[:MAX_ERRORS_NOTED]
        if len(errors) > len(notes):
            notes.append(f"Errors stopped {len(errors) - len(notes)} more cells.")
        if transcript.renamed:
            notes.append("Unlike otter: the notebook was renamed, and that cost nothing.")
        for place, stop in run.stops.items():
            if isinstance(place, InCell):
                notes.append(f"A statement in {cells[place.cell].label} {stop.deed}, and was left out.")
        outcomes = ((stem, case) for stem, cases in transcript.cases.items() for case in cases.values())
        ended = [(stem, case) for stem, case in outcomes if isinstance(case, CaseEnded)]
        if run.stops or any(case.escaped for _, case in ended):
            notes.append("Unlike otter: a hang or crash cost only the tests that it affected.")
        if forgiven := dict.fromkeys(self.bundle.tests[stem].name for stem, case in ended if case.forgiven):
            cause = "NumPy 2 printing values as np.True_ or np.float64(1.5)"
            notes.append(f"Unlike otter: {', '.join(forgiven)} lost nothing for {cause}.")
        return notes


def _unpack(name: str, content: bytes, limits: Limits, folder: Path) -> OtterMarker:
    (folder / name).write_bytes(content)
    return OtterMarker(folder / name, limits)


def _failed(ended: CaseEnded | Stopped) -> bool:
    """In the worker's own words. A stop is in the grader's."""
    return isinstance(ended, CaseEnded) and not ended.passed


def _doubts(run: NotebookRun, transcript: Transcript) -> list[str]:
    """Why otter might have given the points that were lost here."""
    doubts = list(transcript.obstacles)
    if not transcript.finished:
        doubts.append("it was stopped so often that the remaining tests were not run")
    for stop in run.stops.values():
        # A time limit that the grader chose is a rule of the course. Ours is only a guess at a hang.
        if stop.cause == "time" and run.limits.seconds == LIMITS.seconds:
            doubts.append(f"it {stop.deed} (--seconds allows more)")
        elif stop.cause == "room":
            doubts.append(f"it {stop.deed}")
    return [f"Points were lost, and {doubt}." for doubt in list(dict.fromkeys(doubts))[:5]]
