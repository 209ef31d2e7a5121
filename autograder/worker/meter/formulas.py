"""What an operation costs, in elements touched: the least that its worst input of these shapes can take."""

import array
import functools
import math
import operator
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.protocol.tensors import is_torch

SEQUENCES = (list, deque, array.array)
_SIZED = (*SEQUENCES, tuple, set, frozenset, dict, str, range, *map(type, ({}.keys(), {}.values(), {}.items())))


class Use(NamedTuple):
    """A finished call. `operands` holds a method's object, then the arguments, then the keywords' values."""

    result: Any
    operands: tuple[Any, ...]
    keywords: dict[str, Any]


Rule = Callable[[Use], float]


class Counted:
    """An iterator on its way into a library, which takes a step for each item that is drawn."""

    def __init__(self, items: Iterator[Any], tick: Callable[[str], Any], site: str) -> None:
        self.items, self.tick, self.site, self.drawn = items, tick, site, 0

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        item = next(self.items)
        self.drawn += 1
        self.tick(self.site)
        return item


@functools.cache
def _sizer(kind: type) -> Callable[[Any], int]:
    """Asks the library's class, so that none of the student's code runs."""
    for base in kind.__mro__:
        if base in _SIZED:
            return vars(base)["__len__"]
        if base is np.ndarray or (base.__module__.startswith("pandas") and hasattr(base, "shape")):
            return lambda value: math.prod(value.shape)
        if (base.__module__, base.__name__) == ("torch", "Tensor"):
            return _stored
        if base.__module__.startswith("scipy.sparse") and hasattr(base, "nnz"):
            return lambda value: len(value.data) if isinstance(getattr(value, "data", 0), np.ndarray) else 0
    return lambda value: 0


def _stored(tensor: Any) -> int:
    """The elements that a tensor really holds, which for an expanded or a sparse one are fewer than it shows."""
    try:
        return math.prod(length for length, stride in zip(tensor.shape, tensor.stride(), strict=True) if stride)
    except RuntimeError:
        return 0


def new_tensors(use: Use) -> list[Any]:
    """The tensors in a result that have memory of their own."""
    results = use.result[:4] if isinstance(use.result, tuple) else [use.result]
    tensors = [result for result in results if is_torch(result) and not result.is_sparse and size(result)]
    taken = {_memory_of(operand) for operand in use.operands} if tensors else set()
    return [tensor for tensor in tensors if _memory_of(tensor) not in taken and _fills_its_memory(tensor)]


def _memory_of(value: Any) -> int:
    if type(value) is np.ndarray:
        return value.ctypes.data
    try:
        return value.untyped_storage().data_ptr() if is_torch(value) else 0
    except (RuntimeError, NotImplementedError):  # a tensor inside `vmap` or `grad` has none to show
        return 0


def _fills_its_memory(tensor: Any) -> bool:
    return bool(_memory_of(tensor)) and tensor.untyped_storage().nbytes() == tensor.numel() * tensor.element_size()


def size(value: Any) -> int:
    """The elements of an array or a table, or the items of a container."""
    return value.size if type(value) is np.ndarray else _sizer(type(value))(value)  # type: ignore[arg-type]


def length(value: Any) -> int:
    """The items that a loop over `value` meets."""
    if type(value) is list:
        return len(value)
    if isinstance(value, Counted):
        return value.drawn
    count = size(value)
    return (value.shape or (1,))[0] if count and hasattr(type(value), "shape") else count


def shape(value: Any) -> tuple[int, ...]:
    """Of an array, or of the array that nested lists would make."""
    if type(value) is np.ndarray and value.size:
        return value.shape
    if type(value) in (list, tuple):  # not a subclass, whose methods may be the student's
        return (len(value), *shape(value[0])) if value else (0,)
    if not size(value) or isinstance(value, str | dict):
        return ()
    return tuple(value.shape) if hasattr(type(value), "shape") else (size(value),)


def _cells(value: Any) -> int:
    if type(value) not in (list, tuple):
        return 0 if isinstance(value, str | dict) else size(value)
    return len(value) * max(1, min(_cells(value[0]), _cells(value[-1]))) if value else 0


