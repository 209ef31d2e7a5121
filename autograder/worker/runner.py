"""The handler that runs a submission, and answers the tests' calls."""

import builtins
import sys
import traceback
from types import ModuleType

from autograder.files.text import sendable
from autograder.protocol.channel import Channel
from autograder.protocol.handles import WireError
from autograder.protocol.messages import (
    CalledBack,
    CallsBack,
    Load,
    Loaded,
    Obstacle,
    Open,
    Perform,
    Problem,
    Reply,
    site_at,
)
from autograder.worker import randomness
from autograder.worker.guard import dynamic
from autograder.worker.guard.gate import Gate
from autograder.worker.guard.library_rule import PERMIT, LibraryRule
from autograder.worker.guard.tampering import Watchdog
from autograder.worker.loader import import_from_here, run_statements
from autograder.worker.meter.hooks import Hooks
from autograder.worker.meter.tally import Tally
from autograder.worker.objects import Objects
from autograder.worker.problems import problem_of
from autograder.worker.replaced import Replaced
from autograder.worker.stage import MAX_PRINTED, Printed, set_stage
from autograder.worker.tracer import Tracer


class Runner:
    def __init__(self, channel: Channel, setup: Open) -> None:
        self.channel, self.setup = channel, setup
        self.objects = Objects(self._call_back, is_remote=True)
        self.rule = LibraryRule(setup.allowed)
        self.tally: Tally | None = None
        self.lost: list[Problem] = []
        """In the student's own modules, since the last response."""
        self.denied: Obstacle | None = None

        module = ModuleType(setup.module)
        module.__file__ = f"{setup.module}.py"
        sys.modules.setdefault(setup.module, module)
        self.namespace = vars(module)
        vars(builtins).update({PERMIT: Gate(self.rule).permit, "display": print})
        self.replaced = Replaced(setup.replaced, lambda: self.objects)
        self.replaced.put_in(self.namespace, setup.replaced)  # also for one that is missing
        import_from_here(setup, self.lost, self.replaced)
        dynamic.install(setup.metered)
        if setup.metered:
            hooks = Hooks(self.rule, set(setup.files), {setup.module, *setup.local_modules})
            vars(builtins).update(hooks.by_name())
            # Hooks add frames of their own, which must not make a deep recursion fail.
            sys.setrecursionlimit(2 * sys.getrecursionlimit())
            self.tally = hooks.tally
        self.watchdog = Watchdog(channel.send)
        set_stage(self._note_denial, setup.uses_torch)

    def answer(self, request: Load | Perform) -> Loaded | Reply:
        if isinstance(request, Load):
            metered, announce = self.setup.metered, self.channel.send
            failed = run_statements(request.statements, self.namespace, metered, announce, self.replaced)
            return Loaded([*self._take_lost(), *failed])
        if request.starts_afresh:
            self.objects = Objects(self._call_back, is_remote=True)
            randomness.seed(0)
            if self.tally:
                self.tally.begin(request.order)
        if request.call.is_global and request.call.name not in self.namespace:
            return Reply(is_missing=True)
        printed = sys.stdout = sys.stderr = Printed()
        tracer = Tracer(request.tracing, self.setup.files) if request.tracing else None
        reply = self._perform(request, tracer)
        reply.traced = tracer.traced if tracer else None
        self.watchdog.look(self.namespace)
        reply.printed = sendable(printed.getvalue(), MAX_PRINTED)
        reply.denied, reply.lost = self.denied, self._take_lost()
        if self.tally and request.order:
            reply.reading = self.tally.reading()
        return reply

    def _perform(self, request: Perform, tracer: Tracer | None) -> Reply:
        self.rule.enforced, self.rule.breach = True, None
        try:
            call = request.call
            target = self.objects.find(call, self.namespace)
            if call.mode in ("call", "each") and not self.objects.is_from_library(call.on):
                self.rule.permit(target)
            meter = self.tally.counting(request.call.name) if self.tally else tracer
            reply = self.objects.perform(request, target, meter)
        except WireError as error:
            reply = Reply(unsendable=sendable(str(error), 200))
        except BaseException as error:
            reply = Reply(raised=problem_of(error, self.setup.files))
        self.rule.enforced = False
        return Reply(forbidden=problem_of(self.rule.breach, self.setup.files)) if self.rule.breach else reply

    def _call_back(self, event: CallsBack) -> CalledBack:
        """The test's function may itself call the student's code, before it answers."""
        request = self.channel.ask(event)
        while not isinstance(request, CalledBack):
            outer = sys.stdout, self.rule.breach
            self.rule.enforced = False
            response = self.answer(request)
            sys.stdout = sys.stderr = outer[0]
            self.rule.enforced, self.rule.breach = True, outer[1] or self.rule.breach
            self.channel.send(response)
            request = self.channel.receive()
        if self.tally and request.work:
            self._charge(self.tally, request)
        return request

    def _charge(self, tally: Tally, answer: CalledBack) -> None:
        """The reference's work counts on the line that asked for it."""
        for frame, line in traceback.walk_stack(None):
            if frame.f_code.co_filename in self.setup.files:
                site = site_at(frame.f_code.co_filename, line, "reference")
                tally.fits[site] += answer.fits
                return tally.charge(site, answer.work)

    def _take_lost(self) -> list[Problem]:
        problems, self.lost[:] = self.lost[:100], []
        return problems

    def _note_denial(self, obstacle: Obstacle) -> None:
        self.denied = self.denied or obstacle
