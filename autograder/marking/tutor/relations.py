"""How a wrong answer relates to the right one: by a factor, a sign, an order, a shape."""

import contextlib
import math
from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from autograder.marking.comparing import Comparison, agrees, close, is_tolerance
from autograder.marking.comparing.containers import Mismatch, as_array, as_parts, is_compound
from autograder.marking.evidence import Clue
from autograder.marking.exchange import Miss

NAMED, FREE = 2, 4
"""The support that a relation needs. A factor that is read off the answers fits any one number."""

_FACTORS = {
    2: "is twice the right one. Is a ½ missing, or a 2 too many?",
    1 / 2: "is half the right one. Is a 2 missing, or a ½ too many?",
    math.log(2): "is ln 2 ≈ 0.693 times the right one, as natural logarithms give where base 2 is asked.",
    1 / math.log(2): "is 1 / ln 2 ≈ 1.443 times the right one, as base 2 gives where natural logarithms are asked.",
    1 / math.log(10): "is 1 / ln 10 ≈ 0.434 times the right one, as base 10 gives where natural logarithms are asked.",
    math.log10(2): "is 0.301 times the right one, as logarithms to base 10 give where base 2 is asked.",
    100: "is 100 times the right one: a percentage, where a share is asked.",
}


class Relation(NamedTuple):
    clue: Clue
    support: float
    """How far this one answer goes to show it. It is said once the public cases add up to 1."""


def relations(miss: Miss, arguments: dict[str, Any], subject: str) -> list[Relation] | None:
    """None if nothing can be said either way. `subject` names the answer, as in "your answer"."""
    found: list[Relation] = []
    with contextlib.suppress(Mismatch), np.errstate(all="ignore"):  # an answer that is not made of numbers
        if _are_swapped(miss):
            found.append(Relation(Clue("", f"{_capital(subject)} has the right parts, in the wrong order."), 1))
        for name, got, want in _wrong_parts(miss.comparison, miss.got, miss.want, subject):
            for text, needs in _between(got, want, arguments):
                found.append(Relation(Clue(name, f"{_capital(name)} {text}"), support(want) / needs))
    # Where several answers are right, the student's need not be related to the reference's.
    return found if found or is_tolerance(miss.comparison) or hasattr(miss.comparison, "parts") else None


def support(want: Any) -> int:
    """How unlikely a match is to be chance. One whole number is the least."""
    if is_compound(want):
        return sum(map(support, want))
    with contextlib.suppress(Mismatch):
        if (values := as_array(want)).dtype.kind in "iuf":
            return len(np.unique(values)) + bool(np.any(values != values.round()))
    return 1


def _are_swapped(miss: Miss) -> bool:
    if not (isinstance(miss.want, tuple) and len(miss.want) <= 5):
        return False
    return any(agrees(close(), order, miss.want) for order in permutations(as_parts(miss.got, len(miss.want))))


def _wrong_parts(comparison: Comparison, got: Any, want: Any, name: str) -> list[tuple[str, np.ndarray, np.ndarray]]:
    if not isinstance(want, tuple):
        theirs, ours = as_array(got), as_array(want)
        with contextlib.suppress(Mismatch):
            theirs = as_array(theirs, ours.shape)
        are_numbers = theirs.dtype.kind in "biuf" and ours.dtype.kind in "biuf" and theirs.size and ours.size
        return [(name, theirs.astype(float), ours.astype(float))] if are_numbers else []
    own = getattr(comparison, "parts", [comparison if is_tolerance(comparison) else close()] * len(want))
    triples = enumerate(zip(own, as_parts(got, len(want)), want, strict=True))
    wrong = [(index, triple) for index, triple in triples if not agrees(*triple)]
    if len(wrong) > 1 and not (is_tolerance(comparison) or hasattr(comparison, "parts")):
        return []
    return [part for index, triple in wrong for part in _wrong_parts(*triple, f"part [{index}] of {name}")]


