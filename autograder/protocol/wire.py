"""A value as bytes: a JSON tree, then its buffers. Decoding runs no code from the sender."""

import json
import struct
from collections.abc import Callable, Iterable
from typing import Any

from autograder.protocol.codecs import JOINS, MAX_BYTES, MAX_ITEMS, Handle, WireError, codec_for

MAX_DEPTH = 32
LENGTH = struct.Struct("!Q")

_PLAIN = frozenset((type(None), bool, int, float, str))
_NESTED = frozenset((list, dict))
_MAX_BITS = 4096


def encode(value: Any, keep: Callable[[Any], Handle] | None = None, most_items: int = MAX_ITEMS) -> bytes:
    """An answer. `keep` takes each object that is not data, and gives its handle."""
    return _Encoder(keep, most_items, is_answer=True).encode(value)


def pack_arguments(args: tuple[Any, ...], kwargs: dict[str, Any], keep: Callable[[Any], Handle] | None = None) -> bytes:
    return _Encoder(keep, MAX_ITEMS, is_answer=False).encode([list(args), kwargs])


def decode(message: bytes, find: Callable[[Handle], Any] | None = None, most_items: int = MAX_ITEMS) -> Any:
    """`find` gives the object for each handle, however deep it lies."""
    try:
        end = LENGTH.size + LENGTH.unpack_from(message)[0]
        text = message[LENGTH.size : end]
        # Counted before parsing, since a parsed tree takes many times the memory of its text.
        if sum(map(text.count, (b",", b"[", b"{"))) > 8 * most_items:
            raise WireError(f"has more than {most_items:,} items")
        return _Decoder(message, end, find).values([json.loads(text)], 0)[0]
    except WireError:
        raise
    except Exception as error:
        raise WireError("is not readable") from error


class _Encoder:
    def __init__(self, keep: Callable[[Any], Handle] | None, most_items: int, is_answer: bool) -> None:
        self.keep, self.most_items, self.is_answer = keep, most_items, is_answer
        self.buffers: list[bytes] = []
        self.items = self.size = 0

    def encode(self, value: Any) -> bytes:
        tree = json.dumps(self.tree(value, 0), separators=(",", ":")).encode()
        return b"".join([LENGTH.pack(len(tree)), tree, *self.buffers])

    def tree(self, value: Any, depth: int) -> Any:
        kind: type = type(value)
        if kind in _PLAIN:
            self.count(1, len(value) if kind is str else 0, value if kind is int else 0)
            return value
        if kind is bytes:
            self.count(1, len(value))
            self.buffers.append(value)
            return {"bytes": len(value)}
        if kind is list:
            return self.trees(value, depth + 1)
        codec = codec_for(kind)
        if codec and (self.is_answer or not codec.only_answers):
            parts = codec.split(value)
            return {codec.tag: self.trees(parts, depth + 1)} if codec.tag else self.tree(parts, depth)
        if self.keep is None:
            raise WireError(f"holds a {kind.__name__}, which is not data")
        return self.tree(self.keep(value), depth)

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
    def __init__(self, message: bytes, position: int, find: Callable[[Handle], Any] | None) -> None:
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
        value = JOINS[tag](*self.values(parts, depth))
        return self.find(value) if self.find and tag == "handle" else value
