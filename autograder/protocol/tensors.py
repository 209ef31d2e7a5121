"""PyTorch's values as parts. Nothing here imports it: where it is not loaded, a tensor arrives as an array."""

import sys
from collections import OrderedDict, defaultdict
from functools import partial
from typing import Any

from autograder.protocol.handles import Blueprint, WireError

_DICTS: dict[str, Any] = {"OrderedDict": OrderedDict, "defaultdict": partial(defaultdict, dict)}


def loaded_torch() -> Any:
    return sys.modules.get("torch")


def is_torch(value: Any, path: str = "Tensor") -> bool:
    """Whether it is of this class of torch's. By its real type, since a stand-in claims its object's."""
    kind: Any = sys.modules.get("torch")
    if not kind:
        return False
    for name in path.split("."):
        kind = getattr(kind, name, ())
    return issubclass(type(value), kind)


def numbers_in(tensor: Any) -> Any:
    tensor = tensor.detach().cpu().to_dense().resolve_conj().resolve_neg()
    return (tensor.float() if tensor.dtype == loaded_torch().bfloat16 else tensor).numpy()


def split_tensor(tensor: Any) -> list[Any]:
    gradient = tensor.grad.detach() if tensor.is_leaf and tensor.grad is not None else None
    return [numbers_in(tensor), tensor.dtype, tensor.requires_grad, is_torch(tensor, "nn.Parameter"), gradient]


def join_tensor(numbers: Any, dtype: Any, requires_grad: bool, is_parameter: bool, gradient: Any) -> Any:
    if not (torch := loaded_torch()):
        return numbers
    if not isinstance(dtype, torch.dtype):
        raise WireError("is not readable")
    tensor = torch.from_numpy(numbers).to(dtype)
    tensor = torch.nn.Parameter(tensor, requires_grad) if is_parameter else tensor.requires_grad_(requires_grad)
    tensor.grad = gradient
    return tensor


def join_dtype(name: str) -> Any:
    found = vars(loaded_torch()).get(name.removeprefix("torch.")) if loaded_torch() else None
    return found if is_torch(found, "dtype") else name


def is_buildable(value: Any) -> bool:
    """Whether it is one of torch's own layers, optimisers, data sets or loaders."""
    module = str(type(value).__module__)
    is_layer = module.startswith("torch.nn.") and is_torch(value, "nn.Module")
    return is_layer or module.startswith("torch.utils.data.") or is_torch(value, "optim.Optimizer")


def blueprint_of(value: Any) -> Blueprint:
    kind, state = type(value), dict(value.__getstate__() or {})
    dicts = {name: type(part).__name__ for name, part in state.items() if type(part).__name__ in _DICTS}
    return Blueprint(f"{kind.__module__}:{kind.__qualname__}", describe(value), [state, dicts])


def describe(value: Any) -> str:
    return " ".join(repr(value).split()) if is_torch(value, "nn.Module") else f"<{type(value).__name__} object>"


def build(kind: Any, state: dict[str, Any], dicts: dict[str, str]) -> Any:
    made = kind.__new__(kind)
    state |= {name: _DICTS[dict_kind](state[name]) for name, dict_kind in dicts.items()}
    getattr(made, "__setstate__", vars(made).update)(state)
    return made