def log_factorial(count: float) -> float:
    """The comparisons that it takes to sort."""
    return math.lgamma(count + 1) / math.log(2)


def one(use: Use) -> float:
    return 1


def makes(use: Use) -> float:
    """Writes its result."""
    result = use.result
    return max([size(result), *map(size, result[:4])]) if isinstance(result, tuple) else size(result)


def may_copy(use: Use) -> float:
    """Gives a view where it can."""
    arrays = (operand for operand in use.operands if hasattr(type(operand), "__array__"))
    if not isinstance(use.result, np.ndarray) or any(np.may_share_memory(use.result, a) for a in arrays):
        return 0
    return use.result.size


def makes_tensor(use: Use) -> float:
    """Writes its result, unless that is a view."""
    return max(map(size, new_tensors(use)), default=0)


def reads(use: Use) -> float:
    """Passes over whole arrays."""
    most = makes(use)
    for operand in use.operands:  # every allocation is slow while memory is traced, and `max` would make several
        if (cells := operand.size if type(operand) is np.ndarray else _cells(operand)) > most:
            most = cells
    return most


def loops(use: Use) -> float:
    """Passes over its first operand, as a Python loop would. A `Counted` has paid already."""
    first = use.operands[0] if use.operands else None
    return 0 if isinstance(first, Counted) or (first is use.result and type(first) is tuple) else length(first)


def takes_in(use: Use) -> float:
    """Passes over its arguments, but not over its own object."""
    return sum(length(operand) for operand in use.operands[1:] if not isinstance(operand, Counted))


def updates(use: Use) -> float:
    """`+=` and its like pass over an array and copy a tuple, but only extend a list."""
    return takes_in(use) if isinstance(use.result, (*SEQUENCES, set, dict)) else makes(use)


def picks(use: Use) -> float:
    """`min` and `max` of a collection. The hooks let `min(a, b)` through without a charge."""
    return loops(use)


def sums(use: Use) -> float:
    """Each term of a sum of arrays costs an array. A sum of lists copies half the result, on average."""
    each = size(use.result) / (2 if isinstance(use.result, list | tuple) else 1)
    return length(use.operands[0]) * each if each else loops(use)


def sorts(use: Use) -> float:
    return log_factorial(length(use.operands[0]))


def sorts_along(use: Use) -> float:
    dimensions = shape(use.operands[0])
    axis = use.keywords.get("axis", use.operands[1] if len(use.operands) - len(use.keywords) > 1 else -1)
    total = math.prod(dimensions)
    run = total if axis is None else dimensions[axis]
    return total * max(1, log_factorial(run) / max(run, 1))


def partitions(use: Use) -> float:
    """NumPy finds a position within three of the one before by scanning all that lies beyond it."""
    values, *positional = use.operands[: len(use.operands) - len(use.keywords)] or (use.keywords["a"],)
    given = dict(zip(("kth", "axis"), positional, strict=False)) | use.keywords
    if type(given["kth"]) not in (np.ndarray, list, tuple, range) or size(given["kth"]) < 2:
        return reads(use)
    dimensions, axis = shape(values), given.get("axis", -1)
    total = math.prod(dimensions)
    run = total if axis is None else dimensions[axis]
    positions = np.array(sorted({int(position) % run for position in given["kth"]}))
    gaps = np.diff(positions, prepend=-1, append=run)
    scans = int((run - positions)[gaps[:-1] <= 3].sum())
    # However it goes about it, all that it leaves undone of a sort is the order inside each gap.
    comparisons = log_factorial(run) - sum(map(log_factorial, (gaps - 1).tolist()))
    return total / run * max(run, scans, comparisons)


def sorts_keys(use: Use) -> float:
    return log_factorial(shape(use.operands[0])[-1])


def selects(use: Use) -> float:
    """`nsmallest` and `nlargest` pass over everything, and sort what they keep."""
    return max(*map(length, use.operands), log_factorial(len(use.result)))


def ranks_counts(use: Use) -> float:
    return max(length(use.operands[0]), log_factorial(len(use.result)))


def halves(use: Use) -> float:
    """Walks down a heap, or bisects."""
    owner = use.operands[0]
    return length(getattr(owner, "queue", owner) if type(owner).__module__ == "queue" else owner).bit_length()


