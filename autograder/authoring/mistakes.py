"""Hands each known mistake in as a submission, and judges the marks that it gets."""

import ast
from dataclasses import dataclass
from math import isclose

from autograder.authoring.bench import MISSED, Bench, Finding, cause, earned, marked_down, undetermined
from autograder.files.archives import Files
from autograder.files.course import SOLUTION
from autograder.marking.reference import Mistake, Reference
from autograder.model.errors import UserError, suggest
from autograder.model.results import QuestionResult, Result, number
from autograder.sandbox.host import Sandbox
from autograder.source.dependencies import Dependencies
from autograder.source.facts import facts_of

MISPLACED = "mistake in the wrong question"

_MODULE = "mistakes"
# A worker does not load the pytest plugin.
_IDLE_DECORATOR = "def mistake(**label): return lambda code: code"


@dataclass(frozen=True)
class WrongAnswer:
    mistake: Mistake
    files: Files
    slow: dict[str, float]
    """Of a slow solution, the share that it should earn of each cost question that it is declared for."""
    keeps: list[str]
    """The questions in which it must lose nothing."""

    @property
    def questions(self) -> set[str]:
        """Those in which it must lose points."""
        return {self.mistake.question, *self.slow}

    def mark(self, bench: Bench, sandbox: Sandbox) -> Result:
        return bench.mark(sandbox, self.files, [*self.questions, *self.keeps])

    def judge(self, result: Result) -> list[Finding]:
        who, questions = self.mistake.name, {question.id: question for question in result.questions}
        if broken := marked_down(who, [questions[id] for id in self.keeps]):
            return [Finding(MISPLACED, finding.text) for finding in broken]
        if not self.slow:
            return self._judge_hint(questions[self.mistake.question])
        findings = undetermined(who, [questions[id] for id in self.slow])
        for id, share in self.slow.items():
            question, due = questions[id], share * questions[id].points
            case = cause(question)
            why = f"\n{case.feedback()}" if case else ""
            if case and case.failure and case.failure.kind not in ("cost", "limit"):
                findings.append(Finding(MISPLACED, f"{who} fails {case.id} for another cause than its cost.{why}"))
            elif not isclose(question.score, due, abs_tol=1e-3):
                kind = MISSED if question.score > due else "slow work marked too low"
                findings.append(Finding(kind, f"{who} earns {earned(question)}, and should earn {number(due)}.{why}"))
        return findings

    def _judge_hint(self, question: QuestionResult) -> list[Finding]:
        who, case = self.mistake.name, cause(question)
        if case is None or question.score == question.points:
            return [Finding(MISSED, f"{who} earns {earned(question)}; add a test that it fails.")]
        if case.hint != self.mistake.hint:
            return [Finding("wrong hint", f"{who} does not get its own hint in {case.id}.\n{case.feedback()}")]
        return []


def wrong_answers(bench: Bench) -> list[WrongAnswer]:
    master = bench.master
    recording = bench.marker.recording
    removed = [*recording.removed, *master.settings.remove]
    mistakes = Reference(master, recording.supplies).mistakes_in(bench.questions, removed)
    if not mistakes:
        return []
    body = ast.parse(master.read(master.reference / f"{_MODULE}.py")).body
    labels = {getattr(node, "name", ""): _take_labels(node) for node in body}
    idle = ast.parse(_IDLE_DECORATOR).body[0]
    body = [idle if str(getattr(node, "module", "")).startswith("autograder.testing") else node for node in body]
    facts = [facts_of(node, [name.removesuffix(".py") for name in master.sources]) for node in body]
    for node, fact in zip(body, facts, strict=True):
        fact.passive |= isinstance(node, ast.Import | ast.ImportFrom)  # or every mistake would need all the others
    dependencies = Dependencies(facts)
    uses = {question.id: bench.names_in(question) for question in bench.questions}
    costs = [question.id for question in bench.questions if question.metered]
    needs = {question.id: question.needs for question in bench.questions}

    answers = []
    for mistake in mistakes:
        name = mistake.replaces
        lines = [f"from solution import {other}" for other in recording.names if other != name]
        lines += [
            f"from {_MODULE} import {mistake.name} as {name}",
            *[f"{name} = {name}()"] * (name in recording.variables),
        ]
        files = {
            "submission.py": "\n".join(lines),
            f"{_MODULE}.py": "\n".join(ast.unparse(body[index]) for index in dependencies.needed_for([mistake.name])),
            **master.sources,
            SOLUTION: "".join(f"from {m.removesuffix('.py')} import *\n" for m in master.settings.modules)
            + master.solution,
        }
        slow: dict[str, float] = {}
        keeps = [needs[mistake.question], name]
        if mistake.question in costs:
            slow = dict(map(_declared, labels.get(mistake.name, [])[1:])) | {mistake.question: mistake.earns}
            slow = {id: share for id, share in slow.items() if id not in recording.removed}
            for id in slow.keys() - costs:
                raise UserError(f"The slow solution {mistake.name} is of '{id}', not a cost; {suggest(id, costs)}")
            keeps += [id for id, names in uses.items() if name in names]
        keeps = [id for id in uses if id in keeps and id != mistake.question and id not in slow]
        answers.append(WrongAnswer(mistake, {n: text.encode() for n, text in files.items()}, slow, keeps))
    return answers


def _take_labels(node: ast.stmt) -> list[ast.Call]:
    """Removes a definition's `@mistake(...)` decorators, and gives them."""
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return []
    labels = [d for d in node.decorator_list if isinstance(d, ast.Call) and ast.unparse(d.func) == "mistake"]
    node.decorator_list = [decorator for decorator in node.decorator_list if decorator not in labels]
    return labels


def _declared(label: ast.Call) -> tuple[str, float]:
    """Of stacked decorators, only the top one's label stays on the code, so the others are read as text."""
    try:
        given = {keyword.arg: ast.literal_eval(keyword.value) for keyword in label.keywords if keyword.arg != "hint"}
    except ValueError:
        raise UserError(f"Line {label.lineno} of mistakes.py computes `of` or `earns`; write the value out.") from None
    return given["of"], given.get("earns", 0)
