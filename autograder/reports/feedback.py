"""What a student gets back, as a page or as plain text."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.files.text import printable
from autograder.model.assignment import Assignment
from autograder.model.grades import Grade
from autograder.model.results import QuestionResult, Result, listed
from autograder.reports.pages import template
from autograder.reports.sums import outcomes, parts_of, short, signed


@dataclass(frozen=True)
class Feedback:
    assignment: Assignment
    """With the written questions that count."""
    grade: Grade
    result: Result | None
    """Only what the student may see."""

    def page(self) -> bytes:
        return template("feedback.html").render(vars(self)).encode()

    def text(self) -> str:
        return printable("\n".join(self._lines())) + "\n"

    def _lines(self) -> Iterator[str]:
        grade = self.grade
        yield f"{self.assignment.title}: feedback for {grade.name or grade.student}"
        yield "This is feedback on your work, not the work itself. Do not save it over your own file."
        yield ""
        for part in parts_of(self.assignment, grade):
            yield f"{part.label}: {part.amount}"
            for remark in part.remarks:
                yield textwrap.indent(
                    remark.text if remark.points is None else f"({signed(remark.points)}) {remark.text}", "    "
                )
        yield from ["", f"From staff: {grade.comment}"] if grade.comment else []
        if not self.result:
            return
        yield from ["", *self.result.remarks]
        for question in self.result.questions:
            yield f"{question.id}: {short(question.score)} / {short(question.points)}"
            yield from (textwrap.indent(text, "    ") for text in account(question))


def account(question: QuestionResult) -> Iterator[str]:
    if question.given:
        yield f"{'Right' if question.passed else 'Partly right'}, given a right {listed(question.given)}."
    for case, *_ in question.failures():
        yield f"{case.title}{' (hidden test)' if case.hidden else ''}\n{case.feedback()}\n"
    if (first := question.first_failed) and first.failure and first.failure.kind not in ("load", "unwritten"):
        yield from (f"{verdict:<9}{points:<13}{title}" for verdict, title, points in outcomes(question))
