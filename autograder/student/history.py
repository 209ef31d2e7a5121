"""The code that a notebook's kernel has run, as a submission that defines what the kernel now holds."""

import ast
import contextlib
import functools
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from autograder.marking.recording import Recording
from autograder.model.submission import Submission
from autograder.source import syntax
from autograder.source.facts import facts_of
from autograder.source.imports import imported_words
from autograder.source.program import is_blank
from autograder.student.drafts import companions

_ONLY_CHECKS = re.compile(r"""\s*check\([\w\s"',]*\)\s*""")
_Definition = ast.FunctionDef | ast.ClassDef


def running_shell() -> Any:
    """IPython's shell, if this is one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


@functools.cache
def follow(shell: Any, folder: Path) -> "History":
    """The one follower of this shell."""
    return History(shell, folder)


class History:
    def __init__(self, shell: Any, folder: Path) -> None:
        self.shell, self.folder = shell, folder.resolve()
        self.cells = {f"cell [{number}]": text for number, text in enumerate(shell.history_manager.input_hist_raw)}
        self.number = len(self.cells) - 1
        self.running = f"cell [{self.number}]"
        self.loaded: dict[str, tuple[object, bytes]] = {}
        """Each of the student's modules as it was when the kernel last ran it, with a token of that run."""
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)

    def submission(self, recording: Recording) -> Submission:
        cells = dict(self.cells)
        if self.running:
            frames = reversed([*traceback.walk_stack(sys._getframe())])
            cells[self.running] = self._finished_part(cells[self.running], frames)
        cells = _without_replaced(cells) | {"the kernel": _deletions(cells, self.shell.user_ns)}
        self._note_modules()
        if "autoreload" in self.shell.extension_manager.loaded:  # it patches modules in place, which leaves no token
            self.loaded.clear()
        files = companions(self.folder, "\n".join(cells.values()), recording)
        stale = {name: text for name, (_, text) in self.loaded.items() if files.get(name, text) != text}
        warning = (
            f"The kernel holds an older {' and '.join(stale)} than you have saved, and that is what was checked. "
            "Restart the kernel to use the new one."
        )
        return Submission("your notebook", cells, True, files | stale, review=warning if stale else "")

    def _before(self, cell: Any) -> None:
        if cell.store_history and cell.raw_cell.strip():
            self.number += 1
            self.running = f"cell [{self.number}]"
            self.cells[self.running] = cell.raw_cell

    def _after(self, outcome: Any) -> None:
        if not (outcome and outcome.info.store_history and self.running):
            return
        running, self.running = self.running, ""
        source = self.cells[running]
        if outcome.error_before_exec:
            source = ""
        elif outcome.error_in_exec:
            source = self._finished_part(source, traceback.walk_tb(outcome.error_in_exec.__traceback__))
        if len(self.shell.history_manager.input_hist_raw) == 1:  # %reset has emptied it, and the namespace
            self.cells.clear()
        self.cells[running] = "" if _ONLY_CHECKS.fullmatch(source) else source
        self.number = outcome.execution_count or self.number
        self._note_modules()
        for line in source.split("\n"):
            for script in imported_words(line) if line.lstrip().startswith("%run") else ():
                self._note(self.folder / f"{script}.py", object())

    def _finished_part(self, source: str, frames: Iterable[tuple[FrameType, int]]) -> str:
        """A cell up to the statement that it was running. `frames` come outermost first."""
        line = next((line for frame, line in frames if frame.f_globals is self.shell.user_global_ns), 0)
        lines = source.split("\n")
        line += next((row for row, text in enumerate(lines) if text.strip()), 0)  # IPython drops leading blank lines
        ends = [node.end_lineno or 0 for node in syntax.whole_statements(source)]
        return "\n".join(lines[: max((end for end in ends if end < line), default=0)])

    def _note_modules(self) -> None:
        for name, module in list(sys.modules.items()):
            spec = vars(module).get("__spec__") if type(module) is ModuleType else None
            origin = str(getattr(spec, "origin", ""))
            is_library = "site-packages" in origin or name.partition(".")[0] == "autograder"
            if origin.startswith(str(self.folder)) and not is_library:
                self._note(Path(origin), spec)  # reloading a module gives it a new spec

    def _note(self, path: Path, token: object) -> None:
        with contextlib.suppress(OSError, ValueError):
            name = path.relative_to(self.folder).as_posix()
            if name not in self.loaded or self.loaded[name][0] is not token:
                self.loaded[name] = token, path.read_bytes()


@functools.cache
def _bound_by(source: str) -> set[str]:
    return {name for node in syntax.whole_statements(source) for name in facts_of(node, ()).binds}


def _deletions(cells: dict[str, str], namespace: dict[str, Any]) -> str:
    """Source that forgets the names which the kernel has forgotten, as after `%xdel`."""
    bound = {name for source in cells.values() for name in _bound_by(source) if name.isidentifier()}
    return "\n".join(f"{name} = None; del {name}" for name in sorted(bound - namespace.keys()))


def _without_replaced(cells: dict[str, str]) -> dict[str, str]:
    """Blanks the definitions that were replaced, unless a statement kept hold of one first."""
    parsed = [(label, node) for label, source in cells.items() for node in syntax.whole_statements(source)]
    lines = {label: source.split("\n") for label, source in cells.items()}
    latest = {node.name: node for _, node in parsed if isinstance(node, _Definition)}
    replaced: set[str] = set()
    for label, node in reversed(parsed):
        # The loader would take a stub that was run again for a leftover, and test the answer before it.
        if isinstance(node, _Definition):
            if node.name in replaced or (node is not latest[node.name] and is_blank(latest[node.name])):
                for row in range(syntax.first_line(node) - 1, node.end_lineno or 0):
                    lines[label][row] = ""
                continue
            replaced.add(node.name)
        replaced -= _held_by(node)
    return {label: "\n".join(rows) for label, rows in lines.items() if any(rows)}


def _held_by(statement: ast.AST) -> set[str]:
    """The names that a statement reads as it runs, which those in a function's body are not."""
    body = statement.body if isinstance(statement, ast.FunctionDef) else []
    held = {statement.id} if isinstance(statement, ast.Name) else set()
    return held.union(*(_held_by(child) for child in ast.iter_child_nodes(statement) if child not in body))