def bisects_each(use: Use) -> float:
    converted = size(use.operands[0]) if isinstance(use.operands[0], list | tuple) else 0
    return converted + max(size(use.result), 1) * length(use.operands[0]).bit_length()


def shifted(sequence: Any, position: int) -> int:
    """The items that move when one enters or leaves here. A deque moves its shorter side."""
    behind = max(size(sequence) - position, 0)
    return min(behind, position) if isinstance(sequence, deque) else behind


def shifts(use: Use) -> float:
    """`insert` and `pop`."""
    sequence, *rest = use.operands
    if not isinstance(sequence, SEQUENCES) or not rest:
        return 1
    position = operator.index(rest[0])
    return 1 + (shifted(sequence, position) if position >= 0 else min(-position, size(sequence)))


def insorts(use: Use) -> float:
    sequence, item = use.operands[:2]
    if not isinstance(sequence, list | deque):
        return size(sequence) / 2 if isinstance(sequence, array.array) else 1
    backwards = list.__reversed__(sequence) if isinstance(sequence, list) else deque.__reversed__(sequence)
    behind = operator.indexOf(map(id, backwards), id(item))
    return halves(use) + shifted(sequence, size(sequence) - behind)


def removes(use: Use) -> float:
    """What a list does not search, it moves."""
    return size(use.operands[0]) if isinstance(use.operands[0], SEQUENCES) else 1


def finds(use: Use) -> float:
    """`index` and `find` stop at the first match."""
    start = use.operands[2] if len(use.operands) > 2 else 0
    return size(use.operands[0]) if use.result < 0 else use.result - (start if start >= 0 else use.result) + 1


def multiplies(use: Use) -> float:
    """Each entry of one side meets each column, or row, of the other."""
    left, right = use.operands[:2]
    if any(type(side).__module__.startswith("scipy.sparse") for side in (left, right)):
        return min(size(left), size(right))
    rows, columns = shape(left)[-2:-1] or (1,), shape(right)[1:][-1:] or (1,)
    return max(_cells(left) * columns[0], _cells(right) * rows[0])


def contracts(use: Use) -> float:
    """`tensordot`: every axis is in the result or is shared by the two operands."""
    return math.sqrt(_cells(use.operands[0]) * _cells(use.operands[1]) * max(size(use.result), 1))


def einsum(use: Use) -> float:
    """Unless asked to optimise, it loops over every index."""
    formula, *arrays = use.operands
    if len(arrays) == 1 and not may_copy(use) and size(use.result):
        return 0
    if use.keywords.get("optimize") or not isinstance(formula, str) or "." in formula:
        return reads(use)
    terms = re.sub(r"\s|->.*", "", formula).split(",")
    pairs = (pair for term, a in zip(terms, arrays, strict=False) for pair in zip(term, shape(a), strict=True))
    return math.prod(dict(sorted(pairs)).values())


def factorises(use: Use) -> float:
    dimensions = max(map(shape, use.operands), key=lambda dimensions: (len(dimensions) > 1, math.prod(dimensions)))
    return max(reads(use), math.prod(dimensions) * min(dimensions[-2:]) / 3 if len(dimensions) > 1 else 0)


def norms(use: Use) -> float:
    order = use.keywords.get("ord", use.operands[1] if len(use.operands) - len(use.keywords) > 1 else None)
    spectral = order in (2, -2, "nuc") and not size(use.result)
    return factorises(use) if spectral else reads(use)


def pairs_rows(use: Use) -> float:
    """Each entry of the result takes a pass over a row."""
    return max(size(use.result), 1) * shape(use.operands[0])[-1]


def convolves(use: Use) -> float:
    return size(use.result) * min(map(size, use.operands[:2])) / 2


def scans_text(use: Use) -> float:
    return max(len(operand) for operand in use.operands if isinstance(operand, str))


def nested(use: Use) -> float:
    return max(_cells(use.result), size(use.result))


def builds_table(use: Use) -> float:
    """A table may share the memory of an array, but must read a list."""
    return size(use.result) if any(isinstance(operand, list | tuple | dict) for operand in use.operands) else 0


def passes_rows(use: Use) -> float:
    return max([size(use.result), *map(length, use.operands[:1])])
