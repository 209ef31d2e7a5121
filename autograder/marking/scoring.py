"""From what a question's trials showed to its points. These are pure functions of plain data."""

from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from autograder.marking.evidence import Evidence
from autograder.marking.recording import Case, Question
from autograder.marking.tutor.advice import advise
from autograder.model.results import DECIMALS, CaseResult, Failure, QuestionResult

_OWN_DOING = ("unwritten", "limit", "forbidden", "cost")
"""Failures that no missing file or package can explain."""


class Upstream(Struct, frozen=True):
    """What the functions of other questions have to do with one."""

    failing: list[str] = []
    """Those that its code can call, and that failed."""
    in_public: list[str] = []
    """Those of them whose failure the public tests show."""
    given: list[str] = []
    """Those that the reference answered for, in a second run."""
    carried: list[Evidence] = []
    """The trials as that run leaves them."""


def barred(question: Question, case: Case, trials: list[Evidence], needed: QuestionResult | None) -> str:
    """Why a case earns nothing, whatever its own answers."""
    if needed and not needed.earns_half:
        return f"This question counts once `{needed.id}` earns at least half of its points."
    has_run = any(trial.case is case for trial in trials)
    for trial in trials:
        if not trial.failure or trial.case is case:
            continue
        if trial.failure.kind == "forbidden":
            return "Calling a library that is not allowed forfeits the whole question."
        if trial.ends_question:
            if not has_run:
                return "Skipped, because an earlier test of this question ran out of time."
        elif question.metered and (case.stretch or not trial.case.stretch):
            return "A bound must hold on every input, and another test of this question did not pass."
    return ""


def is_due(question: Question, case: Case, trials: list[Evidence], needed: QuestionResult | None) -> bool:
    """Whether a case could still earn its points, or be shown as met."""
    if case.hidden:
        return not barred(question, case, trials, needed)
    if needed and not (needed.earns_half or needed.public_part().earns_half):
        return False
    # A public bound is tried even when another was missed, unless it is the tighter one.
    telling = trials if case.stretch else [t for t in trials if not t.failure or t.failure.kind != "cost"]
    return not barred(question, case, telling, None)


def score(
    question: Question, trials: list[Evidence], needed: QuestionResult | None, upstream: Upstream | None = None
) -> QuestionResult:
    upstream = upstream or Upstream()
    cases, results = question.cases, _score_cases(question, upstream.carried or trials, needed, upstream.failing)
    shown = upstream.carried if upstream.carried and {*upstream.given} <= {*upstream.in_public} else trials
    public = question.public(), [trial for trial in shown if not trial.case.hidden], needed and needed.public_part()
    for position, alone in enumerate(_score_cases(*public, upstream.in_public)):
        if alone != results[position]:
            results[position] = replace(results[position], in_public=alone)
    points = sum((case.points for case in cases), Fraction())
    lost = (
        case.points * (1 - Fraction(result.score / result.points))
        for case, result in zip(cases, results, strict=True)
        if result.score != result.points
    )
    earned = points - sum(lost)
    return QuestionResult(question.id, float(round(points, DECIMALS)), float(round(earned, DECIMALS)), results)


def doubts(result: QuestionResult, trials: list[Evidence], obstacles: list[str], tampering: str) -> list[str]:
    """Why a person should look: points that may not have been the student's to lose, or to win."""
    found = [case.review for case in result.cases]
    if any(trial.failure and trial.failure.kind not in _OWN_DOING for trial in trials):
        found += [f"{result.id} lost points, and {obstacle}." for obstacle in obstacles]
    if result.score and tampering:
        found.append(f"Points were earned, and {tampering} touches the work meter or the library rule.")
    return found


def _score_cases(
    question: Question, trials: list[Evidence], needed: QuestionResult | None, failing: list[str]
) -> list[CaseResult]:
    by_case, advice = {trial.case.id: trial for trial in trials}, advise(trials, failing)
    results = []
    for case in question.cases:
        trial = by_case.get(case.id)
        growth = trial.growth if trial else None
        review = f"{question.id}: {trial.review}" if trial and trial.review else ""
        result = CaseResult(case.id, case.title, case.hidden, float(case.points), 0.0, review=review, growth=growth)
        reason = barred(question, case, trials, needed)
        if trial and trial.failure and not (reason and trial.failure.kind == "measured"):
            earned, (hint, clues, follows) = float(case.points * trial.share), advice[case.id]
            result = replace(result, score=earned, failure=trial.failure, hint=hint, clues=clues, follows=follows)
            result = replace(result, given=trial.given, echo=trial.echo)
        elif reason or not trial:
            is_met = bool(trial and not trial.failure and question.metered)
            message = "Your code meets this bound. " * is_met + (reason or "This test was not run.")
            result = replace(result, failure=Failure("skipped", message), review="", is_met=is_met)
        else:
            result = replace(result, score=result.points, given=trial.given)
        # A case that failed lists its measures without values, so that no other case's stand in for them.
        is_measured = trial and not trial.given and (not result.failure or result.failure.kind == "measured")
        results.append(replace(result, measures=trial.measures if trial and is_measured else case.measures))
    return results
