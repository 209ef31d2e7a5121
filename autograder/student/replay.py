"""The calls that led to a failure, taken from the recording, so that a student can make them again."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.results import CaseResult
from autograder.sandbox import wire
from autograder.sandbox.calls import Call
from autograder.sandbox.wire import Handle
from autograder.testing.display import show_calls
from autograder.testing.recording import Answer, Case

_MAX_LITERAL = 100
_MAX_CALLS = 12


@dataclass(frozen=True)
class Replay:
    case: Case
    shown: range
    """The positions of the calls that the failure is about. The last is the one that failed."""

    @classmethod
    def of(cls, case: Case, failed: CaseResult) -> "Replay | None":
        """Nothing if the failure is not about recorded calls, as when a test feeds one answer into the next call."""
        if not (failed.failure and failed.failure.call) or failed.failure.kind == "cost":
            return None
        calls = [(_call(answer), answer.parameters) for answer in case.answers]
        for end in range(1, len(calls) + 1):
            for start in (end - 1, 0):
                if show_calls(calls[start:end]) == failed.failure.call:
                    return cls(case, range(start, end))
        return None

    def calls(self) -> list[Call]:
        """All of the test's calls up to the failure, since earlier ones may have left state behind."""
        return [_call(answer) for answer in self.case.answers[: self.shown.stop]]

    def snippet(self) -> str:
        """Python that makes the calls where the student's functions are defined."""
        if len(self.shown) > _MAX_CALLS:
            return ""
        objects: dict[str, str] = {}
        try:
            lines = [line for position in self.shown for line in self._lines(position, objects)]
        except KeyError:  # an object that no line of the snippet names
            return ""
        return "\n".join(["from autograder import inputs"] * any("= inputs(" in line for line in lines) + lines)

    def _lines(self, position: int, objects: dict[str, str]) -> list[str]:
        answer = self.case.answers[position]
        call, lines = _call(answer), list[str]()

        def source(name: str, value: Any) -> str:
            if isinstance(value, Handle):
                return objects[value.key]
            if (text := _literal(value)) and len(text) <= _MAX_LITERAL:
                return text
            lines[:] = [f"given = inputs({short_id(self.case)!r}, {position + 1})"]
            return f"given[{name!r}]"

        sources = [source(name, value) for name, value in arguments(answer).items()]
        positional = sources[: len(call.args)]
        named = [f"{name}={text}" for name, text in zip(call.kwargs, sources[len(call.args) :], strict=True)]
        target = f"{objects[call.on.key]}.{call.name}" if call.on else call.name
        if call.mode == "each":
            return [*lines, f"for row in zip({', '.join(positional)}):", f"    {target}({', '.join(['*row', *named])})"]
        line = target if call.mode == "get" else f"{target}({', '.join(positional + named)})"
        made = wire.decode(answer.value)
        if isinstance(made, Handle) and made.key not in objects:
            objects[made.key] = f"model{len(objects) + 1}" if objects else "model"
            line = f"{objects[made.key]} = {line}"
        return [*lines, line]


def short_id(case: Case) -> str:
    return case.id.partition("::")[2]


def arguments(answer: Answer) -> dict[str, Any]:
    """A recorded call's inputs, by the names of their parameters."""
    call = _call(answer)
    names = [*answer.parameters, *(f"arg{n}" for n in range(len(answer.parameters), len(call.args)))]
    return dict(zip(names, call.args, strict=False)) | call.kwargs


def _call(answer: Answer) -> Call:
    return Call(*wire.decode(answer.call))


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
