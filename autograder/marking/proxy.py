"""The grader's stand-in for a submission: it takes calls, and gives values or failures."""

from typing import Any

from msgspec.structs import replace

from autograder.marking.loading import Loading
from autograder.model.results import Failure
from autograder.protocol import wire
from autograder.protocol.codecs import MAX_ITEMS, WireError
from autograder.protocol.messages import Call, Order, Perform, Problem, Reading, Reply
from autograder.sandbox.worker import Stopped, heed, out_of_memory
from autograder.worker.stage import MAX_PRINTED


class Failed(BaseException):
    """The student's code failed. Not an Exception, so that no handler in a test can turn it into a pass."""

    def __init__(self, failure: Failure, ends_question: bool = False) -> None:
        self.failure, self.ends_question = failure, ends_question


class Proxy:
    """For one test."""

    def __init__(self, loading: Loading, hidden: bool) -> None:
        self.loading, self.hidden = loading, hidden
        self.start_run(None)

    def start_run(self, order: Order | None) -> None:
        """Forgets the objects made so far, and measures the next calls as ordered."""
        self._order, self._is_fresh, self.printed, self.reading = order, True, "", Reading()

    def perform(self, call: Call, most_items: int = MAX_ITEMS) -> Any:
        reply = self._reply_to(call, most_items)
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
            raise Failed(self._explain(reply.raised, call))
        try:
            if reply.unsendable:
                raise WireError(reply.unsendable[:200])
            return wire.decode(reply.value, most_items=most_items)
        except WireError as error:
            raise Failed(Failure("type", f"The answer {error}.")) from None

    def _reply_to(self, call: Call, most_items: int) -> Reply:
        loading = self.loading
        if loading.submission.unreadable:
            raise Failed(Failure("load", loading.submission.unreadable))
        try:
            worker = loading.worker_with("" if call.on else call.name)
        except Stopped as stopped:
            raise Failed(Failure("limit", f"While loading, your code {stopped}."), ends_question=True) from None
        loading.saw_hidden |= self.hidden
        if self._is_fresh:
            worker.allow("seconds", loading.time_factor)
        request, self._is_fresh = Perform(call, self._is_fresh, self._order, most_items), False
        counted = self._order is not None and call.name == self._order.name
        started = worker.cpu_seconds() if counted else 0
        try:
            reply = worker.ask(request, Reply, loading.follow)
        except Stopped as stopped:
            raise Failed(Failure("limit", f"Your code {stopped}."), stopped.cause == "time") from None
        self.printed = (self.printed + reply.printed)[:MAX_PRINTED]
        if counted and reply.reading:
            self.reading = replace(reply.reading, seconds=self.reading.seconds + worker.cpu_seconds() - started)
        return reply

    def _explain(self, problem: Problem, call: Call) -> Failure:
        loading = self.loading
        place = loading.submission.place(problem.file, problem.line)
        if problem.error == "NotImplementedError":
            message = f"`{call.name}`, or something it calls, is not written yet."
            return loading.why_not_loaded(call.name) or Failure("unwritten", message, place, name=problem.function)
        if problem.error == "MemoryError":
            return Failure("limit", f"Your code {out_of_memory(loading.limits)}.", place)
        undefined = problem.lacks if problem.error == "NameError" else ""
        return loading.why_not_loaded(problem.lacks) or Failure("raised", str(problem), place, name=undefined)
