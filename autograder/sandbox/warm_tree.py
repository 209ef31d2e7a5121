"""The grader's end of the warm processes: one for each set of libraries that recent submissions imported.

Importing one library can change what another does, so a worker holds no library that only a classmate asked for.
Each warm process is a fork of one that holds fewer libraries, and imports only the difference.
"""

import functools
import importlib.util
import json
import socket
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autograder.model.errors import Trouble

MAX_BRANCHES = 5
# A warm process outlives its student, so it loads only libraries that are slow to import and safe to fork.
_PRELOADABLE = """numpy pandas scipy sklearn matplotlib seaborn plotly statsmodels ipywidgets networkx sympy
    torch""".split()
_NOT_PRELOADABLE = ("experimental", "tests", "conftest", "backends", "f2py", "distutils", "sphinxext")
_ALWAYS_LOADED = {"numpy", "numpy.linalg", "numpy.ma", "numpy.random"}


class Warm:
    def __init__(self, control: socket.socket) -> None:
        self.control = control

    def tell(self, message: object, *descriptors: int) -> None:
        socket.send_fds(self.control, [json.dumps(message).encode()], descriptors)

    def reply(self) -> Any:
        if message := self.control.recv(2**16):
            return json.loads(message)
        raise Trouble("The sandbox's warm process has ended.")

    def branch(self, modules: frozenset[str]) -> "Warm":
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.tell(["branch"], theirs.fileno())
        branch = Warm(ours)
        branch.tell(["import", sorted(modules)])
        return branch


class WarmTree:
    def __init__(self, root: Warm) -> None:
        self.root = root
        self._branches: dict[frozenset[str], Warm] = {}
        """The least recently used first."""

    def holding(self, modules: frozenset[str]) -> Warm:
        """The process that has imported these modules and no others."""
        if modules not in self._branches:
            # What this student shares with another, the next one is likely to need too.
            self._grow(max((modules & held for held in self._branches), key=len, default=frozenset()))
            self._grow(modules)
        for held in sorted((held for held in self._branches if held <= modules), key=len, reverse=True):
            self._branches[held] = self._branches.pop(held)
        while len(self._branches) > MAX_BRANCHES:
            self._branches.pop(next(held for held in self._branches if held != modules)).control.close()
        return self._branches.get(modules, self.root)

    def prune(self) -> None:
        """Ends every process but the root."""
        while self._branches:
            self._branches.popitem()[1].control.close()

    def _grow(self, modules: frozenset[str]) -> None:
        if modules and modules not in self._branches:
            nearest = max((held for held in self._branches if held < modules), key=len, default=frozenset())
            self._branches[modules] = self._branches.get(nearest, self.root).branch(modules - nearest)


def preloadable(names: Iterable[str]) -> frozenset[str]:
    """The modules that importing these dotted names would load, of those that may be loaded ahead."""
    return frozenset(module for name in names for module in _modules_in(name)) - _ALWAYS_LOADED


@functools.lru_cache(1024)
def _modules_in(name: str) -> list[str]:
    package, *parts = name.split(".")
    spec = importlib.util.find_spec(package) if package in _PRELOADABLE else None
    if not spec or not spec.origin:
        return []
    # The first optimiser would import torch's compiler in every worker, which takes a second.
    modules, folder = ["torch._dynamo"] * (package == "torch") + [package], Path(spec.origin).parent
    for part in parts:
        folder /= part[:100]
        is_shared = part.isidentifier() and not part.startswith("_") and part not in _NOT_PRELOADABLE
        if not is_shared or not (folder.is_dir() or folder.with_suffix(".py").is_file()):
            break
        modules.append(f"{modules[-1]}.{part}")
    return modules
