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
from autograder.files.course import Master, read_settings
from autograder.files.digests import digest
from autograder.marking import recorder, session
from autograder.marking.loading import Loading
from autograder.marking.marker import Marker
from autograder.marking.proxy import Proxy
from autograder.marking.recording import Question, Recording
from autograder.marking.scoring import Evidence, barred, doubts, score
from autograder.marking.trial import Trial
from autograder.model.assignment import Assignment, Settings
from autograder.model.errors import UserError, suggest
from autograder.model.results import DECIMALS, QuestionResult, Result
from autograder.model.submission import Submission
from autograder.sandbox.host import Sandbox
from autograder.source.choosing import joined
from autograder.source.reading import parse_file
from autograder.worker import randomness
from autograder.worker.libraries import load_torch

RECORDING, SETTINGS = "recording.bin", "assignment.toml"


@dataclass(frozen=True)
class CourseMarker(Marker):
    folder: Path
    settings: Settings
    recording: Recording
    tests: dict[str, pytest.Function]
    given_cells: str = ""
    """The code of the notebook that students get."""

    @classmethod
    def record(cls, master: Master, seed: str | None = None) -> "CourseMarker":
        """From a course, under its secret seed or another."""
        packages.require(master.slug, master.settings.requires)
        if recorder.uses_torch(master):
            packages.require(master.slug, ["torch"])
            load_torch()
        tests = session.collect(master.folder)
        recording = recorder.record(master, tests, master.course.seed if seed is None else seed)
        notebooks = (parse_file(path.name, path.read_bytes()) for path in master.notebooks)
        cells = "\n".join(cell for notebook in notebooks for cell in notebook.code.values())
        return cls(master.folder, master.settings, recording, tests, cells)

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
        return cls(folder, settings, recording, session.collect(folder) if tests is None else tests)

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

    def _given_modules(self) -> Files:
        return {name: file for name, file in self.recording.files.items() if name.endswith(".py")}

    def public(self) -> "CourseMarker":
        return dataclasses.replace(self, recording=self.recording.public())

    def limited(self, **limits: float) -> "CourseMarker":
        settings = replace(self.settings, limits=replace(self.settings.limits, **limits))
        return dataclasses.replace(self, settings=settings)

    def portable(self) -> Callable[[Path], "CourseMarker"]:
        return partial(_unpack, self.bundle(hidden=True), self.given_cells)

    def bundle(self, hidden: bool) -> dict[str, bytes]:
        """The files that mark without the reference or the secret seed."""
        names = [SETTINGS, session.HELPERS, session.PUBLIC_TESTS, *([session.HIDDEN_TESTS] if hidden else [])]
        files = {name: (self.folder / name).read_bytes() for name in names if (self.folder / name).exists()}
        files |= self._given_modules()  # which the tests may import too
        return files | {RECORDING: (self.recording if hidden else self.recording.public()).encode()}

    def mark(self, sandbox: Sandbox, submission: Submission, only: Collection[str] = ()) -> Result:
        """Marks every question, or `only` these and what they need."""
        questions, settings = self.questions(only), self.settings
        loading = Loading(sandbox, joined(submission, self.assignment), self.recording, settings.limits)
        results: dict[str, QuestionResult] = {}
        review = [submission.review, loading.submission.review]
        with contextlib.closing(loading), randomness.borrowed():
            for question in questions:
                allowed = [*settings.allow_in.get(question.id, []), *settings.allow_in.get(question.needs, [])]
                loading.start_question(
                    [*settings.allow, *packages.import_names(settings.requires), *allowed], question.metered
                )
                needed = results.get(question.needs)
                trials = self._run(question, loading, needed)
                results[question.id] = result = score(question, trials, needed)
                review += doubts(result, trials, loading.obstacles, loading.tampering)
        notes = [loading.submission.unreadable] if loading.submission.unreadable else []
        review = [*filter(None, dict.fromkeys(review))]
        return Result(submission.name, list(results.values()), notes, review, skipped=loading.skipped)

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

    def _run(self, question: Question, loading: Loading, needed: QuestionResult | None) -> list[Evidence]:
        """Runs each case that could still earn its points, or be shown as if it could."""
        trials: list[Evidence] = []
        for case in question.cases:
            if not barred(question, case, trials, needed if case.hidden else needed and needed.public_part()):
                trial = Trial(case, Proxy(loading, case.hidden), self.recording.supplies)
                trials.append(trial.evidence(session.run(self.tests[case.id], trial)))
        return trials


def _unpack(bundle: Files, given_cells: str, folder: Path) -> CourseMarker:
    write_files(folder, bundle)
    return dataclasses.replace(CourseMarker.load(folder), given_cells=given_cells)
