"""Scores by otter's own classes, and writes them in otter's formats."""

import copy
import csv
import dataclasses
import io
import json
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from textwrap import dedent

from msgspec.structs import replace

from autograder.batch.otter.bundle import Bundle
from autograder.batch.otter.run import Verdict
from autograder.reports.text import spreadsheet_cell
from autograder.results import DECIMALS, CaseResult, Failure, QuestionResult, Result
from autograder.sandbox.otter.package import GradingResults, TestCaseResult, TestFile

_PASSED, _FAILED = "✅ Test case passed", "❌ Test case failed\n"
_BLOCK = r"((?:(?:    .*)?\n)+)"
_EXAMPLE = re.compile(
    rf"^Failed example:\n{_BLOCK}"
    rf"(?:Expected(?: nothing\n|:\n{_BLOCK})Got(?: nothing\n|:\n{_BLOCK})|Exception raised:\n{_BLOCK})",
    re.MULTILINE,
)
_NOT_RUN = Verdict(False, "This test was not run.", stopped=True)


def score(bundle: Bundle, file: str, verdicts: Mapping[str, Mapping[int, Verdict]]) -> Result:
    """Of two test files that share a name, the one that ran last counts, as in otter."""
    stems = {bundle.tests[stem].name: stem for stem in (*bundle.tests, *verdicts)}
    tests, questions = [], []
    for name, stem in stems.items():
        cases = bundle.tests[stem].test_cases
        outcomes = [verdicts.get(stem, {}).get(number, _NOT_RUN) for number in range(len(cases))]
        tests.append(test := _with_verdicts(bundle.tests[stem], outcomes))
        shown = [
            CaseResult(
                f"{name}[{number}]",
                str(case.name),
                hidden=bool(case.hidden) and not bundle.settings.show_hidden,
                points=case.points,
                score=case.points if verdict.passed and (test.passed_all or not test.all_or_nothing) else 0,
                failure=_failure(verdict),
                # Otter shows a hidden case's message only with the rest of that case.
                hint=""
                if verdict.passed or (case.hidden and not bundle.settings.show_hidden)
                else str(case.failure_message or ""),
            )
            for number, (case, verdict) in enumerate(zip(cases, outcomes, strict=True), 1)
        ]
        questions.append(QuestionResult(name, _rounded(test.possible), _rounded(test.score), shown))

    settings, rescaled = bundle.settings, None
    if settings.points_possible is not None or settings.score_threshold is not None:
        results = GradingResults(tests)
        total = results.to_gradescope_dict(settings)["score"]
        rescaled = _rounded(total), _rounded(settings.points_possible or results.possible)
    return Result(file, questions, rescaled=rescaled)


def results_json(bundle: Bundle, result: Result) -> bytes:
    """Its texts come from `result` alone, so it tells no more of a hidden case than that does."""
    tests = []
    for question in result.questions:
        namesakes = (test for test in reversed(bundle.tests.values()) if test.name == question.id)
        test = next(test for test in namesakes if len(test.test_cases) == len(question.cases))
        verdicts = [Verdict(not case.failure, replace(case, hint="").feedback()) for case in question.cases]
        test = _with_verdicts(test, verdicts)
        for outcome, case in zip(test.test_case_results, question.cases, strict=True):
            if case.hidden:
                outcome.test_case = dataclasses.replace(outcome.test_case, success_message=None, failure_message=None)
        tests.append(test)
    results = GradingResults(tests)
    if result.notes:
        results.set_output("\n".join(result.notes))
    # Gradescope's default format is HTML-like, and would act on a student's text.
    formats = dict.fromkeys(("output_format", "test_output_format"), "text")
    document = results.to_gradescope_dict(bundle.settings) | formats
    for entry in (document, *document["tests"]):
        entry.update({key: _rounded(entry[key]) for key in ("score", "max_score") if key in entry})
    return json.dumps(document, indent=4).encode()


def final_grades(questions: Mapping[str, float], results: Mapping[str, Result | None]) -> bytes:
    """What otter's `merge_scores_to_df` gives, which cannot be imported without pandas and a Docker client."""
    names, possible = sorted(questions), _rounded(sum(questions.values()))
    rows: list[list[object]] = []
    for student, result in results.items():
        if result is None:
            rows.append([spreadsheet_cell(student), *[""] * (len(names) + 2), "The grader failed"])
            continue
        scores = {question.id: float(question.score) for question in result.questions}
        total = _rounded(sum(scores.values()))
        share = round(total / possible, 4) if possible else 0
        rows.append([_file(student, result), *(scores[name] for name in names), total, share, "Completed"])
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(
        [
            ["file", *map(spreadsheet_cell, names), "total_points_earned", "percent_correct", "grading_status"],
            ["points-per-question", *(float(questions[name]) for name in names), float(possible), 1.0, "--"],
            *sorted(rows, key=lambda row: str(row[0])),
        ]
    )
    return table.getvalue().encode()


def _rounded(points: float) -> float:
    return round(points, DECIMALS)


def _file(student: str, result: Result) -> str:
    """The name of what was handed in, where that was one file. A zip is read as a folder of its name."""
    path = PurePosixPath(result.file)
    suffix = path.suffix if result.file == student + path.suffix else ".zip" if path.parts[:1] == (student,) else ""
    return spreadsheet_cell(student + suffix)


def _with_verdicts(test: TestFile, verdicts: list[Verdict]) -> TestFile:
    test = copy.copy(test)
    test.test_case_results = [
        TestCaseResult(case, _PASSED if verdict.passed else _FAILED + verdict.message, verdict.passed)
        for case, verdict in zip(test.test_cases, verdicts, strict=True)
    ]
    return test


def _failure(verdict: Verdict) -> Failure | None:
    """Of a doctest's log, only the first example that failed."""
    if verdict.passed:
        return None
    if verdict.stopped:
        return Failure("skipped" if verdict is _NOT_RUN else "limit", verdict.message)
    message = verdict.message.removeprefix(_FAILED)
    if not (found := _EXAMPLE.search(message)):
        return Failure("values", message.rstrip())
    call, expected, got, trace = (dedent(part or "").rstrip() for part in found.groups())
    if trace:
        error = "\n".join(line for line in trace.split("\n")[1:] if not line.startswith(" "))
        return Failure("raised", f"This raised {error}", call=call)
    return Failure("values", "The output is not the one expected.", None, call, expected or "nothing", got or "nothing")
