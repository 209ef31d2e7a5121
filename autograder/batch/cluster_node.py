"""What runs on a Dask worker. Each of its threads drives a grading process, since pytest is not for threads."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from autograder import ENGINE, ONE_THREAD
from autograder.files.archives import Files
from autograder.files.digests import digest_engine
from autograder.marking.marker import Marked, mark_one
from autograder.model.errors import UserError
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, Pool, serve

_pools: dict[tuple[str, int], Pool] = {}


def mark(batch: str, setup: bytes, work: Files | Exception) -> Marked | GraderFailure:
    """Both ends of the link are the grader's own, so pickle is safe here."""

    def start(link: Connection, _: list[Connection]) -> psutil.Process:
        program = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import main; main()"
        command = [sys.executable, "-P", "-c", program, str(ENGINE.parent), str(link.fileno())]
        process = psutil.Popen(command, stdin=subprocess.PIPE, pass_fds=[link.fileno()], env=os.environ | ONE_THREAD)
        with contextlib.suppress(OSError), process.stdin:  # the pool notices if it has died
            process.stdin.write(setup)
        return process

    [(_, outcome)] = _pools.setdefault((batch, threading.get_ident()), Pool(start, 1)).run([work])
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def release(batch: str) -> None:
    for key in [key for key in _pools if key[0] == batch]:
        _pools.pop(key).close()


def main() -> None:
    from autograder.sandbox.probe import require_confinement  # NumPy, which an unchanged class does without

    link = Connection(int(sys.argv[2]))
    version, (open_marker, unconfined) = pickle.load(sys.stdin.buffer), pickle.load(sys.stdin.buffer)
    with contextlib.suppress(EOFError, ConnectionError), tempfile.TemporaryDirectory(prefix="autograder-") as name:

        def new_sandbox() -> Sandbox:
            return Sandbox([Path(name)], "none" if unconfined else "any", python=marker.python)

        def work(sandbox: Sandbox, files: Files | Exception) -> Marked:
            def read() -> Files:
                if isinstance(files, Exception):
                    raise files
                return files

            return mark_one(marker, sandbox, read)

        try:
            if version != digest_engine():  # a worker may have joined since the grader looked
                raise UserError("it lacks this version of ml-autograder; install it there.")
            marker = open_marker(Path(name))
            if not unconfined:
                with new_sandbox() as sandbox:
                    require_confinement(sandbox)
        except UserError as error:
            for _ in iter(link.recv, None):
                link.send(UserError(f"On a worker of the cluster: {error}"))
        serve(link, work, new_sandbox)
