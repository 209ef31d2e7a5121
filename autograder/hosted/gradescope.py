"""Grades one submission in Gradescope's container, from the folder that holds source/, submission/ and results/."""

import contextlib
import json
import threading
import time
from pathlib import Path
from typing import Any

import psutil
from msgspec.structs import replace

from autograder.course import CHECKS
from autograder.formats.archives import write_files
from autograder.formats.gradescope import results_json
from autograder.formats.submissions import Brief, open_submission
from autograder.reports.text import printable
from autograder.results import Result
from autograder.sandbox.host import Sandbox
from autograder.sandbox.probe import require_confinement
from autograder.sandbox.worker import Stopped, Worker
from autograder.testing.suite import Suite

_PRIVATE = ("source", "results", "submission_metadata.json")
_OUR_MB = 320  # the grader and the warm process, with pandas, SciPy and scikit-learn loaded


class _TimedSandbox(Sandbox):
    """Runs no student code past a deadline, since at its own Gradescope discards every result."""

    def __init__(self, seconds: float, confined: bool) -> None:
        super().__init__(map(Path, _PRIVATE), "any" if confined else "none")
        self.deadline = time.monotonic() + seconds
        self.ran_out = False
        threading.Thread(target=self._end_at_deadline, daemon=True).start()

    def start(self, *arguments: Any, **options: Any) -> Worker:
        if time.monotonic() >= self.deadline:
            self.ran_out = True
            raise Stopped("was not run, because the time for this submission had run out", "time")
        return super().start(*arguments, **options)

    def _end_at_deadline(self) -> None:
        time.sleep(max(self.deadline - time.monotonic(), 0))
        while True:  # a worker may be starting just now
            for warm in psutil.Process().children():
                with contextlib.suppress(psutil.Error):
                    for worker in warm.children():
                        self.ran_out = True
                        worker.kill()
            time.sleep(0.5)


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
    with _TimedSandbox(seconds, confined) as sandbox:
        suite = Suite.load(Path("source", CHECKS).resolve())
        if confined:
            require_confinement(sandbox)
        limits = suite.settings.limits
        limits = replace(limits, memory_mb=min(limits.memory_mb, memory_mb - _OUR_MB))
        suite = Suite(suite.folder, replace(suite.settings, limits=limits), suite.recording, suite.tests)
        brief = Brief(suite.recording.slug, suite.recording.names, suite.recording.template)
        result = suite.mark(sandbox, open_submission(Path("submission"), brief))
        if not sandbox.ran_out:
            return result
    note = f"Grading was stopped after {seconds:g} s. The tests that had finished keep their points."
    return replace(result, notes=[note, *result.notes], review=[note, *result.review])
