"""The grader's end of one worker. It enforces the limits from outside, where student code cannot catch them."""

import contextlib
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import psutil

from autograder.model.assignment import Limits
from autograder.model.errors import Trouble
from autograder.protocol.channel import RESPONSES, frame
from autograder.protocol.codecs import MAX_BYTES
from autograder.protocol.messages import Event, MoveIn, Obstacle, Put, Request, Response, Setup
from autograder.protocol.wire import LENGTH
from autograder.sandbox import scratch
from autograder.sandbox.sleep import sleep_since_now

MAX_THREADS = 128
_POLL_SECONDS = 0.05
# A worker that gets less of a processor than one part in this many is starved, which is no fault of its code.
_STARVED_FACTOR = 40
# A confined worker cannot send a signal, not even to itself.
_SENT_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_MAX_MESSAGE = MAX_BYTES + 2**20
_SECONDS_TO_MOVE_IN = 60
_OUT_OF_TIME = "was stopped, because the time for this submission had run out"

Answer = TypeVar("Answer", bound=Response)
Cause = Literal["time", "room", "crash"]
Where = TypeVar("Where")
Outcome = TypeVar("Outcome")


class Stopped(Exception):
    """The worker was ended. None of the words are its own."""

    def __init__(self, deed: str, cause: Cause, setting: str = "") -> None:
        """`deed` completes "Your code ...", and `setting` names the limit that it passed."""
        super().__init__(f"{deed} (limits.{setting})" if setting else deed)
        self.deed, self.cause = deed, cause


def out_of_memory(limits: Limits) -> Stopped:
    return Stopped(f"needed more than {limits.memory_mb} MB of memory", "room", "memory_mb")


