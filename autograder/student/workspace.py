"""A student's folder: the unpacked zip with their work in it."""

import contextlib
import sys
from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
from msgspec.structs import replace

from autograder import ENGINE
from autograder.files.archives import read_path, write_files
from autograder.files.course import CHECKS, Course
from autograder.marking.course_marker import RECORDING, SETTINGS, CourseMarker
from autograder.marking.session import PUBLIC_TESTS
from autograder.model.errors import UserError
from autograder.model.results import CaseResult
from autograder.model.submission import Submission
from autograder.preflight import IS_STUDENT_COPY, MODELLING_PACKAGES, quoted
from autograder.reports.check import Check
from autograder.sandbox.host import Sandbox
from autograder.student.drafts import find_drafts, read_draft
from autograder.student.replay import Replay


@dataclass(frozen=True)
class Workspace:
    folder: Path
    marker: CourseMarker
    sandbox: Sandbox

    @classmethod
    def find(cls, sandbox: Sandbox, file: Path | None = None, course: Path | None = None) -> "Workspace":
        if file and not file.exists():
            raise UserError(f"{file} does not exist; give your .py or .ipynb file, or no file at all.")
        if course is None and (folder := find_folder(file)):
            return cls(folder, load_marker(folder), sandbox)
        # Staff, or anyone with the package installed, can check a file that is named after its assignment.
        found = Course.find(course)
        here = file.resolve() if file else Path.cwd()
        names = [here.stem, here.parent.name, *(path.stem for path in sorted(here.glob("*.*")))]
        slug = next((name for name in names if name in found.slugs), None)
        if slug is None:
            raise UserError("There is no assignment here; run this in the folder that the student zip unpacks to.")
        return cls(here if here.is_dir() else here.parent, CourseMarker.record(found.master(slug)).public(), sandbox)

    def folder_of(self, file: Path | None) -> Path:
        return self.folder if file is None else file if file.is_dir() else file.parent

    def drafts(self, file: Path | None) -> list[Submission]:
        """The given file, or those that hold answers, the last saved first."""
        if file is None or file.is_dir():
            drafts = find_drafts(self.folder_of(file), self.marker.recording)
        elif file.suffix.lower() == ".zip":
            drafts = [self.marker.read(lambda: read_path(file))]
        else:
            drafts = [read_draft(file, self.marker.recording)]
        # The check itself says why a file cannot be read.
        return [replace(draft, review="") if draft.unreadable else draft for draft in drafts]

    def work(self, file: Path | None) -> Submission:
        work, *others = self.drafts(file)
        if not others:
            return work
        names = ", ".join(other.name for other in others[:5])
        choice = f"You saved {work.name} last. To check {names}, give its name after `check`."
        return replace(work, review=f"{work.review} {choice}".strip())

    def check(self, work: Submission, questions: Collection[str] = ()) -> Check:
        result = self.marker.mark(self.sandbox, replace(work, review=""), questions)
        worth = {question.id: question.points for question in self.marker.recording.questions}
        hidden_points = sum(worth[question.id] - question.points for question in result.questions)
        report = Check(result, hidden_points, warnings=[*filter(None, [work.review]), *self.restore_data()])
        lacking = (package for name, package in MODELLING_PACKAGES.items() if not find_spec(name))
        if report.focus and result.review and (absent := " ".join(lacking)):  # pandas itself may want SciPy
            report.warnings.append(f"If a package is missing, run: {quoted(sys.executable)} -m pip install {absent}")
        if report.focus and (replay := self.replay(report.focus[1])):
            return replace(report, snippet=replay.snippet())
        return report

    def replay(self, failed: CaseResult) -> Replay | None:
        cases = (case for question in self.marker.recording.questions for case in question.cases)
        if not (failed.failure and failed.failure.replay):
            return None
        return Replay(next(case for case in cases if case.id == failed.id), range(*failed.failure.replay))

    def restore_data(self) -> list[str]:
        """The tests carry their own copy of the data. The student's experiments need the files."""
        restored = []
        for name, content in self.marker.recording.given_files().items():
            if self.marker.folder == self.folder / CHECKS and not (self.folder / name).exists():
                with contextlib.suppress(OSError):
                    write_files(self.folder, {name: content})
                    restored.append(f"{name} was missing, and has been put back.")
        return restored


def find_folder(file: Path | None) -> Path | None:
    """The unpacked zip around the file or the working directory, or the one that this engine came in."""
    starts = [file.resolve()] if file else []
    places = [place for start in (*starts, Path.cwd()) for place in (start, *start.parents)]
    own = ENGINE.parent if IS_STUDENT_COPY else None
    return next((place for place in places if (place / CHECKS / RECORDING).exists()), own)


def load_marker(folder: Path, tests: dict[str, pytest.Function] | None = None) -> CourseMarker:
    checks = folder / CHECKS
    fix = f"unpack the zip again somewhere else, and copy its {CHECKS} folder into {folder}."
    for name in (RECORDING, SETTINGS, PUBLIC_TESTS):
        if not (checks / name).exists():
            raise UserError(f"{CHECKS}/{name} is missing; {fix}")
    try:
        marker = CourseMarker.load(checks, tests)
    except UserError as error:
        raise UserError(error.cause, fix) from None
    recorded = {case.id for question in marker.recording.questions for case in question.cases}
    if tests is None and not recorded <= marker.tests.keys():
        raise UserError(f"{CHECKS}/{PUBLIC_TESTS} has lost some of its tests; {fix}")
    return marker
