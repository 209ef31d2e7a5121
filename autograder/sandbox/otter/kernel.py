"""The handler that stands in for otter's kernel. Importing it starts IPython, so the warm process does that once.

It tells the grader of each statement and test case before running it, and fetches a test only when it is due.
"""

import asyncio
import builtins
import contextlib
import copy
import os
import random
import shutil
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from autograder.sandbox import obstacles, randomness
from autograder.sandbox.otter import Layout, numpy_reprs, support
from autograder.sandbox.otter.package import TestFile, load_test
from autograder.sandbox.otter.shell import new_shell
from autograder.sandbox.runner import Printed, _use_threads_for_processes
from autograder.sandbox.serve import Progress

MAX_MESSAGE = 4000

_REHEARSAL = "OK_FORMAT = True; test = {'name': '', 'suites': [{'cases': [{'code': '>>> 1 / 0'}]}]}"

shell = new_shell()
# IPython and doctest set much up on first use, which no worker then has to repeat.
shell.may_run = lambda: True
shell.run_cell("pass\nNone")
load_test("rehearsal", _REHEARSAL).run({})


class Kernel:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.shared = Path()
        self.cell = self.statement = 0
        self.left_out: list[list[int]] = []
        self.checked: set[str] = set()
        self.told: set[str] = set()

    def open(self, shared: str, seed: int | None, left_out: list[list[int]], own_name: str) -> None:
        """`left_out` holds the cell and the number of each statement that must not run."""
        self.shared, self.left_out = Path(shared), left_out
        support.lay_out(self.shared)
        shell.may_run, shell.not_honoured = self._may_run, self._doubt
        vars(sys.modules["otter"])["Notebook"] = vars(builtins)["__notebook__"] = Notebook
        Notebook.kernel, Notebook.own_file = self, os.path.abspath(own_name)
        vars(builtins)["__reseed__"] = lambda: _reseed(seed or 0)
        randomness.replace_entropy()
        randomness.seed(seed or 0)
        _reseed(0)
        _use_threads_for_processes()
        # As in IPython, the working directory comes after the standard library and before the packages.
        packages = next((i for i, entry in enumerate(sys.path) if entry.endswith("-packages")), 0)
        sys.path.insert(packages, "")
        sys.path.append(os.getcwd())
        sys.argv = ["ipykernel_launcher.py", "-f", "kernel.json"]
        sys.stdout = sys.stderr = Printed()
        sys.addaudithook(self._copy_on_write)
        obstacles.watch(self._doubt)

    def run(self, cells: list[str], tests: list[str], layout: Layout) -> None:
        shell.layout = layout
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(self._run(cells, tests))

    async def _run(self, cells: list[str], tests: list[str]) -> None:
        for self.cell, source in enumerate(cells):
            self.statement = 0
            self.progress(["statement", self.cell, 0])
            outcome = await shell.run_in_loop(source)
            if (error := outcome.error_before_exec or outcome.error_in_exec) is not None:
                self.progress(["error", self.cell, _describe(error)])
                self._doubt(obstacles.in_error(error))
        for stem in tests:
            if stem not in self.checked:
                self.check(stem, shell.user_ns)

    def check(self, stem: str, namespace: dict[str, Any]) -> TestFile | None:
        """Runs a test, and gives its public part."""
        match self.progress.ask(["test", stem]):
            case None:
                raise FileNotFoundError(f"Test {stem} does not exist")
            case source, left_out:
                self.checked.add(stem)
        try:
            return self._run_test(load_test(stem, source), namespace, left_out) if source else None
        except Exception as error:
            self._doubt(f"the test {stem} did not load ({_describe(error)})")
            return None
        finally:
            self.progress(["tested"])

    def _run_test(self, test: TestFile, namespace: dict[str, Any], left_out: list[int]) -> TestFile:
        for number, case in enumerate(test.test_cases):
            if number in left_out:
                continue
            self.progress(["case", number])
            alone = copy.copy(test)
            alone.test_cases = [case]
            try:
                with numpy_reprs.forgiving() as forgiven:
                    alone.run(namespace)
                passed, message = alone.passed_all, alone.test_case_results[0].message
            except BaseException as error:  # otter lets SystemExit end the whole run
                passed, message = False, _describe(error)
                self.progress(["escaped"])
            self.progress(["verdict", passed, bool(forgiven), "" if passed else _shortened(message)])
            if not case.hidden:
                test.test_case_results += alone.test_case_results
        test.test_cases = [case for case in test.test_cases if not case.hidden]
        test.source = ""
        return test

    def _may_run(self) -> bool:
        self.statement += 1
        self.progress(["statement", self.cell, self.statement])
        if plotly := sys.modules.get("plotly.io"):
            vars(plotly)["show"] = lambda *_, **__: None
        return [self.cell, self.statement] not in self.left_out

    def _copy_on_write(self, event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "sqlite3.connect" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and not isinstance(arguments[0], int):
            support.make_writable(os.fsdecode(arguments[0]), self.shared)

    def _doubt(self, reason: str) -> None:
        if reason and reason not in self.told:
            self.told.add(reason)
            self.progress(["doubt", reason[:200]])


class Notebook:
    """`otter.Notebook` while grading. Otter's own would read the tests from the student's folder."""

    kernel: Kernel
    own_file: str

    def __init__(self, nb_path: str | None = None, tests_dir: str = "", tests_url_prefix: str | None = None) -> None:
        if nb_path and not os.path.isfile(nb_path):
            self.kernel.progress(["renamed"])
            with contextlib.suppress(OSError):  # code that then misses the file is flagged
                shutil.copyfile(self.own_file, nb_path)

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> TestFile | None:
        return self.kernel.check(str(question), sys._getframe(1).f_globals if global_env is None else global_env)

    def _nothing(self, *_: Any, **__: Any) -> None:
        pass

    check_all = export = to_pdf = run_plugin = add_plugin_files = _nothing


def _reseed(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


def _describe(error: BaseException) -> str:
    traceback.clear_frames(error.__traceback__)  # they may hold all the memory that there is
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return f"{kind}: {obstacles.message_of(error)}"[:300]


def _shortened(message: str) -> str:
    half = MAX_MESSAGE // 2
    return message if len(message) <= MAX_MESSAGE else f"{message[:half]}\n...\n{message[-half:]}"