class Worker:
    def __init__(
        self, link: socket.socket, pid: int, end: Callable[[], int], folder: Path, limits: Limits, deadline: float
    ) -> None:
        """`end` kills the process and gives its exit code."""
        self._link, self._end, self._folder, self._limits, self._deadline = link, end, folder, limits, deadline
        self._process = psutil.Process(pid)
        self._base_memory = self._process.memory_info().rss
        self.alive, self._exit_code = True, 0
        self._slept = 0.0
        link.settimeout(_POLL_SECONDS)

    def move_in(self, setup: Setup, files: dict[str, bytes]) -> None:
        """No student code has run, so whatever stops the worker now is the grader's trouble."""
        self._allow(_SECONDS_TO_MOVE_IN, "")
        if time.monotonic() >= self._deadline:
            raise self.stop(_OUT_OF_TIME, "time")
        try:
            self._send(MoveIn(bytes(self._folder), len(files), setup))
            for name, content in files.items():
                self._send(Put(name, content))
            if unable := self._receive().unable:
                self.close()
                raise Trouble(f"A worker could not be started ({unable}).")
        except Stopped as stopped:
            if time.monotonic() < self._deadline:
                raise Trouble(f"A worker that was being started {stopped}.") from None
            raise
        self.allow("load_seconds")

    @property
    def seconds_used(self) -> float:
        """CPU time and time asleep, as last seen. Neither grows with the machine's load."""
        return self._cpu_seen + self._slept

    def cpu_seconds(self) -> float:
        with contextlib.suppress(psutil.Error):
            times = self._process.cpu_times()
            return float(times.user + times.system)
        return 0.0

    def allow(self, setting: str, factor: float = 1) -> None:
        """Starts a fresh time allowance, of the size that this limit's setting gives."""
        self._allow(getattr(self._limits, setting) * factor, setting)

    def charge(self, seconds: float) -> None:
        """Counts time that the grader spent for the worker, or with a minus sign, that the worker spent for it."""
        self._cpu_at_start -= seconds

    def _allow(self, seconds: float, setting: str) -> None:
        self._seconds, self._setting = seconds, setting
        self._cpu_at_start = self._cpu_seen = self.cpu_seconds()
        self._last_look = time.monotonic()
        self._asleep = self._watched = 0.0
        self._sleep = sleep_since_now(self._process)

    def ask(
        self, request: Request, wanted: type[Answer], on_event: Callable[[Event], Request | None] | None = None
    ) -> Answer:
        """Whatever `on_event` returns goes back to the worker, as the answer to that event."""
        self._send(request)
        while isinstance(response := self._receive(), Event) and on_event:
            if answer := on_event(response):
                self._send(answer)
        if not isinstance(response, wanted):
            raise self.refuse()
        return response

    def _send(self, request: Request) -> None:
        pending = memoryview(frame(request))
        while pending:
            pending = pending[self._transfer(self._link.send, pending) :]

    def close(self) -> None:
        if self.alive:
            self.alive = False  # an interrupt may come in `_end`, and a process can be ended only once
            self._exit_code = self._end()
            self._link.close()
            scratch.empty(self._folder)

    def stop(self, deed: str, cause: Cause, setting: str = "") -> Stopped:
        self.close()
        return Stopped(deed, cause, setting)

    def refuse(self) -> Stopped:
        """For a message that is out of place."""
        return self.stop("interfered with the grader's messages", "crash")

    def _receive(self) -> Any:
        (size,) = LENGTH.unpack(self._read(LENGTH.size))
        if size > _MAX_MESSAGE:
            raise self.stop(f"sent more than {MAX_BYTES // 2**20} MB", "room")
        try:
            return RESPONSES.decode(self._read(size))
        except (msgspec.DecodeError, UnicodeError):
            raise self.refuse() from None

    def _read(self, size: int) -> bytearray:
        buffer = bytearray(size)
        rest = memoryview(buffer)
        while rest:
            rest = rest[self._transfer(self._link.recv_into, rest) :]
        return buffer

    def _transfer(self, move: Callable[[memoryview], int], data: memoryview) -> int:
        while True:
            if time.monotonic() - self._last_look >= _POLL_SECONDS:
                self._enforce_limits(is_awaited=False)
            try:
                moved = move(data)
            except TimeoutError:
                self._enforce_limits(is_awaited=True)
                continue
            except OSError:
                moved = 0
            if moved:
                return moved
            raise self._died()

    def _died(self) -> Stopped:
        # Its own end must be told from the kill that closing sends.
        with contextlib.suppress(psutil.Error):
            while self._process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.001)
                self._enforce_limits(is_awaited=True)
        self.close()
        ending = next((known.name for known in signal.Signals if -known == self._exit_code), "")
        if ending in _SENT_FROM_OUTSIDE:
            raise Trouble(f"Something outside the grader killed a worker ({ending}).")
        deed = f"crashed Python ({ending})" if ending else "ended the Python process before it gave an answer"
        return Stopped(deed, "crash")

    def _enforce_limits(self, is_awaited: bool) -> None:
        """A worker is asleep only while it `is_awaited`. At other times it may be waiting for the grader."""
        now, process = time.monotonic(), self._process
        if now >= self._deadline:
            raise self.stop(_OUT_OF_TIME, "time")
        # A longer gap means that the grader itself was paused.
        waited, self._last_look = min(now - self._last_look, 2 * _POLL_SECONDS), now
        self._watched += waited
        try:
            with process.oneshot():
                cpu, memory, threads = self.cpu_seconds(), process.memory_info().rss, process.num_threads()
                slept = self._sleep.seconds(waited, cpu - self._cpu_seen, is_awaited)
        except psutil.Error:
            return  # it has ended, which the next transfer finds
        except OSError as error:
            self.close()
            raise Trouble(f"A worker could not be watched ({error}).") from None
        self._asleep += slept
        self._slept += slept
        self._cpu_seen = cpu
        limit = f"{self._seconds:g} s"
        if cpu - self._cpu_at_start > self._seconds:
            raise self.stop(f"used more than {limit} of CPU time", "time", self._setting)
        if self._asleep > self._seconds:
            raise self.stop(f"waited for more than {limit}", "time", self._setting)
        if self._watched > _STARVED_FACTOR * self._seconds:
            self.close()
            raise Trouble("The machine was too busy to run a worker.")
        if memory - self._base_memory > self._limits.memory_mb * 2**20:
            self.close()
            raise out_of_memory(self._limits)
        if threads > MAX_THREADS:
            raise self.stop(f"started more than {MAX_THREADS} threads", "room")
        if self._written() > 2 * scratch.MAX_FILE_BYTES or scratch.is_overfull(self._folder):
            megabytes = scratch.MAX_FILE_BYTES // 2**20
            raise self.stop(f"wrote more than {megabytes} MB or {scratch.MAX_FILES:,} files", "room")

    def _written(self) -> int:
        """Counts files that were deleted but kept open, which no listing shows."""
        with contextlib.suppress(psutil.Error, AttributeError, NotImplementedError, ValueError):
            return int(self._process.io_counters().write_chars)
        return 0


def persist(
    attempt: Callable[[], Outcome], culprit: Callable[[Stopped], Where | None], stops: dict[Where, Stopped], most: int
) -> Outcome:
    """Gets past a hang or a crash. Each attempt must leave out what is in `stops`, which gains the `culprit` of a stop.

    The stop is raised if nothing can be blamed, or if there are `most` already.
    """
    while True:
        try:
            return attempt()
        except Stopped as stop:
            place = culprit(stop)
            if place is None or place in stops or len(stops) >= most:
                raise
            stops[place] = stop


def heed(obstacle: Obstacle | None, met: list[str]) -> None:
    """Adds to the few obstacles that a person is told of, unless the grader itself must try again."""
    if obstacle and obstacle.is_full_disk:
        raise Trouble("The temporary disk is full; make room, or set TMPDIR.")
    if obstacle and obstacle.text not in met and len(met) < 3:
        met.append(obstacle.text)
