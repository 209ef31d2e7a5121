"""The warm process: it imports the libraries once, then forks a worker whenever the grader asks.

It is a fresh interpreter, so its memory has never held a reference or a hidden test.
"""

import contextlib
import gc
import importlib
import importlib.util
import json
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

import numpy.ma  # np.unique and np.median import it, which each fork would repeat
import numpy.random  # noqa: F401  every worker seeds it

from autograder.protocol.channel import Channel
from autograder.sandbox import confinement
from autograder.sandbox.scratch import MAX_FILE_BYTES, empty
from autograder.worker.serve import serve

_LIMITS = {resource.RLIMIT_FSIZE: MAX_FILE_BYTES, resource.RLIMIT_NOFILE: 256, resource.RLIMIT_CORE: 0}


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    path = Path(sys.argv.pop())
    setup = json.loads(path.read_bytes())
    path.unlink()
    scratch, secrets = Path(setup["scratch"]), [Path(secret) for secret in setup["secrets"]]
    readable = [Path(__file__).parents[1], _font_cache()]
    os.environ["TMPDIR"] = str(scratch)  # torch needs one even to be imported
    proc = os.open("/proc", os.O_PATH)  # confinement may hide it, and each worker closes this
    confine, unavailable = None, ""
    try:
        if setup["method"] != "none":
            confine = confinement.confine_warm_process(scratch, path.parent, readable, secrets, setup["method"])
    except confinement.Unavailable as reason:
        unavailable = str(reason)
    with contextlib.suppress(OSError):  # the grader is gone, and may have been killed
        try:
            control.send(json.dumps(unavailable).encode())
            _obey(control, confine, proc)
        finally:
            empty(scratch)


def _obey(control: socket.socket, confine: Callable[[], None] | None, proc: int) -> None:
    footprint = os.open("self/statm", os.O_RDONLY, dir_fd=proc)
    while True:
        gc.freeze()  # a collection in the fork would touch, and so copy, every page
        message, descriptors, _, _ = socket.recv_fds(control, 2**20, 1)
        match json.loads(message or "null"):
            case ["import", modules]:
                for module in modules:
                    with contextlib.suppress(Exception):  # the student's own import will meet it again
                        importlib.import_module(module)
            case ["branch"]:
                _reap_branches()
                if not os.fork():
                    try:
                        control.close()
                        os.close(footprint)
                        _obey(socket.socket(fileno=descriptors[0]), confine, proc)
                    finally:
                        os._exit(0)
            case ["fork", memory_mb]:
                baseline = int(os.pread(footprint, 100, 0).split()[0]) * resource.getpagesize()
                if not (pid := os.fork()):
                    control.close()
                    _work(descriptors[0], baseline + memory_mb * 2**20, confine)
                control.send(json.dumps(pid).encode())
            case ["wait", pid]:
                control.send(json.dumps(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])).encode())
            case _:
                return
        for descriptor in descriptors:
            os.close(descriptor)


def _reap_branches() -> None:
    """No worker is running now, so any child that has ended was a branch."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _work(descriptor: int, memory: int, confine: Callable[[], None] | None) -> None:
    try:
        os.setsid()
        confinement.die_with_parent()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # or it would pass for an error in the student's code
        os.dup2(0, 2)
        os.closerange(3, descriptor)
        os.closerange(descriptor + 1, 256)
        for limit, value in (_LIMITS | {resource.RLIMIT_AS: memory}).items():
            hard = resource.getrlimit(limit)[1]
            resource.setrlimit(limit, (value if hard == resource.RLIM_INFINITY else min(value, hard),) * 2)
        if confine:
            confine()
        with open(descriptor, "rb") as incoming, open(descriptor, "wb", closefd=False) as outgoing:
            serve(Channel(incoming, outgoing))
    finally:
        os._exit(1)


def _font_cache() -> Path:
    """Matplotlib's cache, made while this process can still write. Each worker would spend seconds on it."""
    spec = importlib.util.find_spec("matplotlib")
    if spec is None or spec.origin is None:
        return Path(os.devnull)
    version = os.stat(spec.origin).st_mtime_ns
    cache = Path(os.path.expanduser(f"~/.cache/ml-autograder/matplotlib-{version}"))
    with contextlib.suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        os.environ["MPLCONFIGDIR"] = str(cache)
        if not any(cache.glob("fontlist*.json")):
            import subprocess

            subprocess.run([sys.executable, "-P", "-c", "import matplotlib.font_manager"], check=False)
    return cache
