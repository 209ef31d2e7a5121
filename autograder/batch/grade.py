"""Grades a class: finds the work, marks what has changed, and writes every view of the results."""

import contextlib
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path

import msgspec

from autograder.batch.copying import earlier_work, note_likeness
from autograder.batch.inputs import find_handins
from autograder.batch.lazy_marker import LazyMarker
from autograder.batch.machines import Cluster, Cores
from autograder.batch.markers import COURSE_NOTE, find_marker
from autograder.batch.output import STUDENTS, check_apart
from autograder.batch.publishing import Publisher
from autograder.batch.resuming import (
    announce_written,
    carry_trails,
    check_same_assignment,
    judged_work,
    retire_deleted_marks,
    sample_of,
    survey_otter,
)
from autograder.files.digests import digest, digest_engine, digest_environment
from autograder.files.handins import Handin
from autograder.files.text import printable
from autograder.gradebook.book import Gradebook
from autograder.gradebook.cohort import Cohort, Delivery
from autograder.gradebook.journal import JOURNAL, Journal, JournalEntry, Subject, open_journal
from autograder.gradebook.options import Options, TableCopies
from autograder.gradebook.store import Store, lock, open_store
from autograder.gradebook.students import Student
from autograder.gradebook.writings import Writings
from autograder.lms.gradescope import results_json
from autograder.lms.systems import read_roster
from autograder.marking.marker import Marker
from autograder.model.assignment import Assignment
from autograder.model.errors import UserError, listing, suggest
from autograder.model.submission import Submission
from autograder.model.writing import Brief
from autograder.reports.terminal import print_grades, progress
from autograder.sandbox.pool import GraderFailure
from autograder.source.answers import writing_digest


@dataclass(frozen=True)
class Job:
    marker: LazyMarker
    inputs: list[Path]
    out: Path
    jobs: int | None = None
    scheduler: str | None = None
    unconfined: bool = False
    release_hidden: bool = False
    options: Options = Options()
    forget: Collection[str] = ()
    written: Collection[tuple[str, float]] = ()
    """The points of written questions, where they are not the assignment's own."""


def grade_command(given: Namespace) -> bool:
    options = Options(**{option.name: getattr(given, option.name) for option in fields(Options)})
    names = "inputs out jobs scheduler unconfined release_hidden forget written".split()
    with tempfile.TemporaryDirectory(prefix="autograder-") as scratch:
        marker = find_marker(given, _installs(options, given.out, given.forget), Path(scratch))
        return grade(Job(marker, options=options, **{name: getattr(given, name) for name in names}))


def _installs(options: Options, out: Path, forget: Collection[str]) -> bool:
    """This one option is needed before the marker is."""
    if (out / JOURNAL).exists():
        with open_journal(out) as journal:
            options, _ = options.over(Options.recall(journal, out), forget)
    return bool(options.install)


def grade(job: Job) -> bool:
    """Whether every submission has a result."""
    check_apart(job.out, job.inputs + job.options.tables)
    with _folder(job.out), open_store(job.out) as store, open_journal(job.out) as journal:
        return _Batch(job, store, journal).complete()


@contextlib.contextmanager
def _folder(out: Path) -> Iterator[None]:
    """Takes the locks. A new folder in which there is nothing to resume does not stay."""
    made = next((folder for folder in reversed((out / STUDENTS).parents) if not folder.exists()), None)
    with lock(out, "grading", f"Another run is writing to {out}; wait for it, or choose another --out."):
        try:
            with lock(out, "publishing"):
                yield
        except BaseException:
            if made and not (out / STUDENTS).exists():
                shutil.rmtree(made, ignore_errors=True)
            raise


