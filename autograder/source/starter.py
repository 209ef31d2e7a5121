"""The code that students start from, across all of an assignment's files."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.files.archives import Files
from autograder.files.course import SOLUTION
from autograder.model.errors import Slip, UserError
from autograder.source.stubs import Stubs


class Starter:
    def __init__(self, sources: dict[str, str], names: Collection[str], files: Files) -> None:
        """`sources` is the reference by file, and `files` lie beside it."""
        public: dict[str, Collection[str]] = {
            PurePosixPath(name).stem: set(re.findall(r"\w+", content.decode(errors="replace")))
            for name, content in files.items()
            if name.endswith(".py")
        }
        alone = {file: _stubs(file, source, names, {}) for file, source in sources.items() if file != SOLUTION}
        offered = {file.removesuffix(".py"): [*sorted(stubs.given), *stubs.of] for file, stubs in alone.items()}
        self.main = _stubs(SOLUTION, sources[SOLUTION], names, public)
        self.modules = {file: _stubs(file, sources[file], names, public | offered) for file in alone}
        self.of: dict[str, str] = {}
        """The stub of each name."""
        self.homes: dict[str, str] = {}
        """The file of each name that is not in the main one."""
        for file, stubs in [*self.modules.items(), (SOLUTION, self.main)]:
            for name in stubs.of.keys() & self.of.keys():
                raise UserError(f"{self.homes[name]} and {file} both define `{name}`", "rename one of them.")
            self.of |= stubs.of
            self.homes |= dict.fromkeys(stubs.of, file) if file != SOLUTION else {}
        imports = [f"from {module} import {', '.join(names)}" for module, names in offered.items() if names]
        self.preamble = "\n\n".join(filter(None, ["\n".join(imports), self.main.preamble]))

    @property
    def script(self) -> str:
        """The main file's code."""
        return "\n\n\n".join(filter(None, [self.preamble, *self.main.of.values()])) + "\n"

    @property
    def all_code(self) -> str:
        return "\n".join([self.script, *(stubs.script for stubs in self.modules.values())])


def _stubs(file: str, source: str, names: Collection[str], siblings: dict[str, Collection[str]]) -> Stubs:
    try:
        return Stubs(source, names, siblings)
    except Slip as slip:
        raise UserError(f"In {file}, {slip.cause}", slip.fix) from None
