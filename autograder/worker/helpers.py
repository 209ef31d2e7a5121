"""Imports a student's own modules with the same tolerance, and the same rules, as the graded file."""

import sys
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from msgspec.structs import replace

from autograder.protocol import messages
from autograder.protocol.messages import Problem
from autograder.source import syntax
from autograder.source.program import Program
from autograder.worker.loader import compile_program, run_statements

# A student's file of one of these names would be an accident, and would break every question.
_NEVER_SHADOWED = ("numpy", "pandas", "scipy", "builtins", "sys", "__main__")


def install(setup: messages.Open, problems: list[Problem]) -> None:
    """Makes the working directory importable, ahead of the modules that this process already holds.

    What no other file can want of a module is not run. Each statement that is lost is added to `problems`.
    """
    home = Path.cwd()

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            file = Path(self.path).relative_to(home).as_posix()
            code = {file: syntax.script_text(self.get_data(self.path))}
            program = Program(code, (), setup.local_modules, in_package=bool(module.__package__))
            defined = (facts.binds for _, _, facts in program.statements if facts.passive and not facts.modules)
            needed = program.dependencies.needed_for({"__all__", *setup.shared}.union(*defined))
            statements, unread = compile_program(program, needed, set(needed) if setup.metered else ())
            failed = run_statements(statements, vars(module), setup.metered)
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
