"""Final marks: the autograded score under the staff's policy, as grades.csv and as an LMS's import."""

from datetime import datetime

from autograder.files.archives import Files
from autograder.files.text import printable, spreadsheet
from autograder.gradebook.deadline import Deadline
from autograder.gradebook.decisions import Decision, Decisions, listing
from autograder.gradebook.students import Student
from autograder.lms.imports import FILES, ImportRow, Target
from autograder.lms.rosters import Roster
from autograder.marking.marker import Summary
from autograder.model.assignment import Assignment
from autograder.model.grades import Grade
from autograder.model.results import DECIMALS, cell, number


class Gradebook:
    def __init__(self, assignment: Assignment, decisions: Decisions, deadline: Deadline | None) -> None:
        self.assignment, self.decisions, self.deadline = assignment, decisions, deadline
        self.max_score = round(assignment.points + sum(decisions.marked.values()), DECIMALS)

    def grade(self, student: Student, summary: Summary | None, failure: str = "") -> Grade:
        """Without a summary, the student handed in nothing or the grader failed."""
        decision = self.decisions.of(student)
        grade = Grade(student.id, student.name, "missing", self.max_score, written=decision.written)
        grade.manual, grade.override, grade.comment = decision.manual, decision.override, printable(decision.comment)
        if not student.handin:
            grade.score = decision.override
            return grade
        if not summary:
            grade.status, grade.review = "error", [printable(f"The grader failed: {failure}")]
            return grade
        grade.autograded, grade.questions = summary.score, summary.questions
        earned = max(summary.score + sum(decision.written.values()) + (decision.manual or 0), 0)
        doubts = [student.handin.review, *summary.review, self._apply_deadline(grade, student, decision, earned)]
        doubts += [f"{id} is not marked yet." for id in self.decisions.marked if id not in decision.written]
        grade.score = round(earned - (grade.penalty or 0), DECIMALS)
        if decision.override is not None:  # a person has looked, and decided
            grade.score, doubts = decision.override, []
        if student.unmatched:
            doubts.append("It matches no single student on the roster.")
        grade.review = [printable(doubt) for doubt in dict.fromkeys(doubts) if doubt]
        grade.status = "needs_review" if grade.review else "ok"
        return grade

    def _apply_deadline(self, grade: Grade, student: Student, decision: Decision, earned: float) -> str:
        """Returns why a person should look, if so."""
        handin, person = student.handin, student.person
        submitted = decision.submitted or (handin and handin.time) or (person.submitted if person else None)
        if not (deadline := self.deadline):
            grade.submitted = _shown(submitted)
            return ""
        due = deadline.extended(decision.extension)
        grade.due = _shown(due)
        if not submitted:
            is_late = handin and handin.late
            return "Canvas calls it late but gives no time; put one under `submitted` in marks.csv." if is_late else ""
        late = deadline.lateness(submitted, due)
        grade.submitted, grade.hours_late = _shown(deadline.local(submitted)), late.total_seconds() / 3600
        grade.penalty = round(min(deadline.cost(late, self.max_score), earned), DECIMALS)
        return ""

    def notices(self, students: list[Student], grades: list[Grade]) -> list[str]:
        notices = list(self.decisions.notices)
        if unmatched := [student.id for student in students if student.unmatched]:
            notices.append(f"These match no single student on the roster: {listing(unmatched)}.")
        untimed = [grade.student for grade in grades if grade.due and not grade.submitted]
        if untimed:
            notices.append(f"These submissions carry no time, so they have no late penalty: {listing(untimed, 3)}.")
        if self.decisions.has_extensions and not self.deadline:
            notices.append("The extensions have no effect, since there is no --due.")
        return notices

    def table(self, grades: list[Grade]) -> bytes:
        questions, written = self.assignment.questions, self.assignment.written
        policy = ["manual", "submitted", "due", "hours_late", "penalty", "override", "comment"]
        first, middle = ["student", "status", "score", "max_score"], ["name", "autograded"]
        # Our own assignments may not use these names, but another tool's cannot be made to change them.
        names = [f"{id} (question)" if id in (*first, *middle, *policy, "review") else id for id in questions]
        header = [*first, *names, *middle, *written, *policy]

        def cells(grade: Grade) -> list[str]:
            values = [grade.student, grade.status, grade.score, grade.max_score, *map(grade.questions.get, questions)]
            values += [grade.name, grade.autograded, *map(grade.written.get, written)]
            return [*map(cell, values), *(cell(getattr(grade, name)) for name in policy), " ".join(grade.review)]

        return spreadsheet([[*header, "review"], *map(cells, grades)])

    def blank_marks(self, grades: list[Grade]) -> bytes:
        columns = [*self.assignment.written, "manual", "override", "extension", "submitted", "comment"]
        rows = ([grade.student, grade.name, *[""] * len(columns)] for grade in grades)
        return spreadsheet([["student", "name", *columns], *rows])

    def lms_import(self, target: Target, students: list[Student], grades: list[Grade]) -> tuple[Files, list[str]]:
        """The file, and what the grader should know before importing it."""
        name, notices = FILES[target.lms], []
        if target.lms == "Brightspace" and not target.export:
            return {}, [f"For {name}, add --roster with Brightspace's grades export, which has the ids that it needs."]
        # A gradebook that counts the written questions too has room for them, and needs no scaling.
        ours = (self.max_score, self.assignment.points + sum(self.assignment.written.values()))
        scale = 1.0
        if target.maximum and self.max_score and all(abs(target.maximum - most) > 0.01 for most in ours):
            scale = target.maximum / self.max_score
            notices.append(f"{name} is scaled from {number(self.max_score)} to {number(target.maximum)} points.")
        if not target.exists and target.lms != "Moodle":
            notices.append(
                f"{name} has a new column, '{target.header}'. "
                f"To fill one that exists, give {target.lms}'s export as --roster and name it with --column."
            )
        if unmarked := [id for id in self.assignment.written if id not in self.decisions.marked]:
            notices.append(f"{name} has no points yet for the written questions: {listing(unmarked)}.")
        marks = []
        for student, grade in zip(students, grades, strict=True):
            person = student.person if target.export else None
            is_known = person if target.export else student.handin and student.handin.lms == target.lms
            if is_known and grade.score is not None and not student.unmatched:
                id, row = (person.id, person.row) if person else (student.ids[0], None)
                marks.append(ImportRow(id, grade.name, row, grade.score * scale, grade.comment))
        rows = target.rows(marks, target.maximum or self.max_score)
        return {name: spreadsheet(rows, quote_all=target.lms == "Blackboard")}, notices


def find_target(students: list[Student], roster: Roster | None, column: str | None, names: list[str]) -> Target | None:
    """The LMS that the roster came from, else the one that the download did."""
    handins = [student.handin for student in students if student.handin and student.handin.lms in FILES]
    names = [handin.assignment for handin in handins[:1] if handin.assignment] + names
    if roster and roster.lms:
        return Target.find(roster.lms, roster, column, names)
    return Target.find(handins[0].lms, None, column, names) if handins else None


def _shown(time: datetime | None) -> str:
    return time.isoformat(" ", "seconds") if time else ""
