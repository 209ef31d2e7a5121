"""One run of one case: the calls that it makes, what came back, and why it failed."""

from collections.abc import Callable
from typing import Any

import pytest
from msgspec.structs import replace

from autograder.files.text import sendable
from autograder.marking.comparing import Comparison, close, free_parts, is_equivalence, is_tolerance
from autograder.marking.comparing.containers import Mismatch, wrong_type
from autograder.marking.comparing.labels import misses_a_ranking
from autograder.marking.copies import Copies
from autograder.marking.crossing import Crossing, Packed
from autograder.marking.display import show, show_calls
from autograder.marking.evidence import Evidence
from autograder.marking.exchange import Exchange, Manner, Miss
from autograder.marking.local import Local
from autograder.marking.proxy import Failed, Proxy
from autograder.marking.recording import Answer, Case, Ending, Supplies, Symptom
from autograder.marking.understudy import Understudy
from autograder.model.results import Failure, Growth, Measure
from autograder.protocol import wire
from autograder.protocol.codecs import MAX_ITEMS
from autograder.protocol.handles import Handle, WireError, error_like
from autograder.protocol.messages import Call, Order, Problem, Slot, by_slot
from autograder.protocol.operations import is_same, overwrite
from autograder.worker.objects import contents

_SPARE_ITEMS = 20_000
_NOTHING = wire.encode(None)
# Python itself catches these, in `hasattr`, `list` and `for`.
_PART_OF_A_PROTOCOL = {"get": "builtins.AttributeError", "len": "builtins.Exception", "next": "builtins.StopIteration"}


