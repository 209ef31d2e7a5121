"""What student code holds in place of a function or an object that stays in the test's process."""

import functools
from collections.abc import Callable
from typing import Any

from autograder.protocol.handles import Handle, Remote
from autograder.protocol.messages import Call, Mode

Send = Callable[[Call, tuple[Any, ...], dict[str, Any]], Any]


class Borrowed(Remote):
    _handle: Handle
    _send: Send

    def __init__(self, handle: Handle, send: Send) -> None:
        vars(self).update(_handle=handle, _send=send)
        if "__call__" in handle.methods:
            vars(self)["__name__"] = handle.type_name

    def _as_handle(self) -> Handle:
        return self._handle

    def _ask(self, name: str, mode: Mode, /, *args: Any, **kwargs: Any) -> Any:
        return self._send(Call(name, b"", self._handle, mode), args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return functools.partial(self._ask, name, "call") if name in self._handle.methods else self._ask(name, "get")

    def __setattr__(self, name: str, value: Any) -> None:
        self._ask(name, "set", value)

    def __deepcopy__(self, memo: Any = None) -> Any:
        return self._ask("", "copy")

    __copy__ = __sklearn_clone__ = __deepcopy__

    def __repr__(self) -> str:
        return f"<{self._handle.type_name}, from the test>"


def borrow(handle: Handle, send: Send) -> Borrowed:
    return _class_with(tuple(name for name in handle.methods if name.startswith("__")))(handle, send)


@functools.cache
def _class_with(protocols: tuple[str, ...]) -> type[Borrowed]:
    """Only an object that has a length or items may seem to, since libraries go by that."""

    def method(name: str) -> Callable[..., Any]:
        def send(self: Borrowed, /, *args: Any, **kwargs: Any) -> Any:
            answer = self._ask(name, "call", *args, **kwargs)
            return iter(answer) if name == "__iter__" else answer

        return send

    return type("Borrowed", (Borrowed,), {name: method(name) for name in protocols})
