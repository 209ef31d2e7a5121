"""A temporary folder like a student's, in which an author's code runs."""

import contextlib
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from autograder.files.archives import Files, write_files


class Workroom:
    def __init__(self, files: Files) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="autograder-reference-"))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        write_files(self.folder, files)
        self._own = {name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}
        self.modules: dict[str, ModuleType] = {}
        os.environ.setdefault("MPLBACKEND", "Agg")  # or `plt.show()` would wait for a person

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Its modules can be imported only in here, since other assignments use the same names."""
        outside = {name: sys.modules.pop(name) for name in self._own if name in sys.modules}
        sys.modules.update(self.modules)
        sys.path.insert(0, str(self.folder))
        count = len(sys.modules)
        try:
            with contextlib.chdir(self.folder):
                yield
        finally:
            sys.path.remove(str(self.folder))
            names = self.modules if len(sys.modules) == count else [*filter(self._is_own, sys.modules)]
            self.modules = {name: sys.modules.pop(name) for name in names}
            sys.modules.update(outside)

    def _is_own(self, module: str) -> bool:
        return module.partition(".")[0] in self._own
