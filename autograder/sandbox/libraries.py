"""Which of the libraries that a submission imports are loaded ahead of its workers."""

import functools
import importlib.util
from collections.abc import Iterable
from pathlib import Path

# A warm process outlives its student, so it loads only libraries that are slow to import and safe to fork.
_PRELOADABLE = "numpy pandas scipy sklearn matplotlib seaborn plotly statsmodels ipywidgets networkx sympy".split()
_NOT_PRELOADABLE = ("experimental", "tests", "conftest", "backends", "f2py", "distutils", "sphinxext")
_ALWAYS_LOADED = {"numpy", "numpy.linalg", "numpy.ma", "numpy.random"}


def preloadable(names: Iterable[str]) -> frozenset[str]:
    """The modules that importing these dotted names would load, of those that may be loaded ahead."""
    return frozenset(module for name in names for module in _modules_in(name)) - _ALWAYS_LOADED


@functools.lru_cache(1024)
def _modules_in(name: str) -> list[str]:
    package, *parts = name.split(".")
    spec = importlib.util.find_spec(package) if package in _PRELOADABLE else None
    if not spec or not spec.origin:
        return []
    modules, folder = [package], Path(spec.origin).parent
    for part in parts:
        folder /= part[:100]
        is_shared = part.isidentifier() and not part.startswith("_") and part not in _NOT_PRELOADABLE
        if not is_shared or not (folder.is_dir() or folder.with_suffix(".py").is_file()):
            break
        modules.append(f"{modules[-1]}.{part}")
    return modules
