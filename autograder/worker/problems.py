"""An exception as the fields that the grader gets."""

import re
import traceback
from collections.abc import Collection

from autograder.protocol.messages import Problem
from autograder.worker import obstacles

_LACKING = re.compile(r"(?:^name|^cannot import name|^module '[\w.]+' has no attribute) '(\w+)'")


def problem_of(error: BaseException, files: Collection[str] = ()) -> Problem:
    """Its place is the innermost line in `files`."""
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__[:80]
    problem = Problem(kind, obstacles.message_of(error), obstacle=obstacles.in_error(error))
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in files:
            problem.file, problem.line, problem.function = (
                frame.f_code.co_filename,
                line or 0,
                frame.f_code.co_name[:80],
            )
    traceback.clear_frames(error.__traceback__)  # they may hold all the memory that there is
    if isinstance(error, NameError | ImportError | AttributeError) and (lacking := _LACKING.search(problem.message)):
        problem.lacks = lacking[1]
    return problem
