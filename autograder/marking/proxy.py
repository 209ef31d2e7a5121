"""The grader's stand-in for a submission: it takes calls, and gives values or failures."""

import contextlib
import time
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from autograder.marking.loading import Loading
from autograder.marking.reins import Overtime, reined
from autograder.model.results import Failure
from autograder.protocol import wire
from autograder.protocol.messages import (
    Call,
    CalledBack,
    CallsBack,
    Event,
    Order,
    Perform,
    Problem,
    Reading,
    Reply,
    Traced,
    Tracing,
)
from autograder.sandbox.worker import Stopped, Worker, heed, out_of_memory
from autograder.worker.stage import MAX_PRINTED

Serve = Callable[[CallsBack], tuple[CalledBack, float]]
"""Answers a callback, and says how much CPU time the test's own function took."""

# Crossing to the test's process and back is the grader's cost, so it is refunded, up to this many time limits.
_REFUNDED_LIMITS = 3
_SYSTEM_SECONDS = 5e-5
_MAX_KEPT_BYTES = 2**20
_BLANK = wire.encode(...)


class Failed(BaseException):
    """The student's code failed. Not an Exception, so that no handler in a test can turn it into a pass."""

    def __init__(
        self, failure: Failure, ends_question: bool = False, problem: Problem | None = None, review: str = ""
    ) -> None:
        """`problem` is an exception of the code's own, which a test may be expecting."""
        self.failure, self.ends_question, self.problem, self.review = failure, ends_question, problem, review


class Proxy:
    """For one test."""

    def __init__(self, loading: Loading, hidden: bool, tracing: Tracing | None = None) -> None:
        self.loading, self.hidden, self._tracing = loading, hidden, tracing
        self.traced: Traced | None = None
        """Of the last call."""
        self._received = 0
        self.start_run(None)

    @property
    def is_too_large(self) -> bool:
        """Such answers are not kept, or those of a whole submission could fill the grader's memory."""
        return self._received > _MAX_KEPT_BYTES

    def start_run(self, order: Order | None) -> None:
        """Forgets the objects made so far, and measures the next calls as ordered."""
        self._order, self._is_fresh, self.printed, self.reading = order, True, "", Reading()
        self._seconds = self.loading.limits.seconds * self.loading.time_factor
        self._refund_left, self._callbacks = _REFUNDED_LIMITS * self._seconds, 0
        self._allow_callback: Callable[[float], object] | None = None

    def perform(self, request: Perform, serve: Serve) -> Reply:
        reply, call = self._reply_to(request, serve), request.call
        loading, place = self.loading, self.loading.submission.place
        loading.lose(reply.lost)
        heed(reply.denied, loading.obstacles)
        if called := reply.forbidden:
            message = f"Your code called {called.message[:200]}, which this question does not allow."
            raise Failed(Failure("forbidden", message, place(called.file, called.line)), ends_question=True)
        if self.reading.stopped:
            raise Failed(Failure("cost", "Your code was stopped by the work meter."))
        if reply.is_missing:
            loading.suspect_all()
            undefined = Failure("load", f"`{call.name}` is not defined.", name=call.name)
            raise Failed(loading.why_not_loaded(call.name) or undefined)
        if reply.raised:
            heed(reply.raised.obstacle, loading.obstacles)
            failure = self._explain(reply.raised, call)
            raise Failed(failure, problem=reply.raised if failure.kind == "raised" else None)
        if reply.unsendable:
            raise Failed(Failure("type", f"The answer {reply.unsendable[:200]}."))
        if call.is_global and call.mode == "get" and reply.value == _BLANK:
            unwritten = Failure(
                "unwritten", f"`{call.name}` is not written yet.", loading.place_of(call.name), name=call.name
            )
            raise Failed(loading.why_not_loaded(call.name) or unwritten)
        return reply

    def _reply_to(self, request: Perform, serve: Serve) -> Reply:
        loading, call = self.loading, request.call
        if loading.submission.unreadable:
            raise Failed(Failure("load", loading.submission.unreadable))
        try:
            worker = loading.worker_with(call.name if call.is_global else "")
        except Stopped as stopped:
            raise Failed(Failure("limit", f"While loading, your code {stopped}."), ends_question=True) from None
        loading.saw_hidden |= self.hidden
        if self._is_fresh:
            worker.allow("seconds", loading.time_factor)
        tracing = None if self._allow_callback else self._tracing  # a call from a callback is part of the outer one
        request = replace(request, starts_afresh=self._is_fresh, order=self._order, tracing=tracing)
        self._is_fresh, self.traced = False, None
        counted = self._order is not None and call.name == self._order.name
        started = worker.cpu_seconds() if counted else 0
        try:
            with contextlib.ExitStack() as reins:
                reply = worker.ask(request, Reply, partial(self._follow, worker, serve, reins))
        except Overtime:
            raise self._stopped(
                worker.stop(f"used more than {self._seconds:g} s of CPU time", "time", "seconds")
            ) from None
        except Stopped as stopped:
            raise self._stopped(stopped) from None
        self.printed, self.traced = (self.printed + reply.printed)[:MAX_PRINTED], reply.traced
        self._received += len(reply.value) + sum(map(len, reply.after.values()))
        if counted and reply.reading:
            self.reading = replace(reply.reading, seconds=self.reading.seconds + worker.cpu_seconds() - started)
        return reply

    def _follow(self, worker: Worker, serve: Serve, reins: contextlib.ExitStack, event: Event) -> CalledBack | None:
        if not isinstance(event, CallsBack):
            self.loading.follow(event)
            return None
        if not self._allow_callback:
            self._allow_callback = reins.enter_context(reined(self.loading.limits.memory_mb))
            reins.callback(setattr, self, "_allow_callback", None)
        started = time.thread_time()
        self._allow_callback(self._seconds)
        answer, seconds = serve(event)
        self._allow_callback(0)
        if not worker.alive:  # in a call that the callback made
            raise Stopped("was stopped", "crash")
        refund = min(self._refund_left, 2 * (time.thread_time() - started - seconds) + _SYSTEM_SECONDS)
        self._refund_left, self._callbacks = self._refund_left - refund, self._callbacks + 1
        worker.charge(seconds - refund)
        return answer

    def _stopped(self, stopped: Stopped) -> Failed:
        review = ""
        if stopped.cause == "time" and self._refund_left <= 0:
            calls = f"{self._callbacks:,} calls of the test's functions"
            review = f"The code ran out of time after {calls}, each of which the grader slows down."
        return Failed(Failure("limit", f"Your code {stopped}."), stopped.cause == "time", review=review)

    def _explain(self, problem: Problem, call: Call) -> Failure:
        loading = self.loading
        place = loading.submission.place(problem.file, problem.line)
        if problem.error == "NotImplementedError":
            name = call.on.type_name if call.on and (call.mode == "operate" or call.name == "__call__") else call.name
            message = f"`{name}`, or something it calls, is not written yet."
            return loading.why_not_loaded(call.name) or Failure("unwritten", message, place, name=problem.function)
        if problem.error == "MemoryError":
            return Failure("limit", f"Your code {out_of_memory(loading.limits)}.", place)
        undefined = problem.lacks if problem.error == "NameError" else ""
        message = str(problem)
        if problem.recurs and place:
            message = f"RecursionError: the call on line {place.line} keeps leading back to `{problem.function}`. "
            message += "Does each call get a smaller problem, and does a base case stop it?"
        raised = Failure("raised", message, place, name=undefined, error=problem.error[:80])
        return loading.why_not_loaded(problem.lacks) or raised
