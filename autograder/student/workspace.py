"""A student's folder: the unpacked zip with their work in it."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pytest
from msgspec.structs import replace

from autograder.course import CHECKS, ENGINE, Course
from autograder.errors import UserError, suggest
from autograder.formats.archives import write_files
from autograder.formats.submissions import Brief, open_submission
from autograder.preflight import IS_STUDENT_COPY
from autograder.reports.check import Check
from autograder.results import CaseResult
from autograder.sandbox.host import Sandbox
from autograder.student.drafts import find_drafts, read_draft
from autograder.student.replay import Replay
from autograder.submission import Submission
from autograder.testing.session import PUBLIC_TESTS
from autograder.testing.suite import RECORDING, SETTINGS, Suite


@dataclass(frozen=True)
class Workspace:
    folder: Path
    suite: Suite
    sandbox: Sandbox

    @classmethod
    def find(cls, sandbox: Sandbox, file: Path | None = None, course: Path | None = None) -> "Workspace":
        if file and not file.exists():
            raise UserError(f"{file} does not exist; give your .py or .ipynb file, or no file at all.")
        if course is None and (folder := find_folder(file)):
            return cls(folder, load_suite(folder), sandbox)
        # Staff, or anyone with the package installed, can check a file that is named after its assignment.
        found = Course.find(course)
        here = file.resolve() if file else Path.cwd()
        names = [here.stem, here.parent.name, *(path.stem for path in sorted(here.glob("*.*")))]
        slug = next((name for name in names if name in found.slugs), None)
        if slug is None:
            raise UserError("There is no assignment here; run this in the folder that the student zip unpacks to.")
        return cls(here if here.is_dir() else here.parent, Suite.record(found.assignment(slug)).public(), sandbox)

    @property
    def brief(self) -> Brief:
        recording = self.suite.recording
        return Brief(recording.slug, recording.names, recording.template)

    def folder_of(self, file: Path | None) -> Path:
        return self.folder if file is None else file if file.is_dir() else file.parent

    def drafts(self, file: Path | None) -> list[Submission]:
        """The given file, or those that hold answers, the last saved first."""
        if file is None or file.is_dir():
            drafts = find_drafts(self.folder_of(file), self.suite.recording)
        elif file.suffix.lower() == ".zip":
            drafts = [open_submission(file, self.brief)]
        else:
            drafts = [read_draft(file, self.suite.recording)]
        # The check itself says why a file cannot be read.
        return [replace(draft, review="") if draft.unreadable else draft for draft in drafts]

    def work(self, file: Path | None) -> Submission:
        work, *others = self.drafts(file)
        if not others:
            return work
        names = ", ".join(other.name for other in others[:5])
        choice = f"You saved {work.name} last. To check {names}, give its name after `check`."
        return replace(work, review=f"{work.review} {choice}".strip())

    def require_questions(self, questions: Collection[str]) -> None:
        ids = [question.id for question in self.suite.recording.questions]
        for id in questions:
            if id not in ids:
                raise UserError(f"{self.suite.recording.slug} has no question '{id}'; {suggest(id, ids)}")

    def check(self, work: Submission, questions: Collection[str] = ()) -> Check:
        result = self.suite.mark(self.sandbox, replace(work, review=""), questions)
        worth = {question.id: question.points for question in self.suite.recording.questions}
        hidden_points = sum(worth[question.id] - question.points for question in result.questions)
        report = Check(result, hidden_points, warnings=[*filter(None, [work.review]), *self.restore_data()])
        if report.focus and (replay := self.replay(report.focus[1])):
            return replace(report, snippet=replay.snippet())
        return report

    def replay(self, failed: CaseResult) -> Replay | None:
        cases = (case for question in self.suite.recording.questions for case in question.cases)
        return Replay.of(next(case for case in cases if case.id == failed.id), failed)

    def restore_data(self) -> list[str]:
        """The tests carry their own copy of the data. The student's experiments need the files."""
        restored = []
        for name, content in self.suite.recording.data_files().items():
            if self.suite.folder == self.folder / CHECKS and not (self.folder / name).exists():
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


def load_suite(folder: Path, tests: dict[str, pytest.Function] | None = None) -> Suite:
    checks = folder / CHECKS
    fix = f"unpack the zip again somewhere else, and copy its {CHECKS} folder into {folder}."
    for name in (RECORDING, SETTINGS, PUBLIC_TESTS):
        if not (checks / name).exists():
            raise UserError(f"{CHECKS}/{name} is missing; {fix}")
    try:
        suite = Suite.load(checks, tests)
    except UserError as error:
        raise UserError(f"{str(error).rpartition('; ')[0]}; {fix}") from None
    recorded = {case.id for question in suite.recording.questions for case in question.cases}
    if tests is None and not recorded <= suite.tests.keys():
        raise UserError(f"{CHECKS}/{PUBLIC_TESTS} has lost some of its tests; {fix}")
    return suite
