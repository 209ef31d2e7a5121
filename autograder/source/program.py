"""A submission or a module as top-level statements, with what each depends on. None of it runs here."""

import ast
from collections.abc import Collection
from typing import NamedTuple

from autograder.source import syntax
from autograder.source.dependencies import Dependencies
from autograder.source.facts import FILES, Facts, facts_of
from autograder.source.given import IDLE, imports_given
from autograder.source.nodes import walk

# The template's own imports, for a student who deleted their cell.
_PROVIDED = {"np": "import numpy as np", "pd": "import pandas as pd"}
_IMMUTABLE = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.unaryop, ast.Name, ast.Attribute, ast.Load)


class Statement(NamedTuple):
    file: str
    node: ast.stmt
    facts: Facts


class Program:
    def __init__(
        self, code: dict[str, str], graded: Collection[str] = (), local: Collection[str] = (), in_package: bool = False
    ) -> None:
        self.statements: list[Statement] = []
        self.broken: list[tuple[str, syntax.Broken]] = []
        for file, source in code.items():
            for node in syntax.parse(source, in_package):
                if isinstance(node, syntax.Broken):
                    self.broken.append((file, node))
                else:
                    node = (
                        ast.increment_lineno(ast.parse(IDLE).body[0], node.lineno - 1) if imports_given(node) else node
                    )
                    self.statements.append(Statement(file, node, facts_of(node, local)))
        self.statements = _main_block_opened(self.statements, graded, local)
        for index, node in _stubs_settled(self.statements, graded).items():
            self.statements[index] = Statement(self.statements[index].file, node, facts_of(node, ()))
        used = {name for statement in self.statements for name in statement.facts.uses}
        bound = {name for statement in self.statements for name in statement.facts.binds}
        for name in sorted((used - bound) & _PROVIDED.keys()):
            node = ast.parse(_PROVIDED[name]).body[0]
            self.statements.insert(0, Statement("the template", node, facts_of(node, ())))
        self.dependencies = Dependencies([statement.facts for statement in self.statements])

    def may_keep_state(self, index: int) -> bool:
        """Whether a statement, or a function that it defines, may make or change something that outlives a call."""
        _, node, facts = self.statements[index]
        if not facts.passive or facts.dynamic or facts.changes - {FILES} or FILES in facts.uses:
            return True
        parts = node.body if isinstance(node, ast.ClassDef) else [node]
        functions = [part for part in parts if isinstance(part, ast.FunctionDef)]
        defaults = (d for f in functions for d in (*f.args.defaults, *f.args.kw_defaults) if d)
        decorators = (getattr(d, "id", "") for f in functions for d in f.decorator_list)
        return (
            any(index in configurers for configurers in self.dependencies.configurers.values())
            or not all(isinstance(part, _IMMUTABLE) for default in defaults for part in walk(default))
            or not all(name in ("staticmethod", "property") for name in decorators)
        )


def _main_block_opened(statements: list[Statement], graded: Collection[str], local: Collection[str]) -> list[Statement]:
    """A script's main block does not run, unless it holds the only answer to a question."""
    answered = (s.facts.binds for s in statements if not (_is_main_block(s.node) or blank_variable(s.node)))
    open_questions = set(graded).difference(*answered)
    opened = []
    for statement in statements:
        if (
            isinstance(node := statement.node, ast.If)
            and _is_main_block(node)
            and statement.facts.binds & open_questions
        ):
            opened += [Statement(statement.file, inner, facts_of(inner, local)) for inner in node.body]
        else:
            opened.append(statement)
    return opened


def _is_main_block(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def _stubs_settled(statements: list[Statement], names: Collection[str]) -> dict[int, ast.stmt]:
    """What to run in place of each stub, unless a later statement may be filling it in."""
    program = [statement.facts for statement in statements]
    last_changed = {name: index for index, facts in enumerate(program) for name in facts.changes}
    last_held = {name: index for index, facts in enumerate(program) for name in facts.handed_on | facts.bases}
    last_dynamic = max((index for index, facts in enumerate(program) if facts.dynamic), default=-1)
    written: set[str] = set()
    assigned: set[str] = set()
    settled: dict[int, ast.stmt] = {}
    for index, (_, node, _) in enumerate(statements):
        if (name := blank_variable(node)) in assigned:
            settled[index] = ast.copy_location(ast.Pass(), node)
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            assigned.update(() if name else program[index].binds.intersection(names))
            continue
        if node.name not in names:
            continue
        may_be_extended = max(last_held.get(node.name, -1), last_dynamic) > index or bool(getattr(node, "bases", ()))
        if not is_blank(node) or last_changed.get(node.name, -1) > index:
            written.add(node.name)
        elif node.name in written:
            settled[index] = ast.copy_location(ast.Pass(), node)  # a leftover does not replace the student's answer
        elif not node.decorator_list and (isinstance(node, ast.FunctionDef) or not may_be_extended):
            settled[index] = _unwritten(node)
    return settled


def is_blank(node: ast.stmt) -> bool:
    """Whether a statement does nothing but stand in for an answer."""
    match node:
        case ast.FunctionDef(body=body):
            return all(map(is_blank, body))
        case ast.ClassDef(body=body, bases=bases):
            # Without a method of its own, a class may have all that it needs in its fields or its bases.
            if any(isinstance(child, ast.FunctionDef) for child in body):
                return all(is_blank(child) or _is_field(child) for child in body)
            return not bases and all(map(is_blank, body))
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Return(ast.Constant(value)):
            return value is None or value is Ellipsis
        case ast.Raise(exc=ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return False


def blank_variable(node: ast.stmt) -> str:
    """The name in `name = ...`."""
    match node:
        case ast.Assign([ast.Name(name)], ast.Constant(value)) if value is Ellipsis:
            return name
    return ""


def shows_figures(node: ast.stmt) -> bool:
    calls = () if isinstance(node, ast.FunctionDef | ast.ClassDef) else walk(node)
    return any(isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "show" for call in calls)


def _is_field(node: ast.stmt) -> bool:
    """Not `predict = helper`, which is an answer."""
    return isinstance(node, ast.AnnAssign) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant))


def _unwritten(node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
    """Left as `pass`, it would return None, and that can be a right answer."""
    stub = ast.parse(f"def {node.name}(*args, **kwargs): raise NotImplementedError").body[0]
    return ast.increment_lineno(stub, node.lineno - 1)
