"""What student code may do with the functions and objects that a test lends it. They live in the grader's process."""

import copy
import sys
import weakref
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from autograder.protocol.codecs import codec_of
from autograder.protocol.handles import Blueprint, WireError
from autograder.protocol.keeper import PROTOCOLS
from autograder.protocol.messages import Call
from autograder.protocol.tensors import is_torch
from autograder.protocol.twins import Flow

# Any other method of a library's object might read or write a file, or run code, for whoever calls it.
_MODEL_METHODS = """fit partial_fit fit_predict fit_transform predict predict_proba predict_log_proba decision_function
    transform inverse_transform score score_samples get_params set_params split get_n_splits
    pdf logpdf pmf logpmf cdf ppf rvs""".split()
_SENT_BY_NAME = ("builtins", "math", "numpy", "numpy.linalg", "torch", "torch.nn", "torch.nn.functional", "torch.optim")
_TEST_MODULES = ("test_public", "test_hidden", "helpers")
# Of a reference's `nn.Module`, whose other methods take files and hooks.
_MODULE_METHODS = ("__call__", "forward", "parameters", "named_parameters", "train", "eval", "zero_grad", "to", "cpu")

REFERENCE_CLASSES = weakref.WeakSet[type]()
"""A follow-through run lends their instances as it would a test's."""


def by_name(value: Any) -> Blueprint | None:
    """A library's function or class that the worker has too."""
    name = getattr(value, "__name__", "") if callable(value) else ""
    for module in _SENT_BY_NAME if isinstance(name, str) else ():
        if module in sys.modules and vars(sys.modules[module]).get(name) is value:
            return Blueprint(f"{module}:{name}", f"{module}.{name}".removeprefix("builtins."))
    return None


def lent_methods(value: Any, methods: tuple[str, ...]) -> tuple[str, ...]:
    """Those of its public methods that student code may call. An object that is of no use without others is refused."""
    if is_torch(value, "nn.Module"):
        if type(value) in REFERENCE_CLASSES:
            return _MODULE_METHODS
        raise WireError(f"holds a {type(value).__name__}, a module that is not made of torch's own layers alone")
    if _is_authors(value):
        return methods
    allowed = (
        ("__call__",) if isinstance(value, type) else tuple(m for m in methods if m in (*_MODEL_METHODS, "__call__"))
    )
    if not allowed or isinstance(value, ModuleType):
        raise WireError(f"holds a {type(value).__name__}, which is neither data, a function nor a model")
    return allowed


def use(lent: Any, call: Call, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Does what the student's code asks, if it may."""
    name, is_authors = call.name, _is_authors(lent)
    if call.mode == "copy":
        return copy.deepcopy(lent)
    if isinstance(lent, Flow):
        return lent.backward(*args)
    if type(lent) in REFERENCE_CLASSES and is_torch(lent, "nn.Module") and name in (*_MODULE_METHODS, "training"):
        return getattr(lent, name)(*args, **kwargs) if call.mode == "call" else lent.training
    is_public = not name.startswith("_")
    if call.mode == "call" and is_authors and (is_public or name in PROTOCOLS):
        return getattr(lent, name)(*args, **kwargs)
    if call.mode == "call" and not any(key.endswith("memory") for key in kwargs):  # a folder of pickles
        if name == "__call__":
            return lent(*args, **kwargs)
        if name in _MODEL_METHODS and not isinstance(lent, type):
            return getattr(lent, name)(*args, **kwargs)
    if call.mode == "set" and is_authors and is_public:
        return setattr(lent, name, *args)
    if call.mode == "get" and is_public and (is_authors or (hasattr(type(lent), "fit") and not callable(lent))):
        value = getattr(lent, name)
        if is_authors or value is None or (codec_of(value) and not isinstance(value, Iterator)):
            return value
    raise AttributeError(f"The test's {type(lent).__name__} does not offer `{name[:80]}`.")


def _is_authors(value: Any) -> bool:
    """Whether it is an instance of a class from a test file, which builds on no library's class."""
    return (
        not isinstance(value, type) and type(value) is not object and all(map(_is_own_class, type(value).__mro__[:-1]))
    )


def _is_own_class(kind: type) -> bool:
    if kind.__module__ in ("abc", "typing") or kind.__name__ == "SimpleNamespace":
        return True
    return kind.__module__ in _TEST_MODULES or kind in REFERENCE_CLASSES
