"""Comparisons that know which differences are harmless. Each gives a function `(got, want, args)`."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.marking.comparing.containers import Mismatch, as_array, as_parts, handles_in, is_compound, wrong_type
from autograder.marking.comparing.labels import has_labels, have_same_labels, is_table, readings, with_columns_of
from autograder.protocol.handles import Handle
from autograder.protocol.tensors import is_torch, numbers_in

Comparison = Callable[[Any, Any, tuple[Any, ...]], None]

RTOL = ATOL = 1e-5


def close(
    rtol: float = RTOL, atol: float = ATOL, ordered: bool = False, labels: bool = True, same_shape: bool = False
) -> Comparison:
    """The same values in any container. Floats may differ by `atol + rtol * abs(want)`.

    Labelled rows are matched by label, and with `ordered` they must come in the reference's order too.
    Without `labels`, tables are compared by position alone. With `same_shape`, no row or column does for a flat array.
    """

    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        if is_torch(want):
            want = numbers_in(want)
        if want is None:
            if got is not None:
                raise Mismatch("values", "Expected None.")
        elif isinstance(want, Handle):
            if not isinstance(got, Handle):
                raise wrong_type(got, f"a {want.type_name}")
        elif isinstance(want, np.ndarray) and handles_in(want):
            compare(as_parts(got, len(want)), tuple(want), args)
        elif isinstance(want, dict):
            if is_table(got) and got.ndim == 1 and got.index.is_unique:
                got = got.to_dict()
            if not isinstance(got, dict):
                raise wrong_type(got, "a dict")
            if got.keys() != want.keys():
                raise Mismatch("shape", "The keys differ.")
            compare(tuple(got[key] for key in want), tuple(want.values()), args)
        elif isinstance(want, set):
            any_order(rtol=rtol, atol=atol)(got, list(want), args)
        elif is_compound(want):
            parts(*[compare] * len(want))(got, want, args)
        elif same_shape and (shape := as_array(got).shape) != np.shape(want):
            raise Mismatch("shape", f"Expected shape {np.shape(want)}, but got shape {shape}.")
        else:
            try:
                *others, last = readings(got, want, args, ordered) if labels else [got]
            except Mismatch as mismatch:
                with contextlib.suppress(Mismatch):
                    any_order(rtol=rtol, atol=atol)(np.asarray(got), np.asarray(want), ())
                    if not have_same_labels(got, want):
                        mismatch.review = "The values are the right ones, and only their labels cost points."
                with contextlib.suppress(Mismatch):
                    compare_cells(got, want)
                    mismatch.review = "The values are right in their places, and only their labels cost points."
                raise
            if not any(_agree(*_arrays(other, want), rtol, atol).all() for other in others):
                compare_cells(last, want)

    def compare_cells(got: Any, want: Any) -> None:
        if hasattr(got, "columns") and hasattr(want, "columns"):
            if got.shape != want.shape:
                raise Mismatch("shape", f"Expected shape {want.shape}, but got shape {got.shape}.")
            # Column by column, since each has a type of its own.
            for (name, ours), (_, theirs) in zip(want.items(), got.items(), strict=True):
                try:
                    compare_cells(theirs, ours)
                except Mismatch as mismatch:
                    raise mismatch.within(f"column {name!r}") from None
        else:
            _require(*_arrays(got, want), rtol, atol, want.index if is_table(want) else None)

    return equivalence(compare, may_miss_order=labels and not ordered)


def parts(*comparisons: Comparison) -> Comparison:
    """A tuple, with one comparison for each part."""

    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        mismatches = []
        for index, (part, comparison) in enumerate(zip(as_parts(got, len(want)), comparisons, strict=True)):
            try:
                comparison(part, want[index], args)
            except Mismatch as mismatch:
                mismatches.append(mismatch.in_part(index))
        if mismatches:
            raise min(mismatches, key=lambda mismatch: ("type", "shape", "values").index(mismatch.kind))

    vars(compare)["parts"] = comparisons
    vars(compare)["free_parts"] = [index for index, part in enumerate(comparisons) if hasattr(part, "is_free")]
    return equivalence(compare) if all(map(is_equivalence, comparisons)) else compare


def anything() -> Comparison:
    """For a part that is the student's own affair, such as a cache."""
    return equivalence(lambda got, want, args: None, is_free=True)


def free_parts(comparison: Comparison | None) -> list[int]:
    """The positions in the answer that are not compared."""
    return list(getattr(comparison, "free_parts", ()))


def up_to_sign(rtol: float = RTOL, atol: float = ATOL) -> Comparison:
    """Each row, or its negative."""

    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        got, want = _arrays(got, want)
        signs = np.where((got * want).sum(axis=-1, keepdims=True) < 0, -1, 1)
        _require(got, want * signs, rtol, atol)

    return equivalence(compare)


def any_order(axis: int = 0, rtol: float = RTOL, atol: float = ATOL) -> Comparison:
    """The same entries, rows (axis 0) or columns (axis 1), in any order."""

    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        if (
            is_table(want)
            and want.ndim == 1
            and has_labels(want.index)
            and have_same_labels(got, want)
            and got.ndim == 1
        ):
            return close(rtol, atol)(got, want, ())  # each value has a label to go with
        got = got if axis else with_columns_of(want, got)
        got, want = _arrays(list(got) if isinstance(got, set) else got, want)
        got, want = np.moveaxis(got, axis, 0), np.moveaxis(want, axis, 0)
        unused = np.ones(len(got), bool)
        for index, wanted in enumerate(want):
            fits = unused & _agree(got, wanted, rtol, atol).reshape(len(got), -1).all(axis=1)
            if not fits.any():
                what = "entry" if want.ndim == 1 else "column" if axis else "row"
                raise Mismatch("values", f"Nothing in the answer matches the expected {what} {index}.")
            unused[fits.argmax()] = False

    return equivalence(compare)


