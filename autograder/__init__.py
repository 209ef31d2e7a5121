"""Autograded machine-learning assignments. A notebook imports `check` and `submit` from here."""

# This file and preflight.py must run on an old Python, and with nothing installed.

import importlib
import os
import sys
from pathlib import Path

ENGINE = Path(__file__).resolve().parent

# Sums must not depend on how many cores share them, and OpenMP hangs in a fork once it has used two
# threads. The libraries read these settings when they are first imported.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")}
ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"


def use_one_thread() -> None:
    os.environ.update(ONE_THREAD)


def __getattr__(name: str) -> object:
    if name not in ("check", "submit", "inputs"):
        raise AttributeError(f"module 'autograder' has no attribute '{name}'")
    if _is_being_graded():
        return lambda *_, **__: None
    problem = importlib.import_module("autograder.preflight").problem(in_notebook=True)
    if problem:
        print(problem, file=sys.stderr)
        return lambda *_, **__: print(problem, file=sys.stderr)
    return getattr(importlib.import_module("autograder.student.notebook"), name)


def _is_being_graded() -> bool:
    otter = sys.modules.get("otter.check.notebook")
    return "AUTOGRADER_WORKER" in os.environ or bool(otter and otter.Notebook._grading_mode)
