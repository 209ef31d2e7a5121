"""Grades a class: finds the work, marks what has changed, and writes every view of the results."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from autograder.batch.inputs import find_handins
from autograder.batch.machines import Cluster, Cores
from autograder.batch.markers import COURSE_NOTE, LazyMarker, find_marker
from autograder.batch.output import GRADES, MARKS, REPORT, STUDENTS, Output, check_apart
from autograder.files.archives import Files
from autograder.files.digests import digest, digest_engine, digest_environment
from autograder.files.tables import Table
from autograder.gradebook.book import Gradebook, find_target
from autograder.gradebook.deadline import Deadline
from autograder.gradebook.decisions import Decisions, listing
from autograder.gradebook.store import Store, open_store
from autograder.gradebook.students import Student, enrol
from autograder.lms.gradescope import results_json
from autograder.lms.rosters import Roster
from autograder.marking.marker import Marker
from autograder.model.assignment import Assignment
from autograder.model.grades import Grade, Pair
from autograder.reports.pages import Struggles, feedback_page, report_page, student_details
from autograder.reports.terminal import print_grades, progress
from autograder.sandbox.pool import GraderFailure
from autograder.source.similarity import similar_pairs


@dataclass(frozen=True)
class Job:
    marker: LazyMarker
    inputs: list[Path]
    out: Path
    jobs: int | None = None
    scheduler: str | None = None
    unconfined: bool = False
    release_hidden: bool = False
    roster: Path | None = None
    column: str | None = None
    marks: Path | None = None
    extensions: Path | None = None
    deadline: Deadline | None = None

    @property
    def tables(self) -> list[Path]:
        return [path for path in (self.roster, self.marks, self.extensions) if path]


def grade_command(options: Namespace) -> bool:
    deadline = Deadline.read(options.due, options.grace, options.late_penalty)
    marker = find_marker(options.assignment, options.out, options.course, options.seconds, options.memory_mb)
    names = "inputs out jobs scheduler unconfined release_hidden roster column marks extensions".split()
    return grade(Job(marker, deadline=deadline, **{name: getattr(options, name) for name in names}))


def grade(job: Job) -> bool:
    """Whether every submission has a result."""
    check_apart(job.out, job.inputs + job.tables)
    roster = Roster(job.roster) if job.roster else None
    enrolled = {person.id for person in roster.people} if roster else set()
    ours = [path.resolve() for path in (job.out, *job.tables, job.marker.home)]
    students = enrol(find_handins(job.inputs, ours, job.marker.slug, enrolled), roster)
    secrets = [job.marker.home, job.out, *job.inputs, *job.tables]
    machines = Cluster(job.scheduler, job.unconfined) if job.scheduler else Cores(secrets, job.jobs, job.unconfined)
    with open_store(job.out) as store, contextlib.closing(machines):
        return _Batch(job, students, roster, store).complete(machines)


class _Batch:
    def __init__(self, job: Job, students: list[Student], roster: Roster | None, store: Store) -> None:
        self.job, self.students, self.roster, self.store = job, students, roster, store
        self.output = Output(job.out, store)
        marking = digest_engine("foreign", "testing")  # and all beneath them, which no page is
        self.version = digest([job.marker.fingerprint, marking, digest_environment(), bytes([job.unconfined])])
        self.keys = {s.id: digest([self.version, s.id.encode(), *s.handin.stamp()]) for s in students if s.handin}
        """Where each submission's result is stored. A submission that the grader fails is taken out."""
        self.grades: dict[str, Grade] = {}
        self.struggles = Struggles()

    @cached_property
    def marker(self) -> Marker:
        return self.job.marker.open()

    @cached_property
    def assignment(self) -> Assignment:
        return self.store.cached("assignment", Assignment, self.version, lambda: self.marker.assignment)

    def complete(self, machines: Cores | Cluster) -> bool:
        job, students = self.job, self.students
        waiting = {s.id: s for s in students if s.handin and self.keys[s.id] not in self.store}
        if waiting:
            machines.prepare(job.marker.warm_modules)
        # Every table is read before any marking, so that a fault in one shows at once.
        tables = dict.fromkeys(filter(None, (job.marks or self.output.edited_marks(), job.extensions)))
        decisions = Decisions([*map(Table, tables)], students, self.assignment.written)
        book = Gradebook(self.assignment, decisions, job.deadline)
        target = find_target(students, self.roster, job.column, [self.assignment.title, job.marker.slug])

        if job.marker.home.is_dir():
            self.store.note(COURSE_NOTE, bytes(job.marker.home))
        if handins := [student.handin for student in waiting.values() if student.handin]:
            for handin, outcome in progress(machines.mark(self.marker, handins), len(handins)):
                if isinstance(outcome, GraderFailure):
                    del self.keys[handin.id]
                    self.grades[handin.id] = book.grade(waiting[handin.id], None, outcome)
                else:
                    self.store.add(self.keys[handin.id], outcome)
                    self._publish(book, waiting[handin.id])
        for student in students:
            if student.id not in waiting:
                self._publish(book, student)

        grades = [self.grades[student.id] for student in students]
        imports, notices = book.lms_import(target, students, grades) if target else ({}, [])
        earlier = self.store.recall("scores", dict[str, float]) or {}
        notices = [*self.assignment.notices, *book.notices(students, grades), *notices, *self._unused(earlier)]
        self._write_class(book, grades, imports, notices)
        written = [job.out / name for name in (GRADES, *imports, REPORT)]
        print_grades(grades, len(waiting), earlier, self.struggles.warnings() + notices, written)
        failed = {grade.student for grade in grades if grade.status == "error"}
        scores = {grade.student: grade.score for grade in grades if grade.score is not None}
        self.store.note("scores", {id: score for id, score in earlier.items() if id in failed} | scores)
        return not failed

    def _publish(self, book: Gradebook, student: Student) -> None:
        """Settles one student's mark, and writes their folder."""
        if not (key := self.keys.get(student.id)):
            self.grades[student.id] = book.grade(student, None)
            return
        summary = self.store.summary(key)
        self.struggles.hints.update(summary.hints)
        self.struggles.tests.update(summary.attempted)
        grade = self.grades[student.id] = book.grade(student, summary)

        folder = f"{STUDENTS}/{student.folder}"

        def files() -> dict[str, list[bytes]]:
            result = self.store.result(key)
            shown = result if self.job.release_hidden else result.for_student()
            feedback = feedback_page(self.assignment, grade, book.decisions.marked, shown)
            document = self.marker.results_json(shown) or results_json(shown)
            return {f"{folder}/results.json": [document], f"{folder}/feedback.html": [feedback]}

        stamp = digest([key, msgspec.msgpack.encode([grade, book.decisions.marked, self.job.release_hidden])])
        self.output.refresh(folder, stamp, files)

    def _unused(self, earlier: Mapping[str, float]) -> Iterator[str]:
        if gone := [id for id in earlier if id not in self.grades]:
            yield f"These were graded before but are not in these inputs; history/ has their rows: {listing(gone)}."
        edited = self.output.edited_marks()
        if edited and self.job.marks and not any(map(edited.samefile, self.job.tables)):
            yield f"{MARKS} in the output folder has been edited, but --marks is used instead."

    def _write_class(self, book: Gradebook, grades: list[Grade], imports: Files, notices: list[str]) -> None:
        store, keys = self.store, self.keys
        self.output.write_tables({GRADES: book.table(grades)} | imports)
        self.output.prepare_marks(book.blank_marks(grades), self.job.tables)
        handins = {student.id: student.handin for student in self.students if student.handin}
        groups = [handins[id].group for id in keys]
        stamp = digest([self.version, *keys.values(), ascii([groups, list(handins)]).encode()])
        # Each result is read when it is asked for, so that a class is never in memory at once.
        results = ((id, store.result(keys[id]) if id in keys else None) for id in handins)
        self.output.refresh("", stamp, lambda: {n: [file] for n, file in self.marker.class_files(results).items()})

        def code_of(id: str) -> str:
            return "\n\n".join(store.sources(keys[id]).values())

        def find_pairs() -> list[Pair]:
            prints = (store.part(key, "fingerprints") for key in keys.values())
            return similar_pairs(list(keys), groups, prints, code_of, self.assignment.given_code)

        def details(key: bytes | None) -> tuple[bytes, dict[str, str]]:
            answers = store.summary(key).answers if key and self.assignment.written else {}
            return student_details(store.result(key), store.sources(key)) if key else b"", answers

        pairs = store.cached("pairs", list[Pair], stamp, find_pairs)
        each = (details(keys.get(grade.student)) for grade in grades)
        page = report_page(self.assignment, grades, each, self.struggles, pairs, notices)
        self.output.refresh(REPORT, digest([stamp, msgspec.msgpack.encode([grades, notices])]), lambda: {REPORT: page})
