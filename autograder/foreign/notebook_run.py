"""Runs a notebook beside another tool's tests. After a hang or a crash it starts again, without the cause."""

import contextlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from autograder.files.archives import Files
from autograder.model.assignment import Limits
from autograder.protocol import messages
from autograder.protocol.messages import CaseEnded, Event
from autograder.sandbox.host import Sandbox
from autograder.sandbox.worker import Stopped, Worker, heed, persist

MAX_STOPS = 50
MAX_CHECKS_OF_A_TEST = 100
# Once a case has hung, the rest of its test will most likely hang too.
_SECONDS_AFTER_A_HANG = 5
# Progress renews the time allowance, so this many allowances end a submission that only reports progress.
_ALLOWANCES = 30
_LOADING = -1


class ForeignTest(NamedTuple):
    source: str
    hidden: list[bool]
    """Of each case."""
    public_source: str
    """Without what the hidden cases hold."""


class InTest(NamedTuple):
    test: str
    call: int
    """Which of the submission's checks of this test."""
    case: int


class InCell(NamedTuple):
    cell: int
    statement: int


@dataclass
class Transcript:
    """What one pass through the notebook showed."""

    cases: dict[str, dict[int, CaseEnded | Stopped]] = field(default_factory=dict)
    """By test and case, the test that ran last at the end."""
    errors: dict[int, str] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)
    renamed: bool = False
    finished: bool = False
    calls: Counter[str] = field(default_factory=Counter)
    saw_hidden: bool = False
    spoke_since: bool = False
    """Whether the worker has said anything for the student to read since it was sent a hidden case."""


@dataclass
class NotebookRun:
    sandbox: Sandbox
    limits: Limits
    setup: messages.OpenNotebook
    files: Files
    imports: set[str]
    tests: dict[str, ForeignTest]
    public_only: bool = False

    def perform(self, known: dict[InTest | InCell, Stopped] | None = None) -> Transcript:
        """The `known` stops are not waited for again."""
        self.stops: dict[InTest | InCell, Stopped] = dict(known or {})
        self._seconds_left = _ALLOWANCES * max(self.limits.seconds, self.limits.load_seconds, 60)
        with contextlib.suppress(Stopped):  # the transcript is then not finished
            persist(self._attempt, self._culprit, self.stops, MAX_STOPS)
        return self._transcript

    def _attempt(self) -> None:
        self._transcript, self._statement, self._open = Transcript(), InCell(0, 0), list[InTest]()
        setup = replace(self.setup, left_out={place for place in self.stops if isinstance(place, InCell)})
        self._worker: Worker = self.sandbox.start(setup, self.limits, self.files, self.imports)
        with contextlib.closing(self._worker):
            self._worker.ask(messages.RunNotebook(), messages.Finished, self._follow)
        self._transcript.finished = True

    def _culprit(self, _: Stopped) -> InTest | InCell | None:
        self._seconds_left -= self._worker.seconds_used
        if self._seconds_left < 0:
            return None
        return self._open[-1] if self._open and not self._tests_are_cells else self._statement

    @property
    def _tests_are_cells(self) -> bool:
        return self.setup.tool == "nbgrader"

    def _follow(self, event: Event) -> messages.TestText | None:
        worker, transcript = self._worker, self._transcript
        if worker.seconds_used > self._seconds_left:
            raise worker.stop("ran for too long in all", "time")
        match event, self._open:
            case messages.ReachedInCell(cell, statement), _ if 0 <= cell < len(self.setup.cells):
                if not self._open or self._tests_are_cells:
                    self._statement = InCell(cell, statement)
                if not self._open:
                    worker.allow("load_seconds")
            case messages.CellFailed(cell, error), _ if 0 <= cell < len(self.setup.cells):
                transcript.errors[cell] = error[:300]
                transcript.spoke_since |= transcript.saw_hidden
            case messages.WantsTest(name), _:
                return self._open_test(name) if name in self.tests else messages.TestText(None)
            case messages.ReachedCase(number), [*_, place] if 0 <= number < len(self.tests[place.test].hidden):
                self._open[-1] = place._replace(case=number)
                hung = any(stop.cause == "time" and case < number for case, stop in self._stops_in(place).items())
                worker.allow("seconds", min(1, _SECONDS_AFTER_A_HANG / self.limits.seconds) if hung else 1)
            case CaseEnded() as ended, [*_, place] if place.case != _LOADING:
                transcript.cases[place.test][place.case] = ended
                if not ended.passed and not self.tests[place.test].hidden[place.case]:
                    transcript.spoke_since |= transcript.saw_hidden
            case messages.TestEnded(), [*_, _]:
                self._open.pop()
                worker.allow("load_seconds")
            case messages.Obstacle() as obstacle, _:
                heed(obstacle, transcript.obstacles)
            case messages.Renamed(), _:
                transcript.renamed = True
            case _:
                raise worker.refuse()
        return None

    def _open_test(self, name: str) -> messages.TestText:
        transcript, test = self._transcript, self.tests[name]
        transcript.calls[name] += 1
        if transcript.calls[name] > MAX_CHECKS_OF_A_TEST:
            raise self._worker.stop(f"ran one check more than {MAX_CHECKS_OF_A_TEST} times", "room")
        self._open.append(place := InTest(name, transcript.calls[name], _LOADING))
        stopped = self._stops_in(place)
        transcript.cases.pop(name, None)
        transcript.cases[name] = dict(stopped)
        self._worker.allow("load_seconds")
        if _LOADING in stopped:
            return messages.TestText("")
        hidden = [number for number, is_hidden in enumerate(test.hidden) if is_hidden]
        if hidden and self.public_only:
            return messages.TestText(test.public_source, [*stopped, *hidden])
        transcript.saw_hidden |= bool(hidden)
        return messages.TestText(test.source, list(stopped))

    def _stops_in(self, check: InTest) -> dict[int, Stopped]:
        return {at.case: stop for at, stop in self.stops.items() if isinstance(at, InTest) and at[:2] == check[:2]}
