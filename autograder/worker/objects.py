"""Carries out a call. The student's worker, the reference and the debugger share this."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from autograder.protocol import wire
from autograder.protocol.codecs import Handle, WireError
from autograder.protocol.messages import Call, Perform, Reply


class Objects:
    """The objects that one test has made. Their keys follow from the order of its calls."""

    def __init__(self) -> None:
        self.step = 0
        self.kept: dict[str, Any] = {}

    def find(self, call: Call, namespace: Mapping[str, Any]) -> Any:
        return getattr(self.kept[call.on.key], call.name) if call.on else namespace[call.name]

    def perform(self, request: Perform, target: Any, meter: AbstractContextManager[None] | None = None) -> Reply:
        """`target` is what `find` found."""
        self.step += 1
        call = request.call
        args, kwargs = call.fresh_arguments(lambda handle: self.kept[handle.key])
        given: dict[int | str, Any] = dict([*enumerate(args), *kwargs.items()]) if request.wants_changes else {}
        before = {key: wire.encode(value, self.keep) for key, value in given.items()}
        if call.mode == "each":
            args = tuple(column.tolist() if getattr(column, "ndim", 0) == 1 else column for column in args)
        # Encoding is metered too, since it is what runs a generator.
        with meter or nullcontext():
            value = wire.encode(self._outcome(call, target, args, kwargs), self.keep, request.most_items)
        after = {key: wire.encode(value, self.keep) for key, value in given.items()}
        return Reply(value, {key: encoded for key, encoded in after.items() if encoded != before[key]})

    def _outcome(self, call: Call, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if call.mode == "each":
            for row in zip(*args, strict=True):
                target(*row, **kwargs)
            return None
        value = target if call.mode == "get" else target(*args, **kwargs)
        # An instance stays an object even when its class extends list or dict.
        if isinstance(target, type) or any(value is kept for kept in self.kept.values()):
            value = self.keep(value)
        return value

    def keep(self, value: Any) -> Handle:
        if len(self.kept) > 1000:
            raise WireError("holds more than 1,000 objects that are not data")
        key = next((key for key, kept in self.kept.items() if kept is value), None)
        if key is None:
            key = f"{self.step}.{sum(key.startswith(f'{self.step}.') for key in self.kept)}"
            self.kept[key] = value
        methods = [name for name in dir(type(value)) if callable(getattr(type(value), name, None))]
        methods += [name for name, held in getattr(value, "__dict__", {}).items() if callable(held)]
        return Handle(key, type(value).__name__, tuple(name for name in methods if name[0] != "_"))
