"""What a callee is, whatever its alias, and which library callees go on to call what they are given."""

import functools
from collections.abc import Callable
from operator import methodcaller
from types import BuiltinMethodType, FunctionType, MethodType, MethodWrapperType, ModuleType
from typing import Any

import numpy as np

Vetting = Callable[[Any], Any]
"""Takes a function that is about to be called, and gives what to call in its place."""

_CALLERS = {
    "builtins": "map filter",
    "functools": "reduce",
    "itertools": "starmap takewhile dropwhile filterfalse accumulate groupby",
    "operator": "call",
    "numpy": "apply_along_axis apply_over_axes vectorize frompyfunc",
    "pandas": "apply map agg aggregate transform pipe",
    "concurrent": "submit map",
    "multiprocessing": "map imap imap_unordered starmap apply map_async starmap_async apply_async",
    "threading": "Thread Timer __init__",
    "thread": "start_new_thread",
    "asyncio": "to_thread run_in_executor",
}
CALLER_NAMES = frozenset(" ".join(_CALLERS.values()).split())
PASS_CALLS_ON = frozenset((functools.partial, MethodWrapperType, methodcaller))
_FUNCTION_KEYWORDS = ("func", "function", "func1d", "pyfunc", "target", "key")


def identify(callee: Any) -> tuple[str, str, tuple[Any, ...]]:
    """The module that defines a callee, its name there, and the object that it is bound to, if any."""
    kind = type(callee)
    if kind is np.ufunc:
        return "numpy", callee.__name__ if callee.signature else "__call__", ()
    if kind in (BuiltinMethodType, MethodWrapperType, MethodType):
        owner, name = callee.__self__, getattr(callee, "__name__", "")
        if kind is MethodType:
            module = getattr(callee.__func__, "__module__", None) or type(owner).__module__
        elif owner is None or isinstance(owner, ModuleType):
            return callee.__module__ or "builtins", name, ()
        else:
            module = _home(owner if isinstance(owner, type) else type(owner), name)
        return module, name, () if isinstance(owner, type) else (owner,)
    if hasattr(kind, "__objclass__"):  # as in `list.sort(items)`
        return callee.__objclass__.__module__, callee.__name__, ()
    if isinstance(callee, type) or hasattr(kind, "__get__"):  # a class, or some kind of function
        return getattr(callee, "__module__", None) or kind.__module__, getattr(callee, "__name__", ""), ()
    return kind.__module__, "__call__", ()


@functools.cache
def _home(kind: type, name: str) -> str:
    """The module of the compiled class that has this method, even if the student's class extends it."""
    bases = (base for base in kind.__mro__ if name in vars(base) and not isinstance(vars(base)[name], FunctionType))
    return next(bases, kind).__module__


@functools.cache
def calls_its_argument(module: str, name: str) -> bool:
    if (module, name) == ("joblib.parallel", "__call__"):
        return True
    return name in _CALLERS.get(module.lstrip("_").partition(".")[0], "").split()


def lend(module: str, args: tuple[Any, ...], keywords: dict[str, Any], check: Vetting) -> tuple[Any, ...]:
    """The arguments of such a callee, with its function checked. Changes `keywords` too."""
    if module.startswith("joblib") and args:
        return (((check(function), *rest) for function, *rest in args[0]), *args[1:])
    if module.startswith("multiprocessing"):
        check = functools.partial(_task, check)
    for at, argument in enumerate(args[:2]):  # it is second in `Timer(0, f)`, and in a method called on its class
        if callable(argument):
            return (*args[:at], check(argument), *args[at + 1 :])
    for name in _FUNCTION_KEYWORDS:
        if callable(keywords.get(name)):
            keywords[name] = check(keywords[name])
    return args


def _task(check: Vetting, function: Any) -> Any:
    """A pool waits for ever for a task that the meter or the library rule ended. Both remember that they did."""
    checked = check(function)

    def task(*args: Any, **keywords: Any) -> Any:
        try:
            return checked(*args, **keywords)
        except Exception:
            raise
        except BaseException as error:
            raise RuntimeError("the task was stopped") from error

    return task


def see_through(callee: Any, check: Vetting) -> Any:
    """For a callee that only passes the call on: the same, with what it reaches checked. Otherwise None."""
    kind = type(callee)
    if kind is functools.partial:
        checked = check(callee.func)
        return callee if checked is callee.func else functools.partial(checked, *callee.args, **callee.keywords)
    if kind is MethodWrapperType and callee.__name__ == "__call__" and not isinstance(callee.__self__, type):
        return check(callee.__self__)
    if kind is methodcaller:
        return lambda owner: callee(_Methods(lambda name: check(getattr(owner, name))))
    return None


class _Methods:
    """Shows which method a `methodcaller` asks for."""

    def __init__(self, find: Callable[[str], Any]) -> None:
        self.find = find

    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, "find")(name)
