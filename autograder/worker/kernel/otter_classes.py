"""Otter's own test classes, without the exporters and clients that make `import otter` slow."""

import importlib.util
import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def _defer_otter() -> None:
    """Registers the package, but runs its `__init__` only once a name that it defines is wanted."""
    spec = importlib.util.find_spec("otter")
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError("No module named 'otter'", name="otter")
    package, loader = importlib.util.module_from_spec(spec), spec.loader

    def load_the_rest(name: str) -> Any:
        if name not in ("api", "logs", "Notebook", "__version__", "__all__"):
            raise AttributeError(f"module 'otter' has no attribute {name!r}")
        del vars(package)["__getattr__"]
        replaced = dict(vars(package))
        loader.exec_module(package)
        vars(package).update(replaced)
        return getattr(package, name)

    vars(package)["__getattr__"] = load_the_rest
    sys.modules["otter"] = package


def _import_test_classes() -> None:
    """Otter's test modules want nbformat only for annotations, and it would be half of their import time."""
    stand_in = ModuleType("nbformat")

    def forward(name: str) -> Any:
        if sys.modules.get("nbformat") is stand_in:
            raise AttributeError(name)
        return getattr(import_module("nbformat"), name)

    vars(stand_in).update(NotebookNode=dict, __getattr__=forward)
    sys.modules["nbformat"] = stand_in
    try:
        import_module("otter.test_files")
    finally:
        del sys.modules["nbformat"], vars(stand_in)["NotebookNode"]


if "otter" not in sys.modules:
    _defer_otter()
    if "nbformat" not in sys.modules:
        _import_test_classes()

from otter.test_files import ExceptionTestFile, GradingResults, OKTestFile, TestCaseResult, TestFile  # noqa: E402

__all__ = ["GradingResults", "TestCaseResult", "TestFile", "load_test"]


def load_test(stem: str, source: str) -> TestFile:
    """Otter's `create_test_file`, for a test that is not on disk."""
    path = f"tests/{stem}.py"
    names: dict[str, Any] = {}
    exec(compile(source, path, "exec"), names)
    if not names.get("OK_FORMAT", "test" in names):  # otter 3 has only the OK format
        return ExceptionTestFile.from_string(source, path)  # as in otter, this runs the file a second time
    return OKTestFile.from_spec(names["test"], path)
