"""Runs jobs on several cores, each process with a sandbox of its own."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from autograder.errors import Trouble
from autograder.sandbox.host import Sandbox

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

ATTEMPTS = 3


class GraderFailure(str):
    """Why a job has no outcome. It is never the student's fault."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def run_jobs(
    work: Callable[[Sandbox, Job], Outcome],
    jobs: Sequence[Job],
    new_sandbox: Callable[[], Sandbox],
    processes: int,
    spare: Sandbox | None = None,
) -> Generator[tuple[Job, Outcome | GraderFailure], None, None]:
    """Yields outcomes as they finish. A process takes one job at a time, so a slow one holds up no other.

    A `spare` sandbox saves starting one, if the jobs run in this process. It is closed either way.
    """
    if min(processes, len(jobs)) <= 1 or sys.platform != "linux":
        yield from zip(jobs, outcomes_of(work, iter(jobs), new_sandbox, spare), strict=True)
        return
    if spare:
        spare.close()
    context = multiprocessing.get_context("fork")  # a fork inherits the collected tests and their answers
    waiting = list(reversed(range(len(jobs))))
    busy: dict[Any, int] = {}
    deaths = Counter[int]()
    children, links = [], []

    def serve(link: Connection, others: list[Connection]) -> None:
        for other in others:
            other.close()  # or a sibling would not notice that the grader has gone
        gc.freeze()  # or each full collection would walk, and so copy, all that was inherited
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        outcomes = outcomes_of(interruptible, (jobs[index] for index in iter(link.recv, None)), new_sandbox)
        with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt), contextlib.closing(outcomes):
            for outcome in outcomes:
                link.send(outcome)

    def interruptible(sandbox: Sandbox, job: Job) -> Outcome:
        """Only a job is cut short, never the clean-up after it."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return work(sandbox, job)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)

    def assign(link: Connection) -> None:
        if waiting:
            busy[link] = waiting.pop()
        with contextlib.suppress(ConnectionError):  # a process that has died is noticed when it is next read
            link.send(busy.get(link))

    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                ours, theirs = context.Pipe()
                links.append(ours)
                children.append(context.Process(target=serve, args=(theirs, links)))
                with _without_interrupts():  # until the child has set its own handlers
                    children[-1].start()
                theirs.close()
                assign(ours)
            for link in wait(list(busy)):
                assert isinstance(link, Connection)
                index = busy.pop(link)
                try:
                    outcome = link.recv()
                except (EOFError, OSError):
                    deaths[index] += 1
                    if deaths[index] < ATTEMPTS:
                        waiting.append(index)
                        continue
                    outcome = GraderFailure("The grading process was killed.")
                else:
                    assign(link)
                yield jobs[index], outcome
    finally:
        # A signal can be swallowed by the code that it interrupts. A closed link always ends a process's loop.
        for ours in links:
            ours.close()
        started = [child for child in children if child.pid]
        for child in started if busy else []:
            child.terminate()
        for child in started:
            child.join()


@contextlib.contextmanager
def _without_interrupts() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def outcomes_of(
    work: Callable[[Sandbox, Job], Outcome],
    jobs: Iterator[Job],
    new_sandbox: Callable[[], Sandbox],
    spare: Sandbox | None = None,
) -> Generator[Outcome | GraderFailure, None, None]:
    """Does the jobs one by one. A failure costs the sandbox, and the job too if trying again does not help."""
    sandbox = spare

    def attempt(job: Job, attempts_left: int) -> Outcome | GraderFailure:
        nonlocal sandbox
        try:
            sandbox = sandbox or new_sandbox()
            return work(sandbox, job)
        except Exception as error:
            if sandbox:
                sandbox.close()
            sandbox = None
            if attempts_left > 1:
                return attempt(job, attempts_left - 1)
            is_worded = isinstance(error, Trouble)
            return GraderFailure(error if is_worded else "".join(traceback.format_exception_only(error)).strip())

    try:
        for job in jobs:
            yield attempt(job, ATTEMPTS)
    finally:
        if sandbox:
            sandbox.close()
