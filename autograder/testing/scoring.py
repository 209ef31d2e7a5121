"""From what a question's trials showed to its points. Nothing here runs any code."""

from fractions import Fraction

from msgspec.structs import replace

from autograder.results import DECIMALS, CaseResult, Failure, QuestionResult
from autograder.testing.hints import diagnose
from autograder.testing.recording import Case, Question
from autograder.testing.trial import Trial


def barred(
    question: Question, case: Case, trials: list[Trial], needed: QuestionResult | None, knows_hidden: bool = True
) -> str:
    """Why a case earns nothing, whatever its own answers. Unless it `knows_hidden`, only public tests count."""
    if needed and any(c.failure for c in needed.cases if knows_hidden or not (c.hidden or c.lost_to_hidden)):
        return f"This question counts once `{needed.id}` is right."
    has_run = any(trial.case is case for trial in trials)
    for trial in trials:
        if not trial.failure or trial.case is case or (trial.case.hidden and not knows_hidden):
            continue
        if trial.failure.kind == "forbidden":
            return "Calling a library that is not allowed forfeits the whole question."
        if trial.ends_question:
            if not has_run:
                return "Skipped, because an earlier test of this question ran out of time."
        elif question.metered and (case.stretch or not trial.case.stretch):
            return "A bound must hold on every input, and another test of this question did not pass."
    return ""


def score(question: Question, cases: list[Case], trials: list[Trial], needed: QuestionResult | None) -> QuestionResult:
    by_case = {trial.case.id: trial for trial in trials}
    hints = _hints(trials)
    results = []
    for case in cases:
        trial = by_case.get(case.id)
        result = CaseResult(
            case.id, case.title, case.hidden, float(case.points), 0.0, growth=trial.growth if trial else None
        )
        if trial and trial.failure:
            fallback = case.hint if trial.failure.kind not in ("load", "unwritten") else ""
            result = replace(result, failure=trial.failure, hint=hints.get(case.id, fallback))
        elif reason := barred(question, case, trials, needed):
            in_public = "" if case.hidden else barred(question, case, trials, needed, knows_hidden=False)
            lost_to_hidden = not case.hidden and not in_public
            result = replace(result, failure=Failure("skipped", in_public or reason), lost_to_hidden=lost_to_hidden)
        else:
            review = f"{question.id}: {trial.review}" if trial and trial.review else ""
            result = replace(result, score=result.points, review=review)
        results.append(result)
    points = sum((case.points for case in cases), Fraction())
    earned = sum((case.points for case, result in zip(cases, results, strict=True) if not result.failure), Fraction())
    return QuestionResult(question.id, float(round(points, DECIMALS)), float(round(earned, DECIMALS)), results)


def _hints(trials: list[Trial]) -> dict[str, str]:
    """A public case's hint rests on public cases alone, or it would tell how the hidden ones went."""
    public = [trial for trial in trials if not trial.case.hidden]
    from_all = diagnose(trials)
    return {t.case.id: from_all[t.case.id] for t in trials if t.case.hidden and t.case.id in from_all} | diagnose(
        public
    )
