"""A run of a case on the reference, which writes the answers that later trials read."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from autograder.marking.comparing import free_parts
from autograder.marking.comparing.containers import form_of
from autograder.marking.exchange import Exchange, Manner, is_data
from autograder.marking.local import Local
from autograder.marking.recording import Answer, Case, Supplies
from autograder.marking.trial import Trial
from autograder.model.errors import Slip, suggest
from autograder.protocol import wire
from autograder.protocol.codecs import codec_of
from autograder.protocol.handles import Handle, Linked, WireError
from autograder.protocol.messages import Call, Slot, by_slot, from_slots
from autograder.protocol.tensors import is_torch

Effects = Mapping[str, set[str]]
"""For each function or method that works in place, the parameters that it changes."""

_SHARED = (int, bool, str, type(None))
"""Python may use one object for equal values of these, so an id does not tell where one came from."""
WITHHELD = Handle("", "value")
"""Stands in a recording for an argument that only the test can supply."""


class ReferenceTrial(Trial):
    subject: Local
    is_recording = True

    def __init__(self, case: Case, subject: Local, supplies: Supplies, effects: Effects | None = None) -> None:
        """Without `effects`, it looks for them."""
        super().__init__(replace(case, answers=[]), subject, supplies)
        self.effects = effects
        self.history: list[Exchange] = []
        """The exchanges of every run."""
        self.asides: dict[str, bytes] = {}
        self._students_own: dict[int, Any] = {}
        """The answers that were not compared, and their parts, by id."""
        self.pairs: set[tuple[str, str]] = set()
        self._makers: dict[int, str] = {}
        self._has_told = self._has_changed = False

    def call(self, call: Call, given: dict[Slot, Any], manner: Manner) -> Any:
        if self.crossing.nesting and manner.comparison and call.is_global:
            raise Slip("uses `expect` in a callback, which right work may call any number of times", "use `student`.")
        makers = {self._makers.get(id(value)) for value in given.values() if type(value) not in _SHARED}
        self.pairs |= {(maker, call.name) for maker in makers if maker and call.is_global and maker != call.name}
        value = super().call(call, given, manner)
        parts = list(value.values() if isinstance(value, dict) else value) if type(value) in (tuple, list, dict) else []
        own = [parts[index] for index in free_parts(manner.comparison)] if manner.comparison else [value, *parts[:1000]]
        self._students_own |= {id(part): part for part in own}
        if call.is_global and call.mode == "call":
            self._makers |= {id(part): call.name for part in own if part is not value}
        return value

    def _form_aside(self, call: Call, got: Any) -> Any:
        self.looked = True
        if call.is_global:
            self.asides.setdefault(call.name, wire.encode(form_of(got) if call.mode == "call" else None))
        return None

    def _unsendable(self, error: WireError) -> Exception:
        fix = "see what a test can pass, in the authoring guide's page on functions as arguments."
        return Slip(f"passes an argument that {error}", fix)

    def _exchange(self, exchange: Exchange, given: dict[Slot, Any], manner: Manner) -> Answer:
        exchange.parameters = self.subject.parameters(exchange.call)
        live = [slot for slot, value in given.items() if self._is_live(value)]
        is_searching = self.effects is None and not manner.changing and not self.case.metered
        watched = self._watched(exchange, given, manner, is_searching)
        packed = self._pack(given)
        self.history.append(exchange)
        try:
            self._perform(exchange, packed, True, watched=watched, holds_items=manner.items, only_changed=is_searching)
        finally:
            if is_searching and exchange.got is not None:
                exchange.after = {}
            self.answers.append(answer := self._answer_of(exchange, live))
        return answer

    def _watched(self, exchange: Exchange, given: dict[Slot, Any], manner: Manner, is_searching: bool) -> list[Slot]:
        if exchange.call.mode != "call":
            return []
        slots = {exchange.name_of(slot): slot for slot in given}
        for name in manner.changing:
            if name not in slots:
                raise Slip(
                    f"says that {exchange.call.name} changes '{name}', which it is not given", suggest(name, slots)
                )
            if type(given[slots[name]]) in (*_SHARED, float):
                raise Slip(f"says that {exchange.call.name} changes '{name}', which cannot change", "pass an array.")
        names = manner.changing or (self.effects or {}).get(exchange.call.name, ())
        return [slot for name, slot in slots.items() if is_searching or name in names]

    def _answer_of(self, exchange: Exchange, live: list[Slot]) -> Answer:
        call, value, is_compared = exchange.call, exchange.got, bool(exchange.comparison)
        arguments = by_slot(*call.fresh_arguments()) if live or (self._has_told and not is_compared) else {}
        live = list(arguments) if self._has_told and not is_compared else live
        if live:
            arguments |= {slot: WITHHELD for slot in live if not isinstance(arguments[slot], Handle)}
            call = replace(call, arguments=wire.pack_arguments(*from_slots(arguments)))
        if not is_compared:
            self._has_told |= is_data(exchange.outcome)
            is_pick = call.mode == "get" and isinstance(value, tuple) and all(isinstance(part, str) for part in value)
            value = "" if is_pick else form_of(value)  # a tuple's form would tell how many choices are right
        elif free := free_parts(exchange.comparison):
            value = tuple(None if index in free else part for index, part in enumerate(value or ()))
        changed = {slot: wire.encode(after) if is_compared else b"" for slot, after in exchange.after.items()}
        encoded = wire.encode(value)
        answer = Answer(call, exchange.parameters, encoded, is_compared, self.run, live, changed, exchange.failure)
        self._has_changed |= bool(exchange.edits or self.crossing.twins.by_key or self.crossing.kept)
        return replace(answer, follows_changes=self._has_changed)

    def _is_live(self, argument: Any) -> bool:
        """Whether it holds anything but data that is the same for every student."""
        if type(argument) not in _SHARED and id(argument) in self._students_own:
            return True
        found = []

        def look(value: Any, depth: int) -> Linked | None:
            codec = codec_of(value)
            is_twin = is_torch(value) and (value.requires_grad or self.crossing.twins.key_of(value))
            if not codec or codec.tag == "generator" or is_twin or id(value) in self._students_own:
                found.append(value)
            is_container = type(value) in (list, tuple, dict) and not found
            return None if is_container else Linked("", None)

        try:
            wire.encode(argument, link=look)
        except WireError as error:
            raise self._unsendable(error) from None
        return bool(found)


def effects_in(trials: list[ReferenceTrial]) -> Effects | None:
    """None if no call that returned nothing changed an argument. A function that returns data elsewhere has none."""
    exchanges = [exchange for trial in trials for exchange in trial.history]
    if not any(exchange.after for exchange in exchanges):
        return None
    answering = {exchange.call.name for exchange in exchanges if exchange.got is not None}
    effects: dict[str, set[str]] = {}
    for exchange in (exchange for exchange in exchanges if exchange.call.name not in answering):
        effects.setdefault(exchange.call.name, set()).update(map(exchange.name_of, exchange.after))
    return effects
