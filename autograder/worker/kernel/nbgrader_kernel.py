"""Runs nbgrader's test cells in their places, and reports what each showed. The grader scores that."""

import contextlib
import os
import re
import sys
import traceback
import zlib
from types import FrameType
from typing import Literal

from autograder.files.text import sendable
from autograder.protocol import messages
from autograder.protocol.channel import Channel
from autograder.worker.kernel.kernel import Kernel, shell
from autograder.worker.stage import Printed

# They write for whoever calls them.
_MESSENGERS = ("IPython", "traceback", "unittest")


class NbgraderKernel(Kernel):
    def __init__(self, channel: Channel, setup: messages.OpenNotebook) -> None:
        super().__init__(channel, setup)
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        sys.stderr = self._stderr = _Stderr()
        self._tests, self._is_halted = set(setup.tests), False

    async def run_cell(self, source: str) -> None:
        if (name := str(self.cell)) not in self._tests:
            await super().run_cell(source)
            return
        test: messages.TestText = self.channel.ask(messages.WantsTest(name))
        self.channel.send(messages.ReachedCase(0))
        self.channel.send(await self._run_test(test.source or ""))
        self.channel.send(messages.TestEnded())
        self._is_halted = False

    def may_run(self) -> bool:
        """A test that hung runs up to that statement, as if it had been interrupted there."""
        may = super().may_run()
        self._is_halted |= not may and str(self.cell) in self._tests
        return may and not self._is_halted

    async def _run_test(self, source: str) -> messages.CaseEnded:
        self._stderr.writer, self._stderr.said = "", 0
        outcome = await shell.run_in_loop(source if self.may_run() else "")
        if (error := outcome.error_before_exec or outcome.error_in_exec) is not None:
            frames = traceback.walk_tb(error.__traceback__)
            line = next((line for frame, line in frames if frame.f_code.co_filename == shell.cell_file), 0)
            kind = sendable(type(error).__name__, 80)
            return messages.CaseEnded(False, self.describe(error), error=kind, line=line or 0)
        value = ""
        with contextlib.suppress(Exception):  # a value that cannot be shown is no number
            value = "" if outcome.result is None else sendable(repr(outcome.result), 100)
        return messages.CaseEnded(True, value=value, stderr=self._stderr.writer, said=str(self._stderr.said))


class _Stderr(Printed):
    """A test may fail a student by writing here, which a warning or the student's own printing must not do."""

    writer: Literal["", "test", "other", "failure"] = ""
    said = 0

    def write(self, text: str) -> int:
        frame: FrameType | None = sys._getframe(1)
        messengers = set()
        while frame and (module := str(frame.f_globals.get("__name__")).partition(".")[0]) in _MESSENGERS:
            messengers.add(module)
            frame = frame.f_back
        if text and frame and frame.f_code.co_filename == shell.cell_file:
            has_failed = "traceback" in messengers or ("unittest" in messengers and text == "FAILED")
            self.writer = "failure" if has_failed or self.writer == "failure" else "test"
            self.said = zlib.crc32(re.sub(r"\d", "", text).encode(errors="replace"), self.said)
        elif text:
            self.writer = self.writer or "other"
        return super().write(text)
