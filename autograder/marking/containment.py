"""Keeps the reference from files, processes and the network while its arguments come from student code."""

import contextlib
import functools
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder import ENGINE

_OUTSIDE = ("open", "os.", "shutil.", "socket.", "subprocess.", "ctypes.", "pickle.", "sqlite3.", "urllib.")
"""Python's audit events for all that reaches beyond the process."""
_answering: list[Path] = []


@contextlib.contextmanager
def contained(folder: Path) -> Iterator[None]:
    """The code that lies in `folder` may read the data beside it, and nothing else."""
    _guard_the_outside()
    _answering.append(folder)
    try:
        yield
    finally:
        _answering.pop()


@functools.cache
def _guard_the_outside() -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if not _answering or not event.startswith(_OUTSIDE):
            return
        folder = _answering[-1]
        # The grader's own doings, and the import of a library, are not the reference's.
        for frame, _ in traceback.walk_stack(sys._getframe(1)):
            file = frame.f_code.co_filename
            if file.startswith((f"{ENGINE}{os.sep}", "<frozen importlib")):
                return
            if file.startswith(str(folder)):
                break
        if event == "open" and isinstance(arguments[0], str) and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            path = Path(os.path.realpath(arguments[0]))
            if path.is_relative_to(folder.resolve()) and ".py" not in path.name:
                return
        raise PermissionError("The reference may not use that for student code.")

    sys.addaudithook(audit)
