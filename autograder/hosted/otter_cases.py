"""What the generated otter tests call. Each gives a case's feedback, which is empty if it passed.

The otter zip carries this file on its own, since the engine stays out of the kernel that ran the student's code.
"""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

_latest: dict[str, list[str]] = {}


def in_kernel(question: str, position: int) -> str:
    """For `otter check` and `Notebook.check`. The first case marks the question, and the others read that result."""
    from autograder import preflight

    if problem := preflight.problem(in_notebook=True):
        return problem
    if position == 0:
        from autograder.student.notebook import check_now

        _latest.clear()
        _latest.update(feedback_by_question(check_now([question]).result))
    return _latest[question][position]


def in_submission(question: str, position: int) -> str:
    """For `otter run` and `otter grade`."""
    marked = _mark_submission()
    if marked.returncode:
        return f"The autograder failed, so this is not your mark: {marked.stderr.strip()[-500:]}"
    return str(json.loads(marked.stdout)[question][position])


def feedback_by_question(result: Any) -> dict[str, list[str]]:
    """The public cases as they stand on their own, then every case as it counts."""
    from autograder.reports.text import printable

    feedback = {}
    for question in result.questions:
        public = [case.before_release() for case in question.cases if not case.hidden]
        feedback[question.id] = [printable(case.feedback()) for case in (*public, *question.cases)]
    return feedback


@functools.cache
def _mark_submission() -> subprocess.CompletedProcess[str]:
    source = Path(__file__).resolve().parent
    path = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        [sys.executable, "-P", "-m", "autograder.hosted", "otter", source / "checks"],
        cwd=source.parent / "submission",
        env=os.environ | {"PYTHONPATH": path, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
