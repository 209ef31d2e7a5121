"""Follows a failing call through the student's own lines."""

import reprlib
import sys
import traceback
from collections.abc import Collection
from types import FrameType, TracebackType
from typing import Any

import numpy as np

from autograder.files.text import sendable
from autograder.protocol.messages import Traced, Tracing
from autograder.protocol.tensors import is_torch, numbers_in

MAX_LINES = 50_000
_MAX_VARIABLES = 12


class _Enough(BaseException):
    pass


class Tracer:
    def __init__(self, tracing: Tracing, files: Collection[str]) -> None:
        self.traced: Traced | None = None
        self._tracing, self._files = tracing, files
        self._heads = {(loop.file, loop.line): position for position, loop in enumerate(tracing.loops)}
        self._turns: dict[int, int] = {}
        self._begun: dict[FrameType, int] = {}
        """The loop whose head each frame is at."""
        self._outermost: FrameType | None = None
        self._arguments: dict[str, Any] = {}
        self._lines = 0

    def __enter__(self) -> None:
        sys.settrace(self._enter)

    def __exit__(self, kind: Any, error: BaseException | None, trace: TracebackType | None) -> None:
        sys.settrace(None)
        frames = [(frame, line) for frame, line in traceback.walk_tb(trace) if self._is_own(frame)]
        if frames:
            self._note("running" if isinstance(error, _Enough) else "raised", *frames[-1])

    def _is_own(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename in self._files and not frame.f_code.co_name.startswith("<")

    def _enter(self, frame: FrameType, event: str, value: Any) -> Any:
        if not self._is_own(frame):
            return None
        if self._outermost is None:
            self._outermost, self._arguments = frame, dict(frame.f_locals)
        return self._step

    def _step(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "line":
            self._count(frame)
        elif event == "return":
            self._begun.pop(frame, None)
            if frame is self._outermost:
                self._note("returned", frame, frame.f_lineno)
        return self._step

    def _count(self, frame: FrameType) -> None:
        line = frame.f_lineno
        if (position := self._begun.get(frame)) is not None:
            loop = self._tracing.loops[position]
            if not loop.line <= line < loop.body:
                self._turns[position] += loop.body <= line <= loop.end
                del self._begun[frame]
        if (position := self._heads.get((frame.f_code.co_filename, line))) is not None:
            self._begun[frame] = position
            self._turns.setdefault(position, 0)
        self._lines += 1
        if self._lines > MAX_LINES:
            if self._tracing.stops:
                raise _Enough
            sys.settrace(None)  # and counts that are cut short are not reported
            self._turns.clear()

    def _note(self, ending: Any, frame: FrameType, line: int) -> None:
        """The arguments are shown with the call already."""
        given = self._arguments if frame is self._outermost else {}
        variables = {name: value for name, value in frame.f_locals.items() if given.get(name, self) is not value}
        if hasattr(owner := frame.f_locals.get("self"), "__dict__"):
            variables |= {f"self.{name}": value for name, value in vars(owner).items() if not _is_torchs(owner, name)}
        shown = [(name, text) for name, value in variables.items() if name[0] != "_" and (text := _brief(value))]
        shown = [(sendable(name, 60), sendable(text, 200)) for name, text in shown[-_MAX_VARIABLES:]]
        self.traced = Traced(ending, frame.f_code.co_filename, line, dict(list(self._turns.items())[:6]), shown)


class _Brief(reprlib.Repr):
    """It runs none of the student's code."""

    def repr_instance(self, value: Any, level: int) -> str:
        if isinstance(value, np.generic):
            return self.repr1(value.item(), level)
        if isinstance(value, float):
            return f"{value:.6g}"
        if is_torch(value):
            return self.repr_ndarray(numbers_in(value), level)
        if type(value).__module__.startswith("pandas") and hasattr(value, "shape"):
            values = f"{self.repr1(value.to_numpy()[: self.maxlist + 1].tolist(), level)}  " if value.ndim == 1 else ""
            return f"{values}({type(value).__name__}, shape {value.shape})"
        return repr(value) if value is None or type(value) is bool else f"<{type(value).__name__}>"

    def repr_ndarray(self, array: np.ndarray, level: int) -> str:
        corner = array[(slice(self.maxlist + 1),) * array.ndim].tolist() if array.ndim else array.item()
        if level < self.maxlevel:
            return self.repr1(corner, level)
        values = self.repr1(corner, level) if array.ndim < 2 or array.size <= 12 else "[...]"
        return f"{values}  ({array.dtype}, shape {array.shape})"


def _is_torchs(owner: Any, attribute: str) -> bool:
    return attribute[0] == "_" and is_torch(owner, "nn.Module")


def _brief(value: Any) -> str:
    return "" if callable(value) or type(value) is type(sys) else _Brief().repr(value)
