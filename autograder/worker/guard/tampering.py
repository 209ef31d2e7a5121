"""Notices work that reaches for the grader's instruments, so that a person reads it."""

import ast
import builtins
import pkgutil
import re
import sys
from collections.abc import Callable
from typing import Any

from autograder.protocol import messages
from autograder.source.nodes import walk
from autograder.worker.guard.library_rule import HOOK

ALARM = HOOK.format("alarm")

# Listed by name, since a student's own helper may be called autograder too.
_INTERNALS = tuple(f"autograder.{module.name}." for module in pkgutil.iter_modules(sys.modules["autograder"].__path__))
_TELLING = frozenset((ast.Import, ast.ImportFrom, ast.Attribute, ast.Name, ast.FunctionDef, ast.arg, ast.Constant))
_INSTRUMENT = re.compile(r"__autograder_|<autograder |\bautograder\.worker\b")


def alarms(tree: ast.AST, file: str) -> list[ast.stmt]:
    """What to run ahead of `tree`: a report of the first line that touches an instrument, if there is one."""
    line = touching_line(tree)
    if not line:
        return []
    call = ast.Call(ast.Name(ALARM, ast.Load()), [ast.Constant(file), ast.Constant(line)], [])
    return [ast.fix_missing_locations(ast.Expr(call))]


def touching_line(tree: ast.AST) -> int:
    return min((getattr(node, "lineno", 1) for node in walk(tree) if _touches(node)), default=0)


def _touches(node: ast.AST) -> bool:
    if type(node) not in _TELLING:
        return False
    match node:
        case ast.Import(names):
            return any(f"{alias.name}.".startswith(_INTERNALS) for alias in names)
        case ast.ImportFrom(module, names):
            return any(f"{module}.{alias.name}.".startswith(_INTERNALS) for alias in names)
        case ast.Attribute(value=ast.Name(id="autograder"), attr=name):
            return f"autograder.{name}.".startswith(_INTERNALS)
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.FunctionDef(name=name) | ast.arg(arg=name):
            return name.startswith("__autograder_")
        case ast.Constant(str(text)):
            return bool(_INSTRUMENT.search(text))
    return False


class Watchdog:
    """Made once the hooks are among the builtins."""

    def __init__(self, send: Callable[[messages.Alarm], None]) -> None:
        self._send = send
        self._raised = False
        vars(builtins)[ALARM] = self.alarm
        prefix = HOOK.partition("{")[0]
        self._hooks = {name: hook for name, hook in vars(builtins).items() if name.startswith(prefix)}

    def alarm(self, file: str, line: int) -> None:
        """Tells the grader at once, before the code that is about to run can take it back."""
        if not self._raised:
            self._raised = True
            self._send(messages.Alarm(file, line))

    def look(self, namespace: dict[str, Any]) -> None:
        """Finds a hook that was replaced or shadowed under a name that the text does not show."""
        for name, hook in self._hooks.items():
            if namespace.get(name, vars(builtins).get(name)) is not hook:
                self.alarm("", 0)
