"""Compiles a submission, statement by statement. None of it runs here."""

import __future__

import ast
import contextlib
import marshal
from collections.abc import Collection
from types import CodeType
from typing import Any

from autograder.sandbox.library_rule import guard_calls
from autograder.sandbox.loader import syntax
from autograder.sandbox.loader.dependencies import Dependencies
from autograder.sandbox.loader.facts import Facts, facts_of
from autograder.sandbox.meter.instrument import instrument
from autograder.sandbox.tampering import alarms

# The template's own imports, for a student who deleted their cell.
_PROVIDED = {"np": "import numpy as np", "pd": "import pandas as pd"}


def compile_statement(statement: ast.stmt, file: str, metered: bool = False) -> CodeType:
    guard_calls(statement)
    return _compile(statement, file, metered)


def _compile(statement: ast.stmt, file: str, metered: bool) -> CodeType:
    first = alarms(statement, file)
    module = instrument(statement, file) if metered else ast.Module([statement], [])
    module.body[:0] = first
    # An annotation that names a missing package must not lose the function.
    flags = __future__.annotations.compiler_flag
    return compile(module, file, "exec", flags, dont_inherit=True)


def prepare(
    code: dict[str, str], names: list[str], local_modules: Collection[str], metered: Collection[str] = ()
) -> dict[str, Any]:
    """What to run for each of the graded `names`. The result has the shape of `proxy.Plan`.

    What the `metered` names need is compiled a second time, for the workers of cost questions.
    """
    statements: list[tuple[str, ast.stmt]] = []
    problems = []
    for file, source in code.items():
        for node in syntax.parse(source):
            if isinstance(node, syntax.Broken):
                problems.append({"file": file, **node._asdict()})
            else:
                statements.append((file, node))

    program = [facts_of(node, local_modules) for _, node in statements]
    for index, node in _stubs_settled([node for _, node in statements], program, names).items():
        statements[index], program[index] = (statements[index][0], node), facts_of(node, ())
    for name, line in _PROVIDED.items():
        if any(name in facts.uses for facts in program) and not any(name in f.binds for f in program):
            statements.insert(0, ("the template", ast.parse(line).body[0]))
            program.insert(0, facts_of(statements[0][1], ()))

    dependencies = Dependencies(program)
    slices = {name: dependencies.needed_for([name]) for name in names}
    vital = {name: sorted(dependencies.vital_to([name])) for name in names}
    to_meter = {index for name in metered for index in slices[name]}
    steps = {}
    for index in sorted(set().union(*slices.values())):
        (file, node), facts = statements[index], program[index]
        try:
            compiled = marshal.dumps(compile_statement(node, file))
        except (SyntaxError, ValueError, RecursionError) as error:
            problems.append({"file": file, **syntax.broken(error, 0, tuple(facts.binds))._asdict()})
            continue
        instrumented = compiled
        if index in to_meter:
            with contextlib.suppress(RecursionError):  # an expression hundreds deep still runs, uncounted
                instrumented = marshal.dumps(_compile(node, file, metered=True))
        steps[index] = {
            "file": file,
            "line": node.lineno,
            "code": compiled,
            "metered_code": instrumented,
            "names": sorted(facts.binds),
            "modules": sorted(facts.modules),
            "passive": facts.passive,
        }
    return {"steps": steps, "slices": slices, "vital": vital, "problems": problems}


def _stubs_settled(nodes: list[ast.stmt], program: list[Facts], names: list[str]) -> dict[int, ast.stmt]:
    """What to run in place of each stub, unless a later statement may be filling it in."""
    last_changed = {name: index for index, facts in enumerate(program) for name in facts.changes}
    last_held = {name: index for index, facts in enumerate(program) for name in facts.handed_on | facts.bases}
    last_dynamic = max((index for index, facts in enumerate(program) if facts.dynamic), default=-1)
    written: set[str] = set()
    settled: dict[int, ast.stmt] = {}
    for index, node in enumerate(nodes):
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name not in names:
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


def _is_field(node: ast.stmt) -> bool:
    """Not `predict = helper`, which is an answer."""
    return isinstance(node, ast.AnnAssign) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant))


def _unwritten(node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
    """Left as `pass`, it would return None, and that can be a right answer."""
    stub = ast.parse(f"def {node.name}(*args, **kwargs): raise NotImplementedError").body[0]
    return ast.increment_lineno(stub, node.lineno - 1)
