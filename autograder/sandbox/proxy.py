"""The grader's stand-in for a submission: it takes calls, and gives values or failures."""

import time
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from autograder.course import Limits
from autograder.errors import Trouble
from autograder.results import Failure, Place
from autograder.sandbox import obstacles, wire
from autograder.sandbox.calls import Call
from autograder.sandbox.host import Sandbox
from autograder.sandbox.libraries import imported_modules
from autograder.sandbox.meter.tally import Order
from autograder.sandbox.worker import Stopped, Worker, out_of_memory
from autograder.submission import Submission

_RUNNER = "autograder.sandbox.runner:Runner"
# After this many statements have hung or crashed, only the vital ones are run. After as many of those, only
# definitions are, and then nothing.
_STRIKES = 3
_MAX_NOTES = 20
# Metered code runs slower, so it gets this many times the usual time.
_METERED_TIME = 3

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=2**62)]


class Fault(BaseException):
    """The student's code failed. Not an Exception, so that no handler in a test can turn it into a pass."""

    def __init__(self, failure: Failure, ends_question: bool = False) -> None:
        self.failure, self.ends_question = failure, ends_question


class Problem(Struct):
    file: str
    line: int
    message: str
    error: str = ""
    names: tuple[str, ...] = ()
    step: int = -1
    forbidden: bool = False
    lacks: str = ""
    """The name that was not defined."""
    obstacle: str = ""
    """What stood in the way, if it may not be the student's fault."""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.error[:80], self.message[:500])))


class Step(Struct):
    file: str
    line: int
    code: bytes
    metered_code: bytes
    names: list[str]
    modules: list[str]
    passive: bool


class Plan(Struct):
    steps: dict[int, Step]
    slices: dict[str, list[int]]
    vital: dict[str, list[int]]
    problems: list[Problem]


class Reading(Struct):
    """What a run has cost."""

    counts: dict[str, Count] = {}
    """Work by site, or the peak in bytes."""
    steps: Count = 0
    stopped: bool = False
    unmodelled: dict[str, Count] = {}
    """The elements handed to unknown functions, by site and name."""
    blamed: str = ""
    """The site that raised the peak most."""
    imported: bool = False
    disturbed: str | None = None
    """The site that stopped, cleared or reset `tracemalloc`. It is empty if that is not known."""
    seconds: float = 0
    """The CPU time of the counted calls, as seen from outside."""


class Reply(Struct):
    value: bytes = b""
    printed: str = ""
    missing: bool = False
    unsendable: str = ""
    problem: Problem | None = None
    reading: Reading | None = None
    denied: str = ""
    lost: list[Problem] = []
    """The statements that failed in the student's modules, as this call imported them."""


