"""Brings up workers in which a submission's names are defined, and keeps track of what did not load."""

import contextlib
import copy
from collections import defaultdict
from collections.abc import Container, Iterable
from pathlib import PurePosixPath

from msgspec.structs import replace

from autograder.marking.recording import Recording
from autograder.model.assignment import Limits
from autograder.model.results import Failure, Place, Skipped
from autograder.model.submission import Submission
from autograder.protocol import messages
from autograder.protocol.messages import Compiled, Event, Obstacle, Problem
from autograder.sandbox.host import Sandbox
from autograder.sandbox.worker import Stopped, Worker, heed, persist
from autograder.source.imports import imported_modules
from autograder.source.reading import unread

# After this many statements have hung or crashed, only the vital ones are run. After as many of those, only
# definitions are, and then nothing.
_STRIKES = 3
_MAX_SKIPPED = 20
# Metered code runs slower, so it gets this many times the usual time.
_METERED_TIME = 3


class Loading:
    """A question's fresh worker runs only the statements that the called functions need."""

    def __init__(self, sandbox: Sandbox, submission: Submission, recording: Recording, limits: Limits) -> None:
        # Where a student has changed a given module, the changes are their work. Data is as the course gave it.
        given = recording.given_files()
        own = {name: file for name, file in submission.files.items() if name not in given or name.endswith(".py")}
        submission = replace(submission, files=given | own)
        self.sandbox, self.limits = sandbox, limits
        self.submission = submission
        """As it was given, unless it turns out that it cannot be read."""
        self.skipped: list[Skipped] = []
        self._files, scripts = submission.files, submission.scripts()
        local = sorted({part for name in scripts for part in PurePosixPath(name).with_suffix("").parts})
        # As in Jupyter, a notebook is the main module. A script is imported, so its main block does not run.
        module = "__main__" if submission.is_notebook else "submission"
        shared = [*recording.names, *submission.shared_words()]
        self._setup = messages.Open(
            module,
            [*submission.code, *scripts],
            local,
            shared,
            [],
            False,
            recording.names,
            "torch" in recording.libraries,
        )
        self._worker: Worker | None = None
        self.may_reuse = False
        """Whether the worker that read the code may run it too. It has less memory to spare than a fresh one."""
        self._running: int | None = None
        self._stops: dict[int, Stopped] = {}
        self._failed: list[Problem] = []
        self.start_question([], metered=False)

        names = recording.names
        self._plan = self._prepare(messages.Prepare(submission.code, names, local, recording.metered, recording.drawn))
        self._report(self._plan.problems)
        self._imports = set(recording.libraries).union(*map(imported_modules, scripts.values()))
        self._imports.update(module for statement in self._plan.statements.values() for module in statement.modules)

    def start_question(self, allowed: list[str], metered: bool) -> None:
        self.close()
        self._setup = replace(self._setup, allowed=allowed, metered=metered)
        self.time_factor: float = _METERED_TIME if metered else 1
        self.saw_hidden = False
        self.obstacles: list[str] = []
        """What may have cost this question points through no fault of the student's."""
        self.tampering = ""
        """Where the code touched the grader's instruments."""

    def aside(self, replaced: Iterable[str] = ()) -> "Loading":
        """For running the question once more, in a fresh worker. Nothing that happens there shows in this one."""
        self.close()
        other = copy.copy(self)
        other._stops, other.skipped = dict(self._stops), []
        other._setup = replace(self._setup, replaced=list(replaced))
        other.start_question(self._setup.allowed, self._setup.metered)
        return other

    def keeps_no_state(self, names: Iterable[str]) -> bool:
        return self._plan.stateless.issuperset(names)

    @property
    def is_untroubled(self) -> bool:
        """Whether every statement that was tried has loaded, and nothing calls for a note or a review."""
        return not (self._failed or self._stops or self.obstacles or self.tampering)

    def study(self, names: list[str]) -> messages.Studied:
        """Code that cannot be read for this gets no advice, and its marks stand as they are."""
        with contextlib.suppress(Stopped):
            request = messages.Study(self.submission.code, self.submission.scripts(), names)
            return self.sandbox.start(None, self.limits).ask(request, messages.Studied)
        return messages.Studied()

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def worker_with(self, name: str) -> Worker:
        """A worker in which `name` is defined. A statement that stops a worker is left out from then on."""
        try:
            return persist(lambda: self._load(name), self._culprit, self._stops, 3 * _STRIKES)
        finally:
            for problem in (self._stopped(index) for index in self._stops if index in self._plan.needed.get(name, [])):
                self._report([problem])
                heed(Obstacle(f"{problem.file}, line {problem.line} was left out, since {problem}"), self.obstacles)

    def follow(self, event: Event) -> None:
        if isinstance(event, messages.Alarm):
            self.tampering = self.tampering or str(self.submission.place(event.file, event.line) or "the code")
        elif isinstance(event, messages.Reached) and self._worker:
            self._spend(self._worker)
            self._running = event.statement if event.statement in self._plan.statements else None

    def lose(self, problems: list[Problem], vital: Container[int] = ()) -> None:
        """A statement that was kept only in doubt, such as a plot's style, may fail without harm."""
        self._failed += problems
        self._report(problems)
        for problem in problems:
            matters = problem.statement < 0 or problem.statement in vital
            if problem.obstacle and (matters or problem.obstacle.is_full_disk):
                heed(problem.obstacle, self.obstacles)

    def suspect_all(self) -> None:
        """When a name is missing, any statement that failed may have been meant to define it."""
        for problem in self._failed:
            heed(problem.obstacle, self.obstacles)

    def why_not_loaded(self, name: str) -> Failure | None:
        """Blames the first link of the chain: a statement may have failed only for want of another's name."""
        causes: dict[str, Problem] = {}
        for problem in (*self._plan.problems, *map(self._stopped, self._stops), *self._failed):
            for lost in problem.names:
                causes.setdefault(lost, causes.get(problem.lacks, problem))
        if not (cause := causes.get(name)):
            return None
        place = self.submission.place(cause.file, cause.line)
        return Failure("load", f"`{name}` did not load: {cause}", place, name=cause.lacks)

    def place_of(self, name: str) -> Place | None:
        """The last statement that gives it a value."""
        binders = [statement for statement in self._plan.statements.values() if name in statement.names]
        return self.submission.place(binders[-1].file, binders[-1].line) if binders else None

    def _prepare(self, request: messages.Prepare) -> messages.Plan:
        if not self.submission.unreadable:
            try:
                return self.sandbox.start(None, self.limits).ask(request, messages.Plan)
            except Stopped as stopped:
                self.submission = unread(self.submission.name, f"Reading {self.submission.name} {stopped}.")
        return messages.Plan()

    def _load(self, name: str) -> Worker:
        self._running = None
        self._spent: dict[int | None, float] = defaultdict(float)
        if not (self._worker and self._worker.alive):
            self._ran: set[int] = set()
            self._failed, self._since = [], 0.0
            self._worker = self.sandbox.start(self._setup, self.limits, self._files, self._imports, self.may_reuse)
        worker = self._worker
        if statements := self._statements_left(name):
            worker.allow("load_seconds", self.time_factor)
            self._since = worker.seconds_used
            loaded = worker.ask(messages.Load(statements), messages.Loaded, self.follow)
            self._ran.update(statements)
            self.lose(loaded.problems, self._plan.vital[name])
            worker.allow("seconds", self.time_factor)
        return worker

    def _statements_left(self, name: str) -> dict[int, Compiled]:
        statements = self._plan.statements
        wanted = [index for index in self._plan.needed.get(name, []) if index in statements]
        if len(self._stops) >= _STRIKES:
            vital = self._plan.vital.get(name, set())
            runs_vital = len(vital.intersection(self._stops)) < _STRIKES
            wanted = [index for index in wanted if statements[index].passive or (runs_vital and index in vital)]
        return {index: statements[index] for index in wanted if index not in self._ran and index not in self._stops}

    def _spend(self, worker: Worker) -> None:
        self._spent[self._running] += worker.seconds_used - self._since
        self._since = worker.seconds_used

    def _culprit(self, stop: Stopped) -> int | None:
        """The statements share one allowance of time, so a time-out is the slowest one's."""
        if stop.cause != "time" or self._running is None or not self._worker:
            return self._running
        self._spend(self._worker)
        return max(self._spent, key=self._spent.__getitem__)

    def _stopped(self, index: int) -> Problem:
        statement = self._plan.statements[index]
        return Problem("", f"it {self._stops[index]}", statement.file, statement.line, names=statement.names)

    def _report(self, problems: Iterable[Problem]) -> None:
        """Students read these, so none is taken from a worker that has seen a hidden input."""
        for problem in () if self.saw_hidden else problems:
            skipped = Skipped(problem.file, problem.line, str(problem))
            if skipped not in self.skipped and len(self.skipped) < _MAX_SKIPPED:
                self.skipped.append(skipped)
