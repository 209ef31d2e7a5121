"""Looks into a failed question, in workers of its own. They see a hidden input only after all that a student reads."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from autograder.marking.comparing import agrees
from autograder.marking.comparing.containers import as_array
from autograder.marking.display import name_of, named_arguments, show_calls
from autograder.marking.evidence import Clue, Evidence
from autograder.marking.exchange import Exchange
from autograder.marking.loading import Loading
from autograder.marking.proxy import Failed, Proxy
from autograder.marking.recording import Case
from autograder.marking.trial import Trial
from autograder.marking.tutor import inputs
from autograder.marking.tutor.advice import known_hints
from autograder.marking.tutor.relations import NAMED, relations, support
from autograder.model.code import Flaw, Loop
from autograder.model.results import Failure, Trace
from autograder.protocol import wire
from autograder.protocol.messages import Call, Tracing, by_slot, from_slots

_FLAWS = {
    "returns": "The `return` on line {line} is inside a loop, and ends `{function}` in the loop's first turn.",
    "unread": "`{function}` never reads its parameter `{name}`.",
    "overwritten": "Line {line} overwrites the parameter `{name}` before it has been read.",
    "stored": "Line {line} stores `{name}`, and nothing ever reads it.",
    "dropped": "Line {line} throws away the result of `{name}`, which changes nothing in place.",
    "xor": "On line {line}, `^` is not a power. Python writes that `**`.",
    "repeated": "On line {line}, `*` repeats one and the same list, so a change to one shows in all.",
    "stale": "The loop compares with `{name}` on line {line}, and never updates it.",
    "alias": "Line {line} makes no copy, so changing `{name}` changes the original too.",
    "reset": "Line {line} starts `{name}` afresh in every turn of the loop, so only the last turn counts.",
    "shared": "`{name}` is made on line {line}, in the class, so all its objects share it.",
    "unused": "Line {line} works out `{name}`, and nothing uses it.",
}
_OWN_CODE = ("raised", "limit", "type", "shape", "values", "measured")
_SHARE_OF_THE_TIME = 0.2
_MAX_VARIATIONS = 40

Rerun = Callable[[Case, Proxy], Evidence]
IsValid = Callable[[str, list[Any], dict[str, Any]], bool]
"""Whether the reference can answer such a call."""


class Tutor:
    def __init__(self, loading: Loading, trials: list[Trial], evidence: list[Evidence]) -> None:
        """The last two are of the same cases."""
        self._loading = loading.aside()
        self._loading.time_factor *= _SHARE_OF_THE_TIME
        self._trials = {trial.case.id: trial for trial in trials}
        self._evidence = {found.case.id: found for found in evidence}
        self._is_spent = False
        """After a call that hit a limit, no more are tried."""

    def findings(self) -> list[Evidence]:
        self._loading.close()
        return list(self._evidence.values())

    def read(self, flaws: list[Flaw]) -> None:
        texts = [_FLAWS[f.kind].format(line=f.line, function=f.function[:80], name=f.name[:80]) for f in flaws[:2]]
        for found in self._failed(*_OWN_CODE):
            self._add(found, flaws=texts)

    def trace(self, case: Case, loops: list[Loop], rerun: Rerun) -> None:
        """Runs a public case again, line by line."""
        found = self._evidence[case.id]
        failure = found.failure
        if not failure or failure.kind not in _OWN_CODE or (failure.kind == "limit" and not found.ends_question):
            return
        proxy = Proxy(self._loading, False, Tracing(loops, stops=failure.kind == "limit"))
        again, traced, place = rerun(case, proxy).failure, proxy.traced, self._loading.submission.place
        if traced and again and (traced.ending == "running" or again.message == failure.message):
            reached = ((loops[n], turns) for n, turns in sorted(traced.turns.items()) if 0 <= n < len(loops))
            turns = [(at, count) for loop, count in reached if (at := place(loop.file, loop.line))]
            trace = Trace(traced.ending, place(traced.file, traced.line), turns, traced.variables)
            self._add(found, failure=replace(failure, trace=trace))

    def echo(self, is_valid: IsValid) -> None:
        """Gives a hidden crash its line, if the first crash on inputs that are no secret is the same one.

        That line is settled before any hidden input has a say, so code cannot spell one out by where it crashes.
        """
        crashes = [(found, found.failure) for found in self._failed("raised") if found.failure and found.failure.place]
        if not any(found.case.hidden for found, _ in crashes):
            return
        first = next((failure for found, failure in crashes if not found.case.hidden), None)
        if first:
            shown = Failure("raised", f"Your code raised {first.error}, as in a public test.", first.place)
        elif first := next(self._crashes(is_valid), None):
            shown = replace(
                first, message=f"Your code raised an error. It does so on the input below too: {first.message}"
            )
        for found, failure in crashes:
            if first and found.case.hidden and (failure.error, failure.place) == (first.error, first.place):
                self._add(found, echo=shown)

    def diagnose(self) -> None:
        """From the public cases. The hidden ones can only tell against a finding."""
        failed = self._failed(*_OWN_CODE)
        public = [found for found in failed if not found.case.hidden]
        known = known_hints([found for found in self._evidence.values() if not found.case.hidden])
        if all(found.case.id in known for found in public):
            return
        self._relate([(found, last) for found in failed if (last := self._last(found)) and last.miss])
        self._find_traits()

    def _relate(self, misses: list[tuple[Evidence, Exchange]]) -> None:
        clues: dict[str, list[Clue]] = {}
        backing: dict[Clue, list[float]] = {}
        for found, last in misses:
            assert last.miss
            subject = f"`{last.miss.parameter}` after the call" if last.miss.parameter else _subject(last.call)
            if (related := relations(last.miss, named_arguments(last.call, last.parameters), subject)) is not None:
                clues[found.case.id] = [clue for clue, _ in related]
                for clue, amount in dict(related).items() if not found.case.hidden else ():
                    backing.setdefault(clue, []).append(amount)
        public = sum(found.case.id in clues and not found.case.hidden for found, _ in misses)
        shown = {clue for clue, amounts in backing.items() if len(amounts) == public and sum(amounts) >= 1}
        clues = {id: [clue for clue in own if clue in shown] for id, own in clues.items()}
        if not shown:
            clues |= self._nudge(misses)
        for found, _ in misses:
            self._add(found, relations=clues.get(found.case.id))

    def _nudge(self, misses: list[tuple[Evidence, Exchange]]) -> dict[str, list[Clue]]:
        """Tries changes of the arguments on the smallest public case, and those that help there on the others."""
        plain = [
            (found.case, last) for found, last in misses if _is_plain(last) and last.miss and not last.miss.parameter
        ]
        plain.sort(key=lambda pair: (pair[0].hidden, len(pair[1].call.arguments)))
        if sum(support(last.miss.want) for case, last in plain if last.miss and not case.hidden) < NAMED + 1:
            return {}
        helping: dict[str, list[Clue]] = {}
        lessons: list[str] | None = None
        for case, last in plain:
            tried = inputs.nudges(named_arguments(last.call, last.parameters))
            tried = (nudge for nudge in tried if lessons is None or nudge.lesson in lessons)
            lessons = [nudge.lesson for nudge in tried if self._helps(case, last, nudge)]
            helping[case.id] = [Clue("", lesson) for lesson in lessons]
        return helping

    def _helps(self, case: Case, last: Exchange, nudge: inputs.Nudge) -> bool:
        assert last.miss
        with contextlib.suppress(Failed, AssertionError):
            got = self._call(case, last, nudge.arguments)
            comparison, want, args = last.miss.comparison, last.miss.want, last.call.fresh_arguments()[0]
            return agrees(comparison, got, want, args) or (
                nudge.transposes and agrees(comparison, as_array(got).T, want, args)
            )
        return False

    def _find_traits(self) -> None:
        passed = {found.case.id: self._right_calls(found) for found in self._evidence.values()}
        public = [call for found in self._evidence.values() if not found.case.hidden for call in passed[found.case.id]]
        for found in list(self._evidence.values()):
            last = self._last(found) if found.failure else None
            sizes = [len(other.call.arguments) for other in public if last and other.call.name == last.call.name]
            # If only the examples that were written by hand pass, whatever the others share is no cause.
            has_others = last and len(sizes) >= 2 and (found.case.hidden or 2 * max(sizes) >= len(last.call.arguments))
            failing = _traits_of(last) if last and has_others and last.call.is_global else []
            self._add(
                found, traits=failing, passed_traits=[t for right in passed[found.case.id] for t in _traits_of(right)]
            )

    def _crashes(self, is_valid: IsValid) -> Iterator[Failure]:
        """On variations of the public inputs."""
        public = (found for found in self._evidence.values() if not found.case.hidden)
        calls = [(found.case, right) for found in public for right in self._right_calls(found) if _is_plain(right)]
        for case, right in calls[:1]:
            varied = inputs.variations(named_arguments(right.call, right.parameters))
            for arguments in islice(varied, _MAX_VARIATIONS):
                try:
                    self._call(case, right, arguments)
                except Failed as failed:
                    call = replace(right.call, arguments=wire.pack_arguments(*_in_slots(right, arguments)))
                    args, kwargs = call.fresh_arguments()
                    if failed.failure.kind == "raised" and is_valid(call.name, list(args), kwargs):
                        yield replace(failed.failure, call=show_calls([(call, right.parameters)]))

    def _call(self, case: Case, like: Exchange, arguments: inputs.Arguments) -> Any:
        if self._is_spent:
            raise Failed(Failure("limit", ""))
        trial = Trial(case, Proxy(self._loading, case.hidden), self._trials[case.id].supplies)
        try:
            return trial.call_aside(like.call, by_slot(*_in_slots(like, arguments)))
        except Failed as failed:
            self._is_spent = failed.failure.kind == "limit"
            raise

    def _failed(self, *kinds: str) -> list[Evidence]:
        return [found for found in self._evidence.values() if found.failure and found.failure.kind in kinds]

    def _last(self, found: Evidence) -> Exchange | None:
        return next(reversed(self._trials[found.case.id].exchanges), None)

    def _right_calls(self, found: Evidence) -> list[Exchange]:
        exchanges = self._trials[found.case.id].exchanges
        return [e for e in (exchanges[:-1] if found.failure else exchanges) if e.comparison or not found.failure]

    def _add(self, found: Evidence, **findings: Any) -> None:
        self._evidence[found.case.id] = replace(self._evidence[found.case.id], **findings)


def _subject(call: Call) -> str:
    if call.mode == "get":
        return f"your `{call.name}`"
    return "your answer" if call.is_global or call.mode != "call" or call.name[0] == "_" else f"your `{call.name}()`"


def _is_plain(exchange: Exchange) -> bool:
    """A call that can be made again by itself."""
    call = exchange.call
    return call.is_global and call.mode == "call" and not wire.holds(call.arguments, "handle", "linked")


def _in_slots(like: Exchange, arguments: inputs.Arguments) -> tuple[list[Any], dict[str, Any]]:
    slots = by_slot(*like.call.fresh_arguments())
    return from_slots({slot: arguments[name_of(slot, like.parameters)] for slot in slots})


def _traits_of(exchange: Exchange) -> list[str]:
    return [*inputs.traits(named_arguments(exchange.call, exchange.parameters))] if exchange.call.mode == "call" else []
