"""Imports a student's own modules with the same tolerance, and the same rules, as the graded file."""

import sys
from collections.abc import Callable
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.sandbox.loader import syntax
from autograder.sandbox.loader.dependencies import Dependencies
from autograder.sandbox.loader.facts import facts_of
from autograder.sandbox.loader.program import compile_statement

# A student's file of one of these names would be an accident, and would break every question.
_NEVER_SHADOWED = ("numpy", "pandas", "scipy", "builtins", "sys", "__main__")


def install(
    local_modules: list[str],
    shared: list[str],
    metered: bool,
    describe: Callable[[BaseException], dict[str, Any]],
    problems: list[dict[str, Any]],
) -> None:
    """Makes the working directory importable, ahead of the modules that this process already holds.

    `shared` lists the words that one file may take from another. What none of them needs is not run.
    Each statement that is lost is added to `problems`.
    """
    home = Path.cwd()

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            file = Path(self.path).relative_to(home).as_posix()
            parsed = syntax.parse(syntax.script_text(self.get_data(self.path)), bool(module.__package__))
            statements = [node for node in parsed if not isinstance(node, syntax.Broken)]
            problems.extend({"file": file, **node._asdict()} for node in parsed if isinstance(node, syntax.Broken))
            program = [facts_of(node, local_modules) for node in statements]
            wanted = {name for facts in program for name in facts.binds if facts.passive and not facts.modules}
            for index in Dependencies(program).needed_for(wanted.union(shared, ["__all__"])):
                try:
                    exec(compile_statement(statements[index], file, metered), vars(module))
                except (Exception, SystemExit) as error:
                    where = {"file": file, "line": statements[index].lineno, "names": sorted(program[index].binds)}
                    problems.append(describe(error) | where)

    def find_in(entry: str) -> FileFinder:
        folder = Path(entry).resolve()
        if folder.is_file() or not folder.is_relative_to(home):
            raise ImportError
        return FileFinder(str(folder), (Loader, [".py"]))

    own = {name for name in local_modules if name not in _NEVER_SHADOWED and name in sys.modules}
    own = {name for name in own if (home / f"{name}.py").exists() or (home / name / "__init__.py").exists()}
    for name in [name for name in sys.modules if name.partition(".")[0] in own] if own else ():
        del sys.modules[name]
    sys.path_hooks.insert(0, find_in)
    sys.path.insert(0, str(home))
