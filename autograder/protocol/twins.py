"""What makes PyTorch work across the two processes. Both sides run the same code.

A parameter, and a module or an optimiser that a test made, has a twin on the other side, and each call brings the two
into step. A tensor with a history crosses as data, and its gradient is sent back to that history.
"""

import functools
from collections.abc import Callable
from typing import Any

from autograder.protocol import wire
from autograder.protocol.handles import WireError
from autograder.protocol.tensors import is_torch, loaded_torch


class Twins:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.by_key: dict[str, Any] = {}
        self._keys: dict[int, str] = {}
        self._agreed: dict[str, bytes] = {}

    def key_of(self, value: Any) -> str:
        return self._keys.get(id(value), "")

    def add(self, value: Any, key: str = "") -> str:
        key = self.key_of(value) or key or f"{self.prefix}{len(self.by_key)}"
        if key not in self.by_key:
            self.by_key[key], self._keys[id(value)], self._agreed[key] = value, key, _state_of(value)
        return key

    def changes(self) -> dict[str, bytes]:
        """Since the two sides last agreed."""
        states = {key: _state_of(value) for key, value in self.by_key.items()}
        changed = {key: state for key, state in states.items() if state != self._agreed[key]}
        self._agreed |= changed
        return changed

    def follow(self, changes: dict[str, bytes]) -> None:
        for key in changes.keys() & self.by_key.keys():  # an answer that was refused has left its twins on one side
            try:
                _set_state(self.by_key[key], wire.decode(changes[key]))
            except Exception as error:
                raise WireError("changes a parameter in a way that cannot be followed") from error
            self._agreed[key] = _state_of(self.by_key[key])


def _state_of(value: Any) -> bytes:
    if is_torch(value):
        return wire.encode(value)
    if is_torch(value, "optim.Optimizer"):
        return wire.encode([_numbers(group) for group in value.param_groups])
    return wire.encode(getattr(value, "training", None))


def _numbers(options: dict[str, Any]) -> dict[str, float]:
    return {name: option for name, option in options.items() if isinstance(option, float)}


def _set_state(value: Any, state: Any) -> None:
    if is_torch(value):
        if (value.shape, value.dtype) == (state.shape, state.dtype):
            value.data.copy_(state.data)
        else:
            value.data = state.data
        value.requires_grad_(state.requires_grad).grad = state.grad
    elif is_torch(value, "optim.Optimizer"):
        for group, options in zip(value.param_groups, state, strict=False):
            group.update(_numbers(options))
    elif is_torch(value, "nn.Module"):
        value.training = bool(state)


class Flow:
    """A tensor that a call computed, with the tensors that it was given."""

    def __init__(self, output: Any, inputs: list[Any]) -> None:
        self._output, self._inputs = output, inputs

    def backward(self, gradient: Any) -> list[Any]:
        """Parameters take their gradients here. Those of the inputs go back to the caller, where they came from."""
        before = [tensor.grad for tensor in self._inputs]
        for tensor in self._inputs:
            tensor.grad = None
        self._output.backward(gradient, retain_graph=True)
        gradients = [tensor.grad for tensor in self._inputs]
        for tensor, earlier in zip(self._inputs, before, strict=True):
            tensor.grad = earlier
        return gradients


def with_history(copy: Any, inputs: list[Any], backward: Callable[[Any], list[Any]]) -> Any:
    """The copy of a `Flow`'s output, as the result of an operation on `inputs`."""
    return _crossing().apply(backward, copy, *inputs)


@functools.cache
def _crossing() -> Any:
    torch = loaded_torch()

    class Crossing(torch.autograd.Function):  # type: ignore[name-defined]
        @staticmethod
        def forward(context: Any, backward: Any, copy: Any, *inputs: Any) -> Any:
            context.send = backward
            return copy.detach().clone()

        @staticmethod
        @torch.autograd.function.once_differentiable
        def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
            return None, None, *context.send(gradient)

    return Crossing
