"""Marks a submission to an nbgrader assignment, one notebook at a time."""

import dataclasses
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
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
from autograder.foreign.nbgrader.finding import Found, find_notebooks
from autograder.foreign.nbgrader.paper import Paper
from autograder.foreign.nbgrader.source import Source
from autograder.foreign.notebook_marker import NotebookMarker, run_doubts, solution_doubts
from autograder.foreign.requirements import read_requirements
from autograder.model.assignment import Assignment, Limits
from autograder.model.results import CaseResult, Failure, QuestionResult, Result
from autograder.model.submission import Submission
from autograder.protocol.messages import CaseEnded
from autograder.sandbox.host import Sandbox
from autograder.source.choosing import folder_of
from autograder.source.documents import AnswerCells, AnswerPlace
from autograder.source.imports import imported_modules
from autograder.source.reading import from_cells, parse_file, unread

# How a course's helper might fail a student on stderr.
_MAY_COMPLAIN = re.compile(r"stderr|print_exc|\bwarn\(|\b(logging|log|logger)\.(warning|error)")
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
            asked = [
                (i, cell) for i, cell in enumerate(alignment.source) if cell.role in ("manual", "task") and cell.points
            ]
            answers = {index: alignment.answer(index) for index, _ in asked}
            written = [own for own in range(len(alignment.cells)) if alignment.is_changed(own)]
            taken = {own for cells in answers.values() for own in cells}
            loose = [own for own in written if own not in taken and own not in alignment.origins]
            for index, cell in asked:
                # A task may be about any of the work.
                elsewhere = [own for own in written if own not in answers[index]] if cell.role == "task" else loose
                places.setdefault(path, {})[self.source.question(name, cell)] = AnswerPlace(answers[index], elsewhere)
        return places

    def mark(self, sandbox: Sandbox, submission: Submission) -> Result:
        found = self._found(submission.files)
        notes = [submission.unreadable] if submission.unreadable else list(found.notes)
        review, cases = [submission.review] * bool(submission.review), dict[tuple[str, str], CaseResult]()
        for name, (path, alignment) in found.notebooks.items():
            if any(cell.role == "test" for cell in alignment.source):
                paper = self._sit(sandbox, name, path, alignment, folder_of(path, submission.files))
                own = paper.cases(partial(self._solution, sandbox, name))
                cases |= {(name, id): case for id, case in own.items()}
                notes += paper.notes(own)
                review += self._doubts(sandbox, name, paper, own)
        questions = []
        for name, cell in self.source.cells("test"):
            case = cases.get((name, cell.id)) or CaseResult(cell.id, cell.id, False, cell.points, 0, _ABSENT)
            questions.append(QuestionResult(self.source.question(name, cell), cell.points, case.score, [case]))
        return Result(submission.name, questions, list(dict.fromkeys(notes)), list(dict.fromkeys(review)))

    def portable(self) -> Callable[[Path], "NbgraderMarker"]:
        support = {name: path.read_bytes() for name, path in self.source.support.items()}
        return partial(_unpack, self.source, support, self.limits, self.is_timed, self.environment.is_built)

    def _sit(self, sandbox: Sandbox, name: str, path: str, alignment: Alignment, files: Files) -> Paper:
        if (own := PurePosixPath(path).name) in files:
            files = files | {name: files[own]}  # the notebook may read itself, or be read by another
        return Paper(own, alignment, partial(self.new_run, sandbox, Submission(name, files=files)), files)

    def _solution(self, sandbox: Sandbox, name: str, id: str) -> scoring.Ending:
        """How a test ends for the course's own solution, which is run only once a student's raises the question."""
        if name not in self._solved:
            source = self.source.notebooks[name]
            cells = [MarkedCell(cell.kind, cell.written, {"grade_id": cell.id}, cell.is_skipped) for cell in source]
            paper = self._sit(sandbox, name, name, Alignment(source, cells), self.source.solution_files)
            self._solved[name] = {id: paper.ending(places[0]) for id, places in paper.places.items()}
        return self._solved[name].get(id)

    def _doubts(self, sandbox: Sandbox, name: str, paper: Paper, cases: dict[str, CaseResult]) -> list[str]:
        solution, doubts = partial(self._solution, sandbox, name), []
        lost = [id for id, case in cases.items() if case.score < case.points]
        for id, ended in paper.best.items():
            if id in lost or not isinstance(ended, CaseEnded) or not cases[id].points:
                continue
            if (odd := scoring.oddity(ended, cases[id].points)) and ended.value != getattr(solution(id), "value", ""):
                doubts.append(f"The test {id} {odd}.")
            if ended.stderr and _MAY_COMPLAIN.search(self._given_code) and not getattr(solution(id), "stderr", ""):
                doubts.append(
                    f"The test {id} has its points despite text on stderr, which may be the course's complaint."
                )
        if not lost:
            return doubts
        doubts += run_doubts(paper.run, paper.transcript, self.is_timed)
        doubts += solution_doubts(
            [id for id in lost if scoring.score(solution(id), cases[id].points, True) < cases[id].points]
        )
        if guessed := [id for id in lost if paper.is_guessed(id)]:
            doubts.append(
                f"Points were lost in {', '.join(guessed[:5])}, whose cell was put back where it seemed to belong."
            )
        for path, file in self.source.support.items():
            if path.endswith(".py") and paper.files.get(path, given := file.read_bytes()).split() != given.split():
                doubts.append(f"Points were lost, and as in nbgrader the course's {path} replaced the student's own.")
        return doubts

    @cached_property
    def _given_code(self) -> str:
        return f"{self.course_code}\n{self.assignment.given_code}"


def _unpack(
    source: Source, support: Files, limits: Limits, is_timed: bool, install: bool, folder: Path
) -> NbgraderMarker:
    write_files(folder, support)
    moved = dataclasses.replace(source, support={name: folder / name for name in support})
    return NbgraderMarker(moved, limits, is_timed, install)
