"""Marks one of a course's own assignments: runs its tests against their recording, and then scores them."""

import contextlib
import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import pytest
from msgspec.structs import replace

from autograder.files import packages
from autograder.files.archives import Files, write_files
from autograder.files.course import SOLUTION, Master, read_settings
from autograder.files.digests import digest
from autograder.marking import session
from autograder.marking.authors_code import Solution
from autograder.marking.loading import Loading
from autograder.marking.marker import Marker
from autograder.marking.precedent import Precedent, are_repeatable
from autograder.marking.recording import Question, Recording
from autograder.marking.sitting import Sitting
from autograder.marking.symptoms import Symptoms
from autograder.model.assignment import Assignment, Settings
from autograder.model.errors import UserError, suggest
from autograder.model.results import DECIMALS, Result
from autograder.model.submission import Submission
from autograder.sandbox.host import Sandbox
from autograder.source.choosing import joined
from autograder.source.reading import parse_file
from autograder.worker import randomness
from autograder.worker.libraries import load_torch

RECORDING, SETTINGS, REFERENCE = "recording.bin", "assignment.toml", "reference"


@dataclass(frozen=True)
class CourseMarker(Marker):
    folder: Path
    settings: Settings
    recording: Recording
    tests: dict[str, pytest.Function]
    given_cells: str = ""
    """The code of the notebook that students get."""
    solution: Solution | None = None
    """For follow-through. Neither the students' zip nor otter's has it."""
    explains: bool = True
    """Whether a failure is looked into: followed through, traced and diagnosed."""
    symptoms: Symptoms | None = None
    """Adds to the recording the known mistakes that have yet to run."""

    @classmethod
    def record(cls, master: Master, seed: str | None = None, lazily: bool = False) -> "CourseMarker":
        """From a course, under its secret seed or another. `lazily`, a known mistake runs once its question fails."""
        from autograder.marking import recorder  # which a student's check does without

        packages.require(master.slug, master.settings.requires)
        if recorder.uses_torch(master):
            packages.require(master.slug, ["torch"])
            load_torch()
        tests = session.collect(master.folder)
        seed = master.course.seed if seed is None else seed
        reference = recorder.reference_of(master, seed)
        recording, symptoms = recorder.record_answers(master, tests, seed, reference)
        if not lazily:
            symptoms.record_all()
        notebooks = (parse_file(path.name, path.read_bytes()) for path in master.notebooks)
        cells = "\n".join(cell for notebook in notebooks for cell in notebook.code.values())
        return cls(
            master.folder,
            master.settings,
            recording,
            tests,
            cells,
            reference if master.settings.follow_through else None,
            symptoms=symptoms if lazily else None,
        )

    @classmethod
    def load(cls, folder: Path, tests: dict[str, pytest.Function] | None = None) -> "CourseMarker":
        """From a folder that holds the files of `bundle`."""
        try:
            recording = Recording.decode((folder / RECORDING).read_bytes())
        except (OSError, ValueError):
            raise UserError(f"{folder / RECORDING} is damaged or of another version", "unpack the zip again.") from None
        settings, needs_torch = read_settings(folder / SETTINGS), "torch" in recording.libraries
        packages.require(recording.slug, settings.requires + ["torch"] * (needs_torch and not settings.requires))
        if needs_torch:
            load_torch()
        tests = session.collect(folder) if tests is None else tests
        solution = None
        if (home := folder / REFERENCE).is_dir():
            sources = {name: (home / name).read_text(encoding="utf-8") for name in (SOLUTION, *settings.modules)}
            solution = Solution(sources, recording.supplies, home)
        return cls(folder, settings, recording, tests, solution=solution)

    @cached_property
    def assignment(self) -> Assignment:
        recording, title, written = self.recording, self.settings.title, self.settings.written
        questions = {question.id: question.points for question in recording.questions}
        points, given = round(sum(questions.values()), DECIMALS), f"{recording.template}\n{self.given_cells}"
        cases = (case for question in recording.questions for case in question.cases)
        return Assignment(
            title,
            questions,
            points,
            written,
            recording.slug,
            recording.names,
            recording.template,
            "\n".join([given, *(file.decode(errors="replace") for file in self._given_modules().values())]),
            measures={measure.name: measure.is_rising for case in cases for measure in case.measures},
            modules=self.settings.modules,
            given_files=[*(digest([content]) for content in recording.files.values()), *recording.linked],
        )

    @cached_property
    def precedents(self) -> dict[str, list[Precedent] | None]:
        """By case, the last trials that passed in this process. None is for a test that differs from run to run."""
        return {} if are_repeatable(self.folder) else dict.fromkeys(self.tests)

    def _given_modules(self) -> Files:
        return {name: file for name, file in self.recording.files.items() if name.endswith(".py")}

    def public(self) -> "CourseMarker":
        return dataclasses.replace(self, recording=self.recording.public(), solution=None)

    def limited(self, **limits: float) -> "CourseMarker":
        settings = replace(self.settings, limits=replace(self.settings.limits, **limits))
        return dataclasses.replace(self, settings=settings)

    def portable(self) -> Callable[[Path], "CourseMarker"]:
        return partial(_unpack, self.bundle(hidden=True) | self.reference_files(), self.given_cells)

    def bundle(self, hidden: bool) -> dict[str, bytes]:
        """The files that mark without the reference or the secret seed."""
        if self.symptoms:
            self.symptoms.record_all()
        names = [SETTINGS, session.HELPERS, session.PUBLIC_TESTS, *([session.HIDDEN_TESTS] if hidden else [])]
        files = {name: (self.folder / name).read_bytes() for name in names if (self.folder / name).exists()}
        files |= self._given_modules()  # which the tests may import too
        return files | {RECORDING: (self.recording if hidden else self.recording.public()).encode()}

    def reference_files(self) -> Files:
        """What a bundle needs besides, for follow-through."""
        sources = self.solution.sources if self.solution else {}
        return {f"{REFERENCE}/{name}": source.encode() for name, source in sources.items()}

    def mark(self, sandbox: Sandbox, submission: Submission, only: Collection[str] = ()) -> Result:
        """Marks every question, or `only` these and what they need."""
        wanted, recording, settings = self.questions(only), self.recording, self.settings
        loading = Loading(sandbox, joined(submission, self.assignment), recording, settings.limits)
        sitting = Sitting(
            loading, recording, settings, self.tests, self.questions(()), self.solution, self.symptoms, self.precedents
        )
        with contextlib.closing(loading), randomness.borrowed():
            results, doubts = sitting.mark(wanted, self.explains)
        notes = [loading.submission.unreadable] if loading.submission.unreadable else []
        review = [*filter(None, dict.fromkeys([submission.review, loading.submission.review, *doubts]))]
        return Result(submission.name, results, notes, review, skipped=loading.skipped)

    def questions(self, only: Collection[str]) -> list[Question]:
        """These and what they need, or all of them if none is named."""
        questions = self.recording.questions
        ids = [question.id for question in questions]
        for id in (id for id in only if id not in ids):
            raise UserError(f"{self.recording.slug} has no question '{id}'; {suggest(id, ids)}")
        wanted = set(only or ids)
        for question in reversed(questions):
            if question.id in wanted:
                wanted.add(question.needs)
        return [replace(q, cases=[c for c in q.cases if c.id in self.tests]) for q in questions if q.id in wanted]


def _unpack(bundle: Files, given_cells: str, folder: Path) -> CourseMarker:
    write_files(folder, bundle)
    return dataclasses.replace(CourseMarker.load(folder), given_cells=given_cells)
