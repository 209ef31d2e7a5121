"""The wire format: a JSON tree and the bytes of its arrays. Decoding runs no code from the sender."""

import json
import math
import numbers
import struct
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MAX_BYTES = 64 * 2**20
MAX_ITEMS = 1_000_000
MAX_DEPTH = 32

LENGTH = struct.Struct("!Q")
_PLAIN = frozenset((type(None), bool, float, str))
_NESTED = frozenset((list, dict))
_MAX_BITS = 4096
_ARRAY_KINDS = "biufcUSMm"


class WireError(ValueError):
    """A value that cannot be sent, or bytes that are not a value. The message completes "the answer ..."."""


@dataclass(frozen=True)
class Handle:
    """An object that stays where it was made."""

    key: str
    type_name: str
    methods: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


def encode(value: Any, keep: Callable[[Any], Handle] | None = None, most_items: int = MAX_ITEMS) -> bytes:
    """`keep` takes each object that is not data, and gives its handle."""
    encoder = _Encoder(keep, most_items)
    tree = json.dumps(encoder.tree(value, 0), separators=(",", ":")).encode()
    return b"".join([LENGTH.pack(len(tree)), tree, *encoder.buffers])


def decode(message: bytes | bytearray, most_items: int = MAX_ITEMS) -> Any:
    try:
        end = LENGTH.size + LENGTH.unpack_from(message)[0]
        text = message[LENGTH.size : end]
        # Counted before parsing, since a parsed tree takes many times the memory of its text.
        if sum(map(text.count, (b",", b"[", b"{"))) > 8 * most_items:
            raise WireError(f"has more than {most_items:,} items")
        return _Decoder(memoryview(message)[end:]).value(json.loads(text), 0)
    except WireError:
        raise
    except Exception as error:
        raise WireError("is not readable") from error


class _Encoder:
    def __init__(self, keep: Callable[[Any], Handle] | None, most_items: int) -> None:
        self.keep, self.most_items = keep, most_items
        self.buffers: list[bytes] = []
        self.items = 0
        self.size = 0

    def tree(self, value: Any, depth: int) -> Any:
        self.items += 1
        if self.items > self.most_items:
            raise WireError(f"has more than {self.most_items:,} items")
        if type(value) is list and depth <= MAX_DEPTH:
            return value and self.trees(value, depth + 1)
        if type(value) in _PLAIN:
            if type(value) is str:
                self.grow(len(value))
            return value
        if isinstance(value, np.generic) and not isinstance(value, np.datetime64 | np.timedelta64 | np.void):
            return self.tree(float(value) if isinstance(value, np.floating) else value.item(), depth + 1)
        if isinstance(value, int):
            if int.bit_length(value) > _MAX_BITS:
                raise WireError(f"holds an integer of more than {_MAX_BITS} bits")
            return int.__int__(value)
        if depth > MAX_DEPTH:
            raise WireError(f"contains itself, or is nested more than {MAX_DEPTH} deep")
        return self.compound(value, lambda values: self.trees(values, depth + 1))

    def trees(self, values: Iterable[Any], depth: int) -> list[Any]:
        if type(values) is list and len(values) > 8 and self.items + len(values) <= self.most_items:
            # A long flat list is JSON already, and needs no step in Python for each item.
            kinds = set(map(type, values))
            if kinds <= _PLAIN or (kinds == {int} and max(map(int.bit_length, values)) <= _MAX_BITS):
                self.items += len(values)
                self.grow(sum(len(item) for item in values if type(item) is str) if str in kinds else 0)
                return values
        return [self.tree(item, depth) for item in values]

    def compound(self, value: Any, each: Callable[[Any], list[Any]]) -> Any:
        pandas, sparse = sys.modules.get("pandas"), sys.modules.get("scipy.sparse")
        if isinstance(value, Handle):
            return {"handle": [value.key, value.type_name, list(value.methods)]}
        if isinstance(value, str):
            return each([str.__str__(value)])[0]
        if isinstance(value, numbers.Real | Decimal) and not isinstance(value, np.timedelta64):
            return float(value)
        if isinstance(value, complex):
            return {"complex": [float(value.real), float(value.imag)]}
        if isinstance(value, bytes | bytearray):
            self.grow(len(value))
            self.buffers.append(bytes(value))
            return {"bytes": [len(value)]}
        if isinstance(value, np.ndarray | np.generic):
            return self.array(np.asarray(value), each)
        if pandas and isinstance(value, pandas.DataFrame):
            columns = [_cells(column) for _, column in value.items()]
            return {"frame": each([list(value.columns), _cells(value.index), *columns])}
        if pandas and isinstance(value, pandas.Series):
            return {"series": each([_cells(value), _cells(value.index), value.name])}
        if pandas and isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
            return self.array(_cells(value), each)
        if pandas and self.keep and (value is pandas.NaT or isinstance(value, pandas.Timestamp | pandas.Timedelta)):
            return self.array(np.asarray(value.to_numpy()), each)
        if sparse and sparse.issparse(value):
            return self.array(value.toarray(), each)
        if isinstance(value, tuple):
            return {"tuple": each(value)}
        if isinstance(value, set | frozenset):
            return {"set": sorted(each(value), key=repr)}
        if isinstance(value, Mapping):
            return {"dict": [each(value.keys()), each(value.values())]}
        if isinstance(value, Sequence | deque | Iterator | MappingView):
            return each(value)
        if self.keep is None:
            raise WireError(f"holds a {type(value).__name__}, which is not data")
        return self.compound(self.keep(value), each)

    def array(self, array: np.ndarray, each: Callable[[Any], list[Any]]) -> Any:
        if array.dtype.kind not in _ARRAY_KINDS:
            return {"objects": [list(array.shape), each(array.ravel().tolist())]}
        self.grow(array.nbytes)
        self.buffers.append(array.tobytes())
        return {"array": [array.dtype.str, list(array.shape)]}

    def grow(self, size: int) -> None:
        self.size += size
        if self.size > MAX_BYTES:
            raise WireError(f"is larger than {MAX_BYTES // 2**20} MB")


