"""Marks the submission in otter's working directory, as `grade` would, and prints each case's feedback as JSON."""

import json
from pathlib import Path

from autograder.formats.archives import Files, read_path
from autograder.formats.submissions import Brief, read_submission
from autograder.hosted.otter_cases import feedback_by_question
from autograder.student.commands import student_sandbox
from autograder.student.drafts import OTTER_TESTS
from autograder.testing.suite import Suite


def main(checks: Path) -> None:
    with student_sandbox() as sandbox:
        suite = Suite.load(checks)
        brief = Brief(suite.recording.slug, suite.recording.names, suite.recording.template)
        result = suite.mark(sandbox, read_submission(_handed_in, brief))
    print(json.dumps(feedback_by_question(result.for_student())))


def _handed_in() -> Files:
    """Otter has put files of its own, and ours, among the student's."""
    added = (f"{OTTER_TESTS}/", "autograder/__init__.py", "__init__.py")
    return {name: content for name, content in read_path(Path.cwd()).items() if not name.startswith(added)}
