"""A worker's loop. The grader names a handler, then calls its methods."""

import contextlib
import errno
import os
import pkgutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from autograder.sandbox.channel import Channel

_BAD_NAME = (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EEXIST, errno.EISDIR, errno.ENOTDIR)


class Progress:
    """How a handler speaks to the grader in the middle of a call."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def __call__(self, value: Any) -> None:
        self._channel.send(["progress", value])

    def ask(self, value: Any) -> Any:
        """For progress that the grader answers with `Worker.send`."""
        self(value)
        return self._channel.receive()


def serve(channel: Channel) -> None:
    handler_name, scratch, names = channel.receive()
    try:
        _move_in(Path(scratch), {name: channel.receive() for name in names})
        handler = pkgutil.resolve_name(handler_name)(Progress(channel))
    except Exception as error:
        channel.send(["trouble", f"{type(error).__name__}: {error}"])
        return
    with contextlib.suppress(EOFError):
        while True:
            method, *arguments = channel.receive()
            channel.send(["reply", getattr(handler, method)(*arguments)])


def serve_standard_streams() -> None:
    """The start of a worker that was spawned instead of forked."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    serve(channel)


def _move_in(scratch: Path, files: dict[str, bytes]) -> None:
    home = scratch / "work"
    home.mkdir()
    for name, content in files.items():
        try:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(content)
        except OSError as error:
            # Code that needs a file whose name cannot be held fails to find it, and that is flagged.
            if error.errno not in _BAD_NAME:
                raise
    os.chdir(home)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    sys.dont_write_bytecode = True
