"""One side's account of the objects that the other side knows of. The worker and the test each extend it."""

import functools
from abc import ABC, abstractmethod
from typing import Any

from autograder.protocol.handles import Handle, Linked, WireError, lineage_of
from autograder.protocol.tensors import is_torch
from autograder.protocol.twins import Flow, Twins, with_history

MAX_KEPT = 200_000
PROTOCOLS = ("__call__", "__len__", "__getitem__", "__iter__", "__contains__", "__next__")

_TWIN, _INPUT = "twin ", "input"


class Keeper(ABC):
    def __init__(self, side: str) -> None:
        self.side, self.twins = side, Twins(f"{_TWIN}{side}")
        self.kept: dict[str, Any] = {}
        self._keys: dict[int, str] = {}

    def key_for(self, value: Any) -> str:
        if id(value) not in self._keys:
            if len(self.kept) >= MAX_KEPT:
                raise WireError(f"takes one test past {MAX_KEPT:,} objects that are not data")
            self._keys[id(value)] = key = f"{self.side}{len(self.kept)}"
            self.kept[key] = value
        return self._keys[id(value)]

    def is_kept(self, value: Any) -> bool:
        return id(value) in self._keys

    def handle_for(self, value: Any) -> Handle:
        kind: Any = type(value)
        if issubclass(kind, type):  # its static and class methods are called alike
            methods = (*(name for name in _methods_of(value) if name not in PROTOCOLS), "__call__")
            return Handle(self.key_for(value), value.__name__, methods, lineage_of(kind))
        held = vars(value) if kind.__dictoffset__ else {}
        own = (name for name, part in held.items() if callable(part) and str(name).isidentifier() and name[0] != "_")
        methods = (*_methods_of(kind), *own)
        return Handle(self.key_for(value), kind.__name__, methods, lineage_of(kind))

    @abstractmethod
    def send_back(self, flow: Handle, gradient: Any) -> list[Any]:
        """Has the other side run that `Flow` backwards."""

    # `inputs` lists a call's tensors that want a gradient. Both sides meet them in the same order.

    def link_input(self, value: Any, inputs: list[Any], twins: bool) -> Linked | None:
        """For a value among a call's arguments."""
        if not is_torch(value):
            return None
        is_repeated_twin = self.twins.key_of(value) and any(value is other for other in inputs)
        if value.requires_grad and not is_repeated_twin:
            inputs.append(value)
        if self.twins.key_of(value) or (twins and _is_parameter(value)):
            return Linked(self.twins.add(value), value)
        return Linked(_INPUT, value) if value.requires_grad else None

    def find_input(self, linked: Linked, inputs: list[Any]) -> Any:
        value = self._twin(linked)
        if is_torch(value) and value.requires_grad and not any(value is other for other in inputs):
            inputs.append(value)
        return value

    def link_output(self, value: Any, inputs: list[Any]) -> Linked | None:
        """For a value in a call's answer."""
        if not is_torch(value):
            return None
        is_passed_through = any(value is given for given in inputs)
        if self.twins.key_of(value) or (_is_parameter(value) and not is_passed_through):
            return Linked(self.twins.add(value), value)
        return Linked(self.key_for(Flow(value, inputs)), value) if value.requires_grad else None

    def find_output(self, linked: Linked, inputs: list[Any]) -> Any:
        if is_torch(linked.copy) and not linked.key.startswith(_TWIN):
            return with_history(linked.copy, inputs, functools.partial(self.send_back, Handle(linked.key, "Tensor")))
        return self._twin(linked)

    def _twin(self, linked: Linked) -> Any:
        if linked.key not in self.twins.by_key and linked.key.startswith(_TWIN) and is_torch(linked.copy):
            self.twins.add(linked.copy, linked.key)
        return self.twins.by_key.get(linked.key, linked.copy)


def _is_parameter(tensor: Any) -> bool:
    return is_torch(tensor, "nn.Parameter") or (tensor.requires_grad and tensor.is_leaf)


@functools.lru_cache(256)
def _methods_of(kind: type) -> tuple[str, ...]:
    public = (name for name in dir(kind) if name[0] != "_" or name in PROTOCOLS)
    return tuple(name for name in public if callable(getattr(kind, name, None)))