class Trial:
    is_recording = False

    def __init__(
        self, case: Case, subject: Proxy | Local, supplies: Supplies, understudy: Understudy | None = None
    ) -> None:
        self.case, self.subject, self.supplies, self._understudy = case, subject, supplies, understudy
        self.answers = case.answers
        self.stand_for: Callable[[Handle], Any] = lambda handle: handle
        """Set by the first stand-in."""
        self.looked = False
        """Whether the test asked anything of an object outside the recorded calls: its identity, class or length."""
        self.review = ""
        self.growth: Growth | None = None
        self.measures: list[Measure] = []
        self._begin(0)

    def start_run(self, run: int, order: Order | None) -> None:
        """Begins one size of a cost measurement, with no objects and no calls behind it."""
        self._begin(run)
        self.subject.start_run(order)

    def _begin(self, run: int) -> None:
        self.run, self._run_answers = run, [answer for answer in self.answers if answer.run == run]
        self.exchanges: list[Exchange] = []
        self.crossing = Crossing(self.subject, lambda handle: self.stand_for(handle), self._understudy)
        self._copies = Copies(self.crossing)

    @property
    def needs_inputs(self) -> bool:
        """Whether the recording lacks any of this run's arguments."""
        return self.is_recording or any(answer.live for answer in self._run_answers)

    def call(self, call: Call, given: dict[Slot, Any], manner: Manner) -> Any:
        """Makes the call with these arguments, and compares its outcome with the reference's if asked to."""
        if self.crossing.nesting:
            return self.call_aside(call, given)
        exchange = Exchange(call, [], manner.comparison, self.run, self._send_edits(), site=manner.site)
        value = self.take(exchange, self._exchange(exchange, given, manner), given)
        self._copies.watch(call, given, value)
        return value

    def take(self, exchange: Exchange, answer: Answer | None, given: dict[Slot, Any]) -> Any:
        """Checks what came back, and gives it as the test is to see it."""
        want = wire.decode(answer.value) if answer and not answer.raises else None
        if answer and answer.compared and not answer.raises:
            self._compare(exchange, answer, want)
        elif exchange.got is None and want is not None and not isinstance(want, Handle):
            raise wrong_type(None, "an answer")
        for slot in exchange.after.keys() & given.keys():
            overwrite(contents(given[slot]), self.crossing.for_test(exchange.after[slot]))
        return self.crossing.for_test(exchange.got, want)

    def call_aside(self, call: Call, given: dict[Slot, Any]) -> Any:
        """For a call that right solutions may cause more or less often. It has no place among the recorded ones."""
        self._send_edits()
        packed = self._pack(given)
        try:
            got, _ = self.crossing.send(replace(call, arguments=packed.arguments), packed.inputs, remembers=True)
        except Failed as failed:
            raise _catchable(failed, call, is_expected=False) from failed.__cause__
        return self.crossing.for_test(got, self._form_aside(call, got))

    def _form_aside(self, call: Call, got: Any) -> Any:
        form = self.case.asides.get(call.name) if call.is_global else None
        return wire.decode(form) if form else None

    def _exchange(self, exchange: Exchange, given: dict[Slot, Any], manner: Manner) -> Answer | None:
        """Makes the call, and gives the reference's answer to it if there is one."""
        answer = self._answer_to(exchange.call, required=manner.comparison is not None)
        # A test may make more calls than it did of the reference, and those change their arguments too.
        model = answer or next((other for other in self.answers if other.call.name == exchange.call.name), None)
        exchange.parameters = model.parameters if model else []
        exchange.should_raise = answer.raises if answer else ""
        most_items = MAX_ITEMS
        if answer and manner.comparison:
            packed = self._recorded_arguments(answer, given)
            is_data = answer.value != _NOTHING and not wire.holds(answer.value, "handle")
            if is_data and is_equivalence(manner.comparison) and not free_parts(manner.comparison):
                # A right answer is about as large as the reference's, and a vast one is not worth sending.
                most_items = min(most_items, _SPARE_ITEMS + 4 * len(answer.value))
        else:
            packed = self._pack(given)
        watched = list(model.changed) if model else []
        self._perform(
            exchange,
            packed,
            bool(exchange.should_raise),
            watched=watched,
            holds_items=manner.items,
            most_items=most_items,
        )
        return answer

    def _recorded_arguments(self, answer: Answer, given: dict[Slot, Any]) -> Packed:
        """So that the recorded answer holds whatever NumPy's generator now draws."""
        if not answer.live:
            return Packed(answer.call.arguments, [])
        return self._pack(by_slot(*answer.call.fresh_arguments()) | {slot: given[slot] for slot in answer.live})

    def _pack(self, given: dict[Slot, Any]) -> Packed:
        try:
            return self.crossing.pack(given)
        except WireError as error:
            raise self._unsendable(error) from None

    def _unsendable(self, error: WireError) -> Exception:
        return Mismatch("type", f"An earlier answer cannot be passed on, since it {error}.")

    def _perform(self, exchange: Exchange, packed: Packed, may_raise: bool, **options: Any) -> None:
        """`options` are those of `Perform`."""
        call = exchange.call = replace(exchange.call, arguments=packed.arguments)
        self.exchanges.append(exchange)
        remembers = not exchange.comparison or bool(free_parts(exchange.comparison))
        try:
            exchange.got, reply = self.crossing.send(call, packed.inputs, remembers=remembers, **options)
            exchange.after = {
                slot: wire.decode(reply.after[slot]) for slot in options["watched"] if slot in reply.after
            }
        except WireError as error:
            raise Failed(Failure("type", f"An argument now {error}.")) from None
        except Failed as failed:
            error_for_test = _catchable(failed, call, may_raise)
            exchange.failure = failed.problem.error if failed.problem and may_raise else failed.failure.message
            raise error_for_test from failed.__cause__

    def _answer_to(self, call: Call, required: bool) -> Answer | None:
        position = len(self.exchanges)
        answer = self._run_answers[position] if position < len(self._run_answers) else None
        if answer and answer.call.name == call.name and answer.compared == required:
            return answer
        if required:
            raise Mismatch("values", f"An earlier answer led the test to an unexpected call of {call.name}.")
        return None

    def _send_edits(self) -> list[Call]:
        try:
            edits = [replace(call, arguments=self._pack(given).arguments) for call, given in self._copies.edits()]
        except WireError as error:
            raise self._unsendable(error) from None
        for edit in edits:
            self.crossing.send(edit, [])
        return edits

    def _compare(self, exchange: Exchange, answer: Answer, want: Any) -> None:
        call, comparison = exchange.call, exchange.comparison
        assert comparison
        is_self = isinstance(want, Handle) and answer.call.on is not None and want.key == answer.call.on.key
        if is_self or (want is None and (call.on or answer.changed)):
            # It is called for its effect, which its arguments or later calls show.
            exchange.got = call.on if is_self else None
        else:
            self._compare_one(exchange, comparison, exchange.got, want, "")
        for slot, encoded in answer.changed.items():
            own = comparison if want is None or is_tolerance(comparison) else close()
            self._compare_one(exchange, own, exchange.after.get(slot), wire.decode(encoded), exchange.name_of(slot))

    def _compare_one(self, exchange: Exchange, comparison: Comparison, got: Any, want: Any, parameter: str) -> None:
        arguments = exchange.call.fresh_arguments()
        try:
            comparison(got, want, arguments[0])
        except Exception as error:
            exchange.miss = Miss(comparison, got, want, parameter)
            if not (parameter and isinstance(error, Mismatch)):
                raise
            exchange.shown = f"{parameter} = {show(got)}"
            before = {exchange.name_of(slot): value for slot, value in by_slot(*arguments).items()}
            if is_same(got, before[parameter]):
                advice = "Change it in place: assigning to its name only makes a new value."
                raise Mismatch("values", f"`{parameter}` is as it was before the call. {advice}") from None
            raise error.within(f"`{parameter}` after the call") from None
        if getattr(comparison, "may_miss_order", False) and misses_a_ranking(got, want):
            self.review = f"{self.case.title.rstrip('.')} was paid, but the rows are not ranked as the reference's are."

    def shortfall(self) -> Failed | None:
        """Of a test that ran to its end, if what it measured earns less than everything."""
        if all(measure.share == 1 for measure in self.measures):
            return None
        return Failed(Failure("measured", " ".join(map(str, self.measures))))

    def evidence(self, error: BaseException | None) -> Evidence:
        """What the trial showed, given whatever ended it."""
        if error is None:
            return Evidence(self.case, review=self.review, growth=self.growth, measures=self.measures)
        hints = [symptom.hint for symptom in self.case.symptoms if self._shows(symptom)]
        ends_question, review = isinstance(error, Failed) and error.ends_question, getattr(error, "review", "")
        return Evidence(self.case, self.explain(error), ends_question, hints, review, self.growth, self.measures)

    def explain(self, error: BaseException) -> Failure:
        """Why the test ended in `error`, in the student's terms."""
        last = self.exchanges[-1] if self.exchanges else None
        if isinstance(failure := getattr(error, "failure", None), Failure):
            if last and last.should_raise and failure.kind == "raised":
                failure = replace(failure, message=f"Expected {last.should_raise}, but got {failure.message}")
        elif last and last.should_raise and not last.failure:
            failure = Failure("values", f"This call should raise {last.should_raise}, and it did not.")
        elif last and last.call.mode == "get" and last.got is None and isinstance(error, Mismatch):
            failure = Failure("type", f"`{last.call.name}` is None. Does what you assign to it return a value?")
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            kind = error.kind if isinstance(error, Mismatch) else "values"
            # After an author's message, pytest appends its own account of the expression.
            message = str(error).split("\nassert ")[0].split("\n + ")[0]
            failure = Failure(kind, sendable(message, 1000) or "The answer is wrong.")
        else:
            message = f"The test failed as it used your answer ({type(error).__name__}: {error})"
            failure = Failure("type", sendable(message, 500))
        if not last or failure.kind in ("load", "unwritten", "cost"):
            return failure
        # A comparison is about its own call and that object's past. An assertion may relate several calls.
        stop = len(self.exchanges)
        is_alone = not last.call.on and not (stop <= len(self._run_answers) and self._run_answers[stop - 1].live)
        is_about_last = last.miss or last.failure or (isinstance(error, Mismatch) and last.call.mode == "get")
        start = stop - 1 if is_about_last and is_alone else 0
        first = sum(answer.run < self.run for answer in self.answers)
        calls = [(call, e.parameters) for e in self.exchanges[start:] for call in (*e.edits, e.call)]
        return replace(
            failure,
            call=show_calls(calls),
            expected=last.miss.expected if last.miss else "",
            got="" if last.failure else last.shown or show(last.got),
            printed=self.subject.printed,
            size=sum(len(call.arguments) for call, _ in calls),
            replay=(first + start, first + stop) if self._follows_recording() else None,
        )

    def _follows_recording(self) -> bool:
        """Whether the recording, with the arguments that only the test can supply, repeats the calls so far."""
        pairs = list(zip(self.exchanges, self._run_answers, strict=False))
        return len(pairs) == len(self.exchanges) and all(
            made.name == answer.call.name and (answer.live or made.arguments == answer.call.arguments)
            for made, answer in ((exchange.call, answer) for exchange, answer in pairs)
        )

    def endings(self, right: "Trial") -> list[Ending]:
        """A known mistake's, beside the `right` trial of the same case."""
        endings = [Ending(wire.encode(exchange.outcome), exchange.failure) for exchange in self.exchanges]
        for position, (ending, exchange) in enumerate(zip(endings, right.exchanges, strict=False)):
            if not exchange.comparison and not ending.failure and exchange.ended_as(ending):
                endings[position] = Ending(is_right=True)
        return endings

    def _shows(self, symptom: Symptom) -> bool:
        """Whether every call ended as it does with that mistake."""
        exchanges, endings = self.exchanges, symptom.endings
        return len(endings) == len(exchanges) and all(map(Exchange.ended_as, exchanges, endings))


def _catchable(failed: Failed, call: Call, is_expected: bool) -> BaseException:
    """The student's exception as one of its class, but only where the test or Python is waiting for one."""
    problem = failed.problem
    use = call.name if call.mode == "operate" else call.mode if call.on else ""
    if use == "len" and failed.failure.kind == "unwritten":
        problem = Problem("TypeError", failed.failure.message, lineage=("builtins.Exception",))
    if not problem or not (is_expected or _PART_OF_A_PROTOCOL.get(use) in problem.lineage):
        return failed
    error = error_like(problem.error, ["builtins.TypeError"] if use == "len" else problem.lineage, problem.message)
    vars(error)["failure"] = failed.failure
    return error
