"""Grades a class: finds the work, marks what has changed, and writes every view of the results."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from autograder.batch import console, home_course
from autograder.batch.digests import digest, digest_engine
from autograder.batch.exam import Exam, ExamSource
from autograder.batch.gradebook import Gradebook, find_target
from autograder.batch.inputs import find_handins
from autograder.batch.marking import LocalMarkers, Markers
from autograder.batch.output import GRADES, MARKS, REPORT, STUDENTS, Output, check_apart
from autograder.batch.policy import Deadline, Decisions, listing
from autograder.batch.similarity import similar_pairs
from autograder.batch.store import Store, open_store
from autograder.batch.students import Student, enrol
from autograder.formats.archives import Files, write_file
from autograder.formats.rosters import Roster
from autograder.formats.tables import Table
from autograder.reports.grades import Grade, Outline, Pair
from autograder.reports.overview import Tally, report_page
from autograder.reports.pages import feedback_page
from autograder.results import Result
from autograder.sandbox.pool import GraderFailure


@dataclass(frozen=True)
class Job:
    source: ExamSource
    slug: str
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
    course: Path | None = None
    """The root of the course, which the folder remembers."""

    @property
    def tables(self) -> list[Path]:
        return [path for path in (self.roster, self.marks, self.extensions) if path]


def grade(job: Job) -> bool:
    """Whether every submission has a result."""
    check_apart(job.out, job.inputs + job.tables)
    roster = Roster(job.roster) if job.roster else None
    enrolled = {person.id for person in roster.people} if roster else set()
    ours = [path.resolve() for path in (job.out, *job.tables, *job.source.secrets)]
    students = enrol(find_handins(job.inputs, ours, job.slug, enrolled), roster)
    with open_store(job.out) as store, contextlib.closing(_markers(job)) as markers:
        return _Run(job, students, roster, store).complete(markers)


def _markers(job: Job) -> Markers:
    if job.scheduler:
        from autograder.batch.cluster import ClusterMarkers

        return ClusterMarkers(job.scheduler, job.unconfined)
    return LocalMarkers([*job.source.secrets, job.out, *job.inputs, *job.tables], job.jobs, job.unconfined)


class _Run:
    def __init__(self, job: Job, students: list[Student], roster: Roster | None, store: Store) -> None:
        self.job, self.students, self.roster, self.store = job, students, roster, store
        self.output = Output(job.out, store)
        self.version = digest([job.source.fingerprint(), digest_engine(), bytes([job.unconfined])])
        self.keys = {s.id: digest([self.version, s.id.encode(), *s.handin.stamp()]) for s in students if s.handin}
        """Where each submission's result is stored. A submission that the grader fails is taken out."""
        self.grades: dict[str, Grade] = {}
        self.tally = Tally()

    @cached_property
    def exam(self) -> Exam:
        return self.job.source.open()

    @cached_property
    def outline(self) -> Outline:
        def describe() -> Outline:
            return Outline(*(getattr(self.exam, name) for name in Outline.__struct_fields__))

        return self.store.cached("outline", Outline, self.version, describe)

    def complete(self, markers: Markers) -> bool:
        job, students = self.job, self.students
        waiting = {s.id: s for s in students if s.handin and self.keys[s.id] not in self.store}
        if waiting:
            markers.prepare(job.source.warm_modules)
        # Every table is read before any marking, so that a fault in one shows at once.
        tables = dict.fromkeys(filter(None, (job.marks or self.output.edited_marks(), job.extensions)))
        book = Gradebook(self.outline, Decisions([*map(Table, tables)], students, self.outline.written), job.deadline)
        target = find_target(students, self.roster, job.column, [self.outline.title, job.slug])

        if job.course:
            self.store.note(home_course.NOTE, bytes(job.course))
        if handins := [student.handin for student in waiting.values() if student.handin]:
            for handin, outcome in console.progress(markers.mark(self.exam, handins), len(handins)):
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
        notices = [*self.outline.notices, *book.notices(students, grades), *notices, *self._unused(earlier)]
        self._write_class(book, grades, imports, notices)
        written = [job.out / name for name in (GRADES, *imports, REPORT)]
        console.summarise(grades, len(waiting), earlier, self.tally.warnings() + notices, written)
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
        self.tally.hints.update(summary.hints)
        self.tally.tests.update(summary.attempted)
        grade = self.grades[student.id] = book.grade(student, summary)

        def files() -> Files:
            result = self.store.result(key)
            shown = result if self.job.release_hidden else result.for_student()
            feedback = feedback_page(self.outline, grade, book.decisions.marked, shown)
            return {"results.json": self.exam.results_json(shown), "feedback.html": feedback}

        stamp = digest([key, msgspec.msgpack.encode([grade, book.decisions.marked, self.job.release_hidden])])
        self.output.refresh(f"{STUDENTS}/{student.folder}", stamp, files)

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
        results = _Results(store, {id: keys.get(id) for id in handins})
        self.output.refresh("", stamp, lambda: self.exam.class_files(results))

        def find_pairs() -> list[Pair]:
            prints = (store.part(key, "fingerprints") for key in keys.values())
            return similar_pairs(list(keys), groups, prints, lambda id: store.code(keys[id]), self.outline.template)

        def details(key: bytes | None) -> tuple[bytes, dict[str, str]]:
            answers = store.summary(key).answers if key and self.outline.written else {}
            return store.part(key, "page") if key else b"", answers

        pairs = store.cached("pairs", list[Pair], stamp, find_pairs)
        each = (details(keys.get(grade.student)) for grade in grades)
        write_file(self.job.out / REPORT, report_page(self.outline, grades, each, self.tally, pairs, notices))


class _Results(Mapping[str, Result | None]):
    """Reads each result when it is asked for, so that a class is never in memory at once."""

    def __init__(self, store: Store, keys: dict[str, bytes | None]) -> None:
        self._store, self._keys = store, keys

    def __getitem__(self, student: str) -> Result | None:
        return self._store.result(key) if (key := self._keys[student]) else None

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
