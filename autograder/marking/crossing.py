"""The test's side of the boundary: it sends a call's arguments, serves the callbacks, and takes in the answer."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pytest
from msgspec.structs import replace

from autograder.marking import lending
from autograder.marking.comparing.containers import conform, handles_in, is_compound
from autograder.marking.local import Local
from autograder.marking.proxy import Failed, Proxy
from autograder.marking.understudy import Answered, Understudy
from autograder.model.errors import Trouble, UserError
from autograder.model.results import Failure
from autograder.protocol import generators, tensors, wire
from autograder.protocol.codecs import MAX_ITEMS, codec_of
from autograder.protocol.handles import Blueprint, Handle, Linked, Remote, WireError
from autograder.protocol.keeper import Keeper
from autograder.protocol.messages import REFERENCE, Call, CalledBack, CallsBack, Perform, Reply, Slot, from_slots
from autograder.worker.problems import problem_of

MAX_NESTING = 20


class Packed(NamedTuple):
    arguments: bytes
    inputs: list[Any]
    """The tensors among them that want a gradient."""


class _Origin(NamedTuple):
    held: Any
    """What the test got. Holding it keeps its id from being used again."""
    sent: Linked
    state: bytes


class Crossing(Keeper):
    """For one run of one test."""

    def __init__(
        self, subject: Proxy | Local, stand_for: Callable[[Handle], Any], understudy: Understudy | None = None
    ) -> None:
        super().__init__("t")
        self.subject, self.stand_for = subject, stand_for
        self._understudy = understudy
        if understudy:
            self.kept[REFERENCE.key] = understudy.offer()
        self.nesting = 0
        """How many callbacks are running."""
        self._origins: dict[int, _Origin] = {}
        self._objection: BaseException | None = None
        self.last_error: BaseException | None = None
        """The last that a callback raised."""

    def pack(self, arguments: dict[Slot, Any]) -> Packed:
        inputs: list[Any] = []
        link = partial(self._link, partial(self.link_input, inputs=inputs, twins=True))
        return Packed(wire.pack_arguments(*from_slots(arguments), keep=self.keep, link=link), inputs)

    def send(self, call: Call, inputs: list[Any], **options: Any) -> tuple[Any, Reply]:
        """Gives the answer, with a handle for each object. `options` are those of `Perform`."""
        request = Perform(call, twins=self.twins.changes(), **options)
        try:
            reply = self.subject.perform(request, self.serve)
        except Failed:
            self._object()
            raise
        self._object()
        try:
            self.twins.follow(reply.twins)
            return wire.decode(reply.value, partial(self._arrived, inputs), request.most_items), reply
        except WireError as error:
            raise Failed(Failure("type", f"The answer {error}.")) from None

    def for_test(self, got: Any, like: Any = None) -> Any:
        """In the containers of `like`, and with a stand-in for each object."""
        return self._wrap(conform(got, like, self._note_conformed))

    def send_back(self, flow: Handle, gradient: Any) -> list[Any]:
        call = Call("backward", wire.pack_arguments([gradient], {}), flow)
        return list(self.send(call, [])[0])

    def keep(self, value: Any) -> Handle:
        if issubclass(type(value), Remote):
            return value._as_handle()
        handle = self.handle_for(value)
        name = getattr(value, "__name__", "") if callable(value) else ""
        methods = lending.lent_methods(value, handle.methods)
        return Handle(handle.key, name if isinstance(name, str) and name else handle.type_name, methods)

    def _link(self, link_tensor: Callable[[Any], Linked | None], value: Any, depth: int) -> Linked | None:
        origin = self._origins.get(id(value))
        if origin and origin.state == wire.encode(value, id):  # the test has not changed it
            return origin.sent
        if issubclass(type(value), Remote):
            return None
        if codec := codec_of(value):
            return Linked("", generators.sent(value)) if codec.tag == "generator" else link_tensor(value)
        if tensors.is_buildable(value):
            return self._twin_of(value)
        return Linked("named", named) if (named := lending.by_name(value)) else None

    def _twin_of(self, value: Any) -> Linked:
        if key := self.twins.key_of(value):
            return Linked(key, Blueprint("", tensors.describe(value)))
        for buffer in value.buffers(recurse=False) if tensors.is_torch(value, "nn.Module") else ():
            self.twins.add(buffer)
        return Linked(self.twins.add(value), tensors.blueprint_of(value))

    def _arrived(self, inputs: list[Any], sent: Handle | Linked) -> Any:
        if isinstance(sent, Handle):
            return sent
        if tensors.is_torch(sent.copy):
            return self.find_output(sent, inputs)
        self._note(sent.copy, sent)
        return sent.copy

    def _note(self, held: Any, sent: Linked) -> None:
        if not isinstance(held, int | float | str | None):
            self._origins[id(held)] = _Origin(held, sent, wire.encode(held, id))

    def _note_conformed(self, got: Any, conformed: Any, like: Any) -> None:
        """A cache goes back as it left. A plain answer goes on in the container that the next function expects."""
        is_array = not is_compound(like) and (isinstance(like, np.ndarray | list) or tensors.is_torch(like))
        holds_arrays = isinstance(got, list) and any(hasattr(part, "shape") for part in got[:2])
        origin = self._origins.get(id(got))
        if is_array and not isinstance(got, tuple | dict) and not (holds_arrays and len(got) == 1):
            self._origins.pop(id(got), None)
        elif conformed is not got and (origin or hasattr(got, "shape")):
            self._note(conformed, origin.sent if origin else Linked("", got))

    def _wrap(self, value: Any) -> Any:
        if isinstance(value, Handle):
            return self.kept[value.key] if value.key in self.kept else self.stand_for(value)
        if not handles_in(value):
            return value
        if isinstance(value, dict):
            wrapped: Any = {key: self._wrap(part) for key, part in value.items()}
        elif isinstance(value, np.ndarray):
            wrapped = np.fromiter(map(self._wrap, value.flat), object).reshape(value.shape)
        else:
            wrapped = type(value)(map(self._wrap, value))
        if origin := self._origins.get(id(value)):
            self._note(wrapped, origin.sent)
        return wrapped

    def serve(self, event: CallsBack) -> tuple[CalledBack, float]:
        """Also gives the CPU time of the test's own function."""
        inputs: list[Any] = []
        seconds = 0.0
        self.nesting += 1
        try:
            if self.nesting > MAX_NESTING:
                raise RecursionError(f"Callbacks are nested more than {MAX_NESTING} deep.")
            self.twins.follow(event.twins)
            args, kwargs = wire.decode(event.call.arguments, partial(self._received, inputs), MAX_ITEMS)
            lent, started = self.kept[event.call.on.key if event.call.on else ""], time.thread_time()
            try:
                if self._understudy and self._understudy.owns(lent):
                    answered = self._understudy.answer(lent, event.call, args, kwargs)
                else:
                    answered = Answered(lending.use(lent, event.call, args, kwargs))
            finally:
                seconds = time.thread_time() - started
            value = self.keep(answered.value) if self.is_kept(answered.value) else answered.value
            link = partial(self._link, partial(self.link_output, inputs=inputs))
            encoded = wire.encode(value, self.keep, link=link, exact=True)
            after = {slot: wire.encode(part, self.keep) for slot, part in answered.after.items()}
            return CalledBack(encoded, None, self.twins.changes(), after, answered.work, answered.fits), seconds
        except (Exception, Failed, pytest.fail.Exception) as error:
            # The student's code could swallow these, and they are the test's verdict or the author's slip.
            if isinstance(error, AssertionError | Failed | UserError | Trouble | pytest.fail.Exception):
                self._objection = self._objection or error
            problem = replace(problem_of(error), obstacle=None)
            if isinstance(error, WireError):
                problem = replace(problem, error="ValueError", message=f"A value for the test's function {error}.")
            self.last_error = error
            return CalledBack(raised=problem), seconds
        finally:
            self.nesting -= 1

    def _received(self, inputs: list[Any], sent: Handle | Linked) -> Any:
        return self._wrap(sent) if isinstance(sent, Handle) else self.find_input(sent, inputs)

    def _object(self) -> None:
        objection, self._objection = self._objection, None
        if objection:
            raise objection
