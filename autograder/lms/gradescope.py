"""Gradescope's results.json."""

import json
from typing import Any

from msgspec.structs import replace

from autograder.model.results import DECIMALS, QuestionResult, Result


def results_json(result: Result) -> bytes:
    """Pass `result.for_student()` unless students may see the hidden tests' details."""
    document = {
        "score": result.score,
        "output": "\n".join([f"Graded {result.file}." if result.file else "", *result.remarks]).strip(),
        # The default format is HTML-like, and would act on a student's text.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [entry for number, question in enumerate(result.questions, 1) for entry in _entries(number, question)],
    }
    return json.dumps(document, indent=1, allow_nan=False).encode()


def _entries(number: int, question: QuestionResult) -> list[dict[str, Any]]:
    rows = []
    points = forfeited = 0.0
    for final in question.cases:
        case = final.before_release()
        # Rounding the running total makes the rounded shares add up to the question's points.
        before, points = round(points, DECIMALS), points + case.points
        share = round(round(points, DECIMALS) - before, DECIMALS)
        rows.append((case, share if case.score == case.points else round(case.score, DECIMALS), share))
        if final.failure and not case.failure:
            forfeited = round(forfeited + share, DECIMALS)
            forfeit = replace(final, title="Points of public tests that a hidden test took away", hidden=True)
    if forfeited:
        rows.append((forfeit, -forfeited, 0))
    return [
        {
            "number": f"{number}.{position}",
            "name": f"{question.id}: {case.title}",
            "score": score,
            "max_score": most,
            "status": "failed" if case.failure else "passed",
            "output": case.feedback(),
            "tags": [question.id],
            "visibility": "after_published" if case.hidden else "visible",
        }
        for position, (case, score, most) in enumerate(rows, 1)
    ]
