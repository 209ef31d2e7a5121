"""A worker's loop. The grader's setup chooses the handler, which then answers each request."""

import contextlib
import errno
import importlib
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.files.text import sendable
from autograder.protocol import messages
from autograder.protocol.channel import Channel
from autograder.protocol.wire import LENGTH
from autograder.worker.kernel import KERNELS
from autograder.worker.loader import plan, study
from autograder.worker.runner import Runner

_BAD_NAME = (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EEXIST, errno.EISDIR, errno.ENOTDIR)


def serve(channel: Channel) -> None:
    move_in: messages.MoveIn | None = channel.receive()
    while move_in:
        move_in = _stay(channel, move_in)


def _stay(channel: Channel, move_in: messages.MoveIn) -> messages.MoveIn | None:
    """A worker that has only read code may be given another setup."""
    files = [channel.receive() for _ in range(move_in.files)]
    try:
        _move_in(Path(os.fsdecode(move_in.folder)), files)
        answer = _handler(channel, move_in.setup)
    except Exception as error:
        channel.send(messages.Ready(unable=sendable(f"{type(error).__name__}: {error}", 500)))
        return None
    channel.send(messages.Ready())
    with contextlib.suppress(EOFError):
        while not isinstance(request := channel.receive(), messages.MoveIn):
            channel.send(answer(request))
            del request  # or it would count as the student's memory
        return request
    return None


def _handler(channel: Channel, setup: messages.Setup) -> Callable[[Any], Any]:
    if isinstance(setup, messages.OpenNotebook):
        module = importlib.import_module(KERNELS[setup.tool])  # which starts IPython
        return getattr(module, f"{setup.tool.title()}Kernel")(channel, setup).answer
    if setup:
        return Runner(channel, setup).answer
    handlers: dict[type, Callable[[Any], Any]] = {
        messages.Prepare: plan,
        messages.Study: study,
        messages.Probe: _find_gaps,
    }
    return lambda request: handlers[type(request)](request)


def serve_standard_streams() -> None:
    """The start of a worker that was spawned instead of forked. Its arguments name the libraries to load."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    # As the warm process does, so that no limit and no meter counts them.
    for module in ("numpy.ma", "numpy.random", *sys.argv[1:]):
        with contextlib.suppress(Exception):  # the student's own import will meet it again
            importlib.import_module(module)
    del sys.argv[1:]
    channel.outgoing.write(LENGTH.pack(os.getpid()))
    channel.outgoing.flush()
    serve(channel)


def _move_in(scratch: Path, files: list[messages.Put]) -> None:
    home = scratch / "work"
    home.mkdir(exist_ok=True)
    while files:  # emptied, since what it holds would count as the student's memory
        file = files.pop()
        try:
            (home / file.name).parent.mkdir(parents=True, exist_ok=True)
            (home / file.name).write_bytes(file.content)
        except OSError as error:
            # Code that needs a file whose name cannot be held fails to find it, and that is flagged.
            if error.errno not in _BAD_NAME:
                raise
    os.chdir(home)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    sys.dont_write_bytecode = True


def _find_gaps(probe: messages.Probe) -> messages.Gaps:
    """Tries what the confinement must deny."""
    files, folder = map(os.fsdecode, probe.files), os.fsdecode(probe.folder)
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
