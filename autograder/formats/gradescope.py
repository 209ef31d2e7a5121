"""Gradescope's results.json."""

import json
from typing import Any

from autograder.results import DECIMALS, QuestionResult, Result


def results_json(result: Result, hidden_visibility: str = "after_published") -> bytes:
    """Pass `result.for_student()` unless students may see the hidden tests' details."""
    document = {
        "score": result.score,
        "output": "\n".join([f"Graded {result.file}." if result.file else "", *result.notes]).strip(),
        # The default format is HTML-like, and would act on a student's text.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [
            entry
            for number, question in enumerate(result.questions, 1)
            for entry in _entries(number, question, hidden_visibility)
        ],
    }
    return json.dumps(document, indent=1, allow_nan=False).encode()


def _entries(number: int, question: QuestionResult, hidden_visibility: str) -> list[dict[str, Any]]:
    entries = []
    points = 0.0
    forfeited, reason = 0.0, ""
    for position, final in enumerate(question.cases, 1):
        case = final.before_release()
        # Rounding the running total makes the rounded shares add up to the question's points.
        before, points = round(points, DECIMALS), points + case.points
        share = round(round(points, DECIMALS) - before, DECIMALS)
        if final.failure and not case.failure:
            forfeited, reason = round(forfeited + share, DECIMALS), final.feedback()
        entries.append(
            {
                "number": f"{number}.{position}",
                "name": f"{question.id}: {case.title}",
                "score": share if case.score == case.points else round(case.score, DECIMALS),
                "max_score": share,
                "status": "failed" if case.failure else "passed",
                "output": case.feedback(),
                "tags": [question.id],
                "visibility": hidden_visibility if case.hidden else "visible",
            }
        )
    if forfeited:
        entries.append(
            {
                "number": f"{number}.{len(entries) + 1}",
                "name": f"{question.id}: Points of public tests that a hidden test took away",
                "score": -forfeited,
                "max_score": 0,
                "status": "failed",
                "output": reason,
                "tags": [question.id],
                "visibility": hidden_visibility,
            }
        )
    return entries
