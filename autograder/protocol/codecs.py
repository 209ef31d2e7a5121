"""The kinds of value that can cross. Each is split into simpler parts, and joined from parts that may be forged."""

import functools
import math
import numbers
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

MAX_BYTES = 64 * 2**20
MAX_ITEMS = 1_000_000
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


class Codec(NamedTuple):
    kinds: tuple[Any, ...]
    """Classes, or the dotted names of those whose library may not have been imported."""
    split: Callable[[Any], Any]
    tag: str = ""
    join: Callable[..., Any] | None = None
    """Without a tag and a way to join, `split` gives one simpler value, which travels in this one's place."""
    only_answers: bool = False
    """What arrives is too unlike what was sent to serve as an argument."""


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


def _cells(column: Any) -> np.ndarray:
    """A pandas column as an array, with NaN for each of pandas' ways to say "missing"."""
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return np.asarray(getattr(column, "values", column))
    import pandas

    cells = np.array(getattr(column, "array", column), dtype=object)
    if getattr(column.dtype, "na_value", None) is not np.nan:
        cells[pandas.isna(cells)] = np.nan
    return np.array(cells.tolist()) if column.dtype.kind in "biuf" else cells


def _split_labels(index: Any) -> list[Any]:
    return [list(index.names), *(_cells(index.get_level_values(level)) for level in range(index.nlevels))]


def _join_labels(names: list[Any], *levels: Any) -> Any:
    import pandas

    levels = tuple(_column(level, len(levels[0])) for level in levels)
    return pandas.MultiIndex.from_arrays(levels, names=names) if levels[1:] else pandas.Index(levels[0], name=names[0])


def _split_frame(table: Any) -> list[Any]:
    return [_split_labels(table.columns), _split_labels(table.index), *(_cells(column) for _, column in table.items())]


def _join_frame(names: list[Any], labels: list[Any], *columns: Any) -> Any:
    import pandas

    index = _join_labels(*labels)
    cells = {number: _column(values, len(index)) for number, values in enumerate(columns)}
    return pandas.DataFrame(cells, index).set_axis(_join_labels(*names), axis=1)


def _split_series(column: Any) -> list[Any]:
    return [_cells(column), _split_labels(column.index), column.name]


def _join_series(values: Any, labels: list[Any], name: Any) -> Any:
    import pandas

    index = _join_labels(*labels)
    return pandas.Series(_column(values, len(index)), index, name=name)


def _join_date(text: str) -> date:
    return (datetime if "T" in text else date).fromisoformat(text)


def _column(values: Any, length: int) -> np.ndarray:
    # pandas would stretch a scalar over every row.
    if not isinstance(values, np.ndarray) or values.shape != (length,):
        raise WireError("is not readable")
    return values


def _join_handle(key: Any, type_name: Any, *methods: Any) -> Handle:
    return Handle(str(key), str(type_name)[:80], tuple(map(str, methods)))


# The first entry that fits is used. A subclass leaves its own methods behind.
CODECS = [
    Codec((Handle,), lambda handle: [handle.key, handle.type_name, *handle.methods], "handle", _join_handle),
    Codec((np.ndarray, np.datetime64, np.timedelta64, np.void), _split_array, "array", _join_array),
    Codec((np.floating,), float),
    Codec((np.complexfloating, complex), lambda z: [float(z.real), float(z.imag)], "complex", complex),
    Codec((np.generic,), lambda scalar: scalar.item()),
    Codec((int,), int.__int__),
    Codec((str,), str.__str__),
    Codec((numbers.Real, Decimal), float),
    Codec((bytes, bytearray), bytes),
    Codec(("pandas.DataFrame",), _split_frame, "frame", _join_frame),
    Codec(("pandas.Series",), _split_series, "series", _join_series),
    Codec(("pandas.MultiIndex",), list),
    Codec(("pandas.Index", "pandas.api.extensions.ExtensionArray"), _cells),
    Codec(
        ("pandas.Timestamp", "pandas.Timedelta", "pandas.api.typing.NaTType"),
        lambda time: time.to_pydatetime() if getattr(time, "tz", None) else time.to_numpy(),
        only_answers=True,
    ),
    Codec(("pandas.Period",), str, only_answers=True),
    Codec(("pandas.Interval",), lambda span: (span.left, span.right, span.closed), only_answers=True),
    Codec((date,), lambda time: [time.isoformat()], "date", _join_date),
    Codec((timedelta,), lambda span: [span.days, span.seconds, span.microseconds], "timedelta", timedelta),
    Codec(("scipy.sparse.sparray", "scipy.sparse.spmatrix"), lambda matrix: matrix.toarray()),
    Codec((tuple,), list, "tuple", lambda *items: items),
    Codec((set, frozenset), _sorted, "set", lambda *items: set(_keys(items))),
    Codec((Mapping,), lambda mapping: [*mapping.keys(), *mapping.values()], "dict", _join_dict),
    Codec((Sequence, deque, Iterator, MappingView), iter, "list", lambda *items: list(items)),
]
JOINS = {codec.tag: codec.join for codec in CODECS if codec.join}


@functools.lru_cache(256)
def codec_for(kind: type) -> Codec | None:
    return next((codec for codec in CODECS if any(_is_a(kind, base) for base in codec.kinds)), None)


def _is_a(kind: type, base: Any) -> bool:
    if isinstance(base, str):
        module, _, name = base.rpartition(".")
        base = getattr(sys.modules.get(module), name, ())
    return issubclass(kind, base)
