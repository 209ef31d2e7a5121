"""What a student is told after a check. The terminal and the notebook each lay it out."""

import json
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.files.text import printable
from autograder.model.results import DECIMALS, CaseResult, QuestionResult, Result, aligned, number
from autograder.reports.sums import outcomes

State = Literal["passed", "failed", "partial", "not started", "waiting", "hidden only"]

ADVICE = ("hint", "notice", "upstream")
"""The labels of the details that are prose."""
_STYLES = {"passed": "green", "failed": "red", "partial": "yellow"}


class Check(Struct, frozen=True):
    result: Result
    hidden_points: float
    """What the hidden tests of the checked questions are worth."""
    snippet: str = ""
    """Python that reproduces the failure in `focus`."""
    warnings: list[str] = []
    debug_command: str = ""
    packed: str = ""
    """The zip that `submit` wrote, if this is its check."""
    contents: list[str] = []
    answers: dict[str, str] = {}
    """An excerpt of each written answer that it holds."""

    @property
    def focus(self) -> tuple[QuestionResult, CaseResult] | None:
        """The one failure to show in full."""
        failed = [question for question in self.result.questions if state(question) in ("failed", "partial")]
        first = min(failed, key=lambda question: bool(question.follows), default=None)
        return (first, first.first_failed) if first and first.first_failed else None

    def explained(self) -> list[tuple[CaseResult, list[tuple[str, str]]]]:
        """One case of each way in which the question in `focus` fails, with its details."""
        if not self.focus:
            return []
        question, first = self.focus
        return [(first, self.details()), *((case, case.details()) for case, *_ in question.failures()[1:])]

    def tests(self) -> list[tuple[str, str, str]]:
        """The verdict, title and points of that question's tests, if it has several."""
        rows = outcomes(self.focus[0]) if self.focus else []
        return rows if len(rows) > 1 else []

    def details(self) -> list[tuple[str, str]]:
        """What explains the failure in `focus`, as labels and texts."""
        details = self.focus[1].details() if self.focus else []
        return details + [pair for pair in (("try it", self.snippet), ("debug", self.debug_command)) if pair[1]]

    def notes(self) -> list[str]:
        """What did not load, unless the failure in `focus` says so itself, what was measured, and doubts."""
        failure = self.focus[1].failure if self.focus else None
        place = failure.place if failure and failure.kind == "load" else None
        notes = [note for note in self.result.notes if not (failure and note == failure.message)]
        notes += [str(s) for s in self.result.skipped if not (place and (s.file, s.line) == (place.file, place.line))]
        passed = (case for question in self.result.questions for case in question.cases if not case.failure)
        notes += [str(measure) for case in passed for measure in case.measures]
        return notes + list(dict.fromkeys(c.review for q in self.result.questions for c in q.cases if c.review))

    def summary(self) -> str:
        questions = self.result.questions
        hidden = f" Hidden tests are worth {_short(self.hidden_points)} more." if self.hidden_points > 1e-3 else ""
        tally = f"{_short(self.result.score)} of {_short(self.result.points)} points"
        if self.result.passed and hidden and not self.result.points:
            worth = _short(self.hidden_points)
            return f"All public tests pass. They earn no points: hidden tests check the answers, and are worth {worth}."
        if self.result.passed:
            return f"All public tests pass: {tally}.{hidden}" + (" They try other cases." if hidden else "")
        unwritten = next((question for question in questions if state(question) == "not started"), None)
        if self.focus and any(self.focus[0].id in question.follows for question in questions):
            return f"Fix `{self.focus[0].id}` first. Public tests: {tally}.{hidden}"
        if self.focus or not unwritten:
            return f"Public tests: {tally}.{hidden}"
        failure = unwritten.cases[0].failure
        if not (failure and failure.place):
            return f"Next: write `{unwritten.id}`."
        # The stub that was reached may be another question's.
        name = failure.name if failure.place.source.startswith(("def ", "class ")) else unwritten.id
        return f"Next: write `{name}` ({failure.place})."

    def packed_answers(self) -> list[str]:
        return [f"Packed answer `{id}` {excerpt}" for id, excerpt in self.answers.items()]

    def receipt(self) -> str:
        return f"Hand in {self.packed}. It holds {', '.join(self.contents)}." if self.packed else ""

    def pieces(self, indent: str = "") -> Iterator[tuple[str, str]]:
        """Every question at a glance, then the one to fix first. Each text comes with its style in a terminal."""
        width = max((len(question.id) for question in self.result.questions), default=0)
        for question in self.result.questions:
            yield f"{indent}{state(question):<13}", _STYLES.get(state(question), "dim")
            yield f"{question.id:<{width}}  {points(question)}", ""
            yield f"  {origin(question)}".rstrip() + "\n", "dim"
        yield "".join(f"\n{note}\n" for note in self.notes()), "yellow"
        if self.focus:
            question, tests = self.focus[0], self.tests()
            for case, details in self.explained():
                yield f"\n{question.id}: {case.title}\n", "bold red"
                yield f"{case.failure.message if case.failure else ''}\n", ""
                for label, text in aligned(details):
                    yield from ((label, "cyan"), (f"{text}\n", "bold" if label.startswith(ADVICE) else ""))
            yield f"\nThe tests of {question.id}:\n" if tests else "", ""
            for verdict, title, earned in tests:
                yield from ((f"{indent}{verdict:<9}", _STYLES.get(verdict, "dim")), (f"{earned:<13}{title}\n", ""))
        yield f"\n{self.summary()}\n", "green" if self.result.passed else ""
        yield "".join(f"{answer}\n" for answer in self.packed_answers()), ""
        yield "".join(f"{warning}\n" for warning in self.warnings), "yellow"
        yield f"\n{self.receipt()}\n" if self.packed else "", "bold"

    def text(self) -> str:
        return printable("".join(text for text, _ in self.pieces()).rstrip())

    def json(self) -> str:
        result = self.result
        document = {
            "file": result.file,
            "passed": result.passed,
            "score": result.score,
            "points": result.points,
            "hidden_points": round(self.hidden_points, DECIMALS),
            "questions": [msgspec.to_builtins(question) | {"state": state(question)} for question in result.questions],
            "notes": [*result.remarks, *self.warnings],
            "snippet": self.snippet,
        }
        return json.dumps(document)


def state(question: QuestionResult) -> State:
    kinds = {case.failure.kind for case in question.cases if case.failure}
    if not kinds:
        return "passed" if question.cases else "hidden only"
    if kinds == {"unwritten"}:
        return "waiting" if question.follows else "not started"
    if kinds == {"measured"} and question.score:
        return "partial"
    return "waiting" if kinds == {"skipped"} else "failed"


def origin(question: QuestionResult) -> str:
    return f"probably follows from {', '.join(question.follows)}" if question.follows else ""


def points(question: QuestionResult) -> str:
    if not question.points:
        return "(form only)" if question.cases and question.passed else ""
    return f"{_short(question.score)}/{_short(question.points)}"


def _short(value: float) -> str:
    return number(round(value, 2))
