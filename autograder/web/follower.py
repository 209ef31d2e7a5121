"""Keeps grades.csv, the LMS's files and the feedback up with the marks, in a process that holds no marker up."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from autograder.batch.publishing import republish
from autograder.model.errors import UserError


class Follower(threading.Thread):
    def __init__(self, out: Path, tables: Callable[[], list[Path]]) -> None:
        super().__init__(daemon=True)
        self.out, self.tables = out, tables
        self.entries = 0
        """The length of the journal, as far as the app knows."""
        self.problem = ""
        self._published: object = None  # so it starts by making up for any kill
        self._stopping = threading.Event()

    @property
    def status(self) -> str:
        return self.problem or ("Files are up to date." if self._state() == self._published else "Updating the files…")

    def run(self) -> None:
        while not self._stopping.wait(0.2):
            self._follow()

    def finish(self) -> None:
        self._stopping.set()
        self.join()
        self._published = None if self.problem else self._published
        self._follow()

    def _follow(self) -> None:
        if (state := self._state()) == self._published:
            return
        command = [sys.executable, "-P", "-m", __name__, str(self.out.absolute())]
        # In a session of its own, Ctrl-C lets it finish.
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", start_new_session=True)
        cause = (run.stderr.strip().splitlines() or ["It was stopped."])[-1]
        self.problem = f"The marks are saved, but the files are out of date. {cause}" if run.returncode else ""
        if self.problem and not self._stopping.wait(3):  # the cause may pass, as when Excel has a file open
            return
        self._published = state

    def _state(self) -> object:
        saved = {}
        for path in self.tables():
            with contextlib.suppress(OSError):
                saved[path] = path.stat().st_mtime_ns
        return self.entries, saved


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        republish(Path(sys.argv[1]))
    except (UserError, OSError) as error:
        sys.exit(str(error))
