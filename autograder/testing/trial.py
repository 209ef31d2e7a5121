"""One run of one test: the calls that it makes, what came back, and why it failed."""

import contextlib
from dataclasses import dataclass
from typing import Any

import pytest
from msgspec.structs import replace

from autograder.course import Table
from autograder.results import Failure, Growth
from autograder.sandbox import wire
from autograder.sandbox.calls import Call
from autograder.sandbox.meter.tally import Order
from autograder.sandbox.proxy import Fault, Proxy
from autograder.sandbox.wire import Handle
from autograder.testing.compare import Comparison, close, is_equivalence
from autograder.testing.containers import Mismatch, conform, form_of, handles_in
from autograder.testing.display import show, show_calls
from autograder.testing.recording import Answer, Case, Outcome, Symptom
from autograder.testing.reference import Local

_SPARE_ITEMS = 20_000


@dataclass
class Exchange:
    call: Call
    parameters: list[str]
    comparison: Comparison | None
    got: Any = None
    failure: str = ""
    expected: str = ""
    """Set when the comparison failed."""
    reply: bytes = b""
    """The reference's, encoded before the test could change it."""
    changed_arguments: bool = False
    run: int = 0


class Trial:
    def __init__(
        self, case: Case, subject: Proxy | Local, tables: dict[str, Table], is_reference: bool = False
    ) -> None:
        self.case, self.subject, self.tables, self.is_reference = case, subject, tables, is_reference
        self.answers = [] if is_reference else case.answers
        self.exchanges: list[Exchange] = []
        self.run, self._run_answers = 0, [answer for answer in self.answers if not answer.run]
        self.history: list[Exchange] = []
        """The reference's exchanges, of every run."""
        self.compared_objects = False
        self.failure: Failure | None = None
        self.ends_question = False
        self.review = ""
        self.growth: Growth | None = None

    def start_run(self, run: int, order: Order | None) -> None:
        """Begins one size of a cost measurement, with no objects and no calls behind it."""
        self.run, self._run_answers = run, [answer for answer in self.answers if answer.run == run]
        self.exchanges = []
        self.subject.start_run(order)

    def call(self, call: Call, comparison: Comparison | None) -> Any:
        """Makes the call, and compares its outcome with the reference's if there is a comparison."""
        if self.is_reference:
            return self._record(call, comparison)
        answer = self._answer_to(call, required=comparison is not None)
        if answer and comparison:
            # The recorded inputs, so that the recorded answer holds whatever NumPy's generator now draws.
            call = Call(*wire.decode(answer.call))._replace(on=call.on)
        if answer is None:
            return self._perform(call, [], None).got
        want = wire.decode(answer.value)
        most_items = wire.MAX_ITEMS
        if comparison and is_equivalence(comparison) and want is not None and not handles_in(want):
            # A right answer is about as large as the reference's, and a vast one is not worth sending.
            most_items = min(most_items, _SPARE_ITEMS + 4 * len(answer.value))
        exchange = self._perform(call, answer.parameters, comparison, most_items)
        if comparison:
            self._compare(exchange, comparison, want)
        return conform(exchange.got, want)

    def end(self, error: BaseException | None) -> None:
        self.failure = self.explain(error) if error else None
        self.ends_question = isinstance(error, Fault) and error.ends_question

    def explain(self, error: BaseException) -> Failure:
        """Why the test ended in `error`, in the student's terms."""
        last = self.exchanges[-1] if self.exchanges else None
        if isinstance(error, Fault):
            failure = error.failure
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            kind = error.kind if isinstance(error, Mismatch) else "values"
            # After an author's message, pytest appends its own account of the expression.
            message = str(error).split("\nassert ")[0].split("\n + ")[0][:1000]
            failure = Failure(kind, message or "The answer is wrong.")
        else:
            failure = Failure("type", f"The test cannot use the answer ({type(error).__name__}: {error})"[:500])
        if last is None or failure.kind in ("load", "unwritten", "cost"):
            return failure
        # A comparison is about its own call and that object's past. An assertion may relate several calls.
        alone = (last.expected or last.failure) and not last.call.on
        calls = [(e.call, e.parameters) for e in ([last] if alone else self.exchanges)]
        got = "" if last.failure else show(last.got)
        return replace(failure, call=show_calls(calls), expected=last.expected, got=got, printed=self.subject.printed)

    def outcomes(self, right: "Trial") -> list[Outcome]:
        """A known mistake's, beside the `right` trial of the same case."""
        outcomes = [Outcome(wire.encode(exchange.got), exchange.failure) for exchange in self.exchanges]
        for position, (outcome, exchange) in enumerate(zip(outcomes, right.exchanges, strict=False)):
            if not exchange.comparison and _ended_alike(exchange, outcome):
                outcomes[position] = Outcome(is_right=True)
        return outcomes

    def shows(self, symptom: Symptom) -> bool:
        """Whether every call ended as it does with that mistake."""
        return len(symptom.outcomes) == len(self.exchanges) and all(map(_ended_alike, self.exchanges, symptom.outcomes))

    def _record(self, call: Call, comparison: Comparison | None) -> Any:
        assert isinstance(self.subject, Local)
        exchange = self._perform(call, self.subject.parameters(call), comparison)
        exchange.changed_arguments = self.subject.changed_arguments
        exchange.reply = wire.encode(exchange.got)
        if comparison:
            recorded, value = wire.encode(call), exchange.reply
        else:
            may_tell = any(not earlier.comparison and is_data(earlier.got) for earlier in self.history)
            recorded = wire.encode(call._replace(args=(), kwargs={}) if may_tell else call)
            value = wire.encode(form_of(exchange.got))
        self.answers.append(Answer(call.name, recorded, exchange.parameters, value, bool(comparison), self.run))
        self.history.append(exchange)
        if comparison:
            self._compare(exchange, comparison, exchange.got)
        return exchange.got

    def _answer_to(self, call: Call, required: bool) -> Answer | None:
        position, answers = len(self.exchanges), self._run_answers
        if position < len(answers) and answers[position].name == call.name:
            return answers[position]
        if required:
            raise Mismatch("values", f"An earlier answer led the test to an unexpected call of {call.name}.")
        return None

    def _perform(
        self, call: Call, parameters: list[str], comparison: Comparison | None, most_items: int = wire.MAX_ITEMS
    ) -> Exchange:
        exchange = Exchange(call, parameters, comparison, run=self.run)
        self.exchanges.append(exchange)
        try:
            exchange.got = self.subject.perform(call, most_items)
        except Fault as fault:
            exchange.failure = fault.failure.message
            raise
        return exchange

    def _compare(self, exchange: Exchange, comparison: Comparison, want: Any) -> None:
        owner = exchange.call.on
        if owner and (want is None or (isinstance(want, Handle) and want.key == owner.key)):
            # A method that is called for its effect. Later calls show whether it had it.
            exchange.got = want and owner
            return
        try:
            comparison(exchange.got, want, exchange.call.args)
        except Exception:
            exchange.expected = show(want) + "\n(one right answer)" * (not is_equivalence(comparison))
            raise


def is_data(value: Any) -> bool:
    """Whether it holds anything that can be compared."""
    if isinstance(value, list | tuple) and value:
        return any(map(is_data, value))
    return value is not None and not isinstance(value, Handle)


def _ended_alike(exchange: Exchange, outcome: Outcome) -> bool:
    if outcome.is_right:
        return not exchange.failure
    if exchange.failure or outcome.failure:
        return exchange.failure == outcome.failure
    # Two answers that are as good as each other need not come from the same mistake.
    comparison = exchange.comparison if exchange.comparison and is_equivalence(exchange.comparison) else close()
    for attempt in (close(), comparison):
        with contextlib.suppress(Exception):
            attempt(exchange.got, wire.decode(outcome.value), exchange.call.args)
            return True
    return False
