"""All that staff have decided, in order. Unlike the results it cannot be worked out again, so it has its own file."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from autograder.files.digests import digest
from autograder.model.errors import UserError
from autograder.model.grades import Excused
from autograder.model.writing import Rubric

JOURNAL = "decisions.sqlite"
JOURNAL_FORMAT = 1


class HandMark(Struct, frozen=True, omit_defaults=True):
    """A written answer's mark, as given in the browser."""

    items: list[int] = []
    points: float | None = None
    """Set outright, whatever the items come to."""
    comment: str = ""
    replaces: float | None = None
    """The table's mark that the marker saw."""


class Regrade(Struct, frozen=True):
    """What staff say of an autograded question."""

    score: float | None
    comment: str
    automatic: float
    """The tests' score that they saw."""


TYPED: dict[str, Any] = {
    "typed_mark": float,
    "typed_comment": str,
    "manual": float,
    "override": float | Excused,
    "comment": str,
    "due": datetime,
    "extension": timedelta,
    "submitted": datetime,
    "reviewed": str,
    "suspect": str,
}
"""The kinds of entry that mirror the tables."""
_KINDS = TYPED | {
    "mark": HandMark,
    "regrade": Regrade,
    "accept": list[str],
    "release": list[str],  # the doubts that `reviewed` was typed against
    "rubric": Rubric,
    "points": float,
    "undo": str,  # one that could not be done, so that the next goes further back
}


class Subject(NamedTuple):
    kind: str
    student: str = ""
    question: str = ""


class JournalEntry(Struct, frozen=True):
    subject: Subject
    value: Any
    """None withdraws the one before."""
    work: str = ""
    """The digest of the work that was judged."""
    author: str = ""
    number: int = 0
    action: int = 0
    """The same for the entries that one key made."""
    undoes: int = 0
    time: str = ""


class Journal:
    """Nothing is changed or deleted. An entry is on the disk when its transaction ends."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._run = database, database.execute
        self._latest: dict[str, dict[Subject, JournalEntry]] = {}
        self.length = 0
        self.refresh()

    def refresh(self) -> bool:
        """Reads what others have added, and says whether there was any."""
        entries = self.since(self.length)
        for entry in entries:
            self._latest.setdefault(entry.subject.student, {})[entry.subject] = entry
            self.length = entry.number
        return bool(entries)

    def since(self, number: int) -> list[JournalEntry]:
        return self._select("number > ? ORDER BY number", number)

    def about(self, student: str) -> Iterable[JournalEntry]:
        """The last entry on each subject, even if it withdraws."""
        return self._latest.get(student, {}).values()

    def last(self, subject: Subject) -> JournalEntry | None:
        return self._latest.get(subject.student, {}).get(subject)

    def value(self, subject: Subject) -> Any:
        return entry.value if (entry := self.last(subject)) else None

    def first(self, subject: Subject) -> Any:
        entries = self._select("kind = ? AND student = ? AND question = ? ORDER BY number LIMIT 1", *subject)
        return entries[0].value if entries else None

    def add(self, entries: Iterable[JournalEntry]) -> None:
        """As one action, which is saved whole or not at all."""
        if not (entries := list(entries)):
            return
        time = datetime.now(UTC).isoformat(timespec="seconds")
        with self._database:
            self._run("BEGIN IMMEDIATE")
            action = self._run("SELECT coalesce(max(number), 0) + 1 FROM entries").fetchone()[0]
            rows = (
                [*e.subject, msgspec.json.encode(e.value).decode(), e.work, e.author, action, e.undoes, time]
                for e in entries
            )
            self._database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)", rows)
        self.refresh()

    def history(self, count: int, before: int, student: str | None) -> list[JournalEntry]:
        return self._select(
            "number < ? AND student = coalesce(?, student) ORDER BY number DESC LIMIT ?", before, student, count
        )

    def to_undo(self, author: str) -> list[JournalEntry]:
        """The entries of this marker's last action that still stands."""
        query = """action = (SELECT max(action) FROM entries WHERE author = ? AND NOT undoes
            AND kind IN ('mark', 'regrade', 'accept', 'rubric', 'points')
            AND action NOT IN (SELECT undoes FROM entries WHERE undoes))"""
        return self._select(query, author)

    def before(self, entry: JournalEntry) -> JournalEntry:
        query = "kind = ? AND student = ? AND question = ? AND number < ? ORDER BY number DESC LIMIT 1"
        return next(iter(self._select(query, *entry.subject, entry.number)), JournalEntry(entry.subject, None))

    def recall(self, name: str) -> bytes | None:
        found = self._run("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
        return found[0] if found else None

    def note(self, name: str, value: bytes) -> None:
        if self.recall(name) != value:
            self._run("REPLACE INTO notes VALUES (?, ?)", [name, value])

    def notes_digest(self) -> bytes:
        return digest(value for (value,) in self._run("SELECT value FROM notes ORDER BY name").fetchall())

    def version(self) -> int:
        """Changes when another process writes."""
        return int(self._run("PRAGMA data_version").fetchone()[0])

    def _select(self, condition: str, *values: object) -> list[JournalEntry]:
        rows = self._run(f"SELECT * FROM entries WHERE {condition}", values).fetchall()
        return [
            JournalEntry(Subject(kind, student, question), msgspec.json.decode(text, type=_KINDS[kind] | None), *rest)
            for kind, student, question, text, *rest in rows
        ]


@contextlib.contextmanager
def open_journal(out: Path) -> Iterator[Journal]:
    """It has no write-ahead log, so that a copy of the one file is whole."""
    path = out / JOURNAL
    with contextlib.closing(sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)) as database:
        try:
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > JOURNAL_FORMAT:
                raise UserError(f"{path} is in the newer format {version}", "upgrade ml-autograder.")
            if not version:
                database.executescript(
                    f"""
                    BEGIN IMMEDIATE;
                    CREATE TABLE IF NOT EXISTS entries (
                        kind, student, question, value, work, author, number INTEGER PRIMARY KEY, action, undoes, time
                    );
                    CREATE INDEX IF NOT EXISTS by_subject ON entries (student, kind, question);
                    CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, value);
                    PRAGMA user_version = {JOURNAL_FORMAT};
                    COMMIT;
                    """
                )
            journal = Journal(database)
        except sqlite3.OperationalError as error:
            raise UserError(
                f"{path} cannot be used ({error})", "make room, and the same command will resume."
            ) from None
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise UserError(
                f"{path} is damaged ({error})", "it holds the hand marks, so restore a copy of it."
            ) from None
        yield journal