def _cells(column: Any) -> np.ndarray:
    """A pandas column as an array, with NaN for each of pandas' ways to say "missing"."""
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return np.asarray(getattr(column, "values", column))
    import pandas

    cells = np.array(getattr(column, "array", column), dtype=object)
    if getattr(column.dtype, "na_value", None) is not np.nan:
        cells[pandas.isna(cells)] = np.nan
    return np.array(cells.tolist()) if column.dtype.kind in "biuf" else cells


class _Decoder:
    def __init__(self, buffer: memoryview) -> None:
        self.buffer = buffer

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.buffer):
            raise WireError("is cut short")
        taken, self.buffer = self.buffer[:size], self.buffer[size:]
        return taken

    def value(self, tree: Any, depth: int) -> Any:
        if type(tree) not in _NESTED or tree == []:
            return tree
        if depth > MAX_DEPTH + 1:
            raise WireError(f"is nested more than {MAX_DEPTH} deep")

        def each(trees: list[Any]) -> list[Any]:
            if _NESTED.isdisjoint(map(type, trees)):
                return trees
            return [self.value(item, depth + 1) for item in trees]

        if isinstance(tree, list):
            return each(tree)
        ((tag, parts),) = tree.items()
        match tag, parts:
            case "tuple", list():
                return tuple(each(parts))
            case "set", list():
                return set(_keys(each(parts)))
            case "dict", [list(keys), list(values)]:
                return dict(zip(_keys(each(keys)), each(values), strict=True))
            case "complex", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "bytes", [int(size)]:
                return bytes(self.take(size))
            case "handle", [str(key), str(type_name), list(methods)]:
                return Handle(key, type_name[:80], tuple(map(str, methods)))
            case "array", [str(name), list(shape)] if name[1] in _ARRAY_KINDS and "," not in name:
                dtype = np.dtype(name)
                return np.frombuffer(self.take(_size(shape) * dtype.itemsize), dtype).reshape(shape).copy()
            case "objects", [list(shape), list(items)] if _size(shape) == len(items):
                return np.fromiter(each(items), object, len(items)).reshape(shape)
            case (("series" | "frame"), list()):
                return _pandas(tag, each(parts))
        raise WireError("is not readable")


def _size(shape: list[int]) -> int:
    # An empty array can claim any length on its other axes, and a loop over those would never end.
    if any(type(length) is not int or length < 0 for length in shape) or len(shape) > MAX_DEPTH:
        raise WireError("is not readable")
    if 0 in shape and math.prod(max(length, 1) for length in shape) > MAX_ITEMS:
        raise WireError(f"has more than {MAX_ITEMS:,} items")
    return math.prod(shape)


def _keys(keys: list[Any]) -> list[Any]:
    # Keys made to share a hash would take quadratic time to insert.
    if len(keys) - len(set(map(hash, keys))) > 100 + len(keys) ** 0.5:
        raise WireError("has too many keys with one hash")
    return keys


def _pandas(tag: str, parts: list[Any]) -> Any:
    import pandas

    if tag == "series":
        values, index, name = parts
        return pandas.Series(_column(values, len(index)), pandas.Index(index), name=name)
    names, index, *columns = parts
    cells = {number: _column(values, len(index)) for number, values in enumerate(columns)}
    table = pandas.DataFrame(cells, pandas.Index(index))
    table.columns = names
    return table


def _column(values: Any, length: int) -> np.ndarray:
    # pandas would stretch a scalar over every row.
    if not isinstance(values, np.ndarray) or values.shape != (length,):
        raise WireError("is not readable")
    return values
