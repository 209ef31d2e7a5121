"""What the markers of other tools' courses share: the course's files and packages, and the account of a run."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from autograder.foreign.environment import Environment
from autograder.foreign.layout import layout_use
from autograder.foreign.notebook_run import ForeignTest, InCell, NotebookRun, Transcript
from autograder.marking.marker import Marker
from autograder.model.assignment import Limits
from autograder.model.errors import listing
from autograder.model.submission import Submission
from autograder.protocol.messages import OpenNotebook
from autograder.sandbox.host import Sandbox
from autograder.source.imports import imported_modules
from autograder.worker.kernel import KERNELS

MAX_ERRORS_NOTED = 5


class LabelledCell(NamedTuple):
    label: str
    source: str


class NotebookMarker(Marker):
    tool: Literal["otter", "nbgrader"]

    def __init__(self, support: Path, tests: Iterable[str], environment: Environment, limits: Limits) -> None:
        """`support` is a temporary folder, and `tests` is the code that the course runs beside a student's."""
        self.support, self.environment, self.limits, self.python = support, environment, limits, environment.python
        self._modules = {path.relative_to(support): path.read_text(errors="replace") for path in support.rglob("*.py")}
        self._test_code = "\n".join(tests)
        self.course_code = "\n".join([self._test_code, *self._modules.values()])
        self._course_imports = imported_modules(self.course_code)

    def check_needs(self, sample: Iterable[Submission]) -> None:
        """One student's own import costs only that student, whose row is flagged."""
        missing = self.environment.missing.keys()
        self.environment.require(self.packages_of(self._test_code) & missing, "The course's tests")
        codes = ["\n".join(submission.code.values()) for submission in sample] if missing else []
        counts = Counter(package for code in codes for package in self.packages_of(code) & missing)
        self.environment.require([name for name, count in counts.items() if 2 * count > len(codes)], "The submissions")

    def packages_of(self, code: str) -> set[str]:
        """What it imports, also by way of the course's modules."""
        found: set[str] = set()
        pending = [code]
        while pending:
            new = {name.partition(".")[0] for name in imported_modules(pending.pop())} - found
            found |= new
            pending += [text for path, text in self._modules.items() if path.parts[0].removesuffix(".py") in new]
        return found

    def new_run(
        self,
        sandbox: Sandbox,
        work: Submission,
        cells: list[LabelledCell],
        tests: dict[str, ForeignTest],
        seed: int | None = None,
    ) -> NotebookRun:
        sandbox.warm_up([KERNELS[self.tool]])
        sources, environment = [cell.source for cell in cells], self.environment
        code = "\n".join([*sources, *work.scripts().values()])
        imports = imported_modules(code) | self._course_imports
        packages = {name.partition(".")[0] for name in imports}
        drifted = ", ".join(line for module, line in environment.drifted.items() if module in packages)
        support, layout = bytes(sandbox.share(self.support)), layout_use(f"{code}\n{self.course_code}")
        name = PurePosixPath(work.name).name
        setup = OpenNotebook(
            self.tool, name, sources, list(tests), support, layout, drifted, environment.is_old_python, seed
        )
        return NotebookRun(sandbox, self.limits, setup, work.files, imports, tests)


def cell_notes(cells: list[LabelledCell], run: NotebookRun, errors: dict[int, str]) -> list[str]:
    """What befell the cells that have a label."""
    failed = [f"{cells[n].label} stopped at {error}" for n, error in errors.items() if cells[n].label]
    notes = failed[:MAX_ERRORS_NOTED]
    if len(failed) > len(notes):
        notes.append(f"Errors stopped {len(failed) - len(notes)} more cells.")
    for place, stop in run.stops.items():
        if isinstance(place, InCell) and cells[place.cell].label:
            notes.append(f"A statement in {cells[place.cell].label} {stop.deed}, and was left out.")
    return notes


def run_doubts(run: NotebookRun, transcript: Transcript, is_timed: bool) -> list[str]:
    """Why the other tool might have given the points that were lost here.

    If it `is_timed`, the time limit is a rule of the course. Ours is only a guess at a hang.
    """
    doubts = list(transcript.obstacles)
    if not transcript.finished:
        doubts.append("it was stopped so often that the remaining tests were not run")
    for stop in run.stops.values():
        if stop.cause == "time" and not is_timed:
            doubts.append(f"it {stop.deed} (--seconds allows more)")
        elif stop.cause == "room":
            doubts.append(f"it {stop.deed}")
    return [f"Points were lost, and {doubt}." for doubt in list(dict.fromkeys(doubts))[:5]]


def solution_doubts(questions: list[str]) -> list[str]:
    """Of lost questions that the course's own solution loses too."""
    doubt = f"The course's own solution fails {listing(questions, 5)} here too"
    return [f"{doubt}, so the test or a package may be at fault."] if questions else []
