"""The file that an LMS imports. It holds one column, and only the scores that are settled."""

import html
import re
from collections.abc import Iterator

from autograder.files.archives import Files
from autograder.files.text import spreadsheet
from autograder.gradebook.book import Gradebook
from autograder.gradebook.students import Student
from autograder.lms.system import ImportRow, System, Target, as_html, number_or_none
from autograder.lms.systems import SYSTEMS
from autograder.model.errors import UserError, listing, suggest
from autograder.model.grades import EXCUSED, Grade
from autograder.model.results import number

MAX_FILLS_SHOWN = 40


class LmsImport:
    def __init__(self, book: Gradebook, system: System) -> None:
        self.book, self.system, self.name = book, system, system.import_file
        self.receipts = [student.work for student in book.students if student.work]
        self.target = self._find_target()

    @classmethod
    def of(cls, book: Gradebook) -> "LmsImport | None":
        """For the LMS that the roster came from, else the one that the download did."""
        names = [book.roster.lms if book.roster else "", *(s.work.lms for s in book.students if s.work)]
        return next((cls(book, SYSTEMS[name]) for name in names if name in SYSTEMS), None)

    def _find_target(self) -> Target:
        """The column that is named, or whose title is exactly ours. Any other may hold another assignment's scores."""
        roster, wanted, assignment = self.book.roster, self.book.options.column, self.book.assignment
        export = roster if roster and roster.lms == self.system.name else None
        names = [*{receipt.assignment for receipt in self.receipts[:1]} - {""}, assignment.title, assignment.slug]
        if not export:
            return Target(self.system.new_header(wanted or names[0]))
        header, path = export.table.header, export.table.path
        titles = {text: found[1] for text in header if (found := re.fullmatch(self.system.assignment_column, text))}
        if self.system.is_one_assignment:
            names, wanted = list(titles), None
        for name in [wanted] if wanted else names:
            same = [text for text, title in titles.items() if _folded(name) in (_folded(title), _folded(text))]
            if len(same) > 1:
                raise UserError(f"{path} has both '{same[0]}' and '{same[1]}'", "name one in full with --column.")
            if same:
                return Target(same[0], export, header.index(same[0]))
        if wanted and titles:
            raise UserError(f"{path} has no column '{wanted}'", suggest(wanted, titles))
        return Target(self.system.new_header(wanted or names[0]), export)

    def write(self, grades: list[Grade]) -> tuple[Files, list[str]]:
        """The file, and what the grader should know before importing it."""
        system, target = self.system, self.target
        if obstacle := system.obstacle(target, self.receipts):
            return {}, [f"{self.name} is not written. {obstacle}"]
        total = self.book.max_score
        maximum = system.maximum(target) or total
        scale = maximum / total if total and abs(maximum - total) > 0.005 else 1
        marks, included = [], []
        left_out: dict[str, list[str]] = {}
        for student, grade in zip(self.book.students, grades, strict=True):
            if grade.score is None and grade.override != EXCUSED:
                continue
            if reason := self._why_not(student, grade):
                left_out.setdefault(reason, []).append(student.id)
                continue
            person = student.person if target.export else None
            score = system.excused if grade.score is None else f"{grade.score * scale:.2f}"
            id, row = (person.id, person.row) if person else (student.id, None)
            marks.append(ImportRow(id, grade.name, row, score, grade.comments()))
            included.append(grade)
        notices = [*self._describe(maximum if scale != 1 else None), *system.cautions(target)]
        notices += self._changes(marks)
        notices += [f"{self.name} leaves out {len(ids):,} who {why}: {listing(ids)}." for why, ids in left_out.items()]
        notices += self._lacks(included)
        return {self.name: spreadsheet(system.rows(target, marks, maximum), system.quotes_all)}, notices

    def _why_not(self, student: Student, grade: Grade) -> str:
        system, target = self.system, self.target
        if student.person and target.export and (reason := system.protects(target, student.person.row)):
            return f"{reason} in {system.name}"
        if grade.is_held:
            return "need review, until you accept or override their rows"
        if grade.override == EXCUSED and not system.excused:
            return f"must be excused in {system.name} by hand"
        # A group's other members have only the id that the table of groups gives them.
        is_known = student.person if target.export else student.handin and student.handin.lms == system.name
        return (
            "" if is_known and not student.unmatched else f"have no id from {system.name}; give its export as --roster"
        )

    def _describe(self, scaled_to: float | None) -> Iterator[str]:
        lms, target, book = self.system.name, self.target, self.book
        if target.column is not None or self.system.is_one_assignment:
            yield f"{self.name} fills the column '{target.header}'."
        else:
            fix = "name it with --column" if target.export else f"give {lms}'s export as --roster"
            yield f"{self.name} has a new column, '{target.header}'. To fill one that exists, {fix}."
        if target.column is not None and self.system.maximum(target) is None:
            yield f"The export does not show its maximum, so the scores are out of {number(book.max_score)}."
        if scaled_to:
            yield f"{self.name} is scaled from {number(book.max_score)} to {number(scaled_to)} points."
        if scaled_to and scaled_to == book.assignment.points:
            yield f"{number(scaled_to)} is the tests' own total. If no written question counts, add --skip-written."

    def _changes(self, marks: list[ImportRow]) -> list[str]:
        """Every value that would be replaced is shown. Empty cells are too, in a small class."""
        replaced, filled = [], []
        for mark in marks:
            if not mark.row or self.target.column is None:
                continue
            who, old = f"{mark.id} ({mark.name})" if mark.name else mark.id, mark.row.cells[self.target.column]
            if not old:
                filled.append(f"  {who}: empty -> {mark.score}")
            elif number_or_none(old) is None or number_or_none(old) != number_or_none(mark.score):
                replaced.append(f"  {who}: {old} -> {mark.score}")
            comment = self.system.old_comment(mark.row)
            if comment and mark.comment and html.unescape(comment) != html.unescape(as_html(mark.comment)):
                replaced.append(f"  {who}: the comment {comment!r} -> {mark.comment!r}")
        if self.target.column is None:
            return []
        notices = []
        if replaced:
            notices.append("\n".join([f"It replaces {len(replaced):,} of {self.system.name}'s values:", *replaced]))
        if filled and len(filled) <= MAX_FILLS_SHOWN:
            notices.append("\n".join(["It fills these empty cells:", *filled]))
        elif filled:
            notices.append(f"It fills {len(filled):,} empty cells.")
        return notices or ["It changes no score."]

    def _lacks(self, grades: list[Grade]) -> Iterator[str]:
        summed = [grade for grade in grades if grade.override is None]
        unmarked = {id: [grade.student for grade in summed if id not in grade.written] for id in self.book.written}
        for id, students in unmarked.items():
            if students:
                lacked = f"the {number(worth)} points of {id}" if (worth := self.book.written[id]) else id
                yield f"{self.name} lacks {lacked}, not marked yet for {len(students):,}: {listing(students, 5)}."
        if any(unmarked.values()):
            yield "Mark them with `autograder mark`. If this course skips them, add --skip-written once."


def _folded(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())