def up_to_relabelling() -> Comparison:
    """The same partition, under any labels."""

    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        ours, theirs = as_array(want).tolist(), as_array(got, np.shape(want)).tolist()
        if not len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs)):
            raise Mismatch("values", "The groups differ, however they are labelled.")

    return equivalence(compare)


def as_good_as(loss: Callable[..., float], rtol: float = RTOL, atol: float = ATOL) -> Comparison:
    """Any optimum: `loss(answer, *args)` is no higher than for the reference's answer."""

    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        theirs, best = loss(_shaped_like(got, want), *args), loss(want, *args)
        if not theirs <= best + atol + rtol * abs(best):
            raise Mismatch("values", f"This answer's loss is {theirs:.6g}, and {best:.6g} is possible.")

    return compare


def any_of(winners: Callable[..., Any]) -> Comparison:
    """Any tied winner: `winners(*args)` lists the valid values, or one such list for each entry."""

    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        got, want = _arrays(got, want)
        options = winners(*args) if want.ndim else [winners(*args)]
        for index, (value, valid) in enumerate(zip(got.reshape(-1), options, strict=True)):
            if not _agree(value, as_array(list(valid)), 1e-9, 0).any():
                where, choices = f" at [{index}]" if want.ndim else "", " or ".join(map(str, valid))
                raise Mismatch("values", f"Wrong value{where}: expected {choices}, got {value}.")

    return compare


def agrees(comparison: Comparison, got: Any, want: Any, args: tuple[Any, ...] = ()) -> bool:
    with contextlib.suppress(Exception):  # which is how a comparison says no
        comparison(got, want, args)
        return True
    return False


def is_equivalence(comparison: Comparison) -> bool:
    """Whether it accepts only the expected answer, in one form or another."""
    return hasattr(comparison, "is_equivalence")


def is_tolerance(comparison: Comparison) -> bool:
    """Whether it is `close`, which suits a value of any shape."""
    return hasattr(comparison, "may_miss_order")


def equivalence(comparison: Comparison, **traits: bool) -> Comparison:
    vars(comparison).update(traits, is_equivalence=True)
    return comparison


def _shaped_like(got: Any, want: Any) -> Any:
    if is_compound(want):
        return type(want)(map(_shaped_like, as_parts(got, len(want)), want))
    got, want = _arrays(got, want)
    if want.dtype.kind in "iu":
        _require(got, np.nan_to_num(got.astype(float)).astype(int), 0, 0)
        return got.astype(int)[()]
    return got[()]


def _arrays(got: Any, want: Any) -> tuple[np.ndarray, np.ndarray]:
    want = as_array(want)
    if isinstance(got, list | tuple) and (want != want).any():  # None is a list's way to say "missing"
        got = [np.nan if item is None else item for item in got]
    array = as_array(got, want.shape)
    if want.size and want.dtype != object and _is_numeric(array) != _is_numeric(want):
        raise Mismatch("type", f"Expected {_kind_of(want)}, but got {_kind_of(array)}.")
    if want.size and want.dtype.kind in "mM" and array.dtype.kind in "US":
        raise Mismatch("type", f"Expected {_kind_of(want)}, but got text.")
    return array, want


def _kind_of(array: np.ndarray) -> str:
    return "numbers" if _is_numeric(array) else {"M": "dates", "m": "durations"}.get(array.dtype.kind, "text")


def _is_numeric(array: np.ndarray) -> bool:
    return array.dtype.kind in "biufc"


def _agree(got: np.ndarray, want: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    if object in (got.dtype, want.dtype):  # text among numbers
        each = np.frompyfunc(lambda a, b: _cells_agree(a, b, rtol, atol), 2, 1)
        return np.asarray(each(got, want), bool)
    if not _is_numeric(want) or not _is_numeric(got):
        if got.dtype.kind != want.dtype.kind:
            return np.zeros(np.broadcast(got, want).shape, bool)
        return np.asarray((got == want) | ((got != got) & (want != want)))  # NaT, like NaN, differs from itself
    # A large count that is off by one is wrong, however small the ratio.
    return np.isclose(got, want, rtol=rtol if want.dtype.kind in "fc" else 0, atol=atol, equal_nan=True)


def _cells_agree(got: Any, want: Any, rtol: float, atol: float) -> bool:
    is_missing = [cell is None or cell != cell for cell in (got, want)]  # NumPy hands NaT over as None
    return all(is_missing) if any(is_missing) else bool(_agree(as_array(got), as_array(want), rtol, atol))


def _require(got: np.ndarray, want: np.ndarray, rtol: float, atol: float, index: Any = None) -> None:
    if not (right := _agree(got, want, rtol, atol)).all():
        if want.ndim == 0:
            raise Mismatch("values", "Wrong value.")
        wrong = np.argwhere(~right)
        first = tuple(wrong[0].tolist())
        found, wanted = (f"{v:.6g}" if isinstance(v, float) else v for v in (got[first], want[first]))
        count = f"{len(wrong)} of {want.size} values {'is' if len(wrong) == 1 else 'are'} wrong"
        labels = index.tolist() if index is not None and has_labels(index) else None
        where = [labels[first[0]], *first[1:]] if labels else list(first)
        raise Mismatch("values", f"{count}, first at {where}: expected {wanted}, got {found}.")
