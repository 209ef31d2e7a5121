"""One submission's run. After a hang or a crash it starts again, without the statement or case that caused it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from autograder.batch.otter.bundle import Bundle
from autograder.batch.otter.notebook import Step
from autograder.batch.otter.public import public_source
from autograder.course import Limits
from autograder.errors import Trouble
from autograder.sandbox import obstacles
from autograder.sandbox.host import Sandbox
from autograder.sandbox.otter import KERNEL, Layout
from autograder.sandbox.worker import Stopped, Worker
from autograder.submission import Submission

MAX_STOPS = 50
MAX_CHECKS_OF_A_TEST = 100
# Once a case has hung, the rest of its test will most likely hang too.
_SECONDS_AFTER_A_HANG = 5
# Progress renews the time allowance, so this many allowances end a submission that only reports progress.
_ALLOWANCES = 30
_LOADING = -1


class Verdict(NamedTuple):
    passed: bool
    message: str = ""
    forgiven: bool = False
    """It passed only because NumPy 2's way of printing was overlooked."""
    stopped: bool = False
    """The message is the grader's own."""


class Case(NamedTuple):
    test: str
    call: int
    """Which of the submission's checks of this test."""
    number: int


class Statement(NamedTuple):
    cell: int
    number: int
    """From 1. Before the first, IPython is reading the cell."""


@dataclass
class Findings:
    """What one pass through the submission showed."""

    verdicts: dict[str, dict[int, Verdict]] = field(default_factory=dict)
    """By test and case, the test that ran last at the end."""
    errors: dict[int, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    """What the sandbox did not do, though otter would have."""
    renamed: bool = False
    escaped: bool = False
    calls: Counter[str] = field(default_factory=Counter)
    saw_hidden: bool = False
    """Whether the worker has been sent a hidden case."""
    said_since: bool = False
    """Whether it has since said anything that the student is to read."""


@dataclass
class Run:
    bundle: Bundle
    limits: Limits
    submission: Submission
    steps: list[Step]
    layout: Layout
    imports: list[str]
    public_only: bool = False

    def __post_init__(self) -> None:
        self.stops: dict[Case | Statement, Stopped] = {}
        self.finished = False

    def perform(self, sandbox: Sandbox) -> Findings:
        shared = str(sandbox.share(self.bundle.support))
        self._seconds_left = _ALLOWANCES * max(self.limits.seconds, self.limits.load_seconds, 60)
        files, name = self.submission.files, PurePosixPath(self.submission.name).name
        while not self.finished:
            self._found, self._statement, self._cases = Findings(), Statement(0, 0), list[Case]()
            left_out = [list(place) for place in self.stops if isinstance(place, Statement)]
            cells = ["" if [cell, 0] in left_out else step.source for cell, step in enumerate(self.steps)]
            self._worker: Worker = sandbox.start(f"{KERNEL}:Kernel", self.limits, files, self.imports)
            self._worker.ask("open", shared, self.bundle.settings.seed, left_out, name)
            try:
                self._worker.ask("run", cells, list(self.bundle.tests), self.layout, progress=self._follow)
                self.finished = True
            except Stopped as stop:
                place = self._cases[-1] if self._cases else self._statement
                if place in self.stops or len(self.stops) >= MAX_STOPS or self._seconds_left < 0:
                    break
                self.stops[place] = stop
            finally:
                self._seconds_left -= self._worker.seconds_used
                self._worker.close()
        return self._found

    def _follow(self, event: Any) -> None:
        worker, found = self._worker, self._found
        if worker.seconds_used > self._seconds_left:
            raise worker.stop("ran for too long in all", "time")
        match event, self._cases:
            case ["statement", int(cell), int(number)], _ if 0 <= cell < len(self.steps):
                if not self._cases:
                    self._statement = Statement(cell, number)
                    worker.allow("load_seconds")
            case ["test", str(stem)], _:
                self._send_test(stem)
            case ["case", int(number)], [*_, case] if 0 <= number < len(self.bundle.tests[case.test].test_cases):
                self._cases[-1] = case._replace(number=number)
                hung = any(
                    stop.cause == "time" and place < case._replace(number=number)
                    for place, stop in self._stops_in(case)
                )
                worker.allow("seconds", min(1, _SECONDS_AFTER_A_HANG / self.limits.seconds) if hung else 1)
            case ["verdict", bool(passed), bool(forgiven), str(message)], [*_, case]:
                found.verdicts[case.test][case.number] = Verdict(passed, message[:5000], passed and forgiven)
                self._doubt(obstacles.in_text(message[:5000]))
                if not passed and not self._is_hidden(case):
                    found.said_since |= found.saw_hidden
            case ["tested"], [*_, _]:
                self._cases.pop()
                worker.allow("load_seconds")
            case ["error", int(cell), str(message)], _ if 0 <= cell < len(self.steps):
                found.errors[cell] = message[:300]
                found.said_since |= found.saw_hidden
            case ["doubt", str(reason)], _:
                self._doubt(reason[:200])
            case ["renamed"], _:
                found.renamed = True
            case ["escaped"], _:
                found.escaped = True
            case _:
                raise worker.stop("interfered with the grader's messages")

    def _doubt(self, reason: str) -> None:
        if reason == obstacles.FULL_DISK:
            raise Trouble("The temporary disk is full; make room, or set TMPDIR.")
        if reason and reason not in self._found.doubts:
            self._found.doubts = [*self._found.doubts, reason][:5]

    def _is_hidden(self, case: Case) -> bool:
        return (
            bool(self.bundle.tests[case.test].test_cases[case.number].hidden) and not self.bundle.settings.show_hidden
        )

    def _send_test(self, stem: str) -> None:
        if stem not in self.bundle.tests:
            self._worker.send(None)
            return
        found = self._found
        found.calls[stem] += 1
        if found.calls[stem] > MAX_CHECKS_OF_A_TEST:
            raise self._worker.stop(f"ran one check more than {MAX_CHECKS_OF_A_TEST} times")
        self._cases.append(case := Case(stem, found.calls[stem], _LOADING))
        stopped = {
            place.number: Verdict(False, f"Your code {reason(stop)}.", stopped=True)
            for place, stop in self._stops_in(case)
        }
        found.verdicts.pop(stem, None)
        found.verdicts[stem] = stopped
        self._worker.allow("load_seconds")
        source, test = self.bundle.sources[stem], self.bundle.tests[stem]
        hidden = [number for number in range(len(test.test_cases)) if self._is_hidden(case._replace(number=number))]
        if hidden and self.public_only:
            self._worker.send(["" if _LOADING in stopped else public_source(source, test), [*stopped, *hidden]])
        else:
            found.saw_hidden |= bool(hidden)
            self._worker.send(["" if _LOADING in stopped else source, list(stopped)])

    def _stops_in(self, case: Case) -> list[tuple[Case, Stopped]]:
        return [
            (place, stop) for place, stop in self.stops.items() if isinstance(place, Case) and place[:2] == case[:2]
        ]


def reason(stop: Stopped) -> str:
    """Without the name of the setting, which belongs to assignment.toml."""
    return re.sub(r" \(limits\.\w+\)", "", str(stop))
