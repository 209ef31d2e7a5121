"""What instrumented code calls. Each hook does what the plain code would, and charges the work to a site."""

import contextlib
import functools
import operator
import sys
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from autograder.files.text import sendable
from autograder.protocol.messages import LOOP, locate, site_at
from autograder.protocol.tensors import is_torch, loaded_torch
from autograder.worker.guard import callees, dynamic
from autograder.worker.guard.gate import Relay
from autograder.worker.guard.library_rule import HOOK, LibraryRule
from autograder.worker.meter import formulas, rules
from autograder.worker.meter.formulas import SEQUENCES, Counted, Rule, Use, size
from autograder.worker.meter.tally import Tally

_SCALARS = frozenset((int, float, bool, str, type(None), np.float64, np.int64, np.bool_))
_PLAIN = frozenset((list, tuple, dict, np.ndarray))
_INDIRECT = frozenset((Relay, operator.itemgetter, *callees.PASS_CALLS_ON))
_SCANNED = frozenset((list, tuple, deque, type({}.values())))
_THREADED = ("concurrent", "multiprocessing", "thread", "joblib")
_KNOWN_TO_PANDAS = frozenset(
    """sum prod mean median std var min max amin amax all any cumsum cumprod nansum nanprod nanmean nanmedian nanstd
    nanvar nanmin nanmax nancumsum nancumprod""".split()
)
_COMPILING = rules.Price("builtins.compile", formulas.one, steps=20, draws=None, lends_to="")
_SMALL = 16
"""An unknown function that is given fewer elements than this does no work worth a review."""
_LEAST_BLOCK = 256
"""Smaller blocks fill up within the sizes of any test."""


