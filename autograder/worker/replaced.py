"""In a follow-through run, what takes the place of a function or a class that the reference answers for."""

import contextlib
import inspect
from collections.abc import Callable, Collection, Iterable
from typing import Any

from autograder.protocol.messages import REFERENCE, Call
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
            return self._objects().call_back(Call(name, b"", REFERENCE), args, kwargs)

        return by_reference
