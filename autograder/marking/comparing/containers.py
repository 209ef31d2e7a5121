"""Any container with the right values is right. This turns each into the one that the test expects."""

from collections.abc import Callable
from datetime import date, timedelta
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from autograder.model.results import Kind
from autograder.protocol.handles import Handle, Remote
from autograder.protocol.tensors import is_torch, numbers_in

Shape = tuple[int | None, ...]

_NUMBERS = frozenset((int, float, bool))


class Mismatch(AssertionError):
    def __init__(self, kind: Kind, message: str, review: str = "") -> None:
        super().__init__(message)
        self.kind, self.review = kind, review
        self._path, self._cause = "", message

    def in_part(self, index: int) -> "Mismatch":
        path = f"[{index}]{self._path}"
        outer = Mismatch(self.kind, f"In part {path} of the answer: {self._cause}", self.review)
        outer._path, outer._cause = path, self._cause
        return outer

    def within(self, where: str) -> "Mismatch":
        return Mismatch(self.kind, f"In {where}: {self}", self.review)


def wrong_type(got: Any, wanted: str) -> Mismatch:
    if got is None:
        return Mismatch("type", f"Expected {wanted}, but got None. Is a `return` missing?")
    if issubclass(type(got), Remote):
        got = got._as_handle()
    name = got.type_name if isinstance(got, Handle) else type(got).__name__
    return Mismatch("type", f"Expected {wanted}, but got a value of type {name}.")


def as_array(got: Any, shape: Shape | None = None) -> np.ndarray:
    """`got` as an array of numbers or strings. None in `shape` stands for any length."""
    array = _to_array(got, "a number" if shape == () else "an array or a list")
    if shape is None:
        return array
    if array.size == 0 and 0 in shape and None not in shape:
        return array.reshape([length or 0 for length in shape])
    if shape == () and array.size == 1:
        return array.reshape(())
    if len(shape) == 1 and (array.ndim == 0 or (array.ndim == 2 and 1 in array.shape)):
        array = array.reshape(-1)
    if array.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, array.shape, strict=True)):
        wanted = f"shape {shape}".replace("None", "any") if shape else "a single number"
        raise Mismatch("shape", f"Expected {wanted}, but got shape {array.shape}.")
    return array


def as_parts(got: Any, count: int) -> list[Any]:
    """The parts of a tuple, or of any other sequence in its place."""
    if hasattr(type(got), "to_numpy"):
        got = got.to_numpy()
    if is_torch(got) and got.ndim:
        got = list(got)
    if not isinstance(got, list | tuple) and not (isinstance(got, np.ndarray) and got.ndim):
        raise wrong_type(got, f"{count} values")
    if len(got) != count:
        raise Mismatch("shape", f"Expected {count} values, but got {len(got)}.")
    return list(got)


def is_compound(value: Any) -> bool:
    """Whether a value has parts of their own types and shapes, unlike an array."""
    return isinstance(value, tuple) or (isinstance(value, list) and not all(map(np.isscalar, value)))


def handles_in(value: Any) -> list[Handle]:
    if isinstance(value, Handle):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    elif isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if not isinstance(value, list | tuple) or _NUMBERS.issuperset(map(type, value)):
        return []
    return [handle for part in value for handle in handles_in(part)]


def form_of(value: Any) -> Any:
    """All that `conform` looks at: the containers and the kind of number, without values or lengths."""
    if value is None or isinstance(value, Handle):
        return value
    if is_compound(value):
        forms = type(value)(map(form_of, value))
        return forms[:1] if isinstance(value, list) and len(set(map(repr, forms))) == 1 else forms
    if is_torch(value):
        return value.new_zeros((1,) * value.ndim).requires_grad_(value.requires_grad)
    if _is_series(value):
        return type(value)(dtype=float)
    if not isinstance(value, np.ndarray | list | int | float) or handles_in(value):
        return ""
    model = np.asarray(value)
    form = np.zeros((1,) * model.ndim, int if model.dtype.kind in "iu" else float)
    return form if isinstance(value, np.ndarray) else form.tolist()


