"""What we need of a learning management system. Each has a module that fills this in."""

import contextlib
import html
import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from autograder.files.handins import Entry, Handin, Lms, Receipt
from autograder.files.tables import Row, Table, read_number
from autograder.files.times import read_time
from autograder.lms.rosters import Person, Roster


@dataclass(frozen=True)
class Target:
    """The column of an LMS's gradebook that the scores are for."""

    header: str
    export: Roster | None = None
    column: int | None = None
    """Its place in the export, unless it is new."""


class ImportRow(NamedTuple):
    id: str
    name: str
    row: Row | None
    """The student's row in the export."""
    score: str
    comment: str


class Terms(NamedTuple):
    """What an export says of one student's hand-in."""

    submitted: datetime | None = None
    due: datetime | None = None
    extended: datetime | None = None
    group: str = ""
    doubt: str = ""
    doubt_of_time: str = ""
    """Matters only where there is a due date."""


class System(ABC):
    name: Lms
    key = ""
    """The export's column that holds the download's ids, if one does."""
    assignment_column = ""
    """Matches the header of an assignment's scores. Its first group is the title."""
    excused = ""
    """What excuses a student in an import, if anything does."""
    quotes_all = False
    is_one_assignment = False
    """Whether its export and import are for one assignment, so that there is no column to choose."""
    takes_files = True
    """Whether it takes a zip of feedback."""

    @property
    def import_file(self) -> str:
        return f"{self.name.lower()}_import.csv"

    @property
    def feedback_file(self) -> str:
        return f"{self.name.lower()}_feedback.zip"

    @abstractmethod
    def handins(self, entries: list[Entry], enrolled: Container[str]) -> Iterator[Handin]:
        """One for each entry that is named as in its downloads. `enrolled` ids settle names that read two ways."""

    def completed(self, attempt: Handin) -> Handin:
        """Once all the files of an attempt are together."""
        return attempt

    @abstractmethod
    def exported(self, table: Table) -> bool:
        """Whether this is its gradebook."""

    def terms(self, person: Person) -> Terms:
        return Terms()

    def new_header(self, title: str) -> str:
        return title

    def maximum(self, target: Target) -> float | None:
        return None

    def obstacle(self, target: Target, receipts: list[Receipt]) -> str:
        """Why no import can be written, with the fix, if so."""
        return ""

    def cautions(self, target: Target) -> list[str]:
        """What the grader should know before the import."""
        return []

    def protects(self, target: Target, row: Row) -> str:
        """Why this student's cell must stay as it is, if so."""
        return ""

    def old_comment(self, row: Row) -> str:
        """The comment that the import would replace, as HTML."""
        return ""

    @abstractmethod
    def rows(self, target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]: ...

    def feedback_name(self, receipt: Receipt, person: Person | None, graded: str) -> str | None:
        """The path in its feedback zip, whose ending says what to put there. `graded` names the graded file."""
        return None

    def may_share(self, receipt: Receipt, person: Person | None) -> bool:
        """Whether that file may go to a group that we were not told of."""
        return False


def matches(pattern: re.Pattern[str], entries: list[Entry]) -> list[tuple[Entry, re.Match[str]]]:
    return [(entry, found) for entry in entries if (found := pattern.fullmatch(entry.name))]


def time_or_none(text: str) -> datetime | None:
    with contextlib.suppress(ValueError):
        return read_time(text)
    return None


def number_or_none(text: str) -> float | None:
    with contextlib.suppress(ValueError):
        return read_number(text)
    return None


def as_html(comment: str) -> str:
    return inert(html.escape(comment, quote=False).replace("\n", "<br>"))


def inert(markup: str) -> str:
    """A spreadsheet takes a leading sign for a formula. The LMS shows its entity as the sign, and no apostrophe."""
    return re.sub(r"^[-=+@]", lambda sign: f"&#{ord(sign[0])};", markup)
