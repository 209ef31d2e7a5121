"""In a follow-through run, what takes the place of a function or a class that the reference answers for."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from types import FunctionType, MethodType
from typing import Any

from autograder.protocol.messages import REFERENCE, Call
from autograder.worker.borrowed import Borrowed
from autograder.worker.objects import Objects


class Replaced:
    def __init__(self, names: Collection[str], objects: Callable[[], Objects]) -> None:
        self._names, self._objects = names, objects

    def put_in(self, namespace: dict[str, Any], bound: Iterable[str]) -> None:
        """After each statement, so that later aliases and default arguments hold the stand-in too."""
        for name in bound:
            if name in self._names:
                namespace[name] = self._stand_in(name, namespace.get(name))

    def _stand_in(self, name: str, own: Any) -> Callable[..., Any]:
        def by_reference(*args: Any, **kwargs: Any) -> Any:
            if not self._objects().is_calling:  # top-level code
                return own(*args, **kwargs)
            if kwargs:
                with contextlib.suppress(TypeError, ValueError):  # their parameters may have other names
                    bound = inspect.signature(own).bind(*args, **kwargs)
                    args, kwargs = bound.args, bound.kwargs
            answer = self._objects().call_back(Call(name, b"", REFERENCE), args, kwargs)
            if isinstance(own, type) and isinstance(answer, Borrowed):
                _add_own_methods(answer, own)
            return answer

        # Like a class, and unlike a function, a partial is not bound when another class holds it.
        return functools.partial(by_reference) if isinstance(own, type) else by_reference


def _add_own_methods(made: Borrowed, own: type) -> None:
    """Such as a `fit_transform` that the student has built on the methods that were asked for."""
    for name, method in vars(own).items():
        if isinstance(method, FunctionType) and not name.startswith("__") and name not in made._as_handle().methods:
            vars(made)[name] = MethodType(method, made)
