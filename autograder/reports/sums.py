"""Every part of a score, as each page and text lists them."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.model.assignment import Assignment
from autograder.model.grades import EXCUSED, Grade, Remark
from autograder.model.results import QuestionResult, number


class Part(NamedTuple):
    label: str
    amount: str
    remarks: Sequence[Remark] = ()


def outcomes(question: QuestionResult) -> list[tuple[str, str, str]]:
    """Each test's verdict, title and points."""
    rows = []
    for title, cases in question.tests():
        failed = [case.failure.kind for case in cases if case.failure and not case.is_met]
        if failed:
            verdict = "not run" if {*failed} == {"skipped"} else "failed"
        else:
            verdict = "met" if any(case.is_met for case in cases) else "passed"
        earned, points = sum(case.score for case in cases), sum(case.points for case in cases)
        rows.append((verdict, title, f"{short(earned)} / {short(points)}"))
    return rows


def parts_of(assignment: Assignment, grade: Grade) -> list[Part]:
    """The total comes last."""
    parts = []
    if grade.autograded is not None:
        parts.append(Part("Tests", _share(grade.autograded - sum(grade.regrades.values()), assignment.points)))
        for id, most in assignment.questions.items():
            if id in grade.regrades:
                label = f"{id}, regraded to {_share(grade.questions[id], most)}"
                parts.append(Part(label, signed(grade.regrades[id]), grade.remarks.get(id, ())))
            elif id in grade.remarks:
                parts.append(Part(f"On {id}", "", grade.remarks[id]))
        for id, most in assignment.written.items():
            amount = _share(grade.written[id], most) if id in grade.written else f"not marked yet / {short(most)}"
            parts.append(Part(f"Written answer: {id}", amount, grade.remarks.get(id, ())))
        if grade.manual:
            parts.append(Part("Marks from staff", signed(grade.manual)))
        if grade.penalty:
            parts.append(Part(f"Late by {short(grade.hours_late or 0)} hours", signed(-grade.penalty)))
    if grade.override == EXCUSED:
        return [*parts, Part("Total", "excused")]
    if grade.score is None:  # it is for a whole group
        return [*parts, Part("Total", "in the gradebook")]
    return [
        *parts,
        Part("Total" if grade.override is None else "Total, as set by staff", _share(grade.score, grade.max_score)),
    ]


def short(points: float) -> str:
    return number(round(points, 2))


def signed(points: float) -> str:
    return ("\N{MINUS SIGN}" if points < 0 else "+" if points else "") + short(abs(points))


def _share(points: float, most: float) -> str:
    return f"{short(points)} / {short(most)}"
