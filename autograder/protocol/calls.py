"""One request to student code."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from autograder.protocol import wire
from autograder.protocol.codecs import Handle

Mode = Literal["call", "each", "get"]
"""`each` calls once for every row of the arguments, which are columns. `get` reads an attribute."""


class Call(Struct, frozen=True, array_like=True):
    name: str
    arguments: bytes
    """Encoded, so that a recorded call is sent as it is, and nothing can change it."""
    on: Handle | None = None
    """The object whose method or attribute `name` is. Without one, `name` is a global."""
    mode: Mode = "call"

    def fresh_arguments(self, find: Callable[[Handle], Any] | None = None) -> tuple[tuple[Any, ...], dict[str, Any]]:
        args, kwargs = wire.decode(self.arguments, find)
        return tuple(args), kwargs


def pack_arguments(args: tuple[Any, ...], kwargs: dict[str, Any], keep: Callable[[Any], Handle] | None = None) -> bytes:
    return wire.encode_arguments([list(args), kwargs], keep)
