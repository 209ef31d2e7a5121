"""Values and calls as short text for feedback."""

import re
import reprlib
from typing import Any

import numpy as np

from autograder.files.text import sendable
from autograder.marking.comparing.labels import has_labels
from autograder.protocol.handles import Handle
from autograder.protocol.messages import Call, Slot, by_slot
from autograder.protocol.operations import spell
from autograder.protocol.tensors import numbers_in

_MAX_CHARACTERS = 1200
_MAX_CALLS = 8


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxtuple, self.maxdict, self.maxset = 3, 12, 12, 8, 12
        self.maxstring = self.maxother = 80

    def repr_float(self, value: float, level: int) -> str:
        return repr(float(f"{value:.7g}") + 0.0)

    def repr_ndarray(self, array: np.ndarray, level: int) -> str:
        if array.dtype.kind not in "biuf" or array.ndim > 4:
            return self.repr1(array.ravel()[:13].tolist(), level)
        array = array + 0.0 if array.dtype.kind == "f" else array  # so that -0.0 shows as 0
        text = np.array2string(np.asarray(array), 90, 6, True, ", ", threshold=40, edgeitems=3, floatmode="maxprec")
        text = re.sub(r"\n\s+", " ", text) if array.ndim > 2 and array.size <= 12 else re.sub(r"\n+", "\n", text)
        return text + (f"  (shape {array.shape})" if array.size > 40 else "")

    def repr_Tensor(self, tensor: Any, level: int) -> str:
        return f"tensor({self.repr_ndarray(numbers_in(tensor), level)})"

    repr_Parameter = repr_Tensor

    def repr_Generator(self, generator: Any, level: int) -> str:
        return f"<{type(generator).__name__}>"  # its address would make two equal results differ

    repr_RandomState = repr_Random = repr_Generator

    def repr_Handle(self, handle: Handle, level: int) -> str:
        return f"<{handle.type_name.strip('<>')}>" if handle.methods == ("__call__",) else repr(handle)

    def repr_DataFrame(self, table: Any, level: int) -> str:
        return str(table.iloc[:6, :12].to_string(max_colwidth=16)) + f"\n(DataFrame of shape {table.shape})"

    def repr_Series(self, column: Any, level: int) -> str:
        labels = f", index={self.repr1(column.index[:13].tolist(), level)}" if has_labels(column.index) else ""
        return f"Series({self.repr1(column.to_numpy(), level)}{labels})"


def show(value: Any) -> str:
    text = _Short().repr(value)
    if type(value) is tuple and "\n" in text and len(value) <= 12:  # so that each part starts a line
        text = "(" + ",\n".join(map(_Short().repr, value)).replace("\n", "\n ") + ")"
    return sendable(text, _MAX_CHARACTERS)


def name_of(slot: Slot, parameters: list[str]) -> str:
    if isinstance(slot, str):
        return slot
    return parameters[slot] if slot < len(parameters) else f"arg{slot}"


def named_arguments(call: Call, parameters: list[str]) -> dict[str, Any]:
    return {name_of(slot, parameters): value for slot, value in by_slot(*call.fresh_arguments()).items()}


def show_calls(calls: list[tuple[Call, list[str]]]) -> str:
    """Each call with the names of its parameters. Long arguments get lines of their own."""
    lines = ["..."] if len(calls) > _MAX_CALLS else []
    spelled: dict[str, str] = {}
    for call, parameters in calls[-_MAX_CALLS:]:
        arguments = []
        if call.mode in ("call", "each"):
            texts = {name: show(value) for name, value in named_arguments(call, parameters).items()}
            # Python allows no bare name after a keyword.
            spelled_out = max((n for n, text in enumerate(texts.values(), 1) if len(text) > 12), default=0)
            for position, (name, text) in enumerate(texts.items()):
                if position < spelled_out or call.mode == "each":
                    label = f"{name} {'in' if call.mode == 'each' else '='} "
                    if spelled.get(name) != label + text:
                        lines.append(label + text.replace("\n", "\n" + " " * len(label)))
                    spelled[name] = label + text
                    arguments.append(name)
                else:
                    arguments.append(f"{name}={text}")
        else:
            operands = call.fresh_arguments()[0]
            arguments = [value.type_name if isinstance(value, Handle) else show(value) for value in operands]
        lines.append(spell(call, call.on.type_name if call.on else "", arguments))
    return "\n".join(lines)
