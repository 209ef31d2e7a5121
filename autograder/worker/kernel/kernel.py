"""The handler that stands in for otter's kernel. Importing it starts IPython, so the warm process does that once.

It tells the grader of each statement and test case before running it, and fetches a test only when it is due.
"""

import asyncio
import builtins
import contextlib
import copy
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from autograder.files.text import sendable
from autograder.protocol import messages
from autograder.protocol.channel import Channel
from autograder.protocol.messages import Obstacle
from autograder.worker import randomness
from autograder.worker.kernel import numpy_reprs, support
from autograder.worker.kernel.otter_classes import TestFile, load_test
from autograder.worker.kernel.shell import new_shell
from autograder.worker.problems import FULL_DISK, obstacle_in, problem_of
from autograder.worker.stage import set_stage

MAX_MESSAGE = 4000

_OUT_OF_MEMORY = Obstacle("it met a MemoryError (--memory-mb allows more)")

_REHEARSAL = "OK_FORMAT = True; test = {'name': '', 'suites': [{'cases': [{'code': '>>> 1 / 0'}]}]}"

shell = new_shell()
# IPython and doctest set much up on first use, which no worker then has to repeat.
shell.may_run = lambda: True
shell.run_cell("pass\nNone")
load_test("rehearsal", _REHEARSAL).run({})


class Kernel:
    def __init__(self, channel: Channel, setup: messages.OpenNotebook) -> None:
        self.channel, self.setup = channel, setup
        self.support = Path(os.fsdecode(setup.support))
        self.cell = self.statement = 0
        self.checked: set[str] = set()
        self.told: set[Obstacle] = set()

        support.lay_out(self.support)
        shell.layout, shell.may_run, shell.not_honoured = setup.layout, self._may_run, self._meet
        vars(sys.modules["otter"])["Notebook"] = vars(builtins)["__notebook__"] = Notebook
        Notebook.kernel, Notebook.own_file = self, os.path.abspath(setup.file)
        vars(builtins)["__reseed__"] = lambda: randomness.seed_globals(setup.seed or 0)
        # As in IPython, the working directory comes after the standard library and before the packages.
        packages = next((i for i, entry in enumerate(sys.path) if entry.endswith("-packages")), 0)
        sys.path.insert(packages, "")
        sys.path.append(os.getcwd())
        sys.argv = ["ipykernel_launcher.py", "-f", "kernel.json"]
        sys.addaudithook(self._copy_on_write)
        set_stage(self._meet)

    def answer(self, _: messages.RunNotebook) -> messages.Finished:
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(self._run())
        return messages.Finished()

    async def _run(self) -> None:
        for cell, source in enumerate(self.setup.cells):
            self.cell, self.statement = cell, -1
            outcome = await shell.run_in_loop(source if self._may_run() else "")
            if (error := outcome.error_before_exec or outcome.error_in_exec) is not None:
                self.channel.send(messages.CellFailed(self.cell, self._describe(error)))
        for name in self.setup.tests:
            if name not in self.checked:
                self.check(name, shell.user_ns)

    def check(self, name: str, namespace: dict[str, Any]) -> TestFile | None:
        """Runs a test, and gives its public part."""
        test: messages.TestText = self.channel.ask(messages.WantsTest(sendable(name, 500)))
        if test.source is None:
            raise FileNotFoundError(f"Test {name} does not exist")
        self.checked.add(name)
        try:
            return self._run_test(load_test(name, test.source), namespace, test.left_out) if test.source else None
        except Exception as error:
            cause = problem_of(error)
            self._meet(Obstacle(f"the test {name} did not load ({cause})", cause.obstacle is FULL_DISK))
            return None
        finally:
            self.channel.send(messages.TestEnded())

    def _run_test(self, test: TestFile, namespace: dict[str, Any], left_out: list[int]) -> TestFile:
        for number, case in enumerate(test.test_cases):
            if number in left_out:
                continue
            self.channel.send(messages.ReachedCase(number))
            alone = copy.copy(test)
            alone.test_cases = [case]
            self.channel.send(self._run_case(alone, namespace))
            if not case.hidden:
                test.test_case_results += alone.test_case_results
        test.test_cases = [case for case in test.test_cases if not case.hidden]
        test.source = ""
        return test

    def _run_case(self, alone: TestFile, namespace: dict[str, Any]) -> messages.CaseEnded:
        try:
            with numpy_reprs.forgiving() as forgiven:
                alone.run(namespace)
        except BaseException as error:  # otter lets SystemExit end the whole run
            return messages.CaseEnded(False, self._describe(error), escaped=True)
        if alone.passed_all:
            return messages.CaseEnded(True, forgiven=bool(forgiven))
        message = _shortened(alone.test_case_results[0].message)
        self._meet(_OUT_OF_MEMORY if "MemoryError" in message else obstacle_in(message))
        return messages.CaseEnded(False, message)

    def _may_run(self) -> bool:
        self.statement += 1
        self.channel.send(messages.ReachedInCell(self.cell, self.statement))
        if plotly := sys.modules.get("plotly.io"):
            vars(plotly)["show"] = lambda *_, **__: None
        return (self.cell, self.statement) not in self.setup.left_out

    def _copy_on_write(self, event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "sqlite3.connect" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and not isinstance(arguments[0], int):
            support.make_writable(os.fsdecode(arguments[0]), self.support)

    def _describe(self, error: BaseException) -> str:
        problem = problem_of(error)
        self._meet(_OUT_OF_MEMORY if isinstance(error, MemoryError) else problem.obstacle)
        return str(problem)[:300]

    def _meet(self, obstacle: Obstacle | None) -> None:
        if obstacle and obstacle not in self.told:
            self.told.add(obstacle)
            self.channel.send(obstacle)


class Notebook:
    """`otter.Notebook` while grading. Otter's own would read the tests from the student's folder."""

    kernel: Kernel
    own_file: str

    def __init__(self, nb_path: str | None = None, tests_dir: str = "", tests_url_prefix: str | None = None) -> None:
        if nb_path and not os.path.isfile(nb_path):
            self.kernel.channel.send(messages.Renamed())
            with contextlib.suppress(OSError):  # code that then misses the file is flagged
                shutil.copyfile(self.own_file, nb_path)

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> TestFile | None:
        return self.kernel.check(str(question), sys._getframe(1).f_globals if global_env is None else global_env)

    def _nothing(self, *_: Any, **__: Any) -> None:
        pass

    check_all = export = to_pdf = run_plugin = add_plugin_files = _nothing


def _shortened(message: str) -> str:
    half = MAX_MESSAGE // 2
    return sendable(message if len(message) <= MAX_MESSAGE else f"{message[:half]}\n...\n{message[-half:]}", 5000)
