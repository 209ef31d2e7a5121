"""Marks an author's own code as a student's would be marked, and words what is wrong with the marks."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from autograder.files.archives import Files
from autograder.files.course import SOLUTION, Master
from autograder.marking.course_marker import CourseMarker
from autograder.marking.recording import Question
from autograder.marking.reference import subject_of
from autograder.model.errors import UserError
from autograder.model.results import CaseResult, QuestionResult, Result, number
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, cores, run_jobs
from autograder.source.choosing import choose
from autograder.source.starter import Starter

T = TypeVar("T")

MARKED_DOWN = "right work marked down"
MISSED = "mistake missed"


class Finding(NamedTuple):
    kind: str
    text: str
    seed: str = ""
    """Empty for the course's own."""

    def __str__(self) -> str:
        under = f" under seed {self.seed}" if self.seed else ""
        return f"{self.kind}{under}: {self.text}"


@dataclass
class Report:
    summary: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def __str__(self) -> str:
        count = len(self.findings)
        verdict = {0: "ok", 1: "1 finding"}.get(count, f"{count} findings")
        findings = [str(finding).replace("\n", "\n    ") for finding in self.findings]
        return "\n  ".join([verdict, *self.summary, *findings])


@dataclass(frozen=True)
class Bench:
    master: Master
    marker: CourseMarker

    @property
    def questions(self) -> list[Question]:
        return self.marker.recording.questions

    def with_cases(self, ids: Collection[str]) -> "Bench":
        """Runs these cases alone. The others count for nothing, so no question waits for them."""
        return replace(self, marker=replace(self.marker, tests={id: self.marker.tests[id] for id in ids}))

    def names_in(self, question: Question) -> set[str]:
        """The student's functions and classes that a question uses."""
        names = self.marker.recording.names
        return {*question.names, subject_of(question, names)}.intersection(names)

    def submission(self, changed: dict[str, str] | None = None) -> Files:
        """The reference as a student's files, the main one first, with any that are `changed` in their place."""
        sources = self.master.sources | (changed or {})
        names = self.marker.recording.names
        homes = Starter(self.master.sources, names, {}).homes if self.master.settings.modules else {}
        imports = "".join(f"\nfrom {file.removesuffix('.py')} import {name}" for name, file in homes.items())
        return {name: (source + imports * (name == SOLUTION)).encode() for name, source in sources.items()}

    def mark(self, sandbox: Sandbox, files: Files, only: Collection[str] = ()) -> Result:
        """Grades the first of the files."""
        return self.marker.mark(sandbox, choose(files, self.marker.assignment, next(iter(files))), only)

    def run(self, jobs: Sequence[Callable[[Sandbox], T]]) -> list[T]:
        """On every core. The outcomes come in the jobs' order."""
        outcomes: dict[int, T] = {}
        for n, outcome in run_jobs(lambda sandbox, n: jobs[n](sandbox), range(len(jobs)), self.sandbox, cores()):
            if isinstance(outcome, GraderFailure):
                raise UserError(f"Marking stopped ({outcome}); correct that and run again.")
            outcomes[n] = outcome
        return [outcomes[n] for n in range(len(jobs))]

    def sandbox(self) -> Sandbox:
        return Sandbox([self.master.course.root])


def cause(question: QuestionResult) -> CaseResult | None:
    """The first test that failed on its own account, and not because another did."""
    return next((case for case in question.cases if case.failure and case.failure.kind != "skipped"), None)


def marked_down(who: str, questions: Collection[QuestionResult]) -> list[Finding]:
    """For questions that must earn everything, with no doubt attached."""
    findings = []
    for question in questions:
        if case := cause(question):
            findings.append(Finding(MARKED_DOWN, f"{who} fails {case.id} of {question.id}.\n{case.feedback()}"))
        elif question.passed and question.score != question.points:
            findings.append(Finding(MARKED_DOWN, f"{who} earns {earned(question)}."))
    return findings + undetermined(who, questions)


def undetermined(who: str, questions: Collection[QuestionResult]) -> list[Finding]:
    doubted = [case for question in questions for case in question.cases if case.review]
    return [Finding("undetermined", f"{who} needs review in {case.id}.\n{case.review}") for case in doubted]


def earned(question: QuestionResult) -> str:
    return f"{number(question.score)} of {number(question.points)} points in {question.id}"
