"""Starts workers: forked from a warm process on Linux, spawned elsewhere."""

import contextlib
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from autograder import ONE_THREAD
from autograder.course import ENGINE, Course, Limits

if TYPE_CHECKING:
    from autograder.sandbox.worker import Worker

Method = Literal["any", "landlock", "uid", "none", "spawn"]

_INHERITED = (
    "PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME",
    "PYTHONUSERBASE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE",
)  # fmt: skip
_ENVIRONMENT = ONE_THREAD | {
    "AUTOGRADER_WORKER": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",  # each arena would take 64 MB of the address-space limit
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONWARNINGS": "ignore",
}
# A student's imports choose what the warm process loads, so the choice is limited to libraries that
# are slow to import and change nothing for the next student.
_PRELOADABLE = "numpy pandas scipy sklearn matplotlib seaborn plotly statsmodels ipywidgets networkx sympy".split()
_NOT_PRELOADABLE = ("experimental", "tests", "conftest", "backends", "f2py", "distutils", "sphinxext")


class Sandbox:
    """Runs one worker at a time. Starting it returns at once, so the caller can do its own imports meanwhile."""

    def __init__(self, secrets: Iterable[Path] = (), method: Method = "any") -> None:
        """Student code must not read `secrets`, even where they lie among the installed packages."""
        self.secrets = sorted({path.resolve() for path in (*secrets, *Course.bundled_roots())})
        self._scratch = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._shared = Path(tempfile.mkdtemp(prefix="autograder-shared-")).resolve()
        self._preloaded: set[str] = set()
        self._worker: Worker | None = None
        self._warm: subprocess.Popen[bytes] | None = None
        self._unconfined: str | None = "confinement needs Linux"
        if method != "spawn" and sys.platform == "linux":
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._warm = _python("warm.main", stdin=theirs, stdout=subprocess.DEVNULL)
            setup = {"scratch": self._scratch, "shared": self._shared, "secrets": self.secrets, "method": method}
            self._control.send(json.dumps(setup, default=str).encode())
            self._unconfined = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            if self._worker:
                self._worker.close()
        if self._warm:
            self._warm.kill()
            self._warm.wait()
            self._control.close()
        for folder in (self._scratch, self._shared):
            shutil.rmtree(folder, ignore_errors=True)

    def why_unconfined(self) -> str:
        """Why the confinement that was asked for could not be set up, or nothing if it was."""
        if self._unconfined is None:
            self._unconfined = str(self._reply())
        return self._unconfined

    def preload(self, modules: Iterable[str]) -> None:
        """Has the warm process import those of a student's `modules` that are safe to share."""
        self.warm_up(filter(_is_preloadable, modules))

    def warm_up(self, modules: Iterable[str]) -> None:
        """Has the warm process import `modules`, without waiting for it."""
        wanted = [name for name in modules if name not in self._preloaded]
        if wanted and self._warm:
            self._preloaded.update(wanted)
            self._control.send(json.dumps(["import", wanted]).encode())

    def share(self, folder: Path) -> Path:
        """Where workers can read, but not change, the files of a temporary `folder`. They are not copied."""
        copy = self._shared / hashlib.sha256(bytes(folder)).hexdigest()[:16]
        if not copy.exists():
            shutil.copytree(folder, copy, copy_function=os.link)
            for path in (copy, *copy.rglob("*")):
                path.chmod(0o755 if path.is_dir() else 0o644)  # for the spare user, whatever the umask
        return copy

    def start(self, handler: str, limits: Limits, files: dict[str, bytes] | None = None) -> "Worker":
        """A fresh worker that serves `handler`, in a folder that holds only `files`. Ends the one before."""
        from autograder.sandbox.worker import Worker  # imports NumPy, which must not delay the warm process

        if self._worker:
            self._worker.close()
        ours, theirs = socket.socketpair()
        pid, end = self._fork(theirs, limits) if self._warm else _spawn(theirs)
        self._worker = Worker(ours, pid, end, self._scratch, limits)
        self._worker.send([handler, str(self._scratch), list(files or {})])
        for content in (files or {}).values():  # together they may be more than one message holds
            self._worker.send(content)
        return self._worker

    def _fork(self, link: socket.socket, limits: Limits) -> tuple[int, Callable[[], int]]:
        with link:
            pid = self._request(["fork", limits.memory_mb], link.fileno())

        def end() -> int:
            for kill in (os.killpg, os.kill):  # the group exists only once the fork has begun to run
                with contextlib.suppress(ProcessLookupError):
                    kill(pid, signal.SIGKILL)
            return int(self._request(["wait", pid]))

        return pid, end

    def _request(self, message: list[Any], *descriptors: int) -> Any:
        self.why_unconfined()
        socket.send_fds(self._control, [json.dumps(message).encode()], descriptors)
        return self._reply()

    def _reply(self) -> Any:
        if message := self._control.recv(2**16):
            return json.loads(message)
        raise ConnectionError("the sandbox's warm process has ended")


def _is_preloadable(module: str) -> bool:
    parts = module.split(".")
    return parts[0] in _PRELOADABLE and not any(p.startswith("_") or p in _NOT_PRELOADABLE for p in parts)


def _python(function: str, **streams: Any) -> subprocess.Popen[bytes]:
    """Runs a function of this package in a fresh interpreter, with none of the grader's environment."""
    module, name = function.split(".")
    program = (
        "import sys; sys.path.insert(0, sys.argv.pop()); import autograder; del sys.path[0];"
        f"from autograder.sandbox.{module} import {name}; {name}()"
    )
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _ENVIRONMENT
    command = [sys.executable, "-P", "-c", program, str(ENGINE.parent)]
    return subprocess.Popen(command, env=environment, start_new_session=True, **streams)


def _spawn(link: socket.socket) -> tuple[int, Callable[[], int]]:
    """Windows can neither hand a socket to a child nor time out on a pipe, so threads join the two."""
    process = _python("serve.serve_standard_streams", stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def pump(source: Any, sink: Any) -> None:
        with contextlib.suppress(OSError, ValueError), source, sink:
            while chunk := source.read1(2**16):
                sink.write(chunk)
                sink.flush()
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)

    for ends in ((link.makefile("rb"), process.stdin), (process.stdout, link.makefile("wb"))):
        threading.Thread(target=pump, args=ends, daemon=True).start()

    def end() -> int:
        process.kill()
        link.close()
        return process.wait()

    return process.pid, end
