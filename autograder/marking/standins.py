"""What a test holds in place of the student's module and objects."""

from functools import partial
from typing import Any

from autograder.marking.comparing import Comparison
from autograder.marking.comparing.containers import handles_in
from autograder.marking.trial import Trial
from autograder.marking.vacuity import HAND_IT_OVER
from autograder.model.errors import UserError
from autograder.protocol.codecs import Handle
from autograder.protocol.messages import Call, Mode
from autograder.protocol.wire import pack_arguments


class StandIn:
    """The student's module, or with a handle, one of their objects."""

    _trial: Trial
    _comparison: Comparison | None
    _handle: Handle | None

    def __init__(self, trial: Trial, comparison: Comparison | None, handle: Handle | None = None) -> None:
        vars(self).update(_trial=trial, _comparison=comparison, _handle=handle)

    def using(self, comparison: Comparison) -> "StandIn":
        return StandIn(self._trial, comparison, self._handle)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._handle and name not in self._handle.methods:
            return self._send(name, "get", (), {})
        return _Function(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise UserError(
            f"{self._trial.case.id} sets `{name}`, which would not reach the student's object", HAND_IT_OVER
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _Function(self, "__call__")(*args, **kwargs)

    def __eq__(self, other: object) -> bool:
        """Whether both stand for one object. The student's own `__eq__` has no say."""
        self._trial.compared_objects = True
        return isinstance(other, StandIn) and getattr(self._handle, "key", "") == getattr(other._handle, "key", "")

    def __repr__(self) -> str:
        return repr(self._handle) if self._handle else "student"

    def _send(self, name: str, mode: Mode, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        arguments = partial(pack_arguments, args, kwargs, self._handle_of)
        return self._wrap(self._trial.call(Call(name, b"", self._handle, mode), arguments, self._comparison))

    def _handle_of(self, argument: Any) -> Handle:
        if isinstance(argument, StandIn) and argument._handle:
            return argument._handle
        raise UserError(
            f"{self._trial.case.id} passes a {type(argument).__name__} to the student's code, and only data and their "
            "own objects can be passed; give numbers, text, arrays or tables."
        )

    def _wrap(self, value: Any) -> Any:
        if isinstance(value, Handle):
            return StandIn(self._trial, self._comparison, value)
        if isinstance(value, dict) and handles_in(value):
            return {key: self._wrap(part) for key, part in value.items()}
        if isinstance(value, list | tuple) and handles_in(value):
            return type(value)(map(self._wrap, value))
        return value


class _Function:
    def __init__(self, owner: StandIn, name: str) -> None:
        self._owner, self._name = owner, name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._owner._send(self._name, "call", args, kwargs)

    def each(self, *columns: Any) -> None:
        """One call for each row of the columns, in a single round trip."""
        self._owner._send(self._name, "each", columns, {})
