"""From what a question's trials showed to its points. These are pure functions of plain data."""

from collections import Counter
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from autograder.marking.recording import Case, Question
from autograder.model.results import DECIMALS, CaseResult, Failure, Growth, Measure, QuestionResult

_OWN_DOING = ("unwritten", "limit", "forbidden", "cost")
"""Failures that no missing file or package can explain."""


class Evidence(Struct, frozen=True):
    """What one trial showed."""

    case: Case
    failure: Failure | None = None
    ends_question: bool = False
    hints: list[str] = []
    """Of the known mistakes that fail this case in the same way."""
    review: str = ""
    growth: Growth | None = None
    measures: list[Measure] = []

    @property
    def share(self) -> Fraction:
        """Of the case's points."""
        if self.failure and self.failure.kind == "measured":
            return sum((Fraction(measure.share) for measure in self.measures), Fraction()) / len(self.measures)
        return Fraction(not self.failure)


def barred(question: Question, case: Case, trials: list[Evidence], needed: QuestionResult | None) -> str:
    """Why a case earns nothing, whatever its own answers."""
    if needed and not needed.passed:
        return f"This question counts once `{needed.id}` is right."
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


def score(question: Question, trials: list[Evidence], needed: QuestionResult | None) -> QuestionResult:
    cases, results = question.cases, _score_cases(question, trials, needed)
    public = question.public(), [trial for trial in trials if not trial.case.hidden]
    for position, alone in enumerate(_score_cases(*public, needed and needed.public_part())):
        if alone != results[position]:
            results[position] = replace(results[position], in_public=alone)
    points = sum((case.points for case in cases), Fraction())
    shares = (Fraction(result.score / result.points) if result.points else 0 for result in results)
    earned = sum((case.points * share for case, share in zip(cases, shares, strict=True)), Fraction())
    return QuestionResult(question.id, float(round(points, DECIMALS)), float(round(earned, DECIMALS)), results)


def doubts(result: QuestionResult, trials: list[Evidence], obstacles: list[str], tampering: str) -> list[str]:
    """Why a person should look: points that may not have been the student's to lose, or to win."""
    found = [case.review for case in result.cases]
    if any(trial.failure and trial.failure.kind not in _OWN_DOING for trial in trials):
        found += [f"{result.id} lost points, and {obstacle}." for obstacle in obstacles]
    if result.score and tampering:
        found.append(f"Points were earned, and {tampering} touches the work meter or the library rule.")
    return found


def _diagnose(trials: list[Evidence]) -> dict[str, str]:
    """The hint of the known mistake that best explains each failed case.

    One wrong number can match by chance, so a mistake counts only if the student shows it in most of the cases
    that it fails.
    """
    explains = Counter(hint for trial in trials for hint in trial.hints)
    predicts = Counter(symptom.hint for trial in trials for symptom in trial.case.symptoms)
    return {
        trial.case.id: max(likely, key=lambda hint: (explains[hint], -predicts[hint]))
        for trial in trials
        if (likely := [hint for hint in trial.hints if 2 * explains[hint] > predicts[hint]])
    }


def _score_cases(question: Question, trials: list[Evidence], needed: QuestionResult | None) -> list[CaseResult]:
    by_case, hints = {trial.case.id: trial for trial in trials}, _diagnose(trials)
    results = []
    for case in question.cases:
        trial = by_case.get(case.id)
        growth = trial.growth if trial else None
        review = f"{question.id}: {trial.review}" if trial and trial.review else ""
        result = CaseResult(case.id, case.title, case.hidden, float(case.points), 0.0, review=review, growth=growth)
        reason = barred(question, case, trials, needed)
        if trial and trial.failure and not (reason and trial.failure.kind == "measured"):
            fallback = case.hint if trial.failure.kind not in ("load", "unwritten") else ""
            earned = float(case.points * trial.share)
            result = replace(result, score=earned, failure=trial.failure, hint=hints.get(case.id, fallback))
        elif reason:
            result = replace(result, failure=Failure("skipped", reason), review="")
        else:
            result = replace(result, score=result.points)
        # A case that failed lists its measures without values, so that no other case's stand in for them.
        is_measured = trial and (not result.failure or result.failure.kind == "measured")
        results.append(replace(result, measures=trial.measures if trial and is_measured else case.measures))
    return results
