"""The calls that led to a failure, taken from the recording, so that a student can make them again."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.marking.display import name_of
from autograder.marking.recording import Case
from autograder.protocol import wire
from autograder.protocol.handles import Handle
from autograder.protocol.messages import Slot, by_slot
from autograder.protocol.operations import spell

_MAX_LITERAL = 100
_MAX_CALLS = 12


@dataclass(frozen=True)
class Replay:
    case: Case
    shown: range
    """The positions of the calls that the failure is about. The last is the one that failed."""

    def snippet(self) -> str:
        """Python that makes the calls where the student's functions are defined."""
        answers = self.case.answers
        if len(self.shown) <= _MAX_CALLS and not answers[self.shown[-1]].follows_changes:
            objects: dict[str, str] = {}
            with contextlib.suppress(KeyError):  # an object that no line of the snippet names
                return _with_imports([line for position in self.shown for line in self._lines(position, objects)])
        # `inputs` can run the test itself up to the last call, and hand over all that it has made by then.
        return _with_imports(self._lines(self.shown[-1], None))

    def _lines(self, position: int, objects: dict[str, str] | None) -> list[str]:
        """`objects` names those that earlier lines made. Without it, they come from `inputs`."""
        answer = self.case.answers[position]
        call = answer.call

        def source(slot: Slot, value: Any) -> str:
            if isinstance(value, Handle) and objects is not None:
                return objects[value.key]  # of a withheld argument, there is none
            text = "" if slot in answer.changed else _literal(value)
            return text if 0 < len(text) <= _MAX_LITERAL else f"given[{name_of(slot, answer.parameters)!r}]"

        sources = {slot: source(slot, value) for slot, value in by_slot(*call.fresh_arguments()).items()}
        arguments = [text if isinstance(slot, int) else f"{slot}={text}" for slot, text in sources.items()]
        owner = "" if not call.on else "given['self']" if objects is None else objects[call.on.key]
        if call.mode == "each":
            lines = [f"for row in zip({', '.join(arguments)}):", f"    {spell(call, owner, ['*row'])}"]
        else:
            lines = [spell(call, owner, arguments)]
        if call.mode == "import" and objects is not None:
            raise KeyError(call.name)
        made = wire.decode(answer.value)
        if isinstance(made, Handle) and objects is not None and made.key not in objects:
            if call.is_global and call.mode == "get":
                objects[made.key] = call.name
                return lines if position == self.shown[-1] else []
            objects[made.key] = f"obj{len(objects) + 1}" if objects else "obj"  # `model` may be a graded variable
            lines = [f"{objects[made.key]} = {lines[0]}"]
        lines += [", ".join(sources[slot] for slot in answer.changed)] if answer.changed else []
        needs_inputs = any("given[" in line for line in lines)
        return [f"given = inputs({short_id(self.case)!r}, {position + 1})"] * needs_inputs + lines


def _with_imports(lines: list[str]) -> str:
    needs_inputs = any(line.startswith("given = ") for line in lines)
    return "\n".join(["from autograder import inputs"] * needs_inputs + lines)


def short_id(case: Case) -> str:
    return case.id.partition("::")[2]


def _literal(value: Any) -> str:
    """Source that gives exactly this value, or nothing."""
    if type(value) is np.ndarray and 0 < value.size <= _MAX_LITERAL and value.ndim and _is_plain(value.tolist()):
        exact = np.array(value.tolist()).dtype == value.dtype
        return f"np.array({value.tolist()!r})" if exact else ""
    return repr(value) if _is_plain(value) else ""


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | set | dict):
        return len(value) <= _MAX_LITERAL and all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int | str | None)
