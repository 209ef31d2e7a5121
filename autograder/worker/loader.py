"""Compiles and runs top-level statements: the graded file's, its modules', and the debugger's."""

import __future__

import ast
import contextlib
import marshal
import sys
from collections.abc import Callable, Collection, Iterable
from importlib.machinery import FileFinder, SourceFileLoader
from itertools import zip_longest
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from msgspec.structs import replace

from autograder.files.text import sendable
from autograder.protocol.messages import Compiled, Open, Plan, Prepare, Problem, Reached, Studied, Study
from autograder.source import syntax
from autograder.source.calls import CallGraph
from autograder.source.flaws import flaws_of, loops_of
from autograder.source.program import Program, shows_figures
from autograder.worker.guard.library_rule import guard_calls
from autograder.worker.guard.tampering import alarms
from autograder.worker.libraries import close_figures
from autograder.worker.meter.instrument import instrument
from autograder.worker.problems import problem_of
from autograder.worker.replaced import Replaced

# A student's file of one of these names would be an accident, and would break every question.
_NEVER_SHADOWED = ("numpy", "pandas", "scipy", "builtins", "sys", "__main__")


def compile_statement(node: ast.stmt, file: str, metered: bool = False, is_plain: bool = False) -> CodeType:
    first = [] if is_plain else alarms(node, file)
    module = instrument(node, file) if metered else ast.Module([node], [])
    module.body[:0] = first
    # An annotation that names a missing package must not lose the function.
    return compile(module, file, "exec", __future__.annotations.compiler_flag, dont_inherit=True)


def compile_program(
    program: Program, indices: Iterable[int], metered: Collection[int] = (), is_plain: bool = False
) -> tuple[dict[int, Compiled], list[Problem]]:
    """These statements, and why any of the program's could not be read."""
    statements, broken = {}, list(program.broken)
    for index in indices:
        file, node, facts = program.statements[index]
        shows = shows_figures(node)  # before the calls are rewritten
        try:
            if not is_plain:
                guard_calls(node)
            code = metered_code = marshal.dumps(compile_statement(node, file, is_plain=is_plain))
        except (SyntaxError, ValueError, RecursionError) as error:
            broken.append((file, syntax.broken(error, 0, tuple(facts.binds))))
            continue
        if index in metered:
            with contextlib.suppress(RecursionError):  # an expression hundreds deep still runs, uncounted
                metered_code = marshal.dumps(compile_statement(node, file, metered=True))
        names, modules = sorted(facts.binds), sorted(facts.modules)
        statements[index] = Compiled(file, node.lineno, code, metered_code, names, modules, facts.passive, shows)
    problems = [Problem(b.error, sendable(b.message, 500), file, b.line, names=list(b.names)) for file, b in broken]
    return statements, problems


def run_statements(
    statements: dict[int, Compiled],
    namespace: dict[str, Any],
    metered: bool = False,
    announce: Callable[[Reached], None] = lambda _: None,
    replaced: Replaced | None = None,
) -> list[Problem]:
    """Goes on after an error, and lists the statements that failed."""
    problems: dict[int, Problem] = {}

    def attempt(index: int) -> None:
        announce(Reached(index))
        statement = statements[index]
        try:
            exec(marshal.loads(statement.metered_code if metered else statement.code), namespace)
            problems.pop(index, None)
        except BaseException as error:
            where = {"file": statement.file, "line": statement.line, "names": statement.names, "statement": index}
            problems[index] = replace(problem_of(error), **where)
        if replaced:
            replaced.put_in(namespace, statement.names)

    # Jupyter closes the figures when they are shown, and at the end of each cell.
    for index, following in zip_longest(statements, [*statements.values()][1:]):
        attempt(index)
        if statements[index].shows or not following or following.file != statements[index].file:
            close_figures()
    # Cells get reordered, so what a statement lacked may have been defined since.
    last_bound = {name: index for index, s in statements.items() if index not in problems for name in s.names}
    for index, problem in list(problems.items()):
        is_replaced = any(last_bound.get(name, -1) > index for name in problem.names)
        if problem.error == "NameError" and problem.names and not is_replaced:
            attempt(index)
    return list(problems.values())


def plan(setup: Prepare) -> Plan:
    """Even parsing happens in a worker, since a file can be made to crash the parser."""
    program = Program(setup.code, setup.names, setup.local_modules)
    needed = {name: program.dependencies.needed_for([name]) for name in setup.names}
    needed |= {name: list(range(len(program.statements))) for name in setup.drawn}
    vital = {name: program.dependencies.vital_to([name]) for name in setup.names}
    metered = {index for name in setup.metered for index in needed[name]}
    used = sorted(set().union(*needed.values()))
    stateful = {index for index in used if program.may_keep_state(index)}
    statements, problems = compile_program(program, used, metered)
    return Plan(statements, needed, vital, problems, {name for name in needed if stateful.isdisjoint(needed[name])})


def study(request: Study) -> Studied:
    graph, names = CallGraph(request.code, request.scripts, request.names), request.names
    reached = {name: graph.reach(name) - {name} for name in names}
    calls = {name: [other for other in names if other in reached[name]] for name in names}
    feeders = {name: [other for other in calls[name] if graph.may_leave_for(other, name)] for name in names}
    return Studied(calls, {name: flaws_of(graph, name, names) for name in names}, loops_of(graph), feeders)


def import_from_here(setup: Open, problems: list[Problem], replaced: Replaced) -> None:
    """Imports the student's own modules by the graded file's rules, ahead of the modules that this process holds.

    What no other file can want of a module is not run. Each statement that is lost is added to `problems`.
    """
    home = Path.cwd()

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            file = Path(self.path).relative_to(home).as_posix()
            code = {file: syntax.script_text(self.get_data(self.path))}
            program = Program(code, setup.graded, setup.local_modules, in_package=bool(module.__package__))
            defined = (facts.binds for _, _, facts in program.statements if facts.passive and not facts.modules)
            needed = program.dependencies.needed_for({"__all__", *setup.shared}.union(*defined))
            statements, unread = compile_program(program, needed, set(needed) if setup.metered else ())
            replaced.put_in(vars(module), (name for problem in unread for name in problem.names))
            failed = run_statements(statements, vars(module), setup.metered, replaced=replaced)
            problems.extend(replace(problem, statement=-1) for problem in (*unread, *failed))

    def find_in(entry: str) -> FileFinder:
        folder = Path(entry).resolve()
        if folder.is_file() or not folder.is_relative_to(home):
            raise ImportError
        return FileFinder(str(folder), (Loader, [".py"]))

    own = {name for name in setup.local_modules if name not in _NEVER_SHADOWED and name in sys.modules}
    own = {name for name in own if (home / f"{name}.py").exists() or (home / name / "__init__.py").exists()}
    for name in [name for name in sys.modules if name.partition(".")[0] in own] if own else ():
        del sys.modules[name]
    sys.path_hooks.insert(0, find_in)
    sys.path.insert(0, str(home))
