"""Writes every view of the grades, from what the folder holds. `grade` ends with it, and `mark` does it as it goes."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from autograder.batch import handback
from autograder.batch.output import FEEDBACK_ZIPS, GRADES, REPORT, STUDENTS, Output, own_tables
from autograder.files.archives import write_file
from autograder.files.digests import digest
from autograder.files.tables import read_tables, with_rows
from autograder.gradebook.book import Gradebook
from autograder.gradebook.journal import open_journal
from autograder.gradebook.lms_import import LmsImport
from autograder.gradebook.marks_tables import MarksTables
from autograder.gradebook.sheets import blank_marks, grades_table
from autograder.gradebook.store import Store, lock, open_store
from autograder.gradebook.students import Student
from autograder.gradebook.writings import Writings
from autograder.lms.systems import SYSTEMS
from autograder.model.errors import listing
from autograder.model.grades import Grade
from autograder.model.likeness import Likeness
from autograder.model.results import Result
from autograder.reports.feedback import Feedback
from autograder.reports.report import Details, Struggles, report_page

LIKENESS_NOTE = "likeness"


class Publisher:
    """It needs the folder's lock."""

    def __init__(self, book: Gradebook, store: Store, out: Path) -> None:
        """Reads every table, so that a fault in one shows before any marking."""
        self.book, self.store, self.output = book, store, Output(out, store)
        self.grades: dict[Student, Grade] = {}
        self.struggles = Struggles()
        self.written: list[str] = []
        """The files to tell the grader of."""
        self._graded: dict[Student, str] = {}
        self.typed = self._read_tables()
        self.lms_import = LmsImport.of(book)

    def _read_tables(self) -> MarksTables:
        book, options = self.book, self.book.options
        typed = MarksTables(book.students, book.written, book.assignment.questions)
        # Excel deletes a file for a moment when it saves it.
        saving = [path for path in own_tables(self.output.folder) if not path.exists() and book.tables.copy_of(path)]
        marks = [*(options.marks or []), *self.output.edited_marks(), *saving]
        tables = {path.resolve(): (path, True) for path in options.extensions or []}
        tables |= {path.resolve(): (path, False) for path in marks}
        for path, is_extensions in tables.values():
            for table in read_tables(path, book.tables.read(path)):
                typed.read(table, is_extensions)
        return typed

    def settle(self, student: Student) -> None:
        key = self.book.key(student)
        summary = self.store.summary(key) if key else None
        if summary and student not in self.grades:
            self.struggles.hints.update(summary.hints)
            self.struggles.tests.update(summary.attempted)
            self._graded[student] = summary.file
        self.grades[student] = self.book.grade(student, summary)

    def write_feedback(self, student: Student) -> None:
        grade, name = self.grades[student], f"{STUDENTS}/{student.folder}/feedback.html"
        if grade.autograded is not None or (grade.override is not None and grade.status != "error"):
            self.output.refresh(
                name, self._stamp(student, grade), lambda: {name: [self._feedback(student, grade).page()]}
            )

    def write_tables(self, in_passing: bool = False) -> list[str]:
        """Once every student is settled. Returns what the grader should know."""
        book, grades = self.book, self.in_order()
        book.journal.add({entry.subject: entry for entry in book.releases}.values())
        book.releases.clear()
        imports, notices = self.lms_import.write(grades) if self.lms_import else ({}, [])
        self.output.write_tables({GRADES: grades_table(book, grades)} | imports, in_passing)
        self.written += [GRADES, *imports]
        return [*book.assignment.notices, *self.typed.notices, *book.notices(grades), *notices]

    def prepare_marks(self) -> list[str]:
        """Gives each student a row. An edited table only gets rows at its end."""
        self.output.prepare_marks(blank_marks(self.book))
        notices = []
        for path in self.output.edited_marks():
            tables = [listed for table, listed in self.typed.listed.items() if table.path == path]
            if not (tables and (new := [s for s in self.book.students if not any(s in listed for listed in tables)])):
                continue
            rows = [{"student": student.id, "name": student.name} for student in new]
            ids = listing([student.id for student in new])
            with contextlib.suppress(PermissionError):  # Excel has it open
                if content := with_rows(path, path.read_bytes(), rows):
                    write_file(path, [content])
                    self.book.tables.read(path)  # which keeps its copy
                    notices.append(f"{path.name} has new rows for {ids}.")
                    continue
            notices.append(f"{path.name} has no rows for {ids}; add them if you need them.")
        return notices

    def write_handback(self) -> list[str]:
        students, notices, names = self.book.students, [], []
        for system in SYSTEMS.values():
            if system.takes_files:
                parcels, more = handback.address(system, students, self.in_order(), lambda s: self._graded[s])
                notices += more
                if parcels:
                    names.append(system.feedback_file)
                    self._write_zip(system.feedback_file, parcels)
        for name in FEEDBACK_ZIPS:
            if name not in names:
                (self.output.folder / name).unlink(missing_ok=True)
        self.written += names
        return notices

    def _write_zip(self, name: str, parcels: dict[str, handback.Parcel]) -> None:
        def files() -> Iterator[tuple[str, bytes]]:
            for path, (student, grade, is_shared) in parcels.items():
                feedback = self._feedback(student, grade)
                own = self.output.folder / STUDENTS / student.folder / "feedback.html"
                yield path, handback.in_form(path, feedback.page if is_shared else own.read_bytes, feedback.text)

        stamp = digest(path.encode() + self._stamp(parcel.student, parcel.grade) for path, parcel in parcels.items())
        self.output.refresh(name, stamp, lambda: {name: handback.zip_pieces(files())})

    def write_report(self, notices: list[str]) -> None:
        book, store, grades = self.book, self.store, self.in_order()
        likeness = store.recall(LIKENESS_NOTE, Likeness) or Likeness()
        writings = Writings(book.cohort, store)

        def details(student: Student) -> Details | None:
            if not (key := book.key(student)):
                return None
            return Details(store.result(key), store.sources(key), writings.of(key))

        each = map(details, book.students)  # so that a class is never in memory at once
        page = report_page(
            book.counted, book.cohort.brief, grades, each, store.picture, self.struggles, likeness, notices
        )
        facts = [grades, notices, likeness, book.written, book.cohort.version, [*map(book.key, book.students)]]
        self.output.refresh(REPORT, digest([msgspec.msgpack.encode(facts)]), lambda: {REPORT: page})
        self.written.append(REPORT)

    def note_scores(self) -> dict[str, float | str]:
        """Gives the last ones, so that `grade` can tell whose have moved. A failed regrade keeps its old one."""
        earlier, grades = self.store.recall("scores", dict[str, float | str]) or {}, self.in_order()
        failed = {grade.student for grade in grades if grade.status == "error"}
        scores = {grade.student: grade.outcome for grade in grades if grade.outcome is not None}
        self.store.note("scores", {id: score for id, score in earlier.items() if id in failed} | scores)
        return earlier

    def in_order(self) -> list[Grade]:
        return [self.grades[student] for student in self.book.students]

    def shown_result(self, key: bytes) -> Result:
        result = self.store.result(key)
        return result if self.book.cohort.release_hidden else result.for_student()

    def _feedback(self, student: Student, grade: Grade) -> Feedback:
        key = self.book.key(student)
        if self.book.decision(student).value("suspect") in grade.review:  # the words may be for somebody else
            grade = replace(grade, comment="", remarks={})
        return Feedback(self.book.counted, grade, self.shown_result(key) if key else None)

    def _stamp(self, student: Student, grade: Grade) -> bytes:
        facts = [grade, self.book.written, self.book.cohort.release_hidden, self.book.assignment.title]
        return digest([self.book.key(student), msgspec.msgpack.encode(facts)])


def republish(out: Path) -> None:
    """Brings the files up to date with the journal and the tables. It waits for any `grade` that is running."""
    with lock(out, "publishing"), open_store(out) as store, open_journal(out) as journal:
        book = Gradebook.recall(journal, store, out)
        publisher = Publisher(book, store, out)
        publisher.typed.mirror(journal, lambda student: student.work_digest)
        for student in book.students:
            publisher.settle(student)
        notices = publisher.write_tables(in_passing=True)
        publisher.note_scores()
        for student in book.students:
            publisher.write_feedback(student)
        notices += publisher.write_handback()
        if not journal.refresh():  # or another round is due, and the report is the slowest part
            publisher.write_report(notices)
