"""Runs jobs on several cores, each process with a sandbox of its own."""

import contextlib
import gc
import os
import signal
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, TypeVar

import psutil

from autograder.model.errors import Trouble
from autograder.sandbox.host import Sandbox

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

ATTEMPTS = 3


class GraderFailure(str):
    """Why a job has no outcome. It is never the student's fault."""


_KILLED = GraderFailure("The grading process was killed.")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


class Pool:
    """Supervises grading processes. Each takes one job at a time, so a slow one holds up no other."""

    def __init__(self, start: Callable[[Connection, list[Connection]], psutil.Process], size: int) -> None:
        """`start` gets the link for a new process to `serve`, and the links that it must not keep open."""
        self._start, self._size = start, size
        self._processes: dict[Connection, psutil.Process] = {}
        self._busy: dict[Connection, int] = {}

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Any]]:
        """Yields outcomes as they finish. A job whose process is killed goes to another."""
        waiting, deaths = list(reversed(range(len(jobs)))), Counter[int]()
        self._assign(jobs, waiting)
        while self._busy:
            link: Any = wait(list(self._busy))[0]
            try:
                outcome = link.recv()
            except (EOFError, OSError):
                link.close()
                self._processes.pop(link).wait()
                deaths[self._busy[link]] += 1
                outcome = _KILLED
            index = self._busy.pop(link)
            if tries_again := outcome is _KILLED and deaths[index] < ATTEMPTS:
                waiting.append(index)
            self._assign(jobs, waiting)
            if not tries_again:
                yield jobs[index], outcome

    def close(self) -> None:
        # A signal can be swallowed by the code that it interrupts. A closed link always ends a process's loop.
        for link, process in self._processes.items():
            link.close()
            if link in self._busy:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.terminate()
        while self._processes:
            self._processes.popitem()[1].wait()

    def _assign(self, jobs: Sequence[Job], waiting: list[int]) -> None:
        while waiting and len(self._busy) < self._size:
            link = next((link for link in self._processes if link not in self._busy), None) or self._grow()
            self._busy[link] = waiting.pop()
            with contextlib.suppress(OSError):  # a process that has died is noticed when it is next read
                link.send(jobs[self._busy[link]])

    def _grow(self) -> Connection:
        ours, theirs = Pipe()
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # until the process is known here
        try:
            self._processes[ours] = self._start(theirs, [ours, *self._processes])
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return ours


def serve(
    link: Connection,
    work: Callable[[Sandbox, Any], Any],
    new_sandbox: Callable[[], Sandbox],
    spare: Sandbox | None = None,
) -> None:
    """The loop of a process in a `Pool`. It cleans up and ends when its link is closed."""

    def interruptible(sandbox: Sandbox, job: Any) -> Any:
        """Only a job is cut short, never the clean-up after it."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return work(sandbox, job)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)

    gc.freeze()  # or each full collection would walk, and so copy, all that was inherited
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    outcomes = outcomes_of(interruptible, iter(link.recv, None), new_sandbox, spare)
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt), contextlib.closing(outcomes):
        for outcome in outcomes:
            link.send(outcome)


def run_jobs(
    work: Callable[[Sandbox, Job], Outcome],
    jobs: Sequence[Job],
    new_sandbox: Callable[[], Sandbox],
    processes: int,
    spares: Sequence[Sandbox] = (),
) -> Generator[tuple[Job, Outcome | GraderFailure], None, None]:
    """In forks, which inherit the jobs, the collected tests and their answers.

    Each of the `spares` saves a process the start of a sandbox. The caller closes them afterwards.
    """
    unused = list(reversed(spares))
    if min(processes, len(jobs)) <= 1 or sys.platform != "linux":
        yield from zip(jobs, outcomes_of(work, iter(jobs), new_sandbox, *spares[:1]), strict=True)
        return

    def fork(link: Connection, others: list[Connection]) -> psutil.Process:
        spare = unused.pop() if unused else None
        if pid := os.fork():
            if spare:
                spare.let_go()
            return psutil.Process(pid)
        try:
            for other in others:
                other.close()  # or a sibling would not notice that the grader has gone
            for sandbox in unused:
                sandbox.let_go()
            serve(link, lambda sandbox, index: work(sandbox, jobs[index]), new_sandbox, spare)
        finally:
            os._exit(0)

    with contextlib.closing(Pool(fork, processes)) as pool:
        for index, outcome in pool.run(range(len(jobs))):
            yield jobs[index], outcome


def outcomes_of(
    work: Callable[[Sandbox, Job], Outcome],
    jobs: Iterator[Job],
    new_sandbox: Callable[[], Sandbox],
    spare: Sandbox | None = None,
) -> Generator[Outcome | GraderFailure, None, None]:
    """Does the jobs one by one. A failure costs the sandbox, and the job too if trying again does not help."""
    sandbox = spare
    try:
        for job in jobs:
            for _ in range(ATTEMPTS):
                try:
                    sandbox = sandbox or new_sandbox()
                    outcome: Outcome | GraderFailure = work(sandbox, job)
                    break
                except Exception as error:
                    if sandbox:
                        sandbox.close()
                    described = "".join(traceback.format_exception_only(error)).strip()
                    sandbox, outcome = None, GraderFailure(error if isinstance(error, Trouble) else described)
            yield outcome
    finally:
        if sandbox:
            sandbox.close()
