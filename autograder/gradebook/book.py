"""Final marks: the autograded score under the staff's decisions and the late policy."""

from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from autograder.files.tables import read_table
from autograder.files.text import printable
from autograder.gradebook.cohort import Cohort, Delivery, Trail
from autograder.gradebook.deadline import Deadline
from autograder.gradebook.decisions import Decision, Standing
from autograder.gradebook.enrolling import enrol
from autograder.gradebook.journal import Journal, JournalEntry, Subject
from autograder.gradebook.options import Options, TableCopies
from autograder.gradebook.store import Store
from autograder.gradebook.students import Student
from autograder.lms.systems import read_roster
from autograder.marking.marker import Summary
from autograder.model.assignment import Assignment
from autograder.model.errors import UserError, listing
from autograder.model.grades import EXCUSED, Grade, Remark
from autograder.model.results import DECIMALS, number
from autograder.model.writing import Rubric, RubricItem

_IMPLAUSIBLY_LATE = timedelta(days=180)


class Gradebook:
    """A student's grade depends on their own work and entries, and on nothing that is done for another."""

    def __init__(self, cohort: Cohort, options: Options, journal: Journal, out: Path) -> None:
        self.cohort, self.assignment, self.options, self.journal = cohort, cohort.assignment, options, journal
        self.tables = tables = TableCopies(journal, out)
        self.roster = read_roster(options.roster, tables.read(options.roster)) if options.roster else None
        groups = read_table(options.groups, tables.read(options.groups)) if options.groups else None
        receipts = [delivery.receipt for delivery in cohort.deliveries.values()]
        self.students, self._notices = enrol(receipts, self.roster, groups)
        has_dates = any(student.terms.due for student in self.students)
        self.deadline = Deadline.read(options.due, options.grace, options.late_penalty, has_dates)
        self.releases: list[JournalEntry] = []
        """For whoever holds the folder's lock to enter."""

    @classmethod
    def recall(cls, journal: Journal, store: Store, out: Path) -> "Gradebook":
        """As `grade` left it."""
        cohort = Cohort.recall(journal)
        if not (cohort and store.holds(found.key for found in cohort.deliveries.values() if not found.failure)):
            raise UserError(f"{out} holds no finished results", "run `autograder grade` with it as --out.")
        return cls(cohort, Options.recall(journal, out), journal, out)

    @property
    def written(self) -> dict[str, float]:
        """The points of the written questions that count. They are 0 where nobody has said."""
        if self.options.skip_written:
            return {}
        own = self.assignment.written.items()
        return {id: self.journal.value(Subject("points", question=id)) or points for id, points in own}

    @property
    def counted(self) -> Assignment:
        """The assignment with those written questions."""
        return replace(self.assignment, written=self.written)

    @property
    def max_score(self) -> float:
        return round(float(self.assignment.points + sum(self.written.values())), DECIMALS)

    def rubric(self, id: str) -> Rubric:
        """The folder's own once marking has begun, so that a change to the assignment's moves nobody unseen."""
        if own := self.journal.value(Subject("rubric", question=id)):
            return own
        question = self.cohort.brief.questions.get(id)
        return question.rubric if question and question.rubric.items else Rubric([RubricItem(0, "Correct.", 1)])

    def delivery(self, student: Student) -> Delivery | None:
        return self.cohort.deliveries[student.work.id] if student.work else None

    def key(self, student: Student) -> bytes:
        """Of their result in the store. Empty if they handed in nothing or the grader failed."""
        delivery = self.delivery(student)
        return delivery.key if delivery and not delivery.failure else b""

    def trail(self, student: Student) -> Trail:
        return self.cohort.trails.get(student.id) or Trail()

    def decision(self, student: Student) -> Decision:
        return Decision(self.journal, student, self.trail(student))

    def standing(self, student: Student, id: str) -> Standing:
        most = self.journal.value(Subject("points", question=id)) or self.assignment.written[id]
        return self.decision(student).written(id, most, self.rubric(id))

    def grade(self, student: Student, summary: Summary | None) -> Grade:
        """Without a summary, the student handed in nothing or the grader failed."""
        decision, delivery = self.decision(student), self.delivery(student)
        grade = Grade(student.id, student.name, "ok" if delivery else "missing", self.max_score)
        grade.manual, grade.override = decision.value("manual"), decision.value("override")
        grade.comment = decision.value("comment") or ""
        if delivery and not summary:
            grade.status, grade.review = "error", [printable(f"The grader failed: {delivery.failure}")]
            return grade
        doubts = self._add_up(grade, student, decision, summary) if summary else []
        if grade.override is not None:  # a person has looked, and decided
            grade.score = None if grade.override == EXCUSED else grade.override
            doubts = [decision.outdated("override", "the override")]
        is_by_hand = grade.override or grade.manual or grade.written
        if is_by_hand and grade.score is not None and grade.score > grade.max_score:
            doubts.append(f"{number(grade.score)} is above the maximum of {number(grade.max_score)}.")
        doubts += [decision.value("suspect"), student.unmatched]
        doubts = [printable(doubt) for doubt in doubts if doubt]
        if decision.awaits_release:
            self.releases.append(JournalEntry(Subject("release", student.id), doubts, decision.work, "reviewed"))
        grade.review = decision.open(doubts)
        if grade.review and (summary or grade.override is not None):
            grade.status = "needs_review"
        elif grade.override == EXCUSED:
            grade.status = "excused"
        return grade

    def _add_up(self, grade: Grade, student: Student, decision: Decision, summary: Summary) -> list[str]:
        """Returns the reasons for a person to look."""
        assert student.work
        doubts = [student.work.review, student.doubt, student.terms.doubt, *summary.review]
        doubts += self._apply_regrades(grade, decision, summary)
        for id, most in self.written.items():
            standing = decision.written(id, most, self.rubric(id))
            grade.written |= {} if standing.points is None else {id: standing.points}
            grade.remarks |= {id: list(standing.remarks)} if standing.remarks else {}
            doubts.append(standing.doubt)
        grade.measures = summary.measures
        grade.autograded = round(summary.score + sum(grade.regrades.values()), DECIMALS)
        earned = max(grade.autograded + sum(grade.written.values()) + (grade.manual or 0), 0)
        doubts += self._apply_deadline(grade, student, decision, earned)
        grade.score = round(earned - (grade.penalty or 0), DECIMALS)
        doubts += [decision.outdated("manual", "the manual mark"), decision.outdated("submitted", "its time")]
        return doubts + self._doubts_of_attempt(student, summary)

    def _apply_regrades(self, grade: Grade, decision: Decision, summary: Summary) -> list[str]:
        # An otter course may rescale its total.
        weight = self.assignment.points / (sum(self.assignment.questions.values()) or 1)
        grade.questions, doubts = dict(summary.questions), []
        for id, automatic in summary.questions.items():
            regrade, doubt = decision.regrade(id, automatic)
            if regrade and regrade.score is not None:
                grade.questions[id] = regrade.score
                grade.regrades[id] = round((regrade.score - automatic) * weight, DECIMALS)
            if remarks := [Remark(text) for text in (regrade and regrade.comment, *decision.comments(id)) if text]:
                grade.remarks[id] = remarks
            doubts.append(doubt)
        return doubts

    def _doubts_of_attempt(self, student: Student, summary: Summary) -> list[str]:
        trail, delivery, doubts = self.trail(student), self.delivery(student), []
        assert delivery
        # Other tools' tests do not tell missing code from wrong code.
        is_empty = not summary.attempted or (self.cohort.brief.tool and not summary.score)
        if (trail.follows or delivery.receipt.follows) and is_empty:
            doubts.append("This upload seems to hold no code, and there was an earlier one.")
        if trail.is_older:
            doubts.append("This attempt is older than the one that was graded before.")
        if trail.outdated_time and trail.outdated_time == shown_time(student.terms.submitted):
            doubts.append("The work has changed, but its time in the worksheet has not; export that again.")
        if delivery.points != self.assignment.questions:
            doubts.append("It was graded when the assignment had other questions or points; grade it again.")
        return doubts

    def _apply_deadline(self, grade: Grade, student: Student, decision: Decision, earned: float) -> list[str]:
        assert student.work
        deadline, terms = self.deadline, student.terms
        typed = next((entry.value for entry in decision.shared("submitted")), None)
        submitted = typed or student.work.time or terms.submitted
        if not (dates := [deadline.local(time) for time in (deadline.due, terms.due) if time]):
            grade.submitted = shown_time(submitted)
            return []
        due, doubts = max(dates), ["" if typed else terms.doubt_of_time]
        granted = [deadline.local(time) for time in (terms.extended, decision.value("due")) if time]
        if extension := decision.value("extension"):
            granted.append(dates[0] + extension)
        if early := [time for time in granted if time < dates[0]]:
            doubts.append(f"Its extension, to {early[0]:%Y-%m-%d %H:%M}, is before the due date, and is not used.")
        due = max([due, *granted])
        grade.due = shown_time(due)
        if submitted:
            grade.submitted = shown_time(deadline.local(submitted))
            lateness = deadline.lateness(submitted, due)
            grade.hours_late = lateness.total_seconds() / 3600
            grade.penalty = round(min(deadline.cost(submitted, due, grade.max_score), earned), DECIMALS)
            listed = self.trail(student).listed_time
            if grade.penalty and not typed and listed not in ("", shown_time(terms.submitted)):
                doubts.append("Its time in the worksheet has changed, but the work has not; download that again.")
            if typed and lateness > _IMPLAUSIBLY_LATE:
                doubts.append(f"The typed time makes it {grade.hours_late / 24:,.0f} days late.")
        elif student.work.late:
            doubts.append("Canvas calls it late but gives no time; put one under `submitted` in marks.csv.")
        return doubts

    def notices(self, grades: list[Grade]) -> list[str]:
        students, notices = self.students, [*self.tables.notices, *self._notices]
        fix = "If they are on it, give them these ids there, in a column headed `id`."
        if unmatched := [student.id for student in students if student.unmatched]:
            notices.append(f"These match no single student on the roster: {listing(unmatched)}. {fix}")
        if untimed := [grade.student for grade in grades if grade.due and not grade.submitted]:
            notices.append(f"These submissions carry no time, so they have no late penalty: {listing(untimed, 3)}.")
        kinds = {s: {e.subject.kind for e in self.journal.about(s.id) if e.value is not None} for s in students}
        if not any(grade.due for grade in grades) and any({"due", "extension"} & found for found in kinds.values()):
            notices.append("The extensions have no effect, since there is no --due.")
        absent = (student for student in students if not student.work and "override" not in kinds[student])
        if unused := [s.id for s in absent if {"typed_mark", "typed_comment", "manual", "comment"} & kinds[s]]:
            notices.append(
                f"These handed in nothing, so their marks and comments are not used: {listing(unused)}. "
                "If they worked in a group, give --groups."
            )
        if earlier := [s.id for s in students if (found := self.delivery(s)) and found.tests != self.cohort.tests]:
            notices.append(
                f"These were graded before the assignment last changed; grade them again: {listing(earlier)}."
            )
        for id, points in self.written.items():
            asked, copied = self.cohort.brief.questions.get(id), self.journal.first(Subject("rubric", question=id))
            if points != self.assignment.written[id]:
                notices.append(f"{id} is worth {number(points)} in this folder, until --forget written.")
            if not points:
                notices.append(f"The notebooks do not say what {id} is worth; give that with --written {id}=POINTS.")
            elif asked and asked.rubric.items and copied not in (None, asked.rubric):
                notices.append(
                    f"The assignment's rubric for {id} has changed. This folder keeps its own; edit it in `mark`."
                )
        return notices


def shown_time(time: datetime | None) -> str:
    return time.isoformat(" ", "seconds") if time else ""
