"""What a call does to its target, and how Python spells that."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.protocol import wire
from autograder.protocol.handles import WireError
from autograder.protocol.messages import Call
from autograder.protocol.tensors import is_torch

ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "matmul": "@", "pow": "**"}
OPERATIONS: dict[str, tuple[Callable[..., Any], str]] = {
    **{name: (getattr(operator, name), f"{{0}} {sign} {{1}}") for name, sign in ARITHMETIC.items()},
    "neg": (operator.neg, "-{0}"),
    "getitem": (operator.getitem, "{0}[{1}]"),
    "setitem": (operator.setitem, "{0}[{1}] = {2}"),
    "delitem": (operator.delitem, "del {0}[{1}]"),
    "contains": (operator.contains, "{1} in {0}"),
    "len": (len, "len({0})"),
    "iter": (lambda items: (item for item in items), "list({0})"),
    "next": (next, "next({0})"),
}
"""For calls in the mode `operate`, whose arguments are the operands."""


def spell(call: Call, owner: str, arguments: Sequence[str]) -> str:
    """`owner` names the object that the call is on, if there is one."""
    target = f"{owner}.{call.name}".removesuffix(".__call__") if owner else call.name
    match call.mode:
        case "operate":
            return OPERATIONS[call.name][1].format(*arguments)
        case "edit" if call.name == "[]":
            return f"{owner}[{arguments[0]}] = {arguments[-1]}"
        case "set" | "edit":
            return f"{target} = {arguments[-1]}"
        case "get":
            return target
        case "import":
            return f"import {target}"
    return f"{target}({', '.join(arguments)})"


def overwrite(target: Any, new: Any, old: Any = None) -> bool:
    """Makes `target` hold `new`, in place, and says whether it could. What is still as it was in `old` is left."""
    if old is not None and is_same(new, old):
        return True
    if is_torch(target) and is_torch(new) and target.shape == new.shape:
        target.data.copy_(new.data)
    elif type(target) is np.ndarray and np.shape(new) == target.shape and _fits(np.asarray(new), target):
        target[...] = new
    elif issubclass(type(target), dict) and isinstance(new, dict):
        for key in [key for key in target if key not in new and (not isinstance(old, dict) or key in old)]:
            del target[key]
        for key, part in new.items():
            if key not in target or not overwrite(target[key], part, old.get(key) if isinstance(old, dict) else None):
                target[key] = part
    elif issubclass(type(target), list | tuple) and isinstance(new, list | tuple | np.ndarray):
        return _overwrite_items(target, list(new), old)
    elif issubclass(type(target), set) and isinstance(new, set):
        target.intersection_update(new)
        target.update(new)
    elif type(target).__module__.startswith("pandas") and hasattr(target, "iloc") and type(new) is type(target):
        target.__init__(new.copy())
    else:
        return target is new
    return True


def _overwrite_items(target: Any, new: list[Any], old: Any) -> bool:
    if len(target) == len(new):
        before = old if isinstance(old, list | tuple) and len(old) == len(new) else [None] * len(new)
        new = [part if overwrite(part, *pair) else pair[0] for part, *pair in zip(target, new, before, strict=True)]
    if isinstance(target, list):
        target[:] = new
    return len(target) == len(new) and all(map(operator.is_, target, new))


def _fits(new: np.ndarray, target: np.ndarray) -> bool:
    return bool(np.can_cast(new.dtype, target.dtype, "same_kind"))


def is_same(one: Any, other: Any) -> bool:
    """Whether two values would travel as the same bytes. Objects must be the very same."""
    try:
        return wire.encode(one, id) == wire.encode(other, id)
    except WireError:
        return False
