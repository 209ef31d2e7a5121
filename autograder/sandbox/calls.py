"""A call as data, and how it is carried out. The student's worker and the reference share this."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, NamedTuple

from autograder.sandbox import wire
from autograder.sandbox.wire import Handle


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    on: Handle | None = None
    """The object whose method or attribute `name` is. Without one, `name` is a global."""
    mode: Literal["call", "each", "get"] = "call"
    """`each` calls once for every row of `args`, which are columns. `get` reads an attribute."""


class Objects:
    """The objects that one test has made. Their keys follow from the order of its calls."""

    def __init__(self) -> None:
        self.step = 0
        self.kept: dict[str, Any] = {}

    def find(self, call: Call, namespace: Mapping[str, Any]) -> Any:
        return getattr(self.kept[call.on.key], call.name) if call.on else namespace[call.name]

    def perform(
        self,
        call: Call,
        target: Any,
        meter: AbstractContextManager[None] | None = None,
        most_items: int = wire.MAX_ITEMS,
    ) -> bytes:
        """The encoded outcome of `call`, given what `find` found."""
        self.step += 1
        args = [self.resolve(value) for value in call.args]
        kwargs = {name: self.resolve(value) for name, value in call.kwargs.items()}
        if call.mode == "each":
            args = [_plain(column) for column in args]
        # Encoding is metered too, since it is what runs a generator.
        with meter or nullcontext():
            return wire.encode(self._outcome(call, target, args, kwargs), self.keep, most_items)

    def _outcome(self, call: Call, target: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if call.mode == "get":
            value = target
        elif call.mode == "each":
            value = None
            for row in zip(*args, strict=True):
                target(*row, **kwargs)
        else:
            value = target(*args, **kwargs)
        # An instance stays an object even when its class extends list or dict.
        if isinstance(target, type) or any(value is kept for kept in self.kept.values()):
            value = self.keep(value)
        return value

    def resolve(self, value: Any) -> Any:
        return self.kept[value.key] if isinstance(value, Handle) else value

    def keep(self, value: Any) -> Handle:
        if len(self.kept) > 1000:
            raise wire.WireError("holds more than 1,000 objects that are not data")
        key = next((key for key, kept in self.kept.items() if kept is value), None)
        if key is None:
            key = f"{self.step}.{sum(key.startswith(f'{self.step}.') for key in self.kept)}"
            self.kept[key] = value
        methods = [name for name in dir(type(value)) if callable(getattr(type(value), name, None))]
        methods += [name for name, held in getattr(value, "__dict__", {}).items() if callable(held)]
        return Handle(key, type(value).__name__, tuple(name for name in methods if name[0] != "_"))


def _plain(column: Any) -> Any:
    return column.tolist() if getattr(column, "ndim", 0) == 1 else column
