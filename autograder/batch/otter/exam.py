"""Marks a submission to an otter assignment. The worker reports verdicts, and the scores are worked out here."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.batch.otter import LIMITS, scoring
from autograder.batch.otter.bundle import Bundle, read_bundle
from autograder.batch.otter.notebook import assignment_name, find_work, layout_use, steps_of
from autograder.batch.otter.run import Findings, Run, Statement, Verdict, reason
from autograder.course import Limits
from autograder.formats.archives import Files
from autograder.formats.submissions import Brief
from autograder.results import Result
from autograder.sandbox.host import Sandbox
from autograder.sandbox.libraries import imported_modules
from autograder.sandbox.otter import KERNEL
from autograder.submission import Submission

MAX_ERRORS_NOTED = 5

_AFTER_HIDDEN = "This test passes on its own, but failed once hidden tests had run."


class OtterExam:
    def __init__(self, bundle: Bundle, limits: Limits) -> None:
        self.bundle, self.limits = bundle, limits
        self.title, self.notices = bundle.title, bundle.notices
        nothing = scoring.score(bundle, "", {})
        self.questions = {question.id: question.points for question in nothing.questions}
        self.points = nothing.points
        self.written: dict[str, float] = {}
        self.template = ""  # the zip does not hold the students' notebook

        tests = "\n".join(bundle.sources.values())
        self._brief = Brief(bundle.title.lower(), set(re.findall(r"[A-Za-z_]\w*", tests)), "")
        self._support = {path.name for path in bundle.support.iterdir()}
        modules = (path.read_text(errors="replace") for path in bundle.support.rglob("*.py"))
        self._course_code = "\n".join([tests, *modules])
        self._modules = imported_modules(self._course_code)

    def read(self, files: Files) -> Submission:
        return find_work(files, self._brief, self._support)

    def mark(self, sandbox: Sandbox, submission: Submission) -> Result:
        if refusal := submission.unreadable or self._other_assignment(submission):
            return replace(scoring.score(self.bundle, submission.name, {}), notes=[refusal], review=[refusal])
        steps = steps_of(submission, self.bundle.settings)
        sandbox.warm_up([KERNEL])
        scripts = (text.decode(errors="replace") for name, text in submission.files.items() if name.endswith(".py"))
        code = "\n".join([*(step.source for step in steps), *scripts])
        imports = [*imported_modules(code), *self._modules]
        layout = layout_use(f"{code}\n{self._course_code}")
        new_run = partial(Run, self.bundle, self.limits, submission, steps, layout, imports)
        run = new_run()
        found = run.perform(sandbox)
        doubts = _doubts(run, found)
        if found.said_since:
            # Those words could carry a hidden input. The student reads what a run without hidden cases says.
            _reword(found, new_run(public_only=True).perform(sandbox), self.bundle)
        result = scoring.score(self.bundle, submission.name, found.verdicts)
        review = [submission.review] if submission.review else []
        if not result.passed:
            review += doubts
        return replace(result, notes=self._notes(run, found), review=review)

    def results_json(self, result: Result) -> bytes:
        return scoring.results_json(self.bundle, result)

    def class_files(self, results: Mapping[str, Result | None]) -> Files:
        return {"final_grades.csv": scoring.final_grades(self.questions, results)}

    def portable(self) -> Callable[[Path], "OtterExam"]:
        return partial(_unpack, self.bundle.path.name, self.bundle.path.read_bytes(), self.limits)

    def _other_assignment(self, submission: Submission) -> str:
        wanted = self.bundle.settings.assignment_name
        if wanted and submission.is_notebook and (got := assignment_name(submission)) != wanted:
            found = f"is for the assignment '{str(got)[:80]}'" if got else "does not say which assignment it is for"
            return f"The notebook {found}, and this is '{wanted}', so as in otter it was not graded."
        return ""

    def _notes(self, run: Run, found: Findings) -> list[str]:
        errors = [
            f"{run.steps[cell].label} stopped at {message}"
            for cell, message in found.errors.items()
            if run.steps[cell].label
        ]
        notes = errors[:MAX_ERRORS_NOTED]
        if len(errors) > len(notes):
            notes.append(f"Errors stopped {len(errors) - len(notes)} more cells.")
        if found.renamed:
            notes.append("Unlike otter: the notebook was renamed, and that cost nothing.")
        for place, stop in run.stops.items():
            if isinstance(place, Statement):
                notes.append(f"A statement in {run.steps[place.cell].label} {reason(stop)}, and was left out.")
        if run.stops or found.escaped:
            notes.append("Unlike otter: a hang or crash cost only the tests that it affected.")
        forgiven = [stem for stem, cases in found.verdicts.items() if any(v.forgiven for v in cases.values())]
        if forgiven:
            notes.append(
                f"Unlike otter: {', '.join(self.bundle.tests[stem].name for stem in forgiven)} lost nothing "
                "for NumPy 2 printing values as np.True_ or np.float64(1.5)."
            )
        return notes


def _unpack(name: str, content: bytes, limits: Limits, folder: Path) -> OtterExam:
    (folder / name).write_bytes(content)
    return OtterExam(read_bundle(folder / name), limits)


def _reword(found: Findings, public: Findings, bundle: Bundle) -> None:
    """Keeps the verdicts, which are otter's, and takes the words from the `public` run."""
    found.errors = public.errors
    for stem, verdicts in found.verdicts.items():
        for number, verdict in verdicts.items():
            if not (verdict.passed or verdict.stopped or bundle.tests[stem].test_cases[number].hidden):
                alone = public.verdicts.get(stem, {}).get(number)
                verdicts[number] = alone if alone and not alone.passed else Verdict(False, _AFTER_HIDDEN)


def _doubts(run: Run, found: Findings) -> list[str]:
    """Why otter might have given the points that were lost here."""
    messages = [*found.errors.values(), *(v.message for cases in found.verdicts.values() for v in cases.values())]
    doubts = list(found.doubts)
    if any("MemoryError" in message for message in messages):
        doubts.append("it met a MemoryError (--memory-mb allows more)")
    if not run.finished:
        doubts.append("it was stopped so often that the remaining tests were not run")
    for stop in run.stops.values():
        # A time limit that the grader chose is a rule of the course. Ours is only a guess at a hang.
        if stop.cause == "time" and run.limits.seconds == LIMITS.seconds:
            doubts.append(f"it {reason(stop)} (--seconds allows more)")
        elif stop.cause != "time" and "more than" in str(stop):
            doubts.append(f"it {reason(stop)}")
    return [f"Points were lost, and {doubt}." for doubt in list(dict.fromkeys(doubts))[:5]]