def _between(got: np.ndarray, want: np.ndarray, arguments: dict[str, Any]) -> Iterator[tuple[str, int]]:
    """Each completes "Your answer ...". The more telling come first."""
    if got.ndim == 2 and _same(got.T, want):
        yield "is the transpose of the right one: its rows and columns are swapped.", NAMED
    if got.shape != want.shape:
        yield from ((text, NAMED) for text in _by_shape(got, want, arguments))
        return
    for name, value in arguments.items():
        if isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.ndim and _same(got, value):
            yield f"is `{name}` itself, unchanged.", NAMED
    yield from ((text, NAMED) for text in _by_formula(got, want, arguments))
    if want.ndim:
        yield from ((text, 3) for text in _by_position(got, want))
    largest = np.abs(want).argmax()
    factor, offset = got.flat[largest] / want.flat[largest], got.flat[largest] - want.flat[largest]
    if factor and np.isfinite(factor) and _same(got, factor * want):
        yield f"is {factor:.4g} times the right one.", FREE
        if want.size > 2:
            yield "is in proportion to the right one: one factor scales all its entries wrongly.", FREE
    elif want.ndim == 2 and min(want.shape) > 1:
        yield from ((text, FREE) for text in _by_line(got, want))
    if np.isfinite(offset) and _same(got - offset, want):
        yield f"is {abs(offset):.4g} {'above' if offset > 0 else 'below'} the right one.", FREE
        if want.size > 2:
            yield "is off by the same amount in every entry: a constant is missing, or one too many.", FREE


def _by_formula(got: np.ndarray, want: np.ndarray, arguments: dict[str, Any]) -> Iterator[str]:
    if _same(got, -want):
        yield "has the right size and the wrong sign."
    for factor, text in _factors(arguments):
        if _same(got, factor * want):
            yield text
    forms = {
        "is the square of the right one. Is a square root missing, or a square too many?": want**2,
        "is the square root of the right one. Is a square missing, or a root too many?": np.sqrt(want),
        "is 1 minus the right one.": 1 - want,
        "is 1 divided by the right one. Is a fraction upside down?": 1 / want,
        "is 1 above the right one.": want + 1,
        "is 1 below the right one.": want - 1,
        "is right but for its signs: nothing in it is negative.": np.abs(want),
        "is 0 wherever the right one is negative.": np.maximum(want, 0),
        "has lost its fractions. Is it kept in an array of integers, or divided with `//`?": np.trunc(want),
        "is rounded down. Is it divided with `//`?": np.floor(want),
        "is only the sign of the right one.": np.sign(want),
        "is the logarithm of the right one.": np.log(want),
        "is e to the power of the right one. Is a logarithm missing?": np.exp(want),
    }
    forms |= {
        f"is the right one rounded to {places} decimals. Do not round.": want.round(places) for places in range(5)
    }
    yield from (text for text, form in forms.items() if _same(got, form) and (got.any() or want.size == 1))
    if not (is_finite := np.isfinite(got)).all() and np.isfinite(want).all() and _same(got[is_finite], want[is_finite]):
        yield "has NaN or infinity where a number is due. Look for a division by 0, a logarithm of 0 or an overflow."


def _factors(arguments: dict[str, Any]) -> Iterator[tuple[float, str]]:
    shapes = {name: value.shape for name, value in arguments.items() if getattr(value, "ndim", 0) and value.size}
    for name, shape in shapes.items():
        for count, unit in zip(shape, ("rows" if shape[1:] else "entries", "columns"), strict=False):
            n = f"n being the number of {unit} of `{name}`"
            yield count, f"is n times the right one, {n}. Is it a sum where a mean is asked?"
            yield 1 / count, f"is the right one divided by n, {n}. Is it a mean where a sum is asked?"
            if count > 1:
                for power, root in ((1, "{}"), (0.5, "√({})")):
                    ratio = (count / (count - 1)) ** power
                    too_large = f"is {root.format('n / (n − 1)')} times the right one, {n}."
                    too_small = f"is {root.format('(n − 1) / n')} times the right one, {n}."
                    advice = "Check whether to divide by n or by n − 1 (`ddof`)."
                    yield from ((ratio, f"{too_large} {advice}"), (1 / ratio, f"{too_small} {advice}"))
    yield from _FACTORS.items()
    for name, value in arguments.items():
        if type(value) in (int, float) and 0 < abs(value) < 1e15:
            yield value, f"is `{name}` times the right one."
            yield 1 / value, f"is the right one divided by `{name}`."


