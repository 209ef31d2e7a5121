"""Reads the tables that staff type in, and mirrors them in the journal."""

import math
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, NamedTuple

import msgspec

from autograder.files.tables import Row, Table, heading, read_number
from autograder.files.text import printable
from autograder.files.times import read_duration, read_time
from autograder.gradebook.index import caseless
from autograder.gradebook.journal import TYPED, Journal, JournalEntry, Subject
from autograder.gradebook.students import Directory, Student
from autograder.lms.rosters import Person, person_in
from autograder.model.errors import UserError, listing
from autograder.model.grades import EXCUSED

_ABOUT = ("name", "fullname", "studentname", "firstname", "lastname", "marker", "reviewer")
_FOR_STUDENTS = ("comment", "typed_comment")
_NOT_IN_EXTENSIONS = (*_FOR_STUDENTS, "submitted", "reviewed")
"""In such a sheet these are about the request: the student's excuse, staff's notes, and when a form was sent."""
_YES = re.compile(r"(?i)(y|yes|ok|true|x|1|done|approved|granted|accepted|✓|✔)(?!\w)")
_NO = re.compile(r"(?i)(n|no|not|false|0|-)(?!\w)")
_APPROVAL = ("approved", "approval", "granted", "decision")


class _Column(NamedTuple):
    kind: str
    read: Callable[[str, Table], Any]
    question: str = ""


class _Typed(NamedTuple):
    value: Any
    author: str
    row: Row


def _within(most: float, text: str) -> float:
    if not 0 <= (points := read_number(text)) <= most:
        raise ValueError("is negative; correct it" if points < 0 else f"is above the question's {most:g}; correct it")
    return points


def _override(text: str, _: Table) -> float | str:
    return EXCUSED if text.upper() in (EXCUSED, "EXCUSED") else _within(math.inf, text)


def _extension(text: str, table: Table) -> object:
    if re.fullmatch(r"\+?[\d.,]{1,6} *[A-Za-z]*", text):
        return read_duration(text)
    return read_time(text, last_moment=True, day_first=table.day_first)


def _text(text: str, _: Table) -> str:
    return printable(text.replace("\r\n", "\n"))


def _reviewed(text: str, table: Table) -> str | None:
    if not (_YES.match(text) or _NO.match(text)):
        raise ValueError("is neither yes nor no; start with one of those, or leave the cell empty")
    return _text(text, table) if _YES.match(text) else None


_COLUMNS = {
    "manual": _Column("manual", lambda text, _: read_number(text)),
    "override": _Column("override", _override),
    "comment": _Column("comment", _text),
    "extension": _Column("extension", _extension),
    "due": _Column("extension", _extension),
    "duedate": _Column("extension", _extension),
    "days": _Column("extension", lambda text, _: read_duration(f"{text}d")),
    "hours": _Column("extension", lambda text, _: read_duration(f"{text}h")),
    "submitted": _Column("submitted", lambda text, table: read_time(text, day_first=table.day_first)),
    "reviewed": _Column("reviewed", _reviewed),
}


