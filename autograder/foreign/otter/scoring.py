"""Scores by otter's own classes, and writes them in otter's formats."""

import copy
import csv
import dataclasses
import io
import json
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import PurePosixPath
from textwrap import dedent

from msgspec.structs import replace

from autograder.files.text import spreadsheet_cell
from autograder.foreign.otter.bundle import Bundle
from autograder.model.results import DECIMALS, CaseResult, Failure, QuestionResult, Result
from autograder.protocol.messages import CaseEnded
from autograder.sandbox.worker import Stopped
from autograder.worker.kernel.otter_classes import GradingResults, TestCaseResult, TestFile

_rounded = partial(round, ndigits=DECIMALS)
_PASSED, _FAILED = "✅ Test case passed", "❌ Test case failed\n"
_BLOCK = r"((?:(?:    .*)?\n)+)"
_EXAMPLE = re.compile(
    rf"^Failed example:\n{_BLOCK}"
    rf"(?:Expected(?: nothing\n|:\n{_BLOCK})Got(?: nothing\n|:\n{_BLOCK})|Exception raised:\n{_BLOCK})",
    re.MULTILINE,
)


def score(bundle: Bundle, file: str, ended: Mapping[str, Mapping[int, CaseEnded | Stopped]]) -> Result:
    """Of two test files that share a name, the one that ran last counts, as in otter."""
    stems = {bundle.tests[stem].name: stem for stem in (*bundle.tests, *ended)}
    tests, questions = [], []
    for name, stem in stems.items():
        cases = bundle.tests[stem].test_cases
        failures = [_failure(ended.get(stem, {}).get(number)) for number in range(len(cases))]
        tests.append(test := _with_outcomes(bundle.tests[stem], [f.message if f else None for f in failures]))
        pays = test.passed_all or not test.all_or_nothing
        shown = []
        for number, (case, failure) in enumerate(zip(cases, failures, strict=True), 1):
            hidden = bool(case.hidden) and not bundle.settings.show_hidden
            earned = case.points if pays and not failure else 0
            # Otter shows a hidden case's message only with the rest of that case.
            hint = str(case.failure_message or "") if failure and not hidden else ""
            shown.append(CaseResult(f"{name}[{number}]", str(case.name), hidden, case.points, earned, failure, hint))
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
        test = _with_outcomes(test, [replace(c, hint="").feedback() if c.failure else None for c in question.cases])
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


def final_grades(questions: Mapping[str, float], results: Iterable[tuple[str, Result | None]]) -> bytes:
    """What otter's `merge_scores_to_df` gives, which cannot be imported without pandas and a Docker client."""
    names, possible = sorted(questions), _rounded(sum(questions.values()))
    rows: list[list[object]] = []
    for student, result in results:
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


def _file(student: str, result: Result) -> str:
    """The name of what was handed in, where that was one file. A zip is read as a folder of its name."""
    path = PurePosixPath(result.file)
    suffix = path.suffix if result.file == student + path.suffix else ".zip" if path.parts[:1] == (student,) else ""
    return spreadsheet_cell(student + suffix)


def _with_outcomes(test: TestFile, complaints: list[str | None]) -> TestFile:
    """A case without a complaint has passed."""
    test = copy.copy(test)
    test.test_case_results = [
        TestCaseResult(case, _PASSED if complaint is None else _FAILED + complaint, complaint is None)
        for case, complaint in zip(test.test_cases, complaints, strict=True)
    ]
    return test


def _failure(ended: CaseEnded | Stopped | None) -> Failure | None:
    """Of a doctest's log, only the first example that failed."""
    if ended is None:
        return Failure("skipped", "This test was not run.")
    if isinstance(ended, Stopped):
        return Failure("limit", f"Your code {ended.deed}.")
    if ended.passed:
        return None
    message = ended.message.removeprefix(_FAILED)
    if not (found := _EXAMPLE.search(message)):
        return Failure("values", message.rstrip())
    call, expected, got, trace = (dedent(part or "").rstrip() for part in found.groups())
    if trace:
        error = "\n".join(line for line in trace.split("\n")[1:] if not line.startswith(" "))
        return Failure("raised", f"This raised {error}", call=call)
    return Failure("values", "The output is not the one expected.", None, call, expected or "nothing", got or "nothing")
