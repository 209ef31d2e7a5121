"""Limits the test's own functions while they run, in the grader's process, on arguments from student code."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator

import psutil


class Overtime(BaseException):
    """Not an Exception, so that neither a library nor the test swallows it."""


@contextlib.contextmanager
def reined(memory_mb: int) -> Iterator[Callable[[float], object]]:
    """Gives a function that allows so many seconds of CPU time from now, or with zero, any amount.

    Only Linux and the main thread can do this. Elsewhere the code is a student's own, or was said to be trusted.
    """
    if sys.platform != "linux" or threading.current_thread() is not threading.main_thread():
        yield lambda seconds: None
        return
    import resource

    def interrupt(*_: object) -> None:
        raise Overtime

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    room = psutil.Process().memory_info().vms + memory_mb * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (room if soft == resource.RLIM_INFINITY else min(room, soft), hard))
    handler = signal.signal(signal.SIGPROF, interrupt)
    try:
        yield lambda seconds: signal.setitimer(signal.ITIMER_PROF, seconds)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
