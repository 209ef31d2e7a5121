"""Marks a submission to an otter assignment. The worker reports verdicts, and the scores are worked out here."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.batch.otter import LIMITS, scoring
from autograder.batch.otter.bundle import Bundle, read_bundle
from autograder.batch.otter.notebook import assignment_name, find_work, imported_modules, layout_use, steps_of
from autograder.batch.otter.run import Findings, Run, Statement, reason
from autograder.course import Limits
from autograder.formats.archives import Files
from autograder.formats.submissions import Brief
from autograder.results import Result, number
from autograder.sandbox.host import Sandbox
from autograder.sandbox.otter import KERNEL
from autograder.submission import Submission

MAX_ERRORS_NOTED = 5

# Errors that this machine or the sandbox may have caused, rather than the student.
_DOUBTFUL = re.compile(
    r"""^\s*((?:
        ModuleNotFoundError:(?!.*'google) | ImportError:.*\.so\b | PermissionError | [\w.]*MemoryError
        | OSError:\ \[Errno\ (?:12|24|27|38)\] | RuntimeError:\ can't\ (?:start|allocate)
        | FileNotFoundError:.*'(?:(?:\./)?tests\b|/autograder|\.\./(?:source|submission))
    ).*)""",
    re.MULTILINE | re.VERBOSE,
)
_CHANGED = re.compile(r"^(?:def |class )?(\w++)(?:\(.*:|.*?(?<![=!<>])=[^=]|\.\w+\()", re.MULTILINE)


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
        self.imports = [*imported_modules(code), *self._modules]
        layout = layout_use(f"{code}\n{self._course_code}")
        new_run = partial(Run, self.bundle, self.limits, steps, submission.files, layout)
        run = new_run()
        found = run.perform(sandbox)
        result = scoring.score(self.bundle, submission.name, found.verdicts)
        review = [submission.review] if submission.review else []
        if not result.passed:
            review += _doubts(run, found)
            if found.renamed and self._depends_on_place(submission, result):
                other = new_run().perform(sandbox, any_notebook_name=True)
                if (score := scoring.score(self.bundle, "", other.verdicts).score) > result.score:
                    review.append(
                        "The notebook was renamed, so as in otter every test ran after the last cell. "
                        f"Under its own name it would score {number(score)}."
                    )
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

    def _depends_on_place(self, submission: Submission, result: Result) -> bool:
        """Whether a failed test names something that a cell changes after that test's inline check."""
        code = "\n".join(submission.code.values())
        failed = {question.id for question in result.questions if not question.passed}
        for stem, test in self.bundle.tests.items():
            later = re.split(rf"\.check\(['\"]{re.escape(stem)}['\"]\)", code)[1:]
            if test.name in failed and later:
                names = set(re.findall(r"\w+", self.bundle.sources[stem])) - {"grader"}
                if not names.isdisjoint(_CHANGED.findall(later[-1])):
                    return True
        return False

    def _notes(self, run: Run, found: Findings) -> list[str]:
        # Without its notebook `grader` is never defined, which one note explains better than many.
        errors = [
            f"{run.steps[cell].label} stopped at {message}"
            for cell, message in found.errors.items()
            if run.steps[cell].label and not (found.renamed and re.search(r"\.ipynb'$|'grader' is not", message))
        ]
        notes = errors[:MAX_ERRORS_NOTED]
        if len(errors) > len(notes):
            notes.append(f"Errors stopped {len(errors) - len(notes)} more cells.")
        if found.renamed:
            notes.append("The notebook was renamed, so as in otter every test ran after the last cell.")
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


def _doubts(run: Run, found: Findings) -> list[str]:
    """Why otter might have given the points that were lost here."""
    messages = [*found.errors.values(), *(v.message for cases in found.verdicts.values() for v in cases.values())]
    doubts = found.doubts + [f"it met {error[:200]}" for error in _DOUBTFUL.findall("\n".join(messages))]
    if not run.finished:
        doubts.append("it was stopped so often that the remaining tests were not run")
    for stop in run.stops.values():
        # A time limit that the grader chose is a rule of the course. Ours is only a guess at a hang.
        if stop.cause == "time" and run.limits.seconds == LIMITS.seconds:
            doubts.append(f"it {reason(stop)} (--seconds allows more)")
        elif stop.cause != "time" and "more than" in str(stop):
            doubts.append(f"it {reason(stop)}")
    return [f"Points were lost, and {doubt}." for doubt in list(dict.fromkeys(doubts))[:5]]
