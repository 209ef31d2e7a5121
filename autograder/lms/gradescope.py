"""Gradescope: its export of submissions, and results.json."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from autograder.files.handins import Entry, Handin
from autograder.lms.system import time_or_none
from autograder.model.errors import UserError
from autograder.model.results import DECIMALS, QuestionResult, Result, figure

METADATA = "submission_metadata.yml"


def handins(entries: list[Entry]) -> Iterator[Handin]:
    by_name = {entry.name: entry for entry in entries}
    if METADATA not in by_name:
        return
    import yaml

    try:
        # The base loader leaves every value a string, so ids keep their leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for key, about in yaml.load(b"".join(_without_results(by_name[METADATA])), loader).items():
            for person in (about.get(":submitters") or [{}]) if key in by_name else []:
                ids = [id for field in (":sid", ":email") if (id := person.get(field, "")) not in ("", "null", "~")]
                name, time = person.get(":name", ""), time_or_none(about.get(":created_at", ""))
                yield Handin([*ids, key][0], "Gradescope", name, ids[1:], time, group=key, parts={key: by_name[key]})
    except (yaml.YAMLError, AttributeError, TypeError, zipfile.BadZipFile, zlib.error):
        raise UserError(f"{METADATA} is damaged; export the submissions from Gradescope again.") from None


def _without_results(metadata: Entry) -> Iterator[bytes]:
    """Earlier results are nearly all of the file, and would take minutes to parse."""
    wanted = True
    for line in metadata.lines():
        if key := re.match(rb"\S|  ['\"]?:(\w+)", line):
            wanted = key[1] not in (b"results", b"history")
        if wanted and not line.startswith((b"...", b"---")):
            yield line


def results_json(result: Result) -> bytes:
    """Pass `result.for_student()` unless students may see the hidden tests' details."""
    document: dict[str, Any] = {
        "score": result.score,
        "output": "\n".join([f"Graded {result.file}." if result.file else "", *result.remarks]).strip(),
        # The default format is HTML-like, and would act on a student's text.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [entry for number, question in enumerate(result.questions, 1) for entry in _entries(number, question)],
    }
    if measures := result.measures().values():
        orders = {True: "desc", False: "asc"}
        document["leaderboard"] = [
            {"name": m.name, "value": float(figure(m.value or 0)), "order": orders[m.is_rising]} for m in measures
        ]
    return json.dumps(document, indent=1, allow_nan=False).encode()


def _entries(number: int, question: QuestionResult) -> list[dict[str, Any]]:
    rows = []
    points = moved = 0.0
    for final in question.cases:
        case = final.before_release()
        # Rounding the running total makes the rounded shares add up to the question's points.
        before, points = round(points, DECIMALS), points + case.points
        share = round(round(points, DECIMALS) - before, DECIMALS)
        rows.append((case, share if case.score == case.points else round(case.score, DECIMALS), share))
        if final.score != case.score:
            moved = round(moved + (share if final.score == final.points else final.score) - rows[-1][1], DECIMALS)
            change = "took away" if moved < 0 else "gave back"
            last = replace(
                final, title=f"Points of public tests that a hidden test {change}", hidden=True, is_met=False
            )
    if moved:
        rows.append((last, moved, 0))
    return [
        {
            "number": f"{number}.{position}",
            "name": f"{question.id}: {case.title}",
            "score": score,
            "max_score": most,
            "status": "passed" if case.is_right else "failed",
            "output": case.feedback() or case.upstream(),
            "tags": [question.id],
            "visibility": "after_published" if case.hidden else "visible",
        }
        for position, (case, score, most) in enumerate(rows, 1)
    ]