class _Batch:
    def __init__(self, job: Job, store: Store, journal: Journal) -> None:
        self.job, self.store, self.journal = job, store, journal
        self.before = Cohort.recall(journal)
        self.options, self.notices = job.options.over(Options.recall(journal, job.out), job.forget)
        options, known = self.options, [d.receipt for d in self.before.deliveries.values()] if self.before else []
        roster = options.roster and read_roster(options.roster, TableCopies(journal, job.out).read(options.roster))
        enrolled = {person.id for person in roster.people} if roster else set()
        ours = [path.resolve() for path in (job.out, *options.tables, job.marker.home)]
        self.earlier_work = earlier_work(options.against or [], ours, job.marker.slug, job.marker.tree)
        ours += [path.resolve() for path in options.against or []]
        found = find_handins(job.inputs, ours, job.marker.slug, enrolled, known, job.marker.modules, job.marker.tree)
        self.handins = {handin.id: handin for handin in found}
        self.secrets = [*job.inputs, *filter(Path.exists, ours)]
        marking = digest_engine("foreign", "testing")  # and all beneath them, which no page is
        self.version = digest([job.marker.fingerprint, marking, digest_environment(), bytes([job.unconfined])])

    @cached_property
    def marker(self) -> Marker:
        return self.job.marker.open()

    def key(self, handin: Handin) -> bytes:
        return digest([self.version, handin.id.encode(), handin.layout.encode()])

    def complete(self) -> bool:
        job, store = self.job, self.store
        waiting = [handin for handin in self.handins.values() if self.key(handin) not in store]
        scheduler, unconfined = job.scheduler, job.unconfined
        machines = (
            Cluster(scheduler, unconfined)
            if scheduler
            else Cores(self.secrets, job.jobs, unconfined, job.marker.python)
        )
        with contextlib.closing(machines):
            if waiting:
                machines.prepare(len(waiting), job.marker.warm_modules, job.marker.likely_imports)
                if not scheduler:  # a node has packages of its own
                    self.marker.check_needs(self._sample())
            publisher = self._prepare()
            book = publisher.book
            owners: dict[str | None, list[Student]] = {}
            for student in book.students:
                owners.setdefault(student.work.id if student.work else None, []).append(student)
            writings = Writings(book.cohort, store)
            for handin, outcome in progress(machines.mark(self.marker, waiting), len(waiting)) if waiting else ():
                if isinstance(outcome, GraderFailure):
                    book.cohort.deliveries[handin.id].failure = printable(outcome)
                else:
                    store.add(self.key(handin), outcome)
                for student in owners.pop(handin.id, []):
                    self._publish(publisher, writings, student)
        for student in (student for students in owners.values() for student in students):
            self._publish(publisher, writings, student)
        book.cohort.save(self.journal)
        return self._finish(publisher, len(waiting))

    def _sample(self) -> Iterator[Submission]:
        for handin in sample_of(list(self.handins.values())):
            with contextlib.suppress(OSError):  # its own row will say so
                yield self.marker.read(handin.read)

    def _prepare(self) -> Publisher:
        """Settles who is in the class and what staff have typed. A fault in either shows before any marking."""
        job, journal = self.job, self.journal
        book = Gradebook(self._cohort(), self.options, journal, job.out)
        self._set_points(book.assignment)
        self.notices += retire_deleted_marks(book, job.out)
        publisher = Publisher(book, self.store, job.out)
        self.options.save(journal, job.out)
        publisher.typed.mirror(journal, partial(judged_work, self.before))
        carry_trails(self.before, book)
        if not book.cohort.brief.tool:
            self.store.note(COURSE_NOTE, bytes(job.marker.home))
        return publisher

    def _set_points(self, assignment: Assignment) -> None:
        """They are in the journal and not among the options, since a marker can set them too."""
        job, journal = self.job, self.journal
        wanted: dict[str, float | None] = {id: None for id in assignment.written if {"written", "all"} & {*job.forget}}
        for id, points in job.written:
            if id not in assignment.written:
                raise UserError(f"There is no written question '{id}'", suggest(id, assignment.written))
            wanted[id] = points
        entries = (
            JournalEntry(Subject("points", question=id), value, author="--written") for id, value in wanted.items()
        )
        journal.add(entry for entry in entries if journal.value(entry.subject) != entry.value)

    def _cohort(self) -> Cohort:
        job, store, tests = self.job, self.store, self.job.marker.fingerprint
        assignment = store.recall("assignment", Assignment, self.version) or self.marker.assignment
        self.before = before = check_same_assignment(self.before, assignment, self.journal, job.out)
        store.note("assignment", assignment, self.version)
        brief = store.cached("brief", Brief, self.version + job.marker.rubric, lambda: job.marker.brief(self.marker))
        cohort = Cohort(assignment, brief, version=self.version, tests=tests, release_hidden=job.release_hidden)
        if brief.tool == "otter":
            survey_otter(cohort, before, list(self.handins.values()))
        if brief.tool and not self.options.skip_written:
            self.notices += announce_written(cohort.assignment, before)
        absent = {id: found for id, found in before.deliveries.items() if id not in self.handins} if before else {}
        if not {"absent", "all"} & {*job.forget}:
            cohort.deliveries = {id: found for id, found in absent.items() if found.failure or found.key in store}
        for id, handin in self.handins.items():
            cohort.deliveries[id] = Delivery(handin.receipt(), self.key(handin), tests, assignment.questions)
        return cohort

    def _publish(self, publisher: Publisher, writings: Writings, student: Student) -> None:
        """Settles one student's mark, and writes their folder."""
        delivery, trail = publisher.book.delivery(student), publisher.book.trail(student)
        if delivery and not delivery.failure:
            key, name = delivery.key, f"{STUDENTS}/{student.folder}/results.json"
            if digests := {id: writing_digest(writing) for id, writing in writings.of(key).items()}:
                trail.answers = trail.answers | {trail.work: digests}

            def files() -> dict[str, list[bytes]]:
                shown = publisher.shown_result(key)
                is_own = self.job.marker.has_own_files and delivery.tests == self.job.marker.fingerprint
                own = self.marker.results_json(shown) if is_own else None
                return {name: [own or results_json(shown)]}

            publisher.output.refresh(name, key + bytes([self.job.release_hidden]), files)
        publisher.settle(student)
        publisher.write_feedback(student)

    def _finish(self, publisher: Publisher, marked: int) -> bool:
        book, store = publisher.book, self.store
        if self.journal.refresh():  # somebody has been marking meanwhile
            for student in book.students:
                publisher.settle(student)
                publisher.write_feedback(student)
        notices = publisher.write_tables() + publisher.write_handback()
        self.notices += publisher.prepare_marks()
        fitting = {id: d for id, d in sorted(book.cohort.deliveries.items()) if d.points == book.assignment.questions}
        keys = {id: None if found.failure else found.key for id, found in fitting.items()}
        # Each result is read when it is asked for, so that a class is never in memory at once.
        results = ((id, store.result(key) if key else None) for id, key in keys.items())
        stamp = digest([self.version, msgspec.msgpack.encode(keys)])

        def class_files() -> dict[str, list[bytes]]:
            files = self.marker.class_files(results) if self.job.marker.has_own_files else {}
            return {name: [content] for name, content in files.items()}

        publisher.output.refresh("", stamp, class_files)
        self.notices += note_likeness(book, store, self.earlier_work)
        publisher.write_report(notices)

        grades, earlier = publisher.in_order(), publisher.note_scores()
        if kept := [s.id for s in book.students if s.work and s.work.id not in self.handins]:
            self.notices.append(
                f"These are not in these inputs, and keep their rows until --forget absent: {listing(kept)}."
            )
        if gone := sorted(earlier.keys() - {grade.student for grade in grades}):
            self.notices.append(
                f"These were graded before and are now left out; history/ has their rows: {listing(gone)}."
            )
        if self.job.release_hidden:
            self.notices.append("The feedback shows the hidden tests.")
        notices = [*self.notices, *publisher.struggles.warnings(), *notices]
        files = [self.job.out / name for name in publisher.written]
        print_grades(grades, marked, len(self.handins) - marked, earlier, notices, files)
        return not any(book.cohort.deliveries[id].failure for id in self.handins)
