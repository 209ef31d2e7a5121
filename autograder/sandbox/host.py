"""Starts workers: forked from a warm process on Linux, spawned elsewhere."""

import contextlib
import hashlib
import json
import math
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from autograder import ENGINE, ONE_THREAD
from autograder.files.course import Course
from autograder.model.assignment import Limits
from autograder.model.errors import Trouble
from autograder.sandbox.warm_tree import Warm, WarmTree, preloadable

if TYPE_CHECKING:
    from autograder.protocol.messages import Setup
    from autograder.sandbox.worker import Worker

Method = Literal["any", "landlock", "uid", "none", "spawn"]

_INHERITED = (
    "PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME",
    "PYTHONUSERBASE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LOCALAPPDATA", "SYSTEMDRIVE", "WINDIR", "TEMP",
)  # fmt: skip
_ENVIRONMENT = ONE_THREAD | {
    "AUTOGRADER_WORKER": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "LOGNAME": "student",  # for getpass, since the list of users is closed
    "MALLOC_ARENA_MAX": "1",  # each arena would take 64 MB of the address-space limit
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONWARNINGS": "ignore",
    "USER": "student",
}


class Sandbox(contextlib.AbstractContextManager["Sandbox"]):
    """Runs one worker at a time. Starting it returns at once, so the caller can do its own imports meanwhile."""

    def __init__(
        self,
        secrets: Iterable[Path] = (),
        method: Method = "any",
        deadline: float = math.inf,
        python: str = sys.executable,
    ) -> None:
        """Student code must not read `secrets`, even where they lie among the installed packages.

        None of it runs past `deadline`, on the monotonic clock.
        """
        self.secrets = sorted({path.resolve() for path in (*secrets, *Course.bundled_roots())})
        self.deadline, self.python = deadline, python
        self._in_root: set[str] = set()
        self._worker: Worker | None = None
        self._is_bare = False
        self._tree: WarmTree | None = None
        self._unconfined: str | None = "confinement needs Linux"
        with contextlib.ExitStack() as started:
            self._scratch, self._shared = (_temporary(prefix, started) for prefix in ("", "shared-"))
            if method != "spawn" and sys.platform == "linux":
                self._tree, self._unconfined = self._start_warm(method, started), None
            self._started = started.pop_all()

    def _start_warm(self, method: Method, started: contextlib.ExitStack) -> WarmTree:
        setup = self._shared / "setup.json"  # there may be more secrets than a message holds
        setup.write_text(json.dumps({"scratch": self._scratch, "secrets": self.secrets, "method": method}, default=str))
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        started.enter_context(ours)
        with theirs:
            root = _python(self.python, "sandbox.warm:main", str(setup), stdin=theirs, stdout=subprocess.DEVNULL)
        started.callback(root.wait)
        started.callback(_kill_group, root.pid)
        tree = WarmTree(Warm(ours))
        started.callback(tree.prune)
        return tree

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._started, contextlib.suppress(OSError, Trouble):  # the warm process may be gone already
            if self._worker:
                self._worker.close()

    def why_unconfined(self) -> str:
        """Why the confinement that was asked for could not be set up, or nothing if it was."""
        if self._unconfined is None:
            assert self._tree
            self._unconfined = str(self._tree.root.reply())
        return self._unconfined

    def warm_up(self, modules: Iterable[str]) -> None:
        """Imports what every submission's workers need, without waiting for it."""
        wanted = [name for name in modules if name not in self._in_root]
        if wanted and self._tree:
            self._in_root.update(wanted)
            self._tree.prune()
            self._tree.root.tell(["import", wanted])

    def expect(self, imports: Iterable[str]) -> None:
        """Prepares for submissions that import just these, without waiting. Others will not find them loaded."""
        if self._tree:
            self._tree.holding(preloadable(imports))

    def let_go(self) -> None:
        """Another process uses it from now on. Its warm processes end with that one, and `close` still tidies up."""
        if self._tree:
            self._tree.prune()
            self._tree.root.control.close()

    def share(self, folder: Path) -> Path:
        """Where workers can read, but not change, the files of a temporary `folder`. They are not copied."""
        copy = self._shared / hashlib.sha256(bytes(folder)).hexdigest()[:16]
        if not copy.exists():
            shutil.copytree(folder, copy, copy_function=os.link)
            for path in (copy, *copy.rglob("*")):
                path.chmod(0o755 if path.is_dir() else 0o644)  # for the spare user, whatever the umask
        return copy

    def start(
        self,
        setup: "Setup",
        limits: Limits,
        files: dict[str, bytes] | None = None,
        imports: Iterable[str] = (),
        may_reuse: bool = False,
    ) -> "Worker":
        """A fresh worker, in a folder that holds only `files`. Ends the one before.

        It finds the slow libraries among `imports` loaded already. If it `may_reuse` the one before, it does so where
        that had no setup, and so has run no student code.
        """
        from autograder.sandbox.worker import Worker  # imports NumPy, which must not delay the warm process

        was_bare, self._is_bare = self._is_bare, setup is None
        if may_reuse and was_bare and self._worker and self._worker.alive and not preloadable(imports):
            self._worker.move_in(setup, files or {})
            return self._worker
        if self._worker:
            self._worker.close()
        self.why_unconfined()
        ours, theirs = socket.socketpair()
        if self._tree:
            pid, end = _fork(self._tree.holding(preloadable(imports)), theirs, limits)
            folder = self._scratch
        else:
            pid, end = _spawn(self.python, ours, theirs, preloadable(imports))
            folder = Path(tempfile.mkdtemp(dir=self._scratch))  # Windows may not have let go of the last one's files
        self._worker = Worker(ours, pid, end, folder, limits, self.deadline)
        self._worker.move_in(setup, files or {})
        return self._worker


def _temporary(prefix: str, started: contextlib.ExitStack) -> Path:
    folder = tempfile.mkdtemp(prefix=f"autograder-{prefix}")
    started.callback(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder).resolve()


def _kill_group(pid: int) -> None:
    for kill in (os.killpg, os.kill):  # the group exists only once its leader has begun to run
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)


def _fork(warm: Warm, link: socket.socket, limits: Limits) -> tuple[int, Callable[[], int]]:
    with link:
        warm.tell(["fork", limits.memory_mb], link.fileno())
    pid = warm.reply()

    def end() -> int:
        _kill_group(pid)
        warm.tell(["wait", pid])
        return int(warm.reply())

    return pid, end


def _python(python: str, function: str, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
    """Runs a function of this package in a fresh interpreter, with none of the grader's environment."""
    module, name = function.split(":")
    program = (
        "import sys; sys.path.insert(0, sys.argv.pop()); import autograder; del sys.path[0];"
        f"from autograder.{module} import {name}; {name}()"
    )
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _ENVIRONMENT
    command = [python, "-P", "-c", program, *arguments, str(ENGINE.parent)]
    return subprocess.Popen(command, env=environment, start_new_session=True, **streams)


def _spawn(
    python: str, ours: socket.socket, theirs: socket.socket, modules: frozenset[str]
) -> tuple[int, Callable[[], int]]:
    from autograder.sandbox.spawning import connect

    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # With a hidden console of its own, it opens no window from a notebook, and does not hear the student's Ctrl-C.
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    process = _python(python, "worker.serve:serve_standard_streams", *sorted(modules), creationflags=flags, **streams)
    return connect(process, ours, theirs)
