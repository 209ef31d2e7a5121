"""The kinds of value that can cross. Each is split into simpler parts, and joined from parts that may be forged."""

import functools
import math
import numbers
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from autograder.protocol import frames, generators, tensors
from autograder.protocol.handles import Blueprint, Handle, Remote, WireError

MAX_BYTES = 64 * 2**20
MAX_ITEMS = 1_000_000
_ARRAY_KINDS = "biufcUSMm"
_PANDAS_SCALARS = tuple(f"pandas.{name}" for name in "Timestamp Timedelta Period Interval api.typing.NaTType".split())


class Codec(NamedTuple):
    kinds: tuple[Any, ...]
    """Classes, or the dotted names of those whose library may not have been imported."""
    split: Callable[[Any], Any]
    tag: str = ""
    join: Callable[..., Any] | None = None
    """Without a tag and a way to join, `split` gives one simpler value, which travels in this one's place."""


def _split_array(value: Any) -> list[Any]:
    array = np.asarray(value)
    if array.nbytes > MAX_BYTES:  # before it is copied
        raise WireError(f"is larger than {MAX_BYTES // 2**20} MB")
    if array.dtype.kind not in _ARRAY_KINDS:
        return ["O", array.ravel().tolist(), *array.shape]
    return [array.dtype.str, array.tobytes(), *array.shape]


def _join_array(dtype: str, cells: Any, *shape: int) -> np.ndarray:
    # An empty array can claim any length on its other axes, and a loop over those would never end.
    if min(shape, default=0) < 0 or (0 in shape and math.prod(max(length, 1) for length in shape) > MAX_ITEMS):
        raise WireError("is not readable")
    if dtype == "O":
        return np.fromiter(cells, object, len(cells)).reshape(shape)
    if dtype[1] not in _ARRAY_KINDS or "," in dtype:
        raise WireError("is not readable")
    return np.frombuffer(cells, dtype).reshape(shape).copy()


def _join_dict(*parts: Any) -> dict[Any, Any]:
    return dict(zip(_keys(parts[: len(parts) // 2]), parts[len(parts) // 2 :], strict=True))


def _keys(keys: Sequence[Any]) -> Sequence[Any]:
    # Keys made to share a hash would take quadratic time to insert.
    if len(keys) - len(set(map(hash, keys))) > 100 + len(keys) ** 0.5:
        raise WireError("has too many keys with one hash")
    return keys


def _sorted(items: Iterable[Any]) -> list[Any]:
    """So that a set is sent alike in every process. Only a built-in `repr` runs."""
    return sorted(items, key=lambda item: repr(item) if type(item).__module__ in ("builtins", "numpy") else "")


def _join_date(text: str) -> date:
    return (datetime if "T" in text else date).fromisoformat(text)


def _join_handle(key: Any, type_name: Any, methods: Any, lineage: Any) -> Handle:
    return Handle(str(key), str(type_name)[:80], tuple(str(methods).split()), tuple(str(lineage).split()[:30]))


def _split_handle(handle: Handle) -> list[str]:
    return [handle.key, handle.type_name, " ".join(handle.methods), " ".join(handle.lineage)]


def _join_scalar(array: Any) -> Any:
    return np.asarray(array).reshape(())[()]


# The first entry that fits is used. A subclass leaves its own methods behind.
CODECS = [
    Codec((Handle,), _split_handle, "handle", _join_handle),
    Codec((Blueprint,), lambda plan: [plan.path, plan.text, plan.state], "blueprint", Blueprint),
    Codec((np.ndarray, np.datetime64, np.timedelta64, np.void), _split_array, "array", _join_array),
    Codec((np.floating,), float),
    Codec((np.complexfloating, complex), lambda z: [float(z.real), float(z.imag)], "complex", complex),
    Codec((np.generic,), lambda scalar: scalar.item()),
    Codec((int,), int.__int__),
    Codec((str,), str.__str__),
    Codec((numbers.Real, Decimal), float),
    Codec((bytes, bytearray), bytes),
    Codec(("pandas.DataFrame",), frames.split_frame, "frame", frames.join_frame),
    Codec(("pandas.Series",), frames.split_series, "series", frames.join_series),
    Codec(("pandas.MultiIndex",), list),
    Codec(("pandas.Index",), frames.cells),
    Codec(("pandas.api.extensions.ExtensionArray",), frames.split_typed, "column", frames.join_typed),
    Codec(_PANDAS_SCALARS, frames.split_scalar, "cell", frames.join_scalar),
    Codec((np.dtype, "pandas.api.extensions.ExtensionDtype", "torch.device", PurePath), str),
    Codec(("torch.Tensor",), tensors.split_tensor, "tensor", tensors.join_tensor),
    Codec(("torch.dtype",), lambda dtype: [str(dtype)], "dtype", tensors.join_dtype),
    Codec(generators.KINDS, generators.split, "generator", generators.join),
    Codec((slice,), lambda span: [span.start, span.stop, span.step], "slice", slice),
    Codec((type(...),), lambda _: [], "...", lambda: ...),
    Codec((date,), lambda time: [time.isoformat()], "date", _join_date),
    Codec((timedelta,), lambda span: [span.days, span.seconds, span.microseconds], "timedelta", timedelta),
    Codec(("scipy.sparse.sparray", "scipy.sparse.spmatrix"), lambda matrix: matrix.toarray()),
    Codec((tuple,), list, "tuple", lambda *items: items),
    Codec((set, frozenset), _sorted, "set", lambda *items: set(_keys(items))),
    Codec((Mapping,), lambda mapping: [*mapping.keys(), *mapping.values()], "dict", _join_dict),
    Codec((Sequence, deque, Iterator, MappingView), iter, "list", lambda *items: list(items)),
]
EXACT_SCALAR = Codec((np.number, np.bool_), lambda scalar: [np.asarray(scalar)], "scalar", _join_scalar)
"""Between a callback and its caller, a NumPy number keeps its methods."""
JOINS = {codec.tag: codec.join for codec in (*CODECS, EXACT_SCALAR) if codec.join}


@functools.lru_cache(256)
def codec_for(kind: type) -> Codec | None:
    if issubclass(kind, Remote):
        return None
    return next((codec for codec in CODECS if any(_is_a(kind, base) for base in codec.kinds)), None)


def codec_of(value: Any) -> Codec | None:
    kind: type = type(value)
    return codec_for(kind)


def _is_a(kind: type, base: Any) -> bool:
    if isinstance(base, str):
        module, _, name = base.rpartition(".")
        base = getattr(sys.modules.get(module), name, ())
    return issubclass(kind, base)