class Hooks:
    def __init__(self, rule: LibraryRule, files: Collection[str], modules: Collection[str]) -> None:
        """`files` and `modules` name the student's own code, which reports its work by itself."""
        self.tally = Tally()
        self.tick, self._charge = self.tally.tick, self.tally.charge
        self._rule, self._files, self._modules = rule, files, modules
        self._last: dict[str, tuple[Any, Any]] = {}
        self._turn = threading.RLock()
        self._operators: dict[str, Callable[..., Any]] = {
            "getitem": self.item,
            "contains": lambda site, container, item: self.contains(site, item, container),
            "setitem": lambda site, container, *rest: operator.setitem(self.target(site, container, True), *rest),
            "delitem": lambda site, container, key: operator.delitem(self.target(site, container, True), key),
        }

    def by_name(self) -> dict[str, Any]:
        """What instrumented code must find among the builtins."""
        names = "tick looped callee made operand matmul contains item target updated updated_in unpacked"
        return {HOOK.format(name): getattr(self, name) for name in names.split()}

    def looped(self, site: str, items: Any) -> Any:
        """What to loop over in place of `items`."""
        if type(items) is range and items.step >= _LEAST_BLOCK and _SMALL <= items.stop - items.start < items.step:
            return self.tally.unfilled(items)
        return items

    def callee(self, site: str, callee: Any) -> Any:
        """What to call in place of `callee`. The student's own functions are untouched, so recursion is too."""
        last = self._last.get(site)
        if last and last[0] is callee:
            return last[1]
        function = callee.__func__ if type(callee) is MethodType else callee
        if type(function) is FunctionType and function.__code__.co_filename in self._files:
            if not self.tally.follows_memory:
                self.tally.calls[site, function.__code__] += 1
            return callee
        self._rule.permit(callee)
        if type(callee) in _INDIRECT and (direct := self._direct(site, callee)) is not None:
            return direct
        module, name, owner = callees.identify(callee)
        price = rules.price(module, name)
        if price.rule is None and (special := self._special(site, callee, module, name)):
            return special
        if price.rule is None or (price.rule is rules.unmodelled and module.partition(".")[0] in self._modules):
            metered = callee
        elif name in ("eval", "query"):  # these read the variables of the frame that calls them
            if price.rule is rules.unmodelled:
                self._doubt(site, price, sys._getframe(1).f_locals.values())
            self._charge(site, sum(map(formulas.length, owner)), price.steps)
            return callee
        else:
            metered = functools.partial(self._call, site, price, callee, owner)
        if self._rule.enforced and not owner:
            self._last[site] = callee, metered
        return metered

    def _direct(self, site: str, callee: Any) -> Any:
        if type(callee) is Relay:
            return self.callee(site, callee.callee)
        if type(callee) is operator.itemgetter:
            keys: Any = callee.__reduce__()[1]
            if len(keys) == 1 and type(keys[0]) not in _SCALARS:
                return lambda container: self.item(site, container, keys[0])
        return callees.see_through(callee, functools.partial(self.callee, site))

    def _special(self, site: str, callee: Any, module: str, name: str) -> Any:
        """A stand-in for one of the few callees that no formula can price."""
        if module == "_operator" and name in self._operators:
            return functools.partial(self._operators[name], site)
        if module == "_tracemalloc" and name in ("stop", "clear_traces", "reset_peak"):
            self.tally.disturb(site)
            return callee
        if module == "builtins" and dynamic.makes_code(callee):
            return functools.partial(self._call, site, _COMPILING, dynamic.stand_in(callee, metered=True), ())
        return None

    def _call(self, site: str, price: rules.Price, callee: Any, owner: Any, /, *args: Any, **keywords: Any) -> Any:
        rule = price.rule or formulas.one
        if rule is formulas.picks and len(args) > 1:  # `min(a, b)`
            return callee(*args, **keywords)
        if price.lends_to:
            args = callees.lend(price.lends_to, args, keywords, functools.partial(self._lent, site, price))
        if self.tally.follows_memory and not price.is_for_arrays:  # pricing is slow when traced
            result = callee(*args, **keywords)
            self._charge(site, 0)
            return result
        if (at := price.draws) is not None and at < len(args) and not (owner and rule is formulas.loops):
            args = (*args[:at], self._counted(site, args[at]), *args[at + 1 :])
        if "key" in keywords and rule in (formulas.picks, formulas.sorts, formulas.selects):
            keywords["key"] = self._lent(site, price, keywords["key"])
        operands = (*owner, *args, *keywords.values()) if keywords else owner + args
        paid = 0
        if rule is formulas.factorises:
            self.tally.fits[site] += 1
        if rule is formulas.factorises or rule is formulas.multiplies:  # so that a limit stops it before it starts
            paid, rule = _work(rule, Use(None, operands, keywords)), formulas.makes
            self._charge(site, paid, 0)
        use = Use(callee(*args, **keywords), operands, keywords)
        if rule is rules.unmodelled:
            self._doubt(site, price, (use.result, *operands))
        if self.tally.follows_memory and loaded_torch():
            self._note_tensors(use)
        work = _work(rule, use)
        self._charge(site, work - paid if work > paid else 0, price.steps)
        return use.result

    def _note_tensors(self, use: Use) -> None:
        for tensor in formulas.new_tensors(use):
            self.tally.hold(tensor, tensor.numel() * tensor.element_size())

    def _doubt(self, site: str, price: rules.Price, values: Iterable[Any]) -> None:
        if (handled := max(map(size, values), default=0)) >= _SMALL:
            self.tally.unmodelled[site, sendable(price.name, 200)] += handled

    def _counted(self, site: str, items: Any) -> Any:
        return (
            Counted(items, self.tally.draw, site)
            if type(items) not in _PLAIN and isinstance(items, Iterator)
            else items
        )

    def _lent(self, site: str, price: rules.Price, function: Any) -> Any:
        """A function that the library will call."""
        if not callable(function):
            return function
        metered = self.callee(site, function)
        # A vectorised function may be made now, and used in a later measurement.
        is_for_later = price.name in ("numpy.vectorize", "numpy.frompyfunc")
        if is_for_later or (self.tally.counts_steps and not _takes_shortcut(function, price)):
            metered = self._looping(site, function, metered)
        if price.lends_to.startswith(_THREADED) and self.tally.follows_memory:
            return functools.partial(self._in_turn, metered)
        if metered is not function and _takes_shortcut(function, price):
            return function
        if type(metered) is functools.partial and metered is not function and hasattr(function, "__name__"):
            vars(metered)["__name__"] = function.__name__  # pandas labels results by it
        return metered

    def _looping(self, site: str, function: Any, metered: Any) -> Any:
        """A library that calls a function for each item is a loop of Python's, on the line that hands it over."""
        loop = site_at(*locate(site), LOOP + site.split(":")[1])

        def turn(*args: Any, **keywords: Any) -> Any:
            if self.tally.counts_steps:
                self.tick(loop)
            return metered(*args, **keywords)

        return functools.update_wrapper(turn, function, updated=())

    def _in_turn(self, function: Any, /, *args: Any, **keywords: Any) -> Any:
        """Tasks that overlapped would make the peak depend on the scheduler."""
        with self._turn:
            return function(*args, **keywords)

    def made(self, site: str, value: Any) -> Any:
        """The result of an operator."""
        if type(value) not in _SCALARS:
            if self.tally.follows_memory and loaded_torch():
                self._note_tensors(Use(value, (), {}))
            self._charge(site, size(value), rules.steps_for(type(value).__module__))
        return value

    def operand(self, site: str, value: Any) -> Any:
        """The right side of `+=`, which is read and was made elsewhere."""
        if type(value) not in _SCALARS:
            self._charge(site, size(value), rules.steps_for(type(value).__module__))
        return value

    def matmul(self, site: str, left: Any, right: Any) -> Any:
        return self._call(site, rules.price("operator", "matmul"), operator.matmul, (), left, right)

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
        return _Target(container, functools.partial(self._charge, site), self._modules)

    def updated(self, site: str, value: Any) -> None:
        """After `value += ...`, which passes over an array and copies a tuple, but only extends a list."""
        if type(value) not in _SCALARS and not isinstance(value, (*SEQUENCES, set, dict)):
            self.operand(site, value)

    def updated_in(self, site: str, owner: Any, attribute: str) -> None:
        if type(owner).__dictoffset__:
            self.updated(site, object.__getattribute__(owner, "__dict__").get(attribute))

    def unpacked(self, site: str, items: Any) -> Any:
        self._charge(site, formulas.length(items))
        return self._counted(site, items)


