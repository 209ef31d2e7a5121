"""What is special about a call's arguments, and other arguments that are made from them."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

Arguments = dict[str, Any]

_COUNTS_STEPS = ("iter", "step", "epoch", "round")
_MAX_ROWS = 64


class Nudge(NamedTuple):
    """If the code is right once its arguments are changed so, `lesson` holds."""

    lesson: str
    arguments: Arguments
    transposes: bool = False
    """Whether its answer may then be the transpose."""


def traits(arguments: Arguments) -> Iterator[str]:
    """Each completes "It fails whenever ..."."""
    arrays = _arrays(arguments)
    for name, value in arguments.items():
        if name in arrays and not arrays[name].size:
            yield f"`{name}` is empty"
        elif type(value) in (int, float):
            if value <= 0:
                yield f"`{name}` is {'negative' if value else 0}"
            whole = next((other for other, array in arrays.items() if array.ndim == 2 and len(array) == value), None)
            if whole and type(value) is int and value > 1:
                yield f"`{name}` equals the number of rows of `{whole}`"
        elif (array := arrays.get(name)) is not None:
            if array.dtype.kind in "US":
                yield f"`{name}` holds text"
            elif array.ndim == 1 and (array < 0).any():  # nearly every random matrix has some
                yield f"`{name}` has negative values"
            if len(np.unique(array, axis=0)) < len(array):
                yield f"`{name}` has ties: a {'value' if array.ndim == 1 else 'row'} that comes more than once"
            if array.ndim == 2 and len(array) > 1 and (array == array[0]).all(axis=0).any():
                yield f"`{name}` has a constant column"


def nudges(arguments: Arguments) -> Iterator[Nudge]:
    for name, value in arguments.items():
        if type(value) is int:
            is_steps = any(word in name.lower() for word in _COUNTS_STEPS)
            for change, amount in ((1, "few"), (-1, "many"))[: 2 if value > 0 else 1]:
                sign = "−" if change > 0 else "+"
                moral = f"It makes one iteration too {amount}." if is_steps else "It is off by one."
                yield Nudge(
                    f"Your code gives the answer for `{name}` {sign} 1. {moral}", arguments | {name: value + change}
                )
        elif type(value) is float and value:
            n = len(next(iter(_arrays(arguments).values()), ())) or 1
            acts = {"half as large": 2, "twice as large": 1 / 2, "of the other sign": -1}
            acts |= {"divided by the number of rows": n, "multiplied by the number of rows": 1 / n} if n > 2 else {}
            for words, factor in acts.items():
                yield Nudge(f"Your code acts as if `{name}` were {words}.", arguments | {name: value * factor})
    arrays = {name: array for name, array in _arrays(arguments).items() if array.dtype.kind in "iuf" and array.size}
    for name, array in arrays.items():
        if array.dtype.kind in "iu" and isinstance(arguments[name], np.ndarray):
            lesson = f"Your code is right if `{name}` holds floats. With integers, something is cut to whole numbers."
            yield Nudge(lesson, arguments | {name: array.astype(float)})
        if array.ndim == 2:
            lesson = f"Your code is right if `{name}` is transposed, so it works along the wrong axis."
            yield Nudge(lesson, arguments | {name: array.T.copy()}, transposes=True)
            lesson = f"Your code is right if `{name}` is centred first, so it never subtracts the columns' means."
            yield Nudge(lesson, arguments | {name: array - array.mean(axis=0)})
    for (one, a), (other, b) in combinations(arguments.items(), 2):
        if type(a) is type(b) and (
            type(a) in (int, float) or (one in arrays and other in arrays and np.ndim(a) == np.ndim(b))
        ):
            lesson = f"Your code answers as if `{one}` and `{other}` were swapped. Check their order, and any axis."
            yield Nudge(lesson, arguments | {one: b, other: a})


def variations(arguments: Arguments) -> Iterator[Arguments]:
    """The edges at which code crashes most often, the likeliest first."""
    arrays = {name: array for name, array in _arrays(arguments).items() if 0 < len(array) <= _MAX_ROWS}
    arrays = {name: array for name, array in arrays.items() if isinstance(arguments[name], np.ndarray)}
    lengths = sorted({len(array) for array in arrays.values()}, reverse=True)

    def with_rows(length: int, rows: Any) -> Arguments:
        return arguments | {name: array[rows] for name, array in arrays.items() if len(array) == length}

    for name, value in arguments.items():
        if type(value) is int:
            yield from (arguments | {name: count} for count in (*lengths[:1], 1))
    for name, array in arrays.items():
        if array.dtype.kind == "i":
            yield arguments | {name: array - array.max() - 1}
        elif array.dtype.kind == "f" and array.ndim == 2:
            yield arguments | {name: np.column_stack([np.ones(len(array)), array[:, 1:]])}
    for length in lengths:
        yield from (with_rows(length, rows) for rows in ([0] * length, [0], [*range(length)] * (2000 // length)))
    for name, value in arguments.items():
        if type(value) in (int, float):
            yield arguments | {name: type(value)(0)}
        elif name in arrays and value.dtype.kind == "f":
            yield from (arguments | {name: value * factor} for factor in (1000, -1, 0))
        elif type(value) is list:
            yield from (arguments | {name: items} for items in (value[:1], value[:1] * 3, value * 100, []))
    yield from (with_rows(length, slice(0)) for length in lengths)


def _arrays(arguments: Arguments) -> dict[str, np.ndarray]:
    flat = {name: value for name, value in arguments.items() if type(value) is list and all(map(np.isscalar, value))}
    arrays = (
        (name, np.asarray(value)) for name, value in arguments.items() if name in flat or type(value) is np.ndarray
    )
    return {name: array for name, array in arrays if array.ndim and array.dtype.kind in "biufUS"}
