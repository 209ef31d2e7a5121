"""`@given` marks the parts of a reference that students get whole."""

import ast
from typing import NamedTuple

from autograder.source import syntax

IDLE = "def given(code): return code"
"""Stands in for the import, where a reference is marked as a submission."""


class Unmarked(NamedTuple):
    source: str
    """Without the marks and their import, on the same lines."""
    given: set[int]
    """The lines on which the marked statements begin, decorators apart."""


def imports_given(node: ast.AST) -> bool:
    is_ours = isinstance(node, ast.ImportFrom) and node.module == "autograder.testing"
    return is_ours and [alias.name for alias in getattr(node, "names", ())] == ["given"]


def unmarked(source: str) -> Unmarked:
    if "given" not in source or "autograder.testing" not in source:
        return Unmarked(source, set())
    lines, given = source.split("\n"), set()
    for node in (node for statement in syntax.whole_statements(source) for node in ast.walk(statement)):
        match node:
            case ast.ImportFrom() if imports_given(node):
                lines[node.lineno - 1] = ""
            case ast.Assign(value=ast.Call(ast.Name("given"), [value]) as call):
                given.add(node.lineno)
                text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                inner = ast.get_source_segment(source, value) or ""
                bare = inner if call.lineno == call.end_lineno else (ast.get_source_segment(source, call) or "")[5:]
                text = text.replace(ast.get_source_segment(source, call) or "", bare, 1)
                lines[node.lineno - 1 : node.end_lineno] = text.split("\n")
            case ast.FunctionDef(decorator_list=decorators) | ast.ClassDef(decorator_list=decorators):
                for decorator in (d for d in decorators if ast.unparse(d) == "given"):
                    given.add(node.lineno)
                    lines[decorator.lineno - 1] = ""
    return Unmarked("\n".join(lines), given)
