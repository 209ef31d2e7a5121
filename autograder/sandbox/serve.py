"""A worker's loop. The grader names a handler, then calls its methods."""

import contextlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from autograder.sandbox.channel import Channel


def serve(channel: Channel) -> None:
    handler_name, scratch, files = channel.receive()
    _move_in(Path(scratch), files)
    handler = pkgutil.resolve_name(handler_name)(lambda value: channel.send(["progress", value]))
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


def _move_in(scratch: Path, files: dict[str, Any]) -> None:
    home = scratch / "work"
    home.mkdir()
    for name, content in files.items():
        with contextlib.suppress(OSError):  # a name that this file system cannot hold
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(content)
    os.chdir(home)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    sys.dont_write_bytecode = True
