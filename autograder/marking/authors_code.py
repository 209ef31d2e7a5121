"""The author's solution. It is trusted, so it runs in the grader's process, in a folder like a student's."""

import __future__

import ast
import contextlib
import importlib
import io
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.files.course import SOLUTION
from autograder.marking.containment import contained
from autograder.marking.recording import Supplies
from autograder.marking.slips import where
from autograder.marking.workroom import Workroom
from autograder.model.errors import UserError
from autograder.source.calls import CallGraph
from autograder.source.program import shows_figures
from autograder.worker import randomness
from autograder.worker.libraries import close_figures

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Solution:
    def __init__(self, sources: dict[str, str], supplies: Supplies, home: Path) -> None:
        """`home` is where the `sources` were read."""
        self.sources, self.supplies = sources, supplies
        self.room = Workroom(supplies.beside() | {name: source.encode() for name, source in sources.items()})
        self.folder = self.room.folder
        self.module = self.room.modules["solution"] = ModuleType("solution")
        for name in (name for name in sources if name != SOLUTION):
            with self._loading(home / name):
                names = vars(importlib.import_module(name.removesuffix(".py")))
            vars(self.module).update({key: value for key, value in names.items() if not key.startswith("__")})
        with self._loading(home / SOLUTION):
            for statement in ast.parse(sources[SOLUTION], self.folder / SOLUTION).body:
                code = ast.Module([statement], [])
                exec(compile(code, self.folder / SOLUTION, "exec", _LAZY_ANNOTATIONS), vars(self.module))
                if shows_figures(statement):
                    close_figures()

    @cached_property
    def graph(self) -> CallGraph:
        return CallGraph(self.sources, self.sources, ())

    def run(self, deed: Callable[[], Any]) -> Any:
        """For a use of its code on arguments that are not the author's."""
        try:
            with self._quietly(), contained(self.folder):
                return deed()
        except AssertionError as error:  # its own, and no verdict of a test's
            raise ValueError(str(error)) from None

    @contextlib.contextmanager
    def _quietly(self) -> Iterator[None]:
        with self.room.entered(), contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield

    @contextlib.contextmanager
    def _loading(self, path: Path) -> Iterator[None]:
        try:
            with self._quietly(), randomness.borrowed():
                randomness.seed(0)
                yield
        except Exception as error:
            at = where(error, self.folder, path.parent)
            raise UserError(f"{path} does not run{at}: {type(error).__name__}: {error}", "correct it.") from error
        finally:
            close_figures()
