"""Marks on this machine's cores. `cluster.py` does the same job on many machines."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.files.handins import Handin
from autograder.marking.marked import Marked, mark_one
from autograder.marking.marker import Marker
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, cores, run_jobs


class Cores:
    def __init__(self, secrets: list[Path], jobs: int | None, unconfined: bool) -> None:
        self.secrets, self.jobs, self.unconfined = secrets, jobs or cores(), unconfined
        self._first: Sandbox | None = None
        self._started = contextlib.ExitStack()

    def prepare(self, modules: Sequence[str]) -> None:
        """Says that there will be work that needs `modules`, before the marker is opened. Returns at once."""
        self._first = self._first or self._started.enter_context(self._new_sandbox())
        self._first.warm_up(["numpy", *modules])  # while the grader loads the tests

    def mark(self, marker: Marker, handins: Sequence[Handin]) -> Iterator[tuple[Handin, Marked | GraderFailure]]:
        from autograder.sandbox.probe import require_confinement  # NumPy, which an unchanged class does without

        self.prepare([])
        if self._first and not self.unconfined:
            require_confinement(self._first)

        def work(sandbox: Sandbox, handin: Handin) -> Marked:
            return mark_one(marker, sandbox, handin.read)

        outcomes = run_jobs(work, handins, self._new_sandbox, self.jobs, self._first)
        return self._started.enter_context(contextlib.closing(outcomes))

    def close(self) -> None:
        self._started.close()

    def _new_sandbox(self) -> Sandbox:
        return Sandbox(self.secrets, "none" if self.unconfined else "any")
