"""Runs otter's tests where the notebook checks them, and the rest after its last cell."""

import builtins
import contextlib
import copy
import os
import shutil
import sys
from typing import Any

from autograder.files.text import sendable
from autograder.protocol import messages
from autograder.protocol.channel import Channel
from autograder.protocol.messages import Obstacle
from autograder.worker import randomness
from autograder.worker.kernel import numpy_reprs
from autograder.worker.kernel.drift import drift_behind
from autograder.worker.kernel.kernel import OUT_OF_MEMORY, Kernel, shell
from autograder.worker.kernel.otter_classes import TestFile, load_test
from autograder.worker.problems import FULL_DISK, obstacle_in, problem_of

MAX_MESSAGE = 4000

# doctest sets much up on first use, which no worker then has to repeat.
load_test("rehearsal", "test = {'name': '', 'suites': [{'cases': [{'code': '>>> 1 / 0'}]}]}").run({})


class OtterKernel(Kernel):
    def __init__(self, channel: Channel, setup: messages.OpenNotebook) -> None:
        super().__init__(channel, setup)
        self.checked: set[str] = set()
        shell.user_ns["sys"] = sys  # otter's own first cells leave it there
        vars(sys.modules["otter"])["Notebook"] = vars(builtins)["__notebook__"] = Notebook
        Notebook.kernel, Notebook.own_file = self, os.path.abspath(setup.file)
        vars(builtins)["__reseed__"] = lambda: randomness.seed_globals(setup.seed or 0)

    async def run(self) -> None:
        await super().run()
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
            self.meet(Obstacle(f"the test {name} did not load ({cause})", cause.obstacle is FULL_DISK))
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
            return messages.CaseEnded(False, self.describe(error)[:300], escaped=True)
        if alone.passed_all:
            return messages.CaseEnded(True, forgiven=bool(forgiven))
        message = _shortened(alone.test_case_results[0].message)
        self.meet(
            OUT_OF_MEMORY if "MemoryError" in message else obstacle_in(message) or drift_behind(message, self.setup)
        )
        return messages.CaseEnded(False, message)


class Notebook:
    """`otter.Notebook` while grading. Otter's own would read the tests from the student's folder."""

    kernel: OtterKernel
    own_file: str

    def __init__(self, nb_path: str | None = None, *_: Any, **__: Any) -> None:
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
