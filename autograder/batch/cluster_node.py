"""What runs on a Dask worker. Each of its threads drives a marking process, since pytest is not for threads."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from autograder import ONE_THREAD
from autograder.batch.digests import digest_source
from autograder.batch.marking import mark_one
from autograder.batch.store import Marked
from autograder.course import ENGINE
from autograder.errors import UserError
from autograder.formats.archives import Files
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import ATTEMPTS, GraderFailure, outcomes_of
from autograder.sandbox.probe import require_confinement

_markers: dict[tuple[str, int], "subprocess.Popen[bytes]"] = {}


def mark(batch: str, setup: bytes, work: Files | Exception, attempts: int = ATTEMPTS) -> Marked | GraderFailure:
    """Both ends of the pipe are the grader's own, so pickle is safe here."""
    key = batch, threading.get_ident()
    is_new = key not in _markers
    if is_new:
        program = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"
        command = [sys.executable, "-P", "-c", program, str(ENGINE.parent)]
        pipe = subprocess.PIPE
        _markers[key] = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | ONE_THREAD)
    marker = _markers[key]
    assert marker.stdin and marker.stdout
    try:
        marker.stdin.write(setup * is_new + pickle.dumps(work))
        marker.stdin.flush()
        outcome: Marked | GraderFailure | UserError = pickle.load(marker.stdout)
    except (OSError, EOFError):
        _end(_markers.pop(key))
        return (
            mark(batch, setup, work, attempts - 1) if attempts > 1 else GraderFailure("The grading process was killed.")
        )
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def release(batch: str) -> None:
    for key in [key for key in _markers if key[0] == batch]:
        _end(_markers.pop(key))


def _end(marker: "subprocess.Popen[bytes]") -> None:
    """A marking process cleans up and exits when its input ends, as it also does if the worker is killed."""
    assert marker.stdin
    with contextlib.suppress(OSError):
        marker.stdin.close()
    threading.Thread(target=marker.wait, daemon=True).start()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a test may print

    def receive() -> Any:
        return pickle.load(sys.stdin.buffer)

    def reply(value: object) -> None:
        replies.write(pickle.dumps(value))
        replies.flush()

    with contextlib.suppress(EOFError, BrokenPipeError), tempfile.TemporaryDirectory(prefix="autograder-") as name:
        version, (open_exam, unconfined) = receive(), receive()

        def new_sandbox() -> Sandbox:
            return Sandbox([Path(name)], "none" if unconfined else "any")

        def work(sandbox: Sandbox, files: Files | Exception) -> Marked:
            def read() -> Files:
                if isinstance(files, Exception):
                    raise files
                return files

            return mark_one(exam, sandbox, read)

        with new_sandbox() as first:
            try:
                if version != digest_source():  # a worker may have joined since the grader looked
                    raise UserError("it lacks this version of ml-autograder; install it there.")
                exam = open_exam(Path(name))
                if not unconfined:
                    require_confinement(first)
            except UserError as error:
                for _ in iter(receive, None):
                    reply(UserError(f"On a worker of the cluster: {error}"))
            with contextlib.closing(outcomes_of(work, iter(receive, None), new_sandbox, first)) as outcomes:
                for outcome in outcomes:
                    reply(outcome)
