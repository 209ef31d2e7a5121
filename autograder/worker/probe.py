"""Tries, from inside a worker, what the confinement must deny."""

import contextlib
import os
import socket
from collections.abc import Callable
from pathlib import Path

from autograder.protocol import messages
from autograder.protocol.channel import Channel, sendable


class Prober:
    def __init__(self, channel: Channel, setup: messages.Probe) -> None:
        self.setup = setup

    def answer(self, _: messages.Begin) -> messages.Gaps:
        files, folder = map(os.fsdecode, self.setup.files), os.fsdecode(self.setup.folder)
        attempts: dict[str, Callable[[], object]] = {f"read {file}": Path(file).read_bytes for file in files}
        attempts["write outside its folder"] = Path(folder, "written").touch
        attempts["open a socket"] = socket.socket
        attempts["signal the grader"] = lambda: os.kill(os.getppid(), 0)
        attempts["start processes"] = lambda: os.fork() or os._exit(0)
        gaps = []
        for description, attempt in attempts.items():
            with contextlib.suppress(OSError):
                attempt()
                gaps.append(sendable(description, 500))
        return messages.Gaps(gaps)
