"""Data that a test has read from the student's objects. What it does to a copy is then done to the original."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.marking.comparing.labels import is_table
from autograder.marking.crossing import Crossing
from autograder.protocol import wire
from autograder.protocol.handles import Remote
from autograder.protocol.messages import Call, Slot
from autograder.protocol.tensors import is_torch

_MAX_COPIES = 100


class _Copy(NamedTuple):
    source: Call
    key: tuple[Any, ...]
    held: Any
    state: bytes


class Copies:
    def __init__(self, crossing: Crossing) -> None:
        self._crossing = crossing
        self._copies: deque[_Copy] = deque(maxlen=_MAX_COPIES)

    def watch(self, call: Call, given: dict[Slot, Any], value: Any) -> None:
        is_read = call.mode == "get" or (call.mode, call.name) == ("operate", "getitem")
        if not is_read or issubclass(type(value), Remote) or self._crossing.twins.key_of(value):
            return
        if isinstance(value, dict | list | tuple | set | np.ndarray) or is_torch(value) or is_table(value):
            source = Call(call.name if call.mode == "get" else "[]", b"", call.on, "edit")
            self._copies.append(
                _Copy(source, tuple(given.values())[1:], value, wire.encode(value, self._crossing.keep))
            )

    def edits(self) -> Iterator[tuple[Call, dict[Slot, Any]]]:
        """A call, with its arguments, for each change since the last look, such as `net.w[0] = 1`."""
        for position, (source, key, held, state) in enumerate(list(self._copies)):
            if (now := wire.encode(held, self._crossing.keep)) != state:
                self._copies[position] = _Copy(source, key, held, now)
                yield source, dict(enumerate([*key, wire.decode(state), wire.decode(now)]))
