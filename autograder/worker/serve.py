"""A worker's loop. The grader's setup chooses the handler, which then answers each request."""

import contextlib
import errno
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from autograder.protocol import messages
from autograder.protocol.channel import Channel, sendable

_BAD_NAME = (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EEXIST, errno.EISDIR, errno.ENOTDIR)
# By name, since the kernel imports IPython.
_HANDLERS: dict[type, str] = {
    messages.Probe: "probe:Prober",
    messages.Prepare: "loader:Planner",
    messages.Open: "runner:Runner",
    messages.OpenNotebook: "kernel.kernel:Kernel",
}


def serve(channel: Channel) -> None:
    move_in: messages.MoveIn = channel.receive()
    files, setup = [channel.receive() for _ in range(move_in.files)], channel.receive()
    try:
        _move_in(Path(os.fsdecode(move_in.folder)), files)
        handler = pkgutil.resolve_name(f"{__package__}.{_HANDLERS[type(setup)]}")(channel, setup)
    except Exception as error:
        channel.send(messages.Ready(unable=sendable(f"{type(error).__name__}: {error}", 500)))
        return
    channel.send(messages.Ready())
    with contextlib.suppress(EOFError):
        while True:
            channel.send(handler.answer(channel.receive()))


def serve_standard_streams() -> None:
    """The start of a worker that was spawned instead of forked."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    serve(channel)


def _move_in(scratch: Path, files: list[messages.Put]) -> None:
    home = scratch / "work"
    home.mkdir()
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