def _by_position(got: np.ndarray, want: np.ndarray) -> Iterator[str]:
    unit = "entry" if want.ndim == 1 else "row"
    if _same(got[::-1], want):
        yield "is the right one in reverse order."
    if want.ndim == 2 and _same(got[:, ::-1], want):
        yield "has the right columns, in reverse order."
    if want.ndim == 1 and _same(np.sort(got), np.sort(want)):
        yield "has the right values, in the wrong order."
    if len(want) < 3:
        return
    right = np.isclose(got, want, 1e-5, 1e-8).reshape(len(want), -1).all(axis=1)
    if np.any(want != want.round()):  # labels agree here and there by chance
        if right[:-1].all():
            yield f"is right but for its last {unit}. Does a loop or a slice stop one short?"
        if right[1:].all():
            yield f"is right but for its first {unit}."
        if right[0] and not right[-1] and not got[right.argmin() :].any():
            yield f"is right at first, and 0 from some {unit} on. Does a loop stop early?"


def _by_line(got: np.ndarray, want: np.ndarray) -> Iterator[str]:
    for axis, (unit, other) in enumerate((("column", "row"), ("row", "column"))):
        if np.allclose(want.sum(axis), 1) and np.allclose(got.sum(1 - axis), 1):
            yield f"is normalised along the wrong axis: each {other} sums to 1, and each {unit} should."
        scales = (got * want).sum(axis, keepdims=True) / np.maximum((want**2).sum(axis, keepdims=True), 1e-300)
        if _same(got, scales * want) and scales.all() and (np.count_nonzero(want, axis) > 1).any():
            yield f"is right but for a factor in each {unit}. Check what each {unit} is divided by."
        if _same(got - got.mean(axis, keepdims=True), want - want.mean(axis, keepdims=True)):
            yield f"is right but for a shift of each {unit}. Check what is subtracted, as in centring."


def _by_shape(got: np.ndarray, want: np.ndarray, arguments: dict[str, Any]) -> Iterator[str]:
    for word, reduce in (("sum", np.sum), ("mean", np.mean)):
        if got.size == 1 and _same(got.reshape(()), reduce(want)):
            yield f"is one number, the {word} of the right entries. Is an `axis` missing?"
        if want.size == 1 and _same(reduce(got), want.reshape(())):
            yield f"lists the terms, and their {word} is asked."
    got = np.atleast_1d(got) if want.ndim == 1 else got[None] if got.shape == want.shape[1:] else got
    for axis in range(min(want.ndim, 2) if got.ndim == want.ndim else 0):
        units = "entries" if want.ndim == 1 else ("rows", "columns")[axis]
        theirs, ours = np.moveaxis(got, axis, 0), np.moveaxis(want, axis, 0)
        if len(theirs) < len(ours):
            if _same(theirs, ours[:-1]):
                yield f"has the right {units}, but lacks the last. Does a loop or a slice stop one short?"
            if _same(theirs, ours[: len(theirs)]):
                yield f"has only the first of the right {units}. Does a loop stop early?"
            if _same(theirs, ours[1:]):
                yield f"has the right {units}, but lacks the first."
        elif len(theirs) > len(ours):
            if _same(theirs[: len(ours)], ours):
                yield f"starts with the right {units}, and goes on too long."
            if _same(theirs[1:], ours):
                yield f"has the right {units}, after one too many at the start."
    for name, shape in ((name, value.shape) for name, value in arguments.items() if getattr(value, "ndim", 0) == 2):
        for axis, (unit, other) in enumerate((("row", "column"), ("column", "row"))):
            if want.shape == (shape[axis],) and got.shape == (shape[1 - axis],):
                yield f"has an entry for each {other} of `{name}`, and needs one for each {unit}. Check the `axis`."
    if want.ndim == 1 and got.shape == want.shape * 2:
        yield "is a square matrix. Combining a column (n, 1) with a flat array (n,) broadcasts to one."


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    return np.shape(one) == np.shape(other) and bool(np.allclose(one, other, 1e-5, 1e-9))


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
