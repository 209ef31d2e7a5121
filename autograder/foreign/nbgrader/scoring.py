"""nbgrader's score for a test cell, from what its run showed."""

import contextlib
import re

from autograder.model.results import Failure, number
from autograder.protocol.messages import CaseEnded
from autograder.sandbox.worker import Stopped

Ending = CaseEnded | Stopped | None

_NUMPY_NUMBER = re.compile(r"(?:np\.\w+|tensor|array)\(([\d.e+-]+)\)")
_FAILURE = re.compile(r"^(False|np\.False_)$|\b(errors|failures|failed)=[1-9]")


def score(ended: Ending, points: float, is_noisy: bool = False) -> float:
    if not isinstance(ended, CaseEnded) or not ended.passed or _complains(ended, is_noisy):
        return 0
    value = _number(ended.value)
    return value if value is not None and 0 <= value <= points else points


def failure(ended: Ending, points: float, source: str, is_noisy: bool = False) -> Failure | None:
    if ended is None:
        return Failure("skipped", "This test was not run.")
    if isinstance(ended, Stopped):
        return Failure("limit", f"Your code {ended.deed}.")
    if not ended.passed:
        lines = source.split("\n")
        call = lines[ended.line - 1].strip()[:300] if 0 < ended.line <= len(lines) else ""
        if ended.error == "NotImplementedError":
            return Failure("unwritten", "Your code raised NotImplementedError.", call=call)
        if ended.error == "AssertionError":
            reason = ended.message.partition(": ")[2]
            return Failure("values", f"An assertion failed: {reason}" if reason else "An assertion failed.", call=call)
        return Failure("raised", f"This raised {ended.message}", call=call, error=ended.error)
    if _complains(ended, is_noisy):
        return Failure("values", "The test reported a failure.")
    if (earned := score(ended, points, is_noisy)) < points:
        return Failure("measured", f"The test gave {number(earned)} of {number(points)} points.")
    return None


def oddity(ended: Ending, points: float) -> str:
    """Why a test that has all its points may not have meant to give them."""
    if not isinstance(ended, CaseEnded) or not ended.passed:
        return ""
    if (value := _number(ended.value)) is not None and value > points:
        return f"ended in {ended.value}, which is above its points. nbgrader would stop there, and we gave them all"
    wrapped = _NUMPY_NUMBER.fullmatch(ended.value)
    value = _number(wrapped[1]) if wrapped else None
    if _FAILURE.search(ended.value) or (value is not None and 0 <= value < points):
        return f"ended in {ended.value}, for which nbgrader gives all its points, and so did we"
    return ""


def _complains(ended: CaseEnded, is_noisy: bool) -> bool:
    """A test `is_noisy` if it writes to stderr for the course's own solution too."""
    return ended.stderr == "failure" or (ended.stderr == "test" and not is_noisy)


def _number(text: str) -> float | None:
    with contextlib.suppress(ValueError):
        return float(text)
    return None