class _Target:
    def __init__(self, container: Any, charge: Callable[[int, int], None], own: Collection[str]) -> None:
        self.container, self.charge, self.own = container, charge, own

    def __getitem__(self, key: Any) -> Any:
        return self.container[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        container = self.container
        before = size(container) if isinstance(container, SEQUENCES) else 0
        work = _index_size(key)
        parts = key if type(key) is tuple else (key,)
        if type(container) is np.ndarray and all(type(part).__module__ not in self.own for part in parts):
            with contextlib.suppress(Exception):  # the assignment will raise it, in its own words
                work = max(work, size(container[key]))
        container[key] = value
        if isinstance(container, SEQUENCES) and type(key) is slice:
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


def _takes_shortcut(function: Any, price: rules.Price) -> bool:
    """Whether pandas may do something else for this function than call it, which a stand-in would undo."""
    if not price.name.startswith("pandas") or price.name == "pandas.pipe":
        return False
    takes_shortcuts = price.name != "pandas.apply" and sys.modules["pandas"].__version__.startswith("2.")
    if price.lends_to.startswith("pandas.core.window") and not takes_shortcuts:
        return False
    return isinstance(function, type | np.ufunc) or getattr(function, "__name__", "") in _KNOWN_TO_PANDAS


def _index_size(key: Any) -> int:
    """A mask or a list of positions is read in full. Numbers and slices give views."""
    if type(key) is slice or type(key) in _SCALARS:
        return 0
    if type(key) is tuple:
        return max(map(_index_size, key), default=0)
    return size(key) if type(key).__hash__ is None or type(key) is range or is_torch(key) else 0


def _work(rule: Rule, use: Use) -> int:
    try:
        return int(rule(use))
    except Exception:  # operands of a kind that the formula does not know, and nothing is a lower bound too
        return 0
