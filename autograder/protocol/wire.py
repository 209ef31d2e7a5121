"""A value as bytes: a JSON tree, then its buffers. Decoding runs no code from the sender."""

import json
import struct
from collections.abc import Callable, Iterable
from typing import Any

from autograder.protocol.codecs import EXACT_SCALAR, JOINS, MAX_BYTES, MAX_ITEMS, codec_for
from autograder.protocol.handles import Handle, Linked, WireError

MAX_DEPTH = 32
LENGTH = struct.Struct("!Q")

_PLAIN = frozenset((type(None), bool, int, float, str))
_NESTED = frozenset((list, dict))
_MAX_BITS = 4096
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)

Keep = Callable[[Any], Any]
"""Takes an object that is not data, and gives its handle, or something else that can travel in its place."""
Link = Callable[[Any, int], Linked | None]
"""Sees each value and its depth first. It may give a copy to send, under the key of its original if it has one."""
Find = Callable[[Handle | Linked], Any]


def encode(
    value: Any, keep: Keep | None = None, most_items: int = MAX_ITEMS, link: Link | None = None, exact: bool = False
) -> bytes:
    return _Encoder(keep, most_items, link, exact).encode(value)


def pack_arguments(args: Iterable[Any], kwargs: dict[str, Any], **options: Any) -> bytes:
    return encode([list(args), kwargs], **options)


def decode(message: bytes, find: Find | None = None, most_items: int = MAX_ITEMS) -> Any:
    """`find` gives the object for each handle and link, however deep it lies."""
    try:
        end = LENGTH.size + LENGTH.unpack_from(message)[0]
        text = message[LENGTH.size : end]
        # Counted before parsing, since a parsed tree takes many times the memory of its text.
        if sum(map(text.count, (b",", b"[", b"{"))) > 8 * most_items:
            raise WireError(f"has more than {most_items:,} items")
        return _Decoder(message, end, find).values([json.loads(text.decode())], 0)[0]
    except WireError:
        raise
    except Exception as error:
        raise WireError("is not readable") from error


def holds(message: bytes, *tags: str) -> bool:
    """Whether a value has parts of these kinds, told without decoding it."""
    end = LENGTH.size + LENGTH.unpack_from(message)[0]
    return any(message.find(b'{"%s":' % tag.encode(), LENGTH.size, end) >= 0 for tag in tags)


class _Encoder:
    def __init__(self, keep: Keep | None, most_items: int, link: Link | None, exact: bool) -> None:
        self.keep, self.most_items, self.link, self.exact = keep, most_items, link, exact
        self.buffers: list[bytes] = []
        self.items = self.size = 0

    def encode(self, value: Any) -> bytes:
        tree = _JSON.encode(self.tree(value, 0)).encode()
        return b"".join([LENGTH.pack(len(tree)), tree, *self.buffers])

    def tree(self, value: Any, depth: int) -> Any:
        kind: type = type(value)
        if kind in _PLAIN:
            self.count(1, len(value) if kind is str else 0, value if kind is int else 0)
            return value
        if self.link and (linked := self.link(value, depth)):
            copy = self.unlinked(linked.copy, depth)
            return {"linked": [linked.key, copy]} if linked.key else copy
        return self.unlinked(value, depth)

    def unlinked(self, value: Any, depth: int) -> Any:
        kind: type = type(value)
        if kind in _PLAIN:
            return self.tree(value, depth)
        if kind is bytes:
            self.count(1, len(value))
            self.buffers.append(value)
            return {"bytes": len(value)}
        if kind is list:
            return self.trees(value, depth + 1)
        if codec := EXACT_SCALAR if self.exact and issubclass(kind, EXACT_SCALAR.kinds) else codec_for(kind):
            parts = codec.split(value)
            return {codec.tag: self.trees(parts, depth + 1)} if codec.tag else self.unlinked(parts, depth)
        if self.keep is None:
            raise WireError(f"holds a {kind.__name__}, which is not data")
        return self.unlinked(self.keep(value), depth)

    def trees(self, values: Iterable[Any], depth: int) -> list[Any]:
        self.count(1)
        if depth > MAX_DEPTH + 1:
            raise WireError(f"contains itself, or is nested more than {MAX_DEPTH} deep")
        # A long flat list is JSON already, and needs no step in Python for each item.
        if type(values) is list and len(values) > 8 and (kinds := set(map(type, values))) <= _PLAIN:
            text = sum(len(item) for item in values if type(item) is str) if str in kinds else 0
            integers = [item for item in values if type(item) is int] if int in kinds else [0]
            self.count(len(values), text, max(map(abs, integers)))
            return values
        return [self.tree(item, depth) for item in values]

    def count(self, items: int, size: int = 0, largest: int = 0) -> None:
        self.items += items
        self.size += size
        if self.items > self.most_items:
            raise WireError(f"has more than {self.most_items:,} items")
        if self.size > MAX_BYTES:
            raise WireError(f"is larger than {MAX_BYTES // 2**20} MB")
        if largest.bit_length() > _MAX_BITS:
            raise WireError(f"holds an integer of more than {_MAX_BITS} bits")


class _Decoder:
    def __init__(self, message: bytes, position: int, find: Find | None) -> None:
        self.message, self.position, self.find = message, position, find

    def values(self, trees: list[Any], depth: int) -> list[Any]:
        if _NESTED.isdisjoint(map(type, trees)):
            return trees
        if depth > MAX_DEPTH + 1:
            raise WireError(f"is nested more than {MAX_DEPTH} deep")
        return [self.value(tree, depth + 1) if type(tree) in _NESTED else tree for tree in trees]

    def value(self, tree: Any, depth: int) -> Any:
        if type(tree) is list:
            return self.values(tree, depth)
        ((tag, parts),) = tree.items()
        if tag == "bytes":
            start, self.position = self.position, self.position + parts
            if not start <= self.position <= len(self.message):
                raise WireError("is cut short")
            return self.message[start : self.position]
        if tag == "linked":
            key, copy = self.values(parts, depth)
            return self.find(Linked(str(key), copy)) if self.find else copy
        value = JOINS[tag](*self.values(parts, depth))
        return self.find(value) if self.find and tag == "handle" else value
