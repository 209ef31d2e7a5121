"""What the app has open: the class, how each answer stands, and who is looking at what."""

import contextlib
import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.batch.output import own_tables
from autograder.files.digests import digest
from autograder.gradebook.book import Gradebook
from autograder.gradebook.decisions import Standing
from autograder.gradebook.journal import Subject, open_journal
from autograder.gradebook.store import open_store
from autograder.gradebook.students import Student
from autograder.gradebook.writings import Writings
from autograder.marking.marker import Summary
from autograder.model.grades import Grade
from autograder.model.writing import Writing
from autograder.source.answers import writing_digest
from autograder.web.ordering import like_together

CLAIM_SECONDS = 150
"""An open page renews its claim, but a browser lets a tab in the background do so only once a minute."""


class Desk:
    """One request uses it at a time."""

    def __init__(self, out: Path) -> None:
        self.out, self.claims = out, Claims()
        self._open, self._loaded = contextlib.ExitStack(), contextlib.ExitStack()
        self.journal = self._open.enter_context(open_journal(out))
        self._version, self._notes, self._known = 0, b"", 0
        self._load()

    def close(self) -> None:
        self._loaded.close()
        self._open.close()

    def refresh(self) -> None:
        """Takes in what the app, the tables and `grade` have changed."""
        journal = self.journal
        journal.refresh()
        if (version := journal.version()) != self._version:
            if journal.notes_digest() != self._notes:
                return self._load()
            self._version = version
        for entry in journal.since(self._known) if self._known != journal.length else ():
            for changed in self._affected(entry.subject):
                self._grades.pop(changed, None)
                for standings in self._standings.values():
                    standings.pop(changed, None)
        self._known = journal.length

    def _affected(self, subject: Subject) -> list[Student]:
        if not subject.student:  # a rubric, or a question's points
            return self.students
        student = self.by_id.get(subject.student)
        return student.team if student else []

    def _load(self) -> None:
        version, notes = self.journal.version(), self.journal.notes_digest()
        self._loaded.close()  # the store may have been deleted and made anew
        self.store = self._loaded.enter_context(open_store(self.out))
        self.book = book = Gradebook.recall(self.journal, self.store, self.out)
        self._writings = Writings(book.cohort, self.store)
        self.handles = {student: digest([student.id.encode()]).hex()[:12] for student in book.students}
        """Names a student without saying who it is."""
        self.students = sorted(book.students, key=self.handles.__getitem__)
        self.by_handle = {handle: student for student, handle in self.handles.items()}
        self.by_id = {student.id: student for student in book.students}
        self.keys = {student: key for student in self.students if (key := book.key(student))}
        self._summaries: dict[bytes, Summary] = {}
        self._grades: dict[Student, Grade] = {}
        self._standings: dict[str, dict[Student, Standing]] = {id: {} for id in book.written}
        self.piles = {id: self._piles(id) for id in book.written}
        """For each question, the students with one same answer. Like answers follow each other."""
        self.places = {id: {s: n for n, pile in enumerate(piles) for s in pile} for id, piles in self.piles.items()}
        self._version, self._notes, self._known = version, notes, self.journal.length

    def _piles(self, id: str) -> list[list[Student]]:
        piles: dict[str, list[Student]] = {}
        texts: dict[str, str] = {}
        for student in self.keys:
            writing = self.writing(student, id)
            # An answer that is not in its place may be anywhere, so it is nobody else's.
            same = student.work_digest if writing.is_astray else writing_digest(writing)
            piles.setdefault(same, []).append(student)
            texts[same] = writing.text[:5000]
        blank = [piles.pop("")] if "" in piles else []
        others = list(piles.items())
        return blank + [others[number][1] for number in like_together([texts[same] for same, _ in others])]

    def tables(self) -> list[Path]:
        return [*self.book.options.tables, *own_tables(self.out)]

    def writing(self, student: Student, id: str) -> Writing:
        return self._writings.of(self.keys[student])[id]

    def summary(self, student: Student) -> Summary | None:
        if (key := self.keys.get(student)) and key not in self._summaries:
            summary = self.store.summary(key)
            self._summaries[key] = replace(
                summary, attempted=summary.attempted[:1]
            )  # a grade asks only if there is any
        return self._summaries[key] if key else None

    def grade(self, student: Student) -> Grade:
        if student not in self._grades:
            self._grades[student] = self.book.grade(student, self.summary(student))
        return self._grades[student]

    def standing(self, student: Student, id: str) -> Standing:
        if (standing := self._standings[id].get(student)) is None:
            standing = self._standings[id][student] = self.book.standing(student, id)
        return standing

    def done(self, id: str) -> int:
        return sum(self.standing(student, id).is_done for student in self.keys)

    def flagged(self) -> list[Student]:
        return [student for student in self.students if self.grade(student).review]


class _Claim(NamedTuple):
    what: object
    marker: str
    until: float


class Claims:
    """Each browser holds the one thing that it last opened."""

    def __init__(self) -> None:
        self._held: dict[str, _Claim] = {}

    def others(self, browser: str) -> dict[object, str]:
        """What others hold, and their names."""
        now = time.monotonic()
        return {claim.what: claim.marker for key, claim in self._held.items() if key != browser and claim.until > now}

    def take(self, browser: str, marker: str, what: object) -> str:
        """The name of whoever holds it already, if anyone does."""
        self._held.pop(browser, None)
        if not (holder := self.others(browser).get(what, "")):
            self._held[browser] = _Claim(what, marker, time.monotonic() + CLAIM_SECONDS)
        return holder

    def renew(self, browser: str) -> None:
        if claim := self._held.get(browser):
            self.take(browser, claim.marker, claim.what)

    def release(self, browser: str) -> None:
        self._held.pop(browser, None)
