"""The calls that led to a failure, taken from the recording, so that a student can make them again."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.marking.display import named_arguments
from autograder.marking.recording import Case
from autograder.protocol import wire
from autograder.protocol.codecs import Handle
from autograder.protocol.messages import Call

_MAX_LITERAL = 100
_MAX_CALLS = 12


@dataclass(frozen=True)
class Replay:
    case: Case
    shown: range
    """The positions of the calls that the failure is about. The last is the one that failed."""

    def calls(self) -> list[Call]:
        """All of the test's calls up to the failure, since earlier ones may have left state behind."""
        answers = self.case.answers[: self.shown.stop]
        return [answer.call for answer in answers if answer.run == answers[-1].run]

    def snippet(self) -> str:
        """Python that makes the calls where the student's functions are defined."""
        if len(self.shown) > _MAX_CALLS:
            return ""
        objects: dict[str, str] = {}
        imports: set[str] = set()
        try:
            lines = [line for position in self.shown for line in self._lines(position, objects, imports)]
        except KeyError:  # an object that no line of the snippet names
            return ""
        return "\n".join([*imports, *lines])

    def _lines(self, position: int, objects: dict[str, str], imports: set[str]) -> list[str]:
        answer = self.case.answers[position]
        call, lines = answer.call, list[str]()

        def source(name: str, value: Any) -> str:
            if isinstance(value, Handle):
                return objects[value.key]
            if (text := _literal(value)) and len(text) <= _MAX_LITERAL:
                return text
            imports.add("from autograder import inputs")
            lines[:] = [f"given = inputs({short_id(self.case)!r}, {position + 1})"]
            return f"given[{name!r}]"

        args, kwargs = call.fresh_arguments()
        sources = [source(name, value) for name, value in named_arguments(call, answer.parameters).items()]
        positional = sources[: len(args)]
        named = [f"{name}={text}" for name, text in zip(kwargs, sources[len(args) :], strict=True)]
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
