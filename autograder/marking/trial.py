"""One run of one case: the calls that it makes, what came back, and why it failed."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytest
from msgspec.structs import replace

from autograder.files.text import sendable
from autograder.marking.comparing import Comparison, close, is_equivalence
from autograder.marking.comparing.containers import Mismatch, conform, form_of, handles_in
from autograder.marking.comparing.labels import misses_a_ranking
from autograder.marking.display import show, show_calls
from autograder.marking.proxy import Failed, Proxy
from autograder.marking.recording import Answer, Case, Ending, Symptom
from autograder.marking.reference import Local
from autograder.marking.scoring import Evidence
from autograder.model.assignment import Dataset
from autograder.model.results import Failure, Growth
from autograder.protocol import messages, wire
from autograder.protocol.codecs import MAX_ITEMS, Handle
from autograder.protocol.messages import Call, Order, Reply

_SPARE_ITEMS = 20_000


@dataclass
class Exchange:
    call: Call
    parameters: list[str]
    comparison: Comparison | None
    run: int
    got: Any = None
    failure: str = ""
    expected: str = ""
    """Set when the comparison failed."""
    reply: Reply | None = None
    """The reference's, which the test cannot change."""


class Trial:
    def __init__(self, case: Case, subject: Proxy | Local, datasets: dict[str, Dataset], records: bool = False) -> None:
        self.case, self.subject, self.datasets, self.records = case, subject, datasets, records
        self.answers = [] if records else case.answers
        self.exchanges: list[Exchange] = []
        self.run, self._run_answers = 0, [answer for answer in self.answers if not answer.run]
        self.history: list[Exchange] = []
        """The reference's exchanges, of every run."""
        self.compared_objects = False
        self.review = ""
        self.growth: Growth | None = None

    def start_run(self, run: int, order: Order | None) -> None:
        """Begins one size of a cost measurement, with no objects and no calls behind it."""
        self.run, self._run_answers = run, [answer for answer in self.answers if answer.run == run]
        self.exchanges = []
        self.subject.start_run(order)

    def call(self, call: Call, arguments: Callable[[], bytes], comparison: Comparison | None) -> Any:
        """Makes the call with these arguments, and compares its outcome with the reference's if asked to."""
        if self.records:
            return self._record(replace(call, arguments=arguments()), comparison)
        answer = self._answer_to(call, required=comparison is not None)
        # The recorded inputs, so that the recorded answer holds whatever NumPy's generator now draws.
        call = replace(call, arguments=answer.call.arguments if answer and comparison else arguments())
        exchange = Exchange(call, answer.parameters if answer else [], comparison, self.run)
        if answer is None:
            return self._perform(exchange, MAX_ITEMS)
        want, most_items = wire.decode(answer.value), MAX_ITEMS
        if comparison and is_equivalence(comparison) and want is not None and not handles_in(want):
            # A right answer is about as large as the reference's, and a vast one is not worth sending.
            most_items = min(most_items, _SPARE_ITEMS + 4 * len(answer.value))
        self._perform(exchange, most_items)
        if comparison:
            self._compare(exchange, comparison, want)
        return conform(exchange.got, want)

    def evidence(self, error: BaseException | None) -> Evidence:
        """What the trial showed, given whatever ended it."""
        if error is None:
            return Evidence(self.case, review=self.review, growth=self.growth)
        hints = [symptom.hint for symptom in self.case.symptoms if self._shows(symptom)]
        ends_question = isinstance(error, Failed) and error.ends_question
        return Evidence(self.case, self.explain(error), ends_question, hints, getattr(error, "review", ""), self.growth)

    def explain(self, error: BaseException) -> Failure:
        """Why the test ended in `error`, in the student's terms."""
        if isinstance(error, Failed):
            failure = error.failure
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            kind = error.kind if isinstance(error, Mismatch) else "values"
            # After an author's message, pytest appends its own account of the expression.
            message = str(error).split("\nassert ")[0].split("\n + ")[0]
            failure = Failure(kind, sendable(message, 1000) or "The answer is wrong.")
        else:
            message = f"The test cannot use the answer ({type(error).__name__}: {error})"
            failure = Failure("type", sendable(message, 500))
        if not self.exchanges or failure.kind in ("load", "unwritten", "cost"):
            return failure
        # A comparison is about its own call and that object's past. An assertion may relate several calls.
        last, stop = self.exchanges[-1], len(self.exchanges)
        start = stop - 1 if (last.expected or last.failure) and not last.call.on else 0
        is_recorded = [e.call.arguments for e in self.exchanges] == [a.call.arguments for a in self._run_answers[:stop]]
        first = sum(answer.run < self.run for answer in self.answers)
        return replace(
            failure,
            call=show_calls([(exchange.call, exchange.parameters) for exchange in self.exchanges[start:]]),
            expected=last.expected,
            got="" if last.failure else show(last.got),
            printed=self.subject.printed,
            replay=(first + start, first + stop) if is_recorded else None,
        )

    def endings(self, right: "Trial") -> list[Ending]:
        """A known mistake's, beside the `right` trial of the same case."""
        endings = [Ending(wire.encode(exchange.got), exchange.failure) for exchange in self.exchanges]
        for position, (ending, exchange) in enumerate(zip(endings, right.exchanges, strict=False)):
            if not exchange.comparison and _ended_alike(exchange, ending):
                endings[position] = Ending(is_right=True)
        return endings

    def _shows(self, symptom: Symptom) -> bool:
        """Whether every call ended as it does with that mistake."""
        return len(symptom.endings) == len(self.exchanges) and all(map(_ended_alike, self.exchanges, symptom.endings))

    def _record(self, call: Call, comparison: Comparison | None) -> Any:
        assert isinstance(self.subject, Local)
        self.exchanges.append(exchange := Exchange(call, self.subject.parameters(call), comparison, self.run))
        exchange.reply = self.subject.reply_to(messages.Perform(call, wants_changes=not self.case.metered))
        exchange.got, value = wire.decode(exchange.reply.value), exchange.reply.value
        if not comparison:
            value = wire.encode(form_of(exchange.got))
            if any(not earlier.comparison and is_data(earlier.got) for earlier in self.history):
                call = replace(call, arguments=b"")
        self.answers.append(Answer(call, exchange.parameters, value, bool(comparison), self.run))
        self.history.append(exchange)
        if comparison:
            self._compare(exchange, comparison, exchange.got)
        return exchange.got

    def _answer_to(self, call: Call, required: bool) -> Answer | None:
        position = len(self.exchanges)
        answer = self._run_answers[position] if position < len(self._run_answers) else None
        if answer and answer.call.name == call.name and (answer.compared or not required):
            return answer
        if required:
            raise Mismatch("values", f"An earlier answer led the test to an unexpected call of {call.name}.")
        return None

    def _perform(self, exchange: Exchange, most_items: int) -> Any:
        self.exchanges.append(exchange)
        try:
            exchange.got = self.subject.perform(exchange.call, most_items)
        except Failed as failed:
            exchange.failure = failed.failure.message
            raise
        return exchange.got

    def _compare(self, exchange: Exchange, comparison: Comparison, want: Any) -> None:
        owner = exchange.call.on
        if owner and (want is None or (isinstance(want, Handle) and want.key == owner.key)):
            # A method that is called for its effect. Later calls show whether it had it.
            exchange.got = None if want is None else owner
            return
        try:
            comparison(exchange.got, want, exchange.call.fresh_arguments()[0])
        except Exception:
            exchange.expected = show(want) if is_equivalence(comparison) else f"{show(want)}\n(one right answer)"
            raise
        if getattr(comparison, "may_miss_order", False) and misses_a_ranking(exchange.got, want):
            self.review = f"{self.case.title.rstrip('.')} was paid, but the rows are not ranked as the reference's are."


def is_data(value: Any) -> bool:
    """Whether it holds anything that can be compared."""
    if isinstance(value, list | tuple) and value:
        return any(map(is_data, value))
    return value is not None and not isinstance(value, Handle)


def _ended_alike(exchange: Exchange, ending: Ending) -> bool:
    if ending.is_right:
        return not exchange.failure
    if exchange.failure or ending.failure:
        return exchange.failure == ending.failure
    # Two answers that are as good as each other need not come from the same mistake.
    own = [exchange.comparison] if exchange.comparison and is_equivalence(exchange.comparison) else []
    for comparison in (close(), *own):
        with contextlib.suppress(Exception):  # which is how a comparison says no
            comparison(exchange.got, wire.decode(ending.value), ())
            return True
    return False
