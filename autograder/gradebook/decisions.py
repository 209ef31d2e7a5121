"""What staff decide: extensions, manual marks, overrides and comments."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import partial
from typing import Any

from autograder.files.tables import Row, Table, heading, read_number
from autograder.files.times import read_duration, read_time
from autograder.gradebook.students import Index, Student
from autograder.lms.rosters import person_in
from autograder.model.errors import UserError


@dataclass
class Decision:
    """What the tables say about one student."""

    written: dict[str, float] = field(default_factory=dict)
    manual: float | None = None
    override: float | None = None
    comment: str = ""
    extension: datetime | timedelta | None = None
    submitted: datetime | None = None


def _within(most: float, text: str) -> float:
    if not 0 <= (points := read_number(text)) <= most:
        raise ValueError("is negative; correct it" if points < 0 else f"is above the question's {most:g}; correct it")
    return points


def _extension(text: str) -> datetime | timedelta:
    if re.fullmatch(r"\+?[\d.,]{1,6} *[A-Za-z]*", text):
        return read_duration(text)
    return read_time(text, last_moment=True)


# By heading: the field of a Decision, and how to read it.
_COLUMNS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "manual": ("manual", read_number),
    "override": ("override", partial(_within, math.inf)),
    "comment": ("comment", str),
    "comments": ("comment", str),
    "extension": ("extension", _extension),
    "due": ("extension", _extension),
    "duedate": ("extension", _extension),
    "days": ("extension", lambda text: read_duration(f"{text}d")),
    "hours": ("extension", lambda text: read_duration(f"{text}h")),
    "submitted": ("submitted", read_time),
}
_NAMES = ("name", "fullname", "firstname", "lastname")


class Decisions:
    """The tables' rows by student. Any id that the download or the roster knows will do."""

    def __init__(self, tables: list[Table], students: list[Student], written: Mapping[str, float]) -> None:
        self.notices: list[str] = []
        self._columns = _COLUMNS | {heading(id): (f"/{id}", partial(_within, most)) for id, most in written.items()}
        self._values: dict[Student, dict[str, Any]] = {}
        if tables:
            self._indexes = Index(students, lambda s: [s.id]), Index(students, lambda s: [*s.ids, s.name])
        for table in tables:
            self._read(table)
        given = {name for values in self._values.values() for name in values}
        self.marked = {id: points for id, points in written.items() if f"/{id}" in given}
        """The written questions that count, which are those that anyone has a mark for."""
        self.has_extensions = "extension" in given

    def of(self, student: Student) -> Decision:
        values = self._values.get(student, {})
        written = {name[1:]: value for name, value in values.items() if name.startswith("/")}
        return Decision(written, **{name: value for name, value in values.items() if not name.startswith("/")})

    def _read(self, table: Table) -> None:
        columns = {column: how for name, how in self._columns.items() if (column := table.column(name)) is not None}
        self._check_header(table, set(columns))
        strangers = []
        for row in table.rows:
            values = [(name, row.read(column, read)) for column, (name, read) in columns.items() if row.cells[column]]
            if not values:
                continue
            if not (person := person_in(row)):
                raise row.refuse("there is no id; add the student's, or remove the row")
            if not (student := self._student(row, [person.id, *person.aliases])):
                strangers.append(person.id)
                continue
            for name, value in values:
                if self._values.setdefault(student, {}).setdefault(name, value) != value:
                    raise row.refuse(f"{student.id} already has another {name.lstrip('/')} value; keep only one")
        if strangers:
            self.notices.append(f"These rows of {table.path.name} match no student: {listing(strangers)}.")

    def _student(self, row: Row, ids: list[str]) -> Student | None:
        found = self._indexes[0].find(*ids) or self._indexes[1].find(*ids)
        if len(found) > 1:
            raise row.refuse(f"'{ids[0]}' may be {found[0].id} or {found[1].id}; use the id from grades.csv")
        return found[0] if found else None

    def _check_header(self, table: Table, used: set[int]) -> None:
        known = {*used, *table.ids}
        others = [
            text for n, text in enumerate(table.header) if text and n not in known and heading(text) not in _NAMES
        ]
        for text in others:
            absent = [name for name in self._columns if name not in table.headings]
            if near := get_close_matches(heading(text), absent, n=1, cutoff=0.85):
                meant = self._columns[near[0]][0].lstrip("/")
                raise UserError(f"{table.path} has an unknown column '{text}'; did you mean '{meant}'?")
        if not used:
            names = ", ".join(dict.fromkeys(name.lstrip("/") for name, _ in self._columns.values()))
            raise UserError(f"{table.path} has no column to apply; head one with any of {names}.")
        if others:
            self.notices.append(f"These columns of {table.path.name} are not used: {listing(others)}.")


def listing(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