class MarksTables:
    def __init__(self, students: list[Student], written: Mapping[str, float], autograded: Mapping[str, float]) -> None:
        """A written question whose points are not known has 0."""
        self.students, self.notices = students, list[str]()
        self.values: dict[Subject, _Typed] = {}
        self.listed: dict[Table, set[Student]] = {}
        self._columns = {f"{heading(id)}comment": _Column("typed_comment", _text, id) for id in (*autograded, *written)}
        self._columns |= _COLUMNS
        for id, most in written.items():
            self._columns[heading(id)] = _Column("typed_mark", _reader_up_to(most or math.inf), id)
        self._groups: dict[str, list[Student]] = {}
        for student in students:
            self._groups.setdefault(caseless(student.group), []).append(student)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(self.students)

    def read(self, table: Table, is_extensions: bool = False) -> None:
        usable = {n: how for n, how in self._columns.items() if not (is_extensions and how.kind in _NOT_IN_EXTENSIONS)}
        columns = {column: how for name, how in usable.items() if (column := table.column(name)) is not None}
        approval = table.column(*_APPROVAL) if is_extensions else None
        self._check_header(table, set(columns), usable, approval)
        listed, strangers = self.listed.setdefault(table, set()), []
        for row in table.rows if approval is None else self._approved(table, approval):
            filled = {column: how for column, how in columns.items() if row.cells[column]}
            values = [(how, row.read(column, partial(_call, how, table))) for column, how in filled.items()]
            person = person_in(row)
            if values and not person:
                raise row.refuse("there is no id; add the student's, or remove the row")
            students = self._students(row, person, must_tell=bool(values)) if person else []
            listed.update(students)
            if values and person and not students:
                strangers.append(person.id)
            for student in students if values else ():
                for how, value in values:
                    self._set(Subject(how.kind, student.id, how.question), value, row)
                if person and len(students) == 1 and (other := self._someone_else(student, person)):
                    doubt = f"A row of {table.path.name} has this student's id, but seems to be for {other.id}."
                    self._set(Subject("suspect", student.id), printable(doubt), row)
        if strangers:
            self.notices.append(f"These rows of {table.path.name} match no student: {listing(strangers)}.")

    def _approved(self, table: Table, column: int) -> list[Row]:
        """A form holds requests, and not all of them are granted."""
        if others := [str(row.number) for row in table.rows if not _YES.match(row.cells[column])]:
            name, header = table.path.name, table.header[column]
            self.notices.append(f"These rows of {name} are not used, since '{header}' is not yes: {listing(others)}.")
        return [row for row in table.rows if _YES.match(row.cells[column])]

    def mirror(self, journal: Journal, judged: Callable[[Student], str]) -> None:
        """Enters what is new, changed or gone. `judged` gives the work that staff had before them."""
        wanted: dict[str, dict[Subject, _Typed]] = {}
        for subject, typed in self.values.items():
            kind = "due" if subject.kind == "extension" and isinstance(typed.value, datetime) else subject.kind
            wanted.setdefault(subject.student, {})[subject._replace(kind=kind)] = typed
        entries = []
        for student in self.students:
            own = wanted.get(student.id, {})
            for subject, typed in own.items():
                if msgspec.json.encode(journal.value(subject)) != msgspec.json.encode(typed.value):
                    entries.append(JournalEntry(subject, typed.value, judged(student), typed.author))
            for entry in journal.about(student.id):
                if entry.subject.kind in TYPED and entry.subject not in own and entry.value is not None:
                    entries.append(JournalEntry(entry.subject, None, author=entry.author))
        journal.add(entries)

    def _set(self, subject: Subject, value: Any, row: Row) -> None:
        if value is None:
            return
        name, marker = row.table.path.name, row.get("marker")
        typed = _Typed(value, printable(f"{marker} ({name})" if marker else name), row)
        earlier = self.values.setdefault(subject, typed)
        if earlier.value == value:
            return
        if subject.kind not in (*_FOR_STUDENTS, "reviewed", "suspect"):
            other = f"{earlier.row.table.path}, row {earlier.row.number}"
            what = subject.question or subject.kind
            raise row.refuse(f"{subject.student} already has another {what} value in {other}; keep only one")
        if f"\n{value}\n" not in f"\n{earlier.value}\n":  # each marker's words are kept
            self.values[subject] = earlier._replace(value=f"{earlier.value}\n{value}")

    def _students(self, row: Row, person: Person, must_tell: bool) -> list[Student]:
        """One student, or all the members of a group."""
        directory = self._directory
        found = directory.at_most_one(person, row) if must_tell else directory.find(person.id, *person.aliases)
        return found or self._groups.get(caseless(person.id), [])

    def _someone_else(self, student: Student, person: Person) -> Student | None:
        """Whom the row's name or another of its ids points to, as when a column was sorted alone."""
        readings = [self._directory.called(person.name)] if person.name != student.name else []
        readings += [self._directory.find(id) for id in person.aliases if id not in student.ids]
        return next((found[0] for found in readings if found and student not in found), None)

    def _check_header(self, table: Table, used: set[int], usable: Mapping[str, _Column], approval: int | None) -> None:
        known = {*used, *table.ids, approval}
        others = [
            text for n, text in enumerate(table.header) if text and n not in known and heading(text) not in _ABOUT
        ]
        absent = [name for name in usable if name not in table.headings]
        for text in others:
            if near := get_close_matches(heading(text), absent, n=1, cutoff=0.85):
                raise UserError(
                    f"{table.path} has an unknown column '{text}'; did you mean '{_title(usable[near[0]])}'?"
                )
        if not used:
            names = dict.fromkeys(_title(how) for how in usable.values() if how.kind != "typed_comment")
            raise UserError(f"{table.path} has no column to apply; head one with any of {', '.join(names)}.")
        if others:
            self.notices.append(f"These columns of {table.path.name} are not used: {listing(others)}.")


def _reader_up_to(most: float) -> Callable[[str, Table], float]:
    return lambda text, _: _within(most, text)


def _call(column: _Column, table: Table, text: str) -> Any:
    return column.read(text, table)


def _title(column: _Column) -> str:
    return {"typed_mark": column.question, "typed_comment": f"{column.question}_comment"}.get(column.kind, column.kind)