class Proxy:
    """Each question gets a fresh worker, which runs only the statements that the called functions need."""

    def __init__(
        self,
        sandbox: Sandbox,
        submission: Submission,
        names: list[str],
        data: dict[str, bytes],
        limits: Limits,
        metered: Collection[str] = (),
        libraries: Collection[str] = (),
    ) -> None:
        """`metered` lists the names that cost questions call, and `libraries` what the tests' inputs need."""
        self.sandbox, self.submission, self.limits = sandbox, submission, limits
        self.files = submission.files | data
        self.notes: list[str] = []
        self.printed = ""
        scripts = [PurePosixPath(name) for name in submission.files if name.endswith(".py")]
        self._own_files = [*submission.code, *map(str, scripts)]
        self._local_modules = sorted({part for path in scripts for part in path.with_suffix("").parts})
        self._shared = [*names, *submission.shared_words()]
        self.review: list[str] = []
        self._worker: Worker | None = None
        self._skipped: dict[int, Problem] = {}
        self._unreadable = submission.unreadable
        self.start_question([])
        self._plan = self._prepare(names, list(metered))
        helpers = (submission.files[str(path)].decode(errors="replace") for path in scripts)
        self._imports = {*libraries, *(module for source in helpers for module in imported_modules(source))}
        self._imports.update(module for step in self._plan.steps.values() for module in step.modules)

    def start_question(self, allowed: list[str], metered: bool = False) -> None:
        self.close()
        self._allowed, self._metered = allowed, metered
        self._time_factor = _METERED_TIME if metered else 1
        self._saw_hidden = False
        self.obstacles: list[str] = []
        """What may have cost this question points through no fault of the student's."""
        self.tampering = ""  # a reason for review, if this question earns points

    def start_test(self, hidden: bool) -> None:
        self._hidden = hidden
        self.start_run(None)

    def start_run(self, order: Order | None) -> None:
        """Forgets the objects made so far, and measures the next calls as ordered."""
        self._order, self._new_test, self.printed, self.reading = order, True, "", Reading()

    def place(self, file: str, line: int) -> Place | None:
        source = self.submission.line(file, line)
        return Place(file, line, source) if source else None

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def perform(self, call: Call, most_items: int = wire.MAX_ITEMS) -> Any:
        if self._unreadable:
            raise Fault(Failure("load", self._unreadable))
        worker = self._load(None if call.on else call.name)
        self._saw_hidden |= self._hidden
        if self._new_test:
            worker.allow("seconds", self._time_factor)
        new_test, self._new_test = self._new_test, False
        counted = self._order is not None and call.name == self._order.name
        started = worker.cpu_seconds() if counted else 0
        try:
            reply = _expect(
                worker, worker.ask("call", call, new_test, self._order, most_items, progress=self._alarm), Reply
            )
        except Stopped as stopped:
            raise Fault(Failure("limit", f"Your code {stopped}."), stopped.cause == "time") from None
        self.printed = (self.printed + reply.printed)[:2000]
        self._failed += reply.lost
        self._note(reply.lost)
        for obstacle in (reply.denied, *(problem.obstacle for problem in (*reply.lost, reply.problem) if problem)):
            self._meet(obstacle)
        if counted and reply.reading:
            reply.reading.seconds = self.reading.seconds + worker.cpu_seconds() - started
            self.reading = reply.reading
            if self.reading.stopped and not (reply.problem and reply.problem.forbidden):
                raise Fault(Failure("cost", "Your code was stopped by the work meter."))
        if reply.missing:
            for problem in self._failed:  # any of them may have been meant to define the name
                self._meet(problem.obstacle)
            raise Fault(self._not_loaded(call.name) or Failure("load", f"`{call.name}` is not defined."))
        if reply.problem:
            raise Fault(self._explain(reply.problem, call), reply.problem.forbidden)
        try:
            if reply.unsendable:
                raise wire.WireError(reply.unsendable[:200])
            return wire.decode(reply.value, most_items)
        except wire.WireError as error:
            raise Fault(Failure("type", f"The answer {error}.")) from None

    def _prepare(self, names: list[str], metered: list[str]) -> Plan:
        """Even parsing happens in a worker: a file can be made to crash the parser."""
        plan = Plan({}, {}, {}, [])
        if not self._unreadable:
            try:
                worker = self._worker = self.sandbox.start(_RUNNER, self.limits)
                reply = worker.ask("prepare", self.submission.code, names, self._local_modules, metered)
                plan = _expect(worker, reply, Plan)
            except Stopped as stopped:
                self._unreadable = f"Reading {self.submission.name} {stopped}."
                self.review.append(self._unreadable)
        if self._unreadable:
            self.notes.append(self._unreadable)
        self._note(plan.problems)
        return plan

    def _load(self, name: str | None) -> Worker:
        """A worker in which `name` is defined. A statement that stops the worker is left out from then on."""
        while True:
            spent, running, since = Counter[int](), -1, time.monotonic()

            def progress(step: Any, spent: Counter[int] = spent) -> None:
                nonlocal running, since
                if type(step) is list:
                    return self._alarm(step)
                now = time.monotonic()
                spent[running] += int(1e6 * (now - since))
                running, since = step if type(step) is int and step in self._plan.steps else -1, now

            try:
                worker = self._worker if self._worker and self._worker.alive else self._start()
                if steps := self._steps_left(name):
                    worker.allow("load_seconds", self._time_factor)
                    problems = _expect(worker, worker.ask("run", steps, progress=progress), list[Problem])
                    self._ran.update(index for index, _, _ in steps)
                    problems = [self._locate(p) if p.step in self._plan.steps else p for p in problems]
                    self._failed += problems
                    self._note(problems)
                    self._meet_while_loading(name or "", problems)
                    worker.allow("seconds", self._time_factor)
                return worker
            except Stopped as stopped:
                progress(running)
                spent.pop(-1, None)
                culprit = spent.most_common(1)[0][0] if stopped.cause == "time" and spent else running
                if culprit < 0 or culprit in self._skipped or len(self._skipped) >= 3 * _STRIKES:
                    raise Fault(Failure("limit", f"While loading, your code {stopped}."), True) from None
                self._skipped[culprit] = self._locate(Problem("", 0, f"it {stopped}", step=culprit))
                self._note([self._skipped[culprit]])

    def _alarm(self, message: Any) -> None:
        match message:
            case [str(file), int(line)] if not self.tampering:
                where = self.place(file, line) or "The code"
                self.tampering = f"{where} touches or evades the grader's own checks, so the marks may not be earned."

    def _start(self) -> Worker:
        self._ran: set[int] = set()
        self._failed: list[Problem] = []
        worker = self._worker = self.sandbox.start(_RUNNER, self.limits, self.files, self._imports)
        # As in Jupyter, a notebook is the main module. A script is imported, so its main block does not run.
        module = "__main__" if self.submission.is_notebook else "submission"
        try:
            worker.ask("open", module, self._own_files, self._local_modules, self._shared, self._allowed, self._metered)
        except Stopped as stopped:
            if time.monotonic() < self.sandbox.deadline:  # no student code has run yet
                raise Trouble(f"A worker that was being started {stopped}.") from None
            raise
        return worker

    def _steps_left(self, name: str | None) -> list[tuple[int, bytes, list[str]]]:
        steps, wanted = self._plan.steps, self._plan.slices.get(name or "", [])
        if len(self._skipped) >= _STRIKES:
            vital = set(self._plan.vital.get(name or "", []))
            if len(vital.intersection(self._skipped)) >= _STRIKES:
                vital.clear()
            wanted = [index for index in wanted if index in vital or (index in steps and steps[index].passive)]
        return [
            (index, steps[index].metered_code if self._metered else steps[index].code, steps[index].names)
            for index in wanted
            if index in steps and index not in self._ran and index not in self._skipped
        ]

    def _meet_while_loading(self, name: str, problems: list[Problem]) -> None:
        """A statement that was kept only in doubt, such as a plot's style, may fail without harm."""
        vital = set(self._plan.vital.get(name, []))
        for problem in problems:
            if problem.step < 0 or problem.step in vital or problem.obstacle == obstacles.FULL_DISK:
                self._meet(problem.obstacle)
        for index in self._skipped.keys() & self._plan.slices.get(name, []):
            problem = self._skipped[index]
            self._meet(f"{problem.file}, line {problem.line} was left out, since {problem}")

    def _meet(self, obstacle: str) -> None:
        if obstacle == obstacles.FULL_DISK:
            raise Trouble("The temporary disk is full; make room, or set TMPDIR.")
        if obstacle and obstacle[:300] not in self.obstacles:
            self.obstacles.append(obstacle[:300])

    def _locate(self, problem: Problem) -> Problem:
        step = self._plan.steps[problem.step]
        problem.file, problem.line, problem.names = step.file, step.line, tuple(step.names)
        return problem

    def _note(self, problems: Iterable[Problem]) -> None:
        """Students read the notes, so none is taken from a worker that has seen a hidden input."""
        for problem in () if self._saw_hidden else problems:
            note = f"{problem.file}, line {problem.line} was skipped: {problem}"
            if note not in self.notes and len(self.notes) < _MAX_NOTES:
                self.notes.append(note)

    def _not_loaded(self, name: str) -> Failure | None:
        """Blames the first link of the chain: a statement may have failed only for want of another's name."""
        causes: dict[str, Problem] = {}
        for problem in (*self._plan.problems, *self._skipped.values(), *self._failed):
            for lost in problem.names:
                causes.setdefault(lost, causes.get(problem.lacks, problem))
        if not (cause := causes.get(name)):
            return None
        return Failure("load", f"`{name}` did not load: {cause}", self.place(cause.file, cause.line))

    def _explain(self, problem: Problem, call: Call) -> Failure:
        place = self.place(problem.file, problem.line)
        if problem.forbidden:
            message = f"Your code called {problem.message[:200]}, which this question does not allow."
            return Failure("forbidden", message, place)
        if problem.error == "NotImplementedError":
            unwritten = Failure("unwritten", f"`{call.name}`, or something it calls, is not written yet.", place)
            return self._not_loaded(call.name) or unwritten
        if problem.error == "MemoryError":
            return Failure("limit", f"Your code {out_of_memory(self.limits)}.", place)
        return self._not_loaded(problem.lacks) or Failure("raised", str(problem), place)


def _expect(worker: Worker, reply: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(reply, shape, builtin_types=[bytes])
    except (msgspec.ValidationError, UnicodeError):
        raise worker.stop("interfered with the grader's messages") from None
