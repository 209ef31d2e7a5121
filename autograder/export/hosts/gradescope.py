"""Grades one submission in Gradescope's container, from the folder that holds source/, submission/ and results/."""

import json
import time
from pathlib import Path

from msgspec.structs import replace

from autograder.files.archives import read_path, write_files
from autograder.files.course import CHECKS
from autograder.files.text import printable
from autograder.lms.gradescope import results_json
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, outcomes_of
from autograder.sandbox.probe import require_confinement

_PRIVATE = ("source", "results", "submission_metadata.json")
_OUR_MB = 320  # the grader and the warm process, with pandas, SciPy and scikit-learn loaded


def main(seconds: float, memory_mb: int, confined: bool) -> None:
    result = _grade(seconds, memory_mb, confined)
    document = json.loads(results_json(result.for_student()))
    # Only staff see what is printed.
    document["stdout_visibility"] = "hidden"
    for reason in result.review:
        print(printable(f"Needs review: {reason}"))
    for question in result.questions:
        if case := next((case for case in question.cases if case.hidden and case.failure), None):
            print(printable(f"\n{question.id}: {case.title}\n{case.feedback()}"))
    write_files(Path("results"), {"results.json": json.dumps(document, indent=1).encode()})


def _grade(seconds: float, memory_mb: int, confined: bool) -> Result:
    # At its own deadline Gradescope discards every result, so student code stops before that.
    deadline = time.monotonic() + seconds

    def new_sandbox() -> Sandbox:
        return Sandbox(map(Path, _PRIVATE), "any" if confined else "none", deadline)

    with new_sandbox() as first:
        marker = CourseMarker.load(Path("source", CHECKS).resolve())
        if confined:
            require_confinement(first)
        marker = marker.limited(memory_mb=min(marker.settings.limits.memory_mb, memory_mb - _OUR_MB))
        submission = marker.read(lambda: read_path(Path("submission")))
        [result] = outcomes_of(marker.mark, iter([submission]), new_sandbox, first)
    if isinstance(result, GraderFailure):
        raise UserError(result)
    if time.monotonic() < deadline:
        return result
    note = f"Grading was stopped after {seconds:g} s. The tests that had finished keep their points."
    return replace(result, notes=[note, *result.notes], review=[note, *result.review])
