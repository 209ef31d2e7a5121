"""What the generated otter tests call. Each gives a case's feedback, which is empty if it passed.

The otter zip carries this file on its own, since the engine stays out of the kernel that ran the student's code.
"""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path


def in_submission(question: str, position: int) -> str:
    """For `otter run` and `otter grade`."""
    marked = _mark_submission()
    if marked.returncode:
        return f"The autograder failed, so this is not your mark: {marked.stderr.strip()[-500:]}"
    return str(json.loads(marked.stdout)["feedback"][question][position])


def split_points(question: str, position: int, points: list[float], row: int) -> list[float]:
    """Moves what the case at `position` earned short of passing from its `row` to a new last one."""
    marked = _mark_submission()
    earned = 0.0 if marked.returncode else json.loads(marked.stdout)["partial"][question][position]
    return [*points[:row], points[row] - earned, *points[row + 1 :], earned]


@functools.cache
def _mark_submission() -> subprocess.CompletedProcess[str]:
    source = Path(__file__).resolve().parent
    path = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        [sys.executable, "-P", "-m", "autograder.export.hosts", "otter", source / "checks"],
        cwd=source.parent / "submission",
        env=os.environ | {"PYTHONPATH": path, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
