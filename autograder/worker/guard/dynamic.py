"""Stand-ins for `exec`, `eval` and `compile`. The code that they make is guarded and metered like the rest.

All of it counts as the line that made it, so that errors and verdicts name a line of the submission.
"""

import __future__

import ast
import builtins
import copy
import functools
import runpy
import sys
import tempfile
import timeit
import weakref
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from autograder.worker.guard.library_rule import guard_calls
from autograder.worker.guard.tampering import ALARM, touching_line
from autograder.worker.meter.instrument import instrument_made

_GO_BETWEENS = (str(Path(__file__).parents[1]), timeit.__file__, runpy.__file__, "<frozen ")
_ANNOTATIONS = __future__.annotations.compiler_flag
_made: weakref.WeakValueDictionary[int, CodeType] = weakref.WeakValueDictionary()


def install(metered: bool) -> None:
    """Covers the standard library's ways to run a text or a file, which call `compile` themselves."""
    guarded = stand_in(compile, metered)
    vars(timeit)["compile"] = vars(runpy)["compile"] = guarded
    plain: Any = SourceFileLoader.source_to_code
    scratch = Path(tempfile.gettempdir()).resolve()

    def source_to_code(loader: Any, data: Any, path: Any, *rest: Any, **named: Any) -> Any:
        if Path(path).resolve().is_relative_to(scratch):
            return guarded(data, path, "exec")
        return plain(loader, data, path, *rest, **named)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]


def makes_code(callee: Any) -> bool:
    return callee is exec or callee is eval or callee is compile


def stand_in(callee: Any, metered: bool) -> Any:
    return functools.partial(_compile, metered) if callee is compile else functools.partial(_run, callee, metered)


def _compile(metered: bool, /, source: Any, filename: Any, mode: str, flags: int = 0, *rest: Any, **named: Any) -> Any:
    tree = compile(source, filename, mode, flags | ast.PyCF_ONLY_AST, *rest, **named)
    if flags & ast.PyCF_ONLY_AST:
        return tree
    frame = _caller()
    code = _guarded(copy.deepcopy(tree), mode, frame.f_code.co_filename, frame.f_lineno, metered)
    _made[id(code)] = code
    return code


def _run(run: Any, metered: bool, source: Any, /, globals: Any = None, locals: Any = None, **named: Any) -> Any:
    frame = _caller()
    file, line = frame.f_code.co_filename, frame.f_lineno
    if globals is None:
        globals = frame.f_globals
        locals = frame.f_locals if locals is None else locals
    if isinstance(source, bytearray | memoryview):
        source = bytes(source)
    if isinstance(source, str | bytes):
        source = _from_text(source, run.__name__, file, line, metered)
    elif isinstance(source, CodeType) and id(source) not in _made:
        vars(builtins)[ALARM](file, line)  # bytecode from elsewhere, which cannot be guarded
    if isinstance(globals, dict) and globals.get("__builtins__", builtins) not in (builtins, vars(builtins)):
        # As in `eval(text, {"__builtins__": {}})`, which would hide the hooks too.
        globals.update({name: hook for name, hook in vars(builtins).items() if not name.isidentifier()})
    return run(source, globals, locals, **named)


@functools.lru_cache(maxsize=8)  # few, because what is kept counts as the student's memory
def _from_text(text: Any, mode: str, file: str, line: int, metered: bool) -> CodeType:
    if mode == "eval":
        text = text.lstrip(" \t" if isinstance(text, str) else b" \t")
        if not metered and isinstance(text, str) and "(" not in text and "autograder" not in text:
            return compile(text, "<string>", "eval")  # nothing to guard, and this is many times quicker
    return _guarded(ast.parse(text, "<string>", mode), mode, file, line, metered)


def _guarded(tree: Any, mode: str, file: str, line: int, metered: bool) -> CodeType:
    if touching_line(tree):
        vars(builtins)[ALARM](file, line)
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    guard_calls(tree)
    code: CodeType = compile(instrument_made(tree, file) if metered else tree, file, mode, _ANNOTATIONS)
    return code


def _caller() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_GO_BETWEENS):
        frame = frame.f_back
    return frame
