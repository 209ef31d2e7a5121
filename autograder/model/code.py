"""What reading a student's code finds."""

from typing import Literal

from msgspec import Struct

FlawKind = Literal[
    "returns",
    "unread",
    "overwritten",
    "stored",
    "dropped",
    "xor",
    "repeated",
    "reset",
    "stale",
    "alias",
    "shared",
    "unused",
]
"""The most telling first."""


class Flaw(Struct, frozen=True):
    """Something that is seldom meant."""

    kind: FlawKind
    function: str
    name: str
    file: str
    line: int


class Loop(Struct, frozen=True):
    file: str
    line: int
    body: int
    """The first line of its body."""
    end: int
