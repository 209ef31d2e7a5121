"""Imports a student's own modules with the same tolerance, and the same rules, as the graded file."""

import contextlib
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from autograder.sandbox.loader import syntax
from autograder.sandbox.loader.program import compile_statement

# A student's file of one of these names would be an accident, and would break every question.
_NEVER_SHADOWED = ("numpy", "pandas", "scipy", "builtins", "sys", "__main__")


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        file = Path(self.path).relative_to(_Loader.home).as_posix()
        for statement in syntax.parse(decode_source(self.get_data(self.path))):
            if not isinstance(statement, syntax.Broken):
                with contextlib.suppress(Exception, SystemExit):
                    exec(compile_statement(statement, file, _Loader.metered), vars(module))

    home = Path()
    metered = False


def install(local_modules: list[str], metered: bool) -> None:
    """Makes the working directory importable, ahead of the modules that this process already holds."""
    home = _Loader.home = Path.cwd()
    _Loader.metered = metered

    def find_in(entry: str) -> FileFinder:
        folder = Path(entry).resolve()
        if not folder.is_relative_to(home):
            raise ImportError
        return FileFinder(str(folder), (_Loader, [".py"]))

    own = {name for name in local_modules if name not in _NEVER_SHADOWED and name in sys.modules}
    own = {name for name in own if (home / f"{name}.py").exists() or (home / name / "__init__.py").exists()}
    for name in [name for name in sys.modules if name.partition(".")[0] in own] if own else ():
        del sys.modules[name]
    sys.path_hooks.insert(0, find_in)
    sys.path.insert(0, str(home))
