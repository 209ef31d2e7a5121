"""The handler that stands in for a Jupyter kernel. Importing it starts IPython, so the warm process does that once.

It tells the grader of each statement and test case before running it, and fetches a test only when it is due.
"""

import asyncio
import os
import sys
from pathlib import Path
from typing import Any

from autograder.protocol import messages
from autograder.protocol.channel import Channel
from autograder.protocol.messages import Obstacle
from autograder.worker.kernel import support
from autograder.worker.kernel.drift import drift_behind
from autograder.worker.kernel.shell import new_shell
from autograder.worker.problems import problem_of
from autograder.worker.stage import set_stage

OUT_OF_MEMORY = Obstacle("it met a MemoryError (--memory-mb allows more)")

shell = new_shell()
# IPython sets much up on first use, which no worker then has to repeat.
shell.may_run = lambda: True
shell.run_cell("pass\nNone")


class Kernel:
    def __init__(self, channel: Channel, setup: messages.OpenNotebook) -> None:
        self.channel, self.setup = channel, setup
        self.support = Path(os.fsdecode(setup.support))
        self.cell = self.statement = 0
        self.told: set[Obstacle] = set()

        support.lay_out(self.support, merges=setup.tool == "nbgrader")
        shell.layout, shell.may_run, shell.not_honoured = setup.layout, self.may_run, self.meet
        # As in IPython, the working directory comes after the standard library and before the packages.
        packages = next((i for i, entry in enumerate(sys.path) if entry.endswith("-packages")), 0)
        sys.path.insert(packages, "")
        sys.path.append(os.getcwd())
        sys.argv = ["ipykernel_launcher.py", "-f", "kernel.json"]
        sys.addaudithook(self._copy_on_write)
        set_stage(self.meet)

    def answer(self, _: messages.RunNotebook) -> messages.Finished:
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(self.run())
        return messages.Finished()

    async def run(self) -> None:
        for cell, source in enumerate(self.setup.cells):
            self.cell, self.statement = cell, -1
            await self.run_cell(source)

    async def run_cell(self, source: str) -> None:
        outcome = await shell.run_in_loop(source if self.may_run() else "")
        if (error := outcome.error_before_exec or outcome.error_in_exec) is not None:
            self.channel.send(messages.CellFailed(self.cell, self.describe(error)[:300]))

    def may_run(self) -> bool:
        self.statement += 1
        self.channel.send(messages.ReachedInCell(self.cell, self.statement))
        if plotly := sys.modules.get("plotly.io"):
            vars(plotly)["show"] = lambda *_, **__: None
        return (self.cell, self.statement) not in self.setup.left_out

    def _copy_on_write(self, event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "sqlite3.connect" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and not isinstance(arguments[0], int):
            support.make_writable(os.fsdecode(arguments[0]), self.support)

    def describe(self, error: BaseException) -> str:
        problem = problem_of(error)
        obstacle = problem.obstacle or drift_behind(f"{type(error).__name__}: {problem.message}", self.setup)
        self.meet(OUT_OF_MEMORY if isinstance(error, MemoryError) else obstacle)
        return str(problem)

    def meet(self, obstacle: Obstacle | None) -> None:
        if obstacle and obstacle not in self.told:
            self.told.add(obstacle)
            self.channel.send(obstacle)
