"""Marks a submission to an nbgrader assignment, one notebook at a time."""

import dataclasses
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from autograder.files.archives import Files, write_files
from autograder.files.digests import digest
from autograder.files.notebooks import Cell
from autograder.foreign.environment import Environment
from autograder.foreign.nbgrader import scoring
from autograder.foreign.nbgrader.alignment import Alignment
from autograder.foreign.nbgrader.cells import MarkedCell
from autograder.foreign.nbgrader.doubts import doubts_of_gains, doubts_of_losses
from autograder.foreign.nbgrader.finding import Found, find_notebooks
from autograder.foreign.nbgrader.paper import Paper, Solution
from autograder.foreign.nbgrader.source import Source
from autograder.foreign.notebook_marker import NotebookMarker
from autograder.foreign.requirements import read_requirements
from autograder.model.assignment import Assignment, Limits
from autograder.model.results import CaseResult, Failure, QuestionResult, Result
from autograder.model.submission import Submission
from autograder.sandbox.host import Sandbox
from autograder.source.choosing import folder_of
from autograder.source.documents import AnswerCells
from autograder.source.imports import imported_modules
from autograder.source.reading import from_cells, parse_file, unread

_ABSENT = Failure("skipped", "The notebook is not in the submission.")


class NbgraderMarker(NotebookMarker):
    tool = "nbgrader"

    def __init__(self, source: Source, limits: Limits, is_timed: bool, install: bool = False) -> None:
        """If it `is_timed`, the time limit is the course's own."""
        self.source, self.is_timed = source, is_timed
        self._copies = tempfile.TemporaryDirectory(prefix="autograder-nbgrader-")
        for name, path in source.support.items():
            (copy := Path(self._copies.name, name)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        self._tests = [cell.graded for _, cell in source.cells("test", "locked") if cell.kind == "code"]
        environment = Environment(read_requirements(*source.requirements), install)
        super().__init__(Path(self._copies.name), self._tests, environment, limits)
        self._solved: dict[str, dict[str, scoring.Ending]] = {}
        self._last: tuple[Files, Found] | None = None

    @cached_property
    def assignment(self) -> Assignment:
        source = self.source
        questions = {source.question(name, cell): cell.points for name, cell in source.cells("test")}
        written = {source.question(name, cell): cell.points for name, cell in source.written()}
        given = "\n\n".join(
            cell.released for cells in source.notebooks.values() for cell in cells if cell.kind == "code"
        )
        small = (path for path in source.support.values() if path.stat().st_size < 2**24)
        return Assignment(
            source.slug,
            questions,
            round(sum(questions.values()), 4),
            written,
            source.slug,
            given_code=given,
            notices=source.notices + self.environment.notices,
            given_files=[digest([path.read_bytes()]) for path in small],
        )

    def check_needs(self, sample: Iterable[Submission]) -> None:
        """A course seldom lists its packages, so what its tests import at their top level is needed too."""
        sample = [replace(submission, files=dict.fromkeys(submission.files, b"")) for submission in sample]
        super().check_needs(sample)
        lines = "\n".join(re.findall(r"^(?:import|from) .*", "\n".join(self._tests), re.MULTILINE))
        paths = [*self.source.support, *self.source.config.exclude_overwriting.get(self.source.slug, [])]
        paths += [*self.source.notebooks, *(path for submission in sample for path in submission.files)]
        local = {PurePosixPath(part).stem for path in paths for part in path.split("/")}
        packages = {name.partition(".")[0] for name in imported_modules(lines)} - local - {*sys.stdlib_module_names}
        # Code may write a module for its tests, and then names the file.
        written = {name for name in packages if f"{name}.py" in self.assignment.given_code}
        self.environment.require(packages - written - {"google"}, "The course's tests")

    def choose(self, files: Files) -> Submission:
        found = self._found(files)
        if not found.notebooks:
            torn = (parse_file(path, content).unreadable for path, content in files.items() if path.endswith(".ipynb"))
            holds = f"It holds {', '.join(list(files)[:5])}." if files else "It is empty."
            reason = next(filter(None, torn), f"The submission has none of this assignment's notebooks. {holds}")
            return unread("", reason) if files else Submission("", unreadable=reason)
        code: dict[str, str] = {}
        for path, alignment in found.notebooks.values():
            code |= from_cells(PurePosixPath(path).name, [Cell(cell.kind, cell.text) for cell in alignment.cells]).code
        return Submission(next(iter(found.notebooks.values()))[0], code, True, files, review=" ".join(found.doubts))

    def _found(self, files: Files) -> Found:
        if not self._last or self._last[0] is not files:
            self._last = files, find_notebooks(files, self.source)
        return self._last[1]

    def answer_cells(self, submission: Submission) -> AnswerCells:
        places: AnswerCells = {}
        for name, (path, alignment) in self._found(submission.files).notebooks.items():
            places[path] = {self.source.question(name, cell): place for cell, place in alignment.answers()}
        return places

    def mark(self, sandbox: Sandbox, submission: Submission) -> Result:
        found = self._found(submission.files)
        notes = [submission.unreadable] if submission.unreadable else list(found.notes)
        review, cases = [submission.review] * bool(submission.review), dict[tuple[str, str], CaseResult]()
        for name, (path, alignment) in found.notebooks.items():
            if any(cell.role == "test" for cell in alignment.source):
                files, solution = folder_of(path, submission.files), partial(self._solution, sandbox, name)
                paper, own = _best_reading(
                    partial(self._sit, sandbox, name, path, alignment, files), alignment, solution
                )
                cases |= {(name, id): case for id, case in own.items()}
                notes += paper.notes(own)
                review += doubts_of_gains(paper, own, solution, self.course_code + self.assignment.given_code)
                review += doubts_of_losses(paper, own, solution, self.is_timed, self._replaced_modules(files))
        questions = []
        for name, cell in self.source.cells("test"):
            case = cases.get((name, cell.id)) or CaseResult(cell.id, cell.id, False, cell.points, 0, _ABSENT)
            questions.append(QuestionResult(self.source.question(name, cell), cell.points, case.score, [case]))
        return Result(submission.name, questions, list(dict.fromkeys(notes)), list(dict.fromkeys(review)))

    def portable(self) -> Callable[[Path], "NbgraderMarker"]:
        support = {name: path.read_bytes() for name, path in self.source.support.items()}
        return partial(_unpack, self.source, support, self.limits, self.is_timed, self.environment.is_built)

    def _sit(
        self, sandbox: Sandbox, name: str, path: str, alignment: Alignment, files: Files, left_out: Collection[int] = ()
    ) -> Paper:
        if (own := PurePosixPath(path).name) in files:
            files = files | {name: files[own]}  # the notebook may read itself, or be read by another
        return Paper(own, alignment, partial(self.new_run, sandbox, Submission(name, files=files)), left_out)

    def _solution(self, sandbox: Sandbox, name: str, id: str) -> scoring.Ending:
        """How a test ends for the course's own solution, which is run only once a student's raises the question."""
        if name not in self._solved:
            source = self.source.notebooks[name]
            cells = [MarkedCell(cell.kind, cell.whole, {"grade_id": cell.id}, cell.is_skipped) for cell in source]
            paper = self._sit(sandbox, name, name, Alignment(source, cells), self.source.solution_files)
            self._solved[name] = {id: paper.ending(places[0]) for id, places in paper.places.items()}
        return self._solved[name].get(id)

    def _replaced_modules(self, files: Files) -> list[str]:
        modules = {path: file.read_bytes() for path, file in self.source.support.items() if path.endswith(".py")}
        return [path for path, given in modules.items() if files.get(path, given).split() != given.split()]


def _best_reading(
    sit: Callable[[Collection[int]], Paper], alignment: Alignment, solution: Solution
) -> tuple[Paper, dict[str, CaseResult]]:
    """A copied test runs once, since it may change what later tests see. If points are lost, every copy is tried."""
    readings = []
    for left_out in (extra := alignment.extra_copies(), *[()] * bool(extra)):
        paper = sit(left_out)
        readings.append((paper, cases := paper.cases(solution)))
        if not any(case.failure for case in cases.values()):
            break
    return max(readings, key=lambda reading: sum(case.score for case in reading[1].values()))


def _unpack(
    source: Source, support: Files, limits: Limits, is_timed: bool, install: bool, folder: Path
) -> NbgraderMarker:
    write_files(folder, support)
    moved = dataclasses.replace(source, support={name: folder / name for name in support})
    return NbgraderMarker(moved, limits, is_timed, install)
