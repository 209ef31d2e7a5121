"""What the journal says of one student, and whether it still fits their work."""

from typing import Any, NamedTuple

from autograder.gradebook.cohort import Trail
from autograder.gradebook.journal import HandMark, Journal, JournalEntry, Regrade, Subject
from autograder.gradebook.students import Student
from autograder.model.grades import Remark
from autograder.model.results import number
from autograder.model.writing import Rubric


class Standing(NamedTuple):
    """How one written answer is marked."""

    points: float | None = None
    remarks: tuple[Remark, ...] = ()
    mark: HandMark = HandMark()
    typed: float | None = None
    """A table's mark."""
    entry: JournalEntry | None = None
    doubt: str = ""

    @property
    def is_done(self) -> bool:
        return self.points is not None and not self.doubt


class Decision:
    def __init__(self, journal: Journal, student: Student, trail: Trail) -> None:
        self.journal, self.student, self.trail = journal, student, trail
        self.work = student.work_digest

    def own(self, kind: str, question: str = "") -> JournalEntry | None:
        entry = self.journal.last(Subject(kind, self.student.id, question))
        return entry if entry and entry.value is not None else None

    def value(self, kind: str) -> Any:
        return self.journal.value(Subject(kind, self.student.id))

    def shared(self, kind: str, question: str = "") -> list[JournalEntry]:
        """What judges the work holds for all who share it. The student's own entry, else theirs, last first."""
        if entry := self.own(kind, question):
            return [entry]
        entries = (self.journal.last(Subject(kind, partner.id, question)) for partner in self.student.partners)
        return sorted((entry for entry in entries if entry and entry.value is not None), key=lambda e: -e.number)

    def outdated(self, kind: str, called: str) -> str:
        entry = self.own(kind)
        return f"The work has changed since {called} was given." if entry and entry.work != self.work else ""

    def written(self, id: str, most: float, rubric: Rubric) -> Standing:
        marks, typings = self.shared("mark", id), self.shared("typed_mark", id)
        typed = typings[0].value if typings else None
        mark = marks[0].value if marks else HandMark()
        points = rubric.score(mark.items, most) if mark.points is None else mark.points
        entry, doubt = marks[0] if marks and points is not None else None, ""
        if entry and points is not None and typed is not None and typed not in (points, mark.replaces):
            doubt = f"{id} has {number(points)} from {entry.author}, but {number(typed)} in {typings[0].author}."
        elif not entry and typings:
            entry, points = typings[0], typed
            if any(other.value != typed for other in typings):
                doubt = f"The group's members have different marks for {id}."
        if entry and not doubt and self._has_changed(entry, id, points):
            doubt = f"The answer to {id} has changed since it was marked."
        if not doubt and most and points is not None and points > most:
            doubt = f"{id} has {number(points)} of its {number(most)} points."
        by_rubric = mark.points is None
        remarks = [Remark(i.comment, i.points if by_rubric else None) for i in rubric.items if i.id in mark.items]
        remarks += [Remark(text) for text in (mark.comment, *self.comments(id)) if text]
        return Standing(points, tuple(remarks), mark, typed, entry, doubt if self.open([doubt]) else "")

    def comments(self, id: str) -> list[str]:
        """What the tables say of one question."""
        entries = (self.journal.value(Subject("typed_comment", s.id, id)) for s in self.student.team)
        return [*dict.fromkeys(filter(None, entries))]

    def regrade(self, id: str, automatic: float) -> tuple[Regrade | None, str]:
        """With a doubt, if what was judged is no longer there."""
        if not (entries := self.shared("regrade", id)):
            return None, ""
        regrade = entries[0].value
        is_other_work = entries[0].work != self.work
        if regrade.score is None:
            return regrade, f"The work has changed since the comment on {id}." if is_other_work else ""
        if regrade.automatic < regrade.score <= automatic:
            return None, ""  # it gave points that the tests now give too, and must not hold the work down
        scores = f"It was regraded to {number(regrade.score)}, and the tests now give {number(automatic)}."
        if is_other_work:
            return regrade, f"The work has changed since {id} was regraded. {scores}"
        return regrade, f"The tests of {id} have changed. {scores}" if regrade.automatic != automatic else ""

    @property
    def awaits_release(self) -> bool:
        """Whether `reviewed` was typed, for this work, and the doubts that it answers are not yet entered."""
        typed, release = self.own("reviewed"), self.own("release")
        return bool(typed and typed.work == self.work and not (release and release.number > typed.number))

    def open(self, doubts: list[str]) -> list[str]:
        """Those that nobody has accepted for this very work."""
        if not (doubts := [*dict.fromkeys(filter(None, doubts))]) or self.awaits_release:
            return []
        entries = [self.own("accept"), self.own("reviewed") and self.own("release")]
        accepted = {doubt for entry in entries if entry and entry.work == self.work for doubt in entry.value}
        return [doubt for doubt in doubts if doubt not in accepted]

    def _has_changed(self, entry: JournalEntry, id: str, points: float | None) -> bool:
        if entry.work == self.work:
            return False
        then, now = (self.trail.answers.get(work, {}).get(id) for work in (entry.work, self.work))
        # Points for an answer that we cannot see were given for something else in the work.
        return then is None or then != now or (not now and bool(points))
