"""Carries out a call. The student's worker, the reference and the debugger share this."""

import copy
import importlib
import pkgutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from types import EllipsisType
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.protocol import generators, tensors, wire
from autograder.protocol.codecs import codec_of
from autograder.protocol.handles import Blueprint, Handle, Linked, WireError, error_like
from autograder.protocol.keeper import Keeper
from autograder.protocol.messages import Call, CalledBack, CallsBack, Perform, Reply, by_slot
from autograder.protocol.operations import OPERATIONS, overwrite
from autograder.worker.borrowed import Borrowed, borrow
from autograder.worker.libraries import close_figures

_MAX_LINKS = 10_000
_FAITHFUL = ("builtins", "numpy", "pandas", "datetime")
"""The copy of a value from these packages is as good as the original."""


class Objects(Keeper):
    """The objects that one test has made, and those that it has lent."""

    def __init__(self, ask: Callable[[CallsBack], CalledBack], is_remote: bool = False) -> None:
        """A test that `is_remote` listens only while it is making a call."""
        super().__init__("s")
        self.ask, self.is_remote = ask, is_remote
        self._originals: dict[str, Any] = {}
        self._borrowed: dict[str, Borrowed] = {}
        self._from_library: list[Any] = []
        self._turn, self._open_calls = threading.RLock(), 0
        close_figures()

    @property
    def is_calling(self) -> bool:
        return bool(self._open_calls)

    def find(self, call: Call, namespace: Mapping[str, Any]) -> Any:
        """What the call is aimed at."""
        match call.mode:
            case "import":
                return importlib.import_module(call.name)
            case "operate":
                return OPERATIONS[call.name][0]
            case "set" if call.on:
                return partial(setattr, self.kept[call.on.key], call.name)
            case "edit" if call.name == "[]" and call.on:
                return self.kept[call.on.key]
        return getattr(self.kept[call.on.key], call.name) if call.on else namespace[call.name]

    def arguments(self, request: Perform, inputs: list[Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        self.twins.follow(request.twins)
        return request.call.fresh_arguments(partial(self._find, partial(self.find_input, inputs=inputs)))

    def perform(self, request: Perform, target: Any, meter: AbstractContextManager[None] | None = None) -> Reply:
        """`target` is what `find` found."""
        call, inputs = request.call, list[Any]()
        args, kwargs = self.arguments(request, inputs)
        watched = {slot: value for slot, value in by_slot(args, kwargs).items() if slot in request.watched}
        if request.holds_items:
            watched |= {slot: copy.copy(value) for slot, value in watched.items() if isinstance(value, list | dict)}
        before = {slot: self._snapshot(value) for slot, value in watched.items() if request.only_changed}
        if call.mode == "each":
            args = tuple(column.tolist() if getattr(column, "ndim", 0) == 1 else column for column in args)
        link = partial(self._link, inputs, len(self._originals) + _MAX_LINKS if request.remembers else 0)
        self._open_calls += 1
        try:
            # Encoding is metered too, since it is what runs a generator.
            with meter or nullcontext():
                value = wire.encode(self._outcome(call, target, args, kwargs), self.keep, request.most_items, link)
        finally:
            with self._turn:
                self._open_calls -= 1
        if not call.on and call.mode == "call":
            close_figures()
        after = {slot: self._snapshot(value) for slot, value in watched.items()}
        return Reply(value, {slot: now for slot, now in after.items() if now != before.get(slot)}, self.twins.changes())

    def _outcome(self, call: Call, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if call.mode == "each":
            for row in zip(*args, strict=True):
                target(*row, **kwargs)
            return None
        if call.mode == "edit":
            *key, old, new = args
            if not overwrite(target[key[0]] if key else target, new, old):
                raise TypeError(f"`{call.name}` cannot be changed in place")
            return None
        value = target if call.mode in ("get", "import") else target(*args, **kwargs)
        # An instance stays an object even when its class extends list or dict.
        is_made = call.mode == "call" and isinstance(target, type) and not _is_library_data(value)
        if call.mode == "import" or self.is_from_library(call.on):
            self._from_library.append(value)
        return self.keep(value) if is_made or self.is_kept(value) else value

    def is_from_library(self, handle: Handle | None) -> bool:
        """Whether the test itself got this object from a library. The student is not to blame for calls of it."""
        return handle is not None and any(self.kept[handle.key] is value for value in self._from_library)

    def keep(self, value: Any) -> Handle:
        return value._as_handle() if issubclass(type(value), Borrowed) else self.handle_for(value)

    def _snapshot(self, value: Any) -> bytes:
        return wire.encode(contents(value), self.keep, link=_without_gradient)

    def _link(self, inputs: list[Any], most: int, value: Any, depth: int) -> Linked | None:
        """Keeps an answer and its parts, so that a cache of any type can come back as it left."""
        if linked := self.link_output(value, inputs):
            return linked
        kind: type = type(value)
        if len(self._originals) >= most or not codec_of(value) or tensors.is_torch(value):
            return None
        if kind is np.ndarray or issubclass(kind, np.generic | Handle | Iterator | EllipsisType):
            return None
        if depth > 1 and kind.__module__.partition(".")[0] in _FAITHFUL:
            return None
        self._originals[key := f"answer {len(self._originals)}"] = value
        return Linked(key, value)

    def _find(self, find_tensor: Callable[[Linked], Any], sent: Handle | Linked) -> Any:
        if isinstance(sent, Handle):
            if sent.key not in self.kept and sent.key not in self._borrowed:
                self._borrowed[sent.key] = borrow(sent, self.call_back)
            return self.kept[sent.key] if sent.key in self.kept else self._borrowed[sent.key]
        if sent.key in self._originals:
            return self._fresh(self._originals[sent.key])
        if isinstance(sent.copy, Blueprint) and sent.key not in self.twins.by_key:
            named = pkgutil.resolve_name(sent.copy.path)
            if sent.copy.state is None:
                return named
            self.twins.add(tensors.build(named, *sent.copy.state), sent.key)
        return find_tensor(sent)

    def _fresh(self, original: Any) -> Any:
        """Its data is a copy, as every input is. Its objects and tensors are the very same."""
        shared: dict[int, Any] = {}

        def share(value: Any, depth: int) -> Linked | None:
            if tensors.is_torch(value) or issubclass(type(value), Iterator) or not codec_of(value):
                shared[id(value)] = value
                return Linked("", None)
            return Linked("", None) if type(value) is np.ndarray and value.dtype != object else None

        wire.encode(original, link=share)
        return copy.deepcopy(original, shared)

    def call_back(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        inputs: list[Any] = []
        with self._turn:  # the student's threads share one channel
            if not self._open_calls and self.is_remote:
                raise RuntimeError("A function that the test gave can be used only while the test is calling.")
            try:
                arguments = wire.pack_arguments(
                    args,
                    kwargs,
                    keep=self.keep,
                    link=partial(self._link_argument, inputs),
                    exact=True,
                )
            except WireError as error:
                raise ValueError(f"What was passed to the test's function {error}.") from None
            answer = self.ask(CallsBack(replace(call, arguments=arguments), self.twins.changes()))
            self.twins.follow(answer.twins)
            if problem := answer.raised:
                raise error_like(problem.error, problem.lineage, problem.message)
            for slot, after in answer.after.items():
                overwrite(by_slot(args, kwargs)[slot], wire.decode(after))
            return wire.decode(answer.value, partial(self._find, partial(self.find_output, inputs=inputs)))

    def _link_argument(self, inputs: list[Any], value: Any, depth: int) -> Linked | None:
        if (codec := codec_of(value)) and codec.tag == "generator":
            return Linked("", generators.sent(value))
        return self.link_input(value, inputs, False)

    def send_back(self, flow: Handle, gradient: Any) -> list[Any]:
        return list(self.call_back(Call("backward", b"", flow), (gradient,), {}))


def contents(value: Any) -> Any:
    """What is compared of an argument that was changed. Of a module, that is its weights, in order."""
    return list(value.state_dict().values()) if tensors.is_torch(value, "nn.Module") else value


def _without_gradient(value: Any, depth: int) -> Linked | None:
    return Linked("", value.detach()) if tensors.is_torch(value) else None


def _is_library_data(value: Any) -> bool:
    kind: type = type(value)
    return kind.__module__.partition(".")[0] in (*_FAITHFUL, "torch") and codec_of(value) is not None
