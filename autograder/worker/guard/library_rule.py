"""Which libraries a question may call. Calls are judged by what is called, so an alias changes nothing."""

import ast
import functools
from collections.abc import Iterable
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from autograder.source.nodes import walk

HOOK = "<autograder {}>"
"""How rewritten code names what it calls. It is no identifier, so a student's code cannot name or shadow it."""
PERMIT = HOOK.format("permit")

# Listing what is ruled out leaves plots, progress bars and the like free.
_RULED_OUT = frozenset(
    "sklearn scipy statsmodels torch tensorflow keras jax xgboost lightgbm catboost cvxpy cvxopt faiss "
    "nltk gensim mlxtend skimage sortedcontainers".split()
)
_ALWAYS_ALLOWED = ("scipy.linalg", "scipy.special", "scipy.sparse", "scipy.spatial.distance")
_DISTRIBUTION_MODULES = ("_distn", "_multivariate", "_distribution", "_covariance", "_levy_stable")
_TAKE_A_KEY = frozenset("sorted sort min max nsmallest nlargest".split())


class Forbidden(BaseException):
    """Not an Exception, so that a student's fallback does not swallow it by accident."""


def guard_calls(tree: ast.AST) -> None:
    """Rewrites `f(x)` as `permit(f)(x)`, which adds no frame to the student's recursion."""

    def guarded(node: ast.expr) -> ast.expr:
        permit = ast.copy_location(ast.Name(PERMIT, ast.Load()), node)
        return ast.copy_location(ast.Call(permit, [node], []), node)

    for call in [node for node in walk(tree) if isinstance(node, ast.Call)]:
        name = getattr(call.func, "id", getattr(call.func, "attr", ""))
        for keyword in call.keywords:
            if keyword.arg == "key" and name in _TAKE_A_KEY:
                keyword.value = guarded(keyword.value)
        call.func = guarded(call.func)


class LibraryRule:
    def __init__(self, allowed: Iterable[str]) -> None:
        self.allowed = tuple(f"{name}." for name in (*_ALWAYS_ALLOWED, *allowed))
        self.enforced = False
        self.breach: Forbidden | None = None

    def permit(self, callee: Any) -> Any:
        if self.enforced and (name := self._forbidden_name(callee)):
            self.breach = Forbidden(name)
            raise self.breach
        return callee

    def _forbidden_name(self, callee: Any) -> str:
        kind = type(callee)
        if kind is FunctionType or (kind is BuiltinFunctionType and callee.__module__):  # most calls, so it is first
            return self._judge(callee.__module__, callee.__qualname__) if _is_ruled_out(callee.__module__) else ""
        if kind is functools.partial or kind is np.vectorize:
            return self._forbidden_name(callee.func if kind is functools.partial else callee.pyfunc)
        if isinstance(callee, type) or kind.__name__ == "cython_function_or_method":
            owner = callee
        elif hasattr(kind, "__self__") and callee.__self__ is not None:
            # A method belongs to its object's class, unless the student's class only inherits it.
            owner = callee.__self__ if isinstance(callee.__self__, type) else type(callee.__self__)
            if not _is_ruled_out(owner.__module__):
                owner = callee
        else:
            owner = kind
        module = getattr(owner, "__module__", None)
        return self._judge(module, owner.__qualname__) if _is_ruled_out(module) else ""

    def _judge(self, module: Any, qualified: str) -> str:
        if module.startswith("scipy.stats.") and any(part in module for part in _DISTRIBUTION_MODULES):
            return ""
        if module.startswith(("sklearn.base", "sklearn.exceptions")):
            return ""
        name = ".".join([*(part for part in module.split(".") if not part.startswith("_")), qualified])
        return "" if f"{name}.".startswith(self.allowed) else name


def _is_ruled_out(module: object) -> bool:
    return isinstance(module, str) and module.partition(".")[0] in _RULED_OUT
