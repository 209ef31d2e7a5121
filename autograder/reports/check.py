"""What a student is told after a check. The terminal and the notebook each lay it out."""

import json
import re
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.reports.text import printable
from autograder.results import DECIMALS, CaseResult, QuestionResult, Result, number

State = Literal["passed", "failed", "not started", "waiting", "hidden only"]

LABEL_WIDTH = 11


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

    @property
    def focus(self) -> tuple[QuestionResult, CaseResult] | None:
        """The one failure to show in full."""
        for question in self.result.questions:
            if state(question) == "failed":
                failed = [case for case in question.cases if case.failure]
                causes = [case for case in failed if case.failure and case.failure.kind != "skipped"]
                return question, (causes or failed)[0]
        return None

    def overview(self) -> list[tuple[str, str]]:
        """A line for each question in two parts, padded into columns: its state, and its id and points."""
        width = max((len(question.id) for question in self.result.questions), default=0)
        return [(f"{state(q):<13}", f"{q.id:<{width}}  {points(q)}") for q in self.result.questions]

    def details(self) -> list[tuple[str, str]]:
        """What explains the failure in `focus`, as labels and texts."""
        details = self.focus[1].details() if self.focus else []
        return details + [("try it", self.snippet)] * bool(self.snippet)

    def notes(self) -> list[str]:
        """What did not load, unless the failure in `focus` says so itself, and verdicts that are in doubt."""
        message = self.focus[1].failure.message if self.focus and self.focus[1].failure else ""
        notes = [note for note in self.result.notes if note.split(" was skipped: ")[-1] not in message]
        return notes + list(dict.fromkeys(c.review for q in self.result.questions for c in q.cases if c.review))

    def summary(self) -> str:
        questions = self.result.questions
        hidden = f" Hidden tests are worth {_short(self.hidden_points)} more." if self.hidden_points > 1e-3 else ""
        tally = f"{_short(self.result.score)} of {_short(self.result.points)} points"
        if self.result.passed:
            return f"All public tests pass: {tally}.{hidden}" + " They try other cases." * bool(hidden)
        unwritten = next((question for question in questions if state(question) == "not started"), None)
        if self.focus or not unwritten:
            return f"Public tests: {tally}.{hidden}"
        failure = unwritten.cases[0].failure
        place = failure.place if failure else None
        # The stub that was reached may be another question's.
        stub = re.match(r"(?:def|class) (\w+)", place.source) if place else None
        return f"Next: write `{stub[1] if stub else unwritten.id}`" + (f" ({place})." if place else ".")

    def receipt(self) -> str:
        return f"Hand in {self.packed}. It holds {', '.join(self.contents)}." if self.packed else ""

    def failure_text(self) -> str:
        if not self.focus:
            return ""
        question, case = self.focus
        lines = [f"{question.id}: {case.title}", case.failure.message if case.failure else ""]
        return "\n".join(lines + [f"{label + ':':<{LABEL_WIDTH}}{hanging(text)}" for label, text in self.details()])

    def text(self) -> str:
        overview = "\n".join(map("".join, self.overview()))
        parts = [overview, *self.notes(), self.failure_text(), self.summary(), *self.warnings, self.receipt()]
        return printable("\n\n".join(filter(None, parts)))

    def json(self) -> str:
        result = self.result
        document = {
            "file": result.file,
            "passed": result.passed,
            "score": result.score,
            "points": result.points,
            "hidden_points": round(self.hidden_points, DECIMALS),
            "questions": [msgspec.to_builtins(question) | {"state": state(question)} for question in result.questions],
            "notes": [*result.notes, *self.warnings],
            "snippet": self.snippet,
        }
        return json.dumps(document)


def state(question: QuestionResult) -> State:
    kinds = {case.failure.kind for case in question.cases if case.failure}
    if not kinds:
        return "passed" if question.cases else "hidden only"
    if kinds == {"unwritten"}:
        return "not started"
    return "waiting" if kinds == {"skipped"} else "failed"


def points(question: QuestionResult) -> str:
    return f"{_short(question.score)}/{_short(question.points)}" if question.cases else ""


def hanging(text: str) -> str:
    """Text whose later lines line up with its first, which follows a label."""
    return text.replace("\n", "\n" + " " * LABEL_WIDTH)


def _short(value: float) -> str:
    return number(round(value, 2))
