"""Connects to a worker that is a fresh interpreter, where there is no safe fork: on Windows and macOS."""

import contextlib
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

import psutil

from autograder.model.errors import Trouble
from autograder.protocol.wire import LENGTH

# By the clock, on a slow and busy machine whose virus scanner reads each library first.
_SECONDS_TO_START = 600
_SECONDS_TO_END = 10


def connect(
    process: subprocess.Popen[bytes], ours: socket.socket, theirs: socket.socket
) -> tuple[int, Callable[[], int]]:
    """Waits until the worker has loaded its libraries. Gives its id, and a function that ends it.

    `process` may be only a launcher, as python.exe is in a virtual environment, so the worker tells its own id.
    """
    _join(process, theirs)
    try:
        worker = psutil.Process(_announced_id(ours))
    except BaseException:
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
        process.wait()
        ours.close()
        theirs.close()
        raise
    held = contextlib.ExitStack()
    held.enter_context(theirs)
    if sys.platform == "win32":
        from autograder.sandbox.windows import end_with_this_process

        held.callback(end_with_this_process(worker.pid))

    def end() -> int:
        with held, contextlib.suppress(psutil.Error):
            worker.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(_SECONDS_TO_END)  # a launcher ends after its child, and passes on the exit code
        process.kill()
        return process.wait()

    return worker.pid, end


def _join(process: subprocess.Popen[bytes], link: socket.socket) -> None:
    """Windows can neither hand a socket to a child nor time out on a pipe, so threads join the two."""

    def pump(source: Any, sink: Any) -> None:
        with contextlib.suppress(OSError, ValueError), source, sink:
            while chunk := source.read1(2**16):
                sink.write(chunk)
                sink.flush()
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)

    for ends in ((link.makefile("rb"), process.stdin), (process.stdout, link.makefile("wb"))):
        threading.Thread(target=pump, args=ends, daemon=True).start()


def _announced_id(link: socket.socket) -> int:
    link.settimeout(0.1)  # on Windows, Ctrl-C is heard only between waits
    received = b""
    for _ in range(10 * _SECONDS_TO_START):
        try:
            chunk = link.recv(LENGTH.size - len(received))
        except TimeoutError:
            continue
        if not chunk:
            raise Trouble("A worker ended while it was being started.")
        if len(received := received + chunk) == LENGTH.size:
            return int(LENGTH.unpack(received)[0])
    raise Trouble(f"A worker took more than {_SECONDS_TO_START} s to start.")
