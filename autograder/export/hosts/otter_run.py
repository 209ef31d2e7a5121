"""Marks the submission in otter's working directory, as `grade` would, and prints each case's feedback as JSON."""

import json
from pathlib import Path

from autograder.files.archives import Files, read_path
from autograder.files.text import printable
from autograder.marking.course_marker import CourseMarker
from autograder.model.results import Result
from autograder.student.commands import student_sandbox
from autograder.student.drafts import OTTER_TESTS


def main(checks: Path) -> None:
    with student_sandbox() as sandbox:
        marker = CourseMarker.load(checks)
        result = marker.mark(sandbox, marker.read(_handed_in))
    partial = {q.id: [case.score if case.failure else 0.0 for case in q.cases] for q in result.questions}
    print(json.dumps({"feedback": feedback_by_question(result.for_student()), "partial": partial}))


def feedback_by_question(result: Result) -> dict[str, list[str]]:
    """The public cases as they stand on their own, then every case as it counts."""
    shown = {q.id: [case.complaint() for case in q.public_part().cases] for q in result.questions}
    return {q.id: [*map(printable, shown[q.id] + [case.feedback() for case in q.cases])] for q in result.questions}


def _handed_in() -> Files:
    """Otter has put files of its own, and ours, among the student's."""
    added = (f"{OTTER_TESTS}/", "autograder/__init__.py", "__init__.py")
    return {name: content for name, content in read_path(Path.cwd()).items() if not name.startswith(added)}