def conform(got: Any, like: Any, note: Callable[[Any, Any, Any], None] = lambda *_: None) -> Any:
    """`got` in the containers of `like`, as far as it fits them. A list of one part stands for any number.

    `note` is told of each part: what it was, what it became, and what it was to be like.
    """
    try:
        if is_compound(like):
            is_sequence = isinstance(got, list | tuple) or getattr(got, "ndim", 0) > 0
            models = like * len(got) if is_sequence and isinstance(like, list) and len(like) == 1 else like
            pairs = zip(as_parts(got, len(models)), models, strict=True)
            conformed = type(like)(conform(part, model, note) for part, model in pairs)
        elif _is_series(like) and isinstance(got, dict) and not handles_in(got):
            conformed = type(like)(got)
        else:
            conformed = _as_tensor(got, like) if is_torch(like) else _as_numbers(got, like)
    except Mismatch:
        conformed = got
    note(got, conformed, like)
    return conformed


def _is_series(value: Any) -> bool:
    return hasattr(type(value), "iloc") and value.ndim == 1


def _as_tensor(got: Any, like: Any) -> Any:
    if is_torch(got):
        return got.detach() if got.grad_fn and not like.requires_grad else got
    array = as_array(got, (None,) * like.ndim)
    return like.detach().new_tensor(array) if np.can_cast(array.dtype, numbers_in(like).dtype, "same_kind") else got


def _as_numbers(got: Any, like: Any) -> Any:
    if not isinstance(like, np.ndarray | list | int | float) or handles_in(like):
        return got
    model = np.asarray(like)
    array = as_array(got, (None,) * model.ndim)
    if model.dtype.kind in "iu" and array.dtype.kind in "bf" and np.array_equal(array, array.astype(int)):
        array = array.astype(int)
    return array if isinstance(like, np.ndarray) else array.tolist()


def as_text(cell: Any) -> str:
    """The one spelling of a zoned time, a period or an interval, none of which NumPy has. Otherwise nothing."""
    if isinstance(cell, date) and getattr(cell, "tzinfo", None):
        return cell.isoformat()
    if not type(cell).__module__.startswith("pandas") or type(cell).__name__ not in ("Period", "Interval"):
        return ""
    if type(cell).__name__ == "Period":
        return str(cell)
    left, right = (f"{end:.9g}" if isinstance(end, Real) else str(end) for end in (cell.left, cell.right))
    return f"{'[' if cell.closed_left else '('}{left}, {right}{']' if cell.closed_right else ')'}"


def _to_array(got: Any, wanted: str) -> np.ndarray:
    if got is None or issubclass(type(got), Handle | Remote | dict | set | bytes):
        raise wrong_type(got, wanted)
    if is_torch(got):
        got = numbers_in(got)
    elif text := as_text(got):
        return np.asarray(text)
    elif hasattr(got, "to_numpy"):
        got = got.to_numpy()
    elif isinstance(got, date | timedelta):
        got = np.datetime64(got) if isinstance(got, date) else np.timedelta64(got)
    if isinstance(got, np.ndarray) and got.dtype == object:
        got = got.tolist()
    array = _stack(got, "numbers") if isinstance(got, list | tuple) else np.asarray(got)
    if array.dtype.kind == "c" and np.allclose(array.imag, 0):  # as np.linalg.eig may return
        return array.real
    if array.dtype == object and not isinstance(got, list | tuple):
        if not isinstance(got, int):
            raise wrong_type(got, wanted)
        return np.asarray(float(got) if got.bit_length() < 1024 else np.inf)
    return array


def _stack(items: list[Any] | tuple[Any, ...], wanted: str) -> np.ndarray:
    shape, cells = [len(items)], items
    while cells and set(map(type, cells)) <= {list, tuple} and len(set(map(len, cells))) == 1:
        shape.append(len(cells[0]))
        cells = list(chain.from_iterable(cells))
    if _NUMBERS.issuperset(map(type, cells)) and (array := np.asarray(cells)).dtype != object:
        return array.reshape(shape)
    rows = [_to_array(item, wanted) for item in items]
    # NumPy would widen every entry to the longest string, which can take any amount of memory.
    widest = max((row.dtype.itemsize for row in rows), default=0)
    if widest > 64 and widest * sum(row.size for row in rows) > 2**27:
        raise Mismatch("type", "The answer holds too much text.")
    if len({row.shape for row in rows}) > 1:
        if any(row.size != 1 for row in rows):
            raise Mismatch("shape", "The answer's rows are not all of one length.")
        rows = [row.reshape(()) for row in rows]
    # NumPy would turn the numbers among text into text, which has no tolerance.
    kinds = {"f" if row.dtype.kind in "biufc" else row.dtype.kind for row in rows}
    if len(kinds) > 1:
        mixed = np.fromiter((cell for row in rows for cell in row.flat), object)
        return mixed.reshape(len(rows), *rows[0].shape)
    return np.array(rows)
