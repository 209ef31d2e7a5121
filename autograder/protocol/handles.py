"""What travels in place of an object, or along with its copy."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

# Names come from a worker, so they are looked up only here, and only in modules that are loaded already.
_LIBRARIES = ("builtins", "matplotlib", "numpy", "pandas", "scipy", "seaborn", "sklearn", "statsmodels", "torch")


class WireError(ValueError):
    """A value that cannot be sent, or bytes that are not a value. The message completes "the answer ..."."""


@dataclass(frozen=True)
class Handle:
    """An object that stays where it was made."""

    key: str
    type_name: str
    methods: tuple[str, ...] = ()
    lineage: tuple[str, ...] = ()
    """The libraries' classes that it is an instance of."""

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


class Remote:
    """What one side holds in place of the other's object. It is never data, whatever methods it passes on."""

    def _as_handle(self) -> Handle:
        raise NotImplementedError


class Linked(NamedTuple):
    """A copy whose original is kept under `key`. A reader that keeps no track of keys gets just the copy."""

    key: str
    copy: Any


@dataclass(frozen=True)
class Blueprint:
    """A library's function, or with a state, one of its objects. Only a worker builds anything from it."""

    path: str
    text: str
    state: Any = None

    def __repr__(self) -> str:
        return self.text


def lineage_of(kind: type) -> tuple[str, ...]:
    bases = (base for base in kind.__mro__ if str(base.__module__).partition(".")[0] in _LIBRARIES)
    return tuple(f"{base.__module__}.{base.__name__}" for base in bases if base is not object)


def classes_in(lineage: Iterable[str]) -> list[type]:
    found = []
    for path in lineage:
        module, _, name = path.rpartition(".")
        if module.partition(".")[0] in _LIBRARIES and module in sys.modules:
            found.append(vars(sys.modules[module]).get(name))
    return [kind for kind in found if isinstance(kind, type)]


def class_like(name: str, bases: list[type], **members: Any) -> type:
    """A class that answers `isinstance` as the other side's does."""
    name = name if name.isidentifier() else "Unnamed"
    for fewer in (bases, bases[:1]):
        try:
            return type(name, tuple(fewer), members)
        except Exception:  # bases that do not go together
            continue
    return type(name, (), members)


def error_like(name: str, lineage: Iterable[str], message: str) -> Exception:
    """An exception that is caught as the other side's would be."""
    kinds = classes_in(lineage)
    bases = [kind for kind in kinds if issubclass(kind, Exception) and not issubclass(kind, BaseExceptionGroup)]
    kind = class_like(name, bases, __init__=lambda *_: None, __str__=lambda _: message)
    error = kind() if issubclass(kind, Exception) else Exception()
    error.args = (message,)
    return error
