"""What a test holds in place of the student's module and objects."""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from autograder.marking.comparing import Comparison
from autograder.marking.exchange import Manner
from autograder.marking.trial import Trial
from autograder.model.errors import Slip
from autograder.protocol.handles import Handle, Remote, class_like, classes_in
from autograder.protocol.messages import Call, Mode, by_slot
from autograder.protocol.operations import ARITHMETIC


class StandIn(Remote):
    _trial: Trial
    _manner: Manner
    _handle: Handle | None

    def __init__(self, trial: Trial, manner: Manner, handle: Handle | None = None) -> None:
        vars(self).update(_trial=trial, _manner=manner, _handle=handle)

    def using(self, comparison: Comparison | None) -> Any:
        """With None, it compares nothing."""
        if (comparison is not None and not callable(comparison)) or getattr(comparison, "__annotations__", {}).get(
            "return"
        ) is Comparison:
            raise Slip("gives `using` something that is no comparison", "call it, as in `using(any_order())`.")
        if hasattr(comparison, "is_free"):
            raise Slip("compares nothing, since `anything()` stands alone", "put it in `parts`, or use `student`.")
        return type(self)(self._trial, self._manner._replace(comparison=comparison), self._handle)

    def changing(self, *parameters: str, items: bool = False) -> Any:
        """The next call is to change these arguments in place, or with `items`, the very arrays that they hold."""
        return type(self)(self._trial, self._manner._replace(changing=parameters, items=items), self._handle)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._handle and name not in self._handle.methods:
            return self._send(name, "get")
        return _Function(self, name)

    def _send(self, name: str, mode: Mode, /, *args: Any, **kwargs: Any) -> Any:
        trial = self._trial
        trial.stand_for = functools.partial(ObjectStandIn, trial, Manner(self._manner.comparison))
        return trial.call(Call(name, b"", self._handle, mode), by_slot(args, kwargs), self._manner)

    def _send_aside(self, name: str, mode: Mode, *args: Any) -> Any:
        self._trial.stand_for = functools.partial(ObjectStandIn, self._trial, Manner(self._manner.comparison))
        return self._trial.call_aside(Call(name, b"", self._handle, mode), by_slot(args, {}))


class ModuleStandIn(StandIn):
    """The student's top-level names."""

    def variable(self, name: str) -> Any:
        return self._send(name, "get")

    def library(self, module: str) -> Any:
        """A library in the student's process, for making an object that cannot travel, such as a figure."""
        return ModuleStandIn(self._trial, Manner())._send(module, "import")

    def __setattr__(self, name: str, value: Any) -> None:
        raise Slip(f"sets the student's global `{name}`", "pass the value as an argument, or set it on an object.")

    def _as_handle(self) -> Handle:
        raise Slip("passes the fixture itself to the student's code", "pass one of its functions.")

    def __repr__(self) -> str:
        return "student"


class ObjectStandIn(StandIn):
    """One of their objects."""

    _handle: Handle

    def _as_handle(self) -> Handle:
        return self._handle

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` goes by."""
        self._trial.looked = True
        return _class_of(self._handle.type_name, self._handle.lineage)

    def __setattr__(self, name: str, value: Any) -> None:
        self._send(name, "set", value)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._send("__call__", "call", *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self._send("getitem", "operate", self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._send("setitem", "operate", self, key, value)

    def __delitem__(self, key: Any) -> None:
        self._send("delitem", "operate", self, key)

    def __contains__(self, item: Any) -> bool:
        return bool(self._send("contains", "operate", self, item))

    def __iter__(self) -> Iterator[Any]:
        yield from self._send("iter", "operate", self)  # lazily, since pytest tries `iter` on what it prints

    def __next__(self) -> Any:
        return self._send("next", "operate", self)

    def __len__(self) -> int:
        """Aside, since `list` asks for it too, and not equally often in each Python."""
        return int(self._send_aside("len", "operate", self))

    def __neg__(self) -> Any:
        return self._send("neg", "operate", self)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        """Whether both stand for one object. The student's own `__eq__` has no say."""
        self._trial.looked = True
        return type(other) is ObjectStandIn and self._handle.key == other._handle.key

    def __hash__(self) -> int:
        return hash(self._handle.key)

    def __repr__(self) -> str:
        return repr(self._handle)


def _arithmetic(name: str, is_reflected: bool) -> Callable[[ObjectStandIn, Any], Any]:
    return lambda self, other: self._send(name, "operate", *((other, self) if is_reflected else (self, other)))


for _name in ARITHMETIC:
    setattr(ObjectStandIn, f"__{_name}__", _arithmetic(_name, False))
    setattr(ObjectStandIn, f"__r{_name}__", _arithmetic(_name, True))


@functools.lru_cache(256)
def _class_of(name: str, lineage: tuple[str, ...]) -> type:
    # The engine must not take a stand-in for a list or a dict.
    return class_like(name, [kind for kind in classes_in(lineage) if kind.__module__ != "builtins"])


class _Function(Remote):
    """Something that can be called. It is fetched only if the test does anything else with it."""

    _owner: StandIn
    _name: str

    def __init__(self, owner: StandIn, name: str) -> None:
        vars(self).update(_owner=owner, _name=name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        owner, caller = self._owner, sys._getframe(1)
        manner = owner._manner._replace(site=(caller.f_code, caller.f_lasti))
        return type(owner)(owner._trial, manner, owner._handle)._send(self._name, "call", *args, **kwargs)

    def each(self, *columns: Any) -> None:
        """One call for each row of the columns, in a single round trip."""
        self._owner._send(self._name, "each", *columns)

    def _fetched(self) -> Any:
        fetched = self._owner._send_aside(self._name, "get")
        if not self._owner._handle and not callable(fetched):
            raise Slip(f"takes the variable `{self._name}` for a function", f'use `.variable("{self._name}")`.')
        return fetched

    def _as_handle(self) -> Handle:
        fetched = self._fetched()
        if not issubclass(type(fetched), Remote):
            return self._owner._trial.crossing.keep(fetched)  # the test lent it in the first place
        return fetched._as_handle()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._fetched().__class__ if self._owner._handle else _Function

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._fetched(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._fetched(), name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._fetched()[key]

    def __iter__(self) -> Iterator[Any]:
        yield from self._fetched()

    def __len__(self) -> int:
        return len(self._fetched())

    def __bool__(self) -> bool:
        return bool(self._fetched())

    def __eq__(self, other: object) -> bool:
        return bool(self._fetched() == (other._fetched() if type(other) is _Function else other))

    def __repr__(self) -> str:
        return f"<{self._name}>"
