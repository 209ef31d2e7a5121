"""Compiles and runs top-level statements: the graded file's, its modules', and the debugger's."""

import __future__

import ast
import contextlib
import marshal
from collections.abc import Callable, Collection, Iterable
from types import CodeType
from typing import Any

from msgspec.structs import replace

from autograder.protocol import messages
from autograder.protocol.channel import Channel, sendable
from autograder.protocol.messages import Compiled, Problem
from autograder.source import syntax
from autograder.source.program import Program
from autograder.worker.guard.library_rule import guard_calls
from autograder.worker.guard.tampering import alarms
from autograder.worker.meter.instrument import instrument
from autograder.worker.problems import problem_of


def compile_statement(node: ast.stmt, file: str, metered: bool = False) -> CodeType:
    guard_calls(node)
    return _compile(node, file, metered)


def _compile(node: ast.stmt, file: str, metered: bool) -> CodeType:
    first = alarms(node, file)
    module = instrument(node, file) if metered else ast.Module([node], [])
    module.body[:0] = first
    # An annotation that names a missing package must not lose the function.
    return compile(module, file, "exec", __future__.annotations.compiler_flag, dont_inherit=True)


def compile_program(
    program: Program,
    indices: Iterable[int],
    metered: Collection[int] = (),
    compiler: Callable[[ast.stmt, str], CodeType] = compile_statement,
) -> tuple[dict[int, Compiled], list[Problem]]:
    """These statements, and why any of the program's could not be read."""
    statements, broken = {}, list(program.broken)
    for index in indices:
        file, node, facts = program.statements[index]
        try:
            code = metered_code = marshal.dumps(compiler(node, file))
        except (SyntaxError, ValueError, RecursionError) as error:
            broken.append((file, syntax.broken(error, 0, tuple(facts.binds))))
            continue
        if index in metered:
            with contextlib.suppress(RecursionError):  # an expression hundreds deep still runs, uncounted
                metered_code = marshal.dumps(_compile(node, file, metered=True))
        names, modules = sorted(facts.binds), sorted(facts.modules)
        statements[index] = Compiled(file, node.lineno, code, metered_code, names, modules, facts.passive)
    problems = [Problem(b.error, sendable(b.message, 500), file, b.line, names=list(b.names)) for file, b in broken]
    return statements, problems


def run_statements(
    statements: dict[int, Compiled],
    namespace: dict[str, Any],
    metered: bool = False,
    reached: Callable[[int], None] = lambda _: None,
) -> list[Problem]:
    """Goes on after an error, and lists the statements that failed."""
    problems: dict[int, Problem] = {}

    def attempt(index: int) -> None:
        reached(index)
        statement = statements[index]
        try:
            exec(marshal.loads(statement.metered_code if metered else statement.code), namespace)
            problems.pop(index, None)
        except BaseException as error:
            where = {"file": statement.file, "line": statement.line, "names": statement.names, "statement": index}
            problems[index] = replace(problem_of(error), **where)

    for index in statements:
        attempt(index)
    # Cells get reordered, so what a statement lacked may have been defined since.
    last_bound = {name: index for index, s in statements.items() if index not in problems for name in s.names}
    for index, problem in list(problems.items()):
        is_replaced = any(last_bound.get(name, -1) > index for name in problem.names)
        if problem.error == "NameError" and problem.names and not is_replaced:
            attempt(index)
    return list(problems.values())


class Planner:
    """Even parsing happens in a worker, since a file can be made to crash the parser."""

    def __init__(self, channel: Channel | None, setup: messages.Prepare) -> None:
        self.setup = setup

    def answer(self, _: messages.Begin) -> messages.Plan:
        setup = self.setup
        program = Program(setup.code, setup.names, setup.local_modules)
        needed = {name: program.dependencies.needed_for([name]) for name in setup.names}
        vital = {name: program.dependencies.vital_to([name]) for name in setup.names}
        metered = {index for name in setup.metered for index in needed[name]}
        statements, problems = compile_program(program, sorted(set().union(*needed.values())), metered)
        return messages.Plan(statements, needed, vital, problems)
