"""What must be in place before a check can start. This file must run on an old Python, with nothing installed."""

import importlib.util
import re
import shlex
import subprocess
import sys

from autograder import ENGINE

IS_STUDENT_COPY = not (ENGINE / "authoring").is_dir()

CHECKING_PACKAGES = ("msgspec", "numpy", "psutil", "pytest", "rich")
MODELLING_PACKAGES = {"matplotlib": "matplotlib", "pandas": "pandas", "scipy": "scipy", "sklearn": "scikit-learn"}
"""By the names that they are imported as. A student needs those that their assignment uses."""


def problem(in_notebook: bool = False) -> str:
    """One sentence with the cause and the command that fixes it, or nothing."""
    if sys.version_info < (3, 11):  # noqa: UP036
        return (
            f"This is Python {sys.version.split()[0]}, and the checks need 3.11 or newer; install it from python.org, "
            "or run: conda create -n ml python=3.12, then: conda activate ml"
        )
    missing = [module for module in _required() if not importlib.util.find_spec(module)]
    return not_installed(", ".join(missing), in_notebook) if missing else ""


def _required() -> "list[str]":
    requirements = ENGINE.parent / "requirements.txt"
    listed = re.findall(r"[\w-]+", requirements.read_text()) if IS_STUDENT_COPY and requirements.exists() else []
    return sorted([*CHECKING_PACKAGES, *(name for name, package in MODELLING_PACKAGES.items() if package in listed)])


def not_installed(modules: str, in_notebook: bool = False) -> str:
    return f"This Python lacks {modules}; {how_to_install(in_notebook)}"


def how_to_install(in_notebook: bool = False) -> str:
    if not IS_STUDENT_COPY:
        return "install ml-autograder again, with its dependencies."
    requirements = quoted(ENGINE.parent / "requirements.txt")
    if in_notebook:
        return f"run this in a cell, then run the first cell again: %pip install -r {requirements}"
    return f"run: {quoted(sys.executable)} -m pip install -r {requirements}"


def crash(error: Exception, in_notebook: bool = False) -> str:
    """For an error in the checker itself, which a package that is too old is the likeliest to cause."""
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    return (
        f"The checker failed, which says nothing about your work ({cause}). Tell your course's staff if "
        f"this does not mend it: {how_to_install(in_notebook)}"
    )


def quoted(path: object) -> str:
    """A path as one word of a command."""
    return subprocess.list2cmdline([str(path)]) if sys.platform == "win32" else shlex.quote(str(path))
