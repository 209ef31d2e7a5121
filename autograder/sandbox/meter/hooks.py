"""What instrumented code calls. Each hook does what the plain code would, and charges the work to a site."""

import builtins
import functools
import operator
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from autograder.sandbox.meter import formulas, rules
from autograder.sandbox.meter.formulas import SEQUENCES, Counted, Rule, Use, size
from autograder.sandbox.meter.instrument import HOOK
from autograder.sandbox.meter.tally import Tally

_SCALARS = frozenset((int, float, bool, str, type(None), np.float64, np.int64, np.bool_))
_PLAIN = frozenset((list, tuple, dict, np.ndarray))
_SCANNED = frozenset((list, tuple, deque, type({}.values())))
_SMALL = 16
"""An unknown function that is given fewer elements than this does no work worth a review."""


class Hooks:
    def __init__(self, permit: Callable[[Any], Any], files: Collection[str], modules: Collection[str]) -> None:
        """`files` and `modules` name the student's own code, which reports its work by itself."""
        self.tally = Tally()
        self.tick, self._charge = self.tally.tick, self.tally.charge
        self._permit, self._files, self._modules = permit, files, modules

    def install(self) -> None:
        names = "tick callee made matmul contains item target updated updated_in unpacked"
        vars(builtins).update({HOOK.format(name): getattr(self, name) for name in names.split()})
        # Hooks add frames of their own, which must not make a deep recursion fail.
        sys.setrecursionlimit(2 * sys.getrecursionlimit())

    def callee(self, site: str, callee: Any) -> Any:
        """What to call in place of `callee`. The student's own functions are untouched, so recursion is too."""
        function = callee.__func__ if type(callee) is MethodType else callee
        if type(function) is FunctionType and function.__code__.co_filename in self._files:
            return callee
        self._permit(callee)
        if type(callee) is functools.partial:
            return functools.partial(self.callee(site, callee.func), *callee.args, **callee.keywords)
        module, name, owner = rules.identify(callee)
        price = rules.price(module, name)
        if price.rule is None or (price.rule is rules.unmodelled and module.partition(".")[0] in self._modules):
            return callee
        if callee is eval or callee is exec:  # they read the frame that calls them
            self.tally.unmodelled[f"{site}\n{name}"] += self.tally.steps + 1
            return callee
        return functools.partial(self._call, site, price, callee, owner)

    def _call(self, site: str, price: rules.Price, callee: Any, owner: Any, /, *args: Any, **keywords: Any) -> Any:
        if price.draws or price.higher_order:
            args = tuple([self._lent(site, price, value) for value in args])
            keywords = {name: self._lent(site, price, value) for name, value in keywords.items()}
        use = Use(callee(*args, **keywords), (*owner, *args, *keywords.values()), keywords)
        if price.rule is rules.unmodelled and (handled := formulas.reads(use)) >= _SMALL:
            self.tally.unmodelled[f"{site}\n{price.name}"] += int(handled)
        self._charge(site, _work(price.rule or formulas.one, use), price.steps)
        return use.result

    def _lent(self, site: str, price: rules.Price, value: Any) -> Any:
        """An argument that will do work inside the library."""
        if type(value) in _SCALARS or type(value) in _PLAIN:
            return value
        if price.draws and isinstance(value, Iterator):
            return Counted(value, functools.partial(self.tick, site))
        if not price.higher_order or not callable(value) or isinstance(value, type):
            return value
        # pandas knows NumPy's functions on sight, and would treat a stand-in differently.
        if price.name.startswith("pandas") and not isinstance(getattr(value, "__self__", None), list | tuple):
            return value
        return self.callee(site, value)

    def made(self, site: str, value: Any) -> Any:
        """The result of an operator."""
        if type(value) not in _SCALARS:
            self._charge(site, size(value), rules.steps_for(type(value).__module__))
        return value

    def matmul(self, site: str, left: Any, right: Any) -> Any:
        use = Use(left @ right, (left, right), {})
        self._charge(site, _work(formulas.multiplies, use))
        return use.result

    def contains(self, site: str, item: Any, container: Any) -> bool:
        if type(container) in _SCANNED:
            rest = iter(container)
            found = item in rest
            self._charge(site, len(container) - operator.length_hint(rest))
            return found
        found = item in container
        if isinstance(container, np.ndarray) or (not found and isinstance(container, (str, *SEQUENCES))):
            self._charge(site, size(container))
        elif type(container) is str:
            self._charge(site, container.find(item))
        return found

    def item(self, site: str, container: Any, key: Any) -> Any:
        value = container[key]
        if type(container) not in _PLAIN or not (type(value) in _SCALARS or type(key) in _SCALARS):
            work = _index_size(key)
            if work or (type(key) is slice and isinstance(container, list | tuple)):
                work = max(work, size(value) if isinstance(container, np.ndarray | list | tuple) else 0)
            self._charge(site, work, rules.steps_for(type(container).__module__))
        return value

    def target(self, site: str, container: Any, may_shift: bool) -> Any:
        """What to assign into, or delete from, in place of `container`."""
        if isinstance(container, dict) or (type(container) is list and not may_shift):
            return container
        return _Target(container, functools.partial(self._charge, site))

    def updated(self, site: str, value: Any) -> None:
        """After `value += ...`, which passes over an array and copies a tuple, but only extends a list."""
        if type(value) not in _SCALARS and not isinstance(value, (*SEQUENCES, set, dict)):
            self.made(site, value)

    def updated_in(self, site: str, owner: Any, attribute: str) -> None:
        if type(owner).__dictoffset__:
            self.updated(site, object.__getattribute__(owner, "__dict__").get(attribute))

    def unpacked(self, site: str, items: Any) -> Any:
        if isinstance(items, Iterator):
            return Counted(items, functools.partial(self.tick, site))
        self._charge(site, formulas.length(items))
        return items


class _Target:
    def __init__(self, container: Any, charge: Callable[[int, int], None]) -> None:
        self.container, self.charge = container, charge

    def __getitem__(self, key: Any) -> Any:
        return self.container[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        container = self.container
        before = size(container) if isinstance(container, SEQUENCES) else 0
        container[key] = value
        work = _index_size(key)
        if type(container) is np.ndarray:
            work = max(work, size(container[key]))
        elif isinstance(container, SEQUENCES) and type(key) is slice:
            work = size(value) + self._moved(key, before)
        self.charge(work, rules.steps_for(type(container).__module__))

    def __delitem__(self, key: Any) -> None:
        before = size(self.container)
        del self.container[key]
        if isinstance(self.container, SEQUENCES):
            self.charge(self._moved(key, before), 1)

    def _moved(self, key: Any, before: int) -> int:
        """The items behind a change of length."""
        if size(self.container) == before:
            return 0
        if type(key) is slice:
            return before - max(key.indices(before)[:2])
        return formulas.shifted(self.container, range(before)[key])


def _index_size(key: Any) -> int:
    """A mask or a list of positions is read in full. Numbers and slices give views."""
    if type(key) is tuple:
        return max(map(_index_size, key), default=0)
    return size(key) if type(key).__hash__ is None or type(key) is range else 0


def _work(rule: Rule, use: Use) -> int:
    try:
        return int(rule(use))
    except Exception:  # operands of a kind that the formula does not know, and nothing is a lower bound too
        return 0
