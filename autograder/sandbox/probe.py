"""Proves the confinement before a class is graded, by trying from inside what it must deny."""

import contextlib
import os
import tempfile
from pathlib import Path

from autograder.model.assignment import Limits
from autograder.model.errors import Trouble, UserError
from autograder.protocol import messages
from autograder.sandbox.host import Sandbox
from autograder.sandbox.worker import Stopped


def require_confinement(sandbox: Sandbox) -> None:
    try:
        reason = sandbox.why_unconfined() or _find_gap(sandbox)
    except (Trouble, Stopped) as error:
        raise UserError(f"The sandbox does not work here ({str(error).rstrip('.')}); correct that first.") from None
    if reason:
        raise UserError(
            f"Student code cannot be confined here, because {reason}; grade on Linux 5.13 or newer, "
            "or pass --unconfined if you trust every submission."
        )


def _find_gap(sandbox: Sandbox) -> str:
    with tempfile.TemporaryDirectory(prefix="autograder-probe-") as outside:
        canary = Path(outside, "canary")
        canary.write_text("secret")
        samples = [bytes(file) for secret in sandbox.secrets if (file := _first_file(secret))]
        files = [bytes(canary), b"/proc/%d/environ" % os.getpid(), *samples]
        with contextlib.closing(sandbox.start(None, Limits())) as worker:
            gaps = worker.ask(messages.Probe(files, os.fsencode(outside)), messages.Gaps).attempts
    return f"it could {gaps[0]}" if gaps else ""


def _first_file(path: Path) -> Path | None:
    path = path / "reference" if (path / "reference").is_dir() else path
    return path if path.is_file() else next((file for file in path.rglob("*") if file.is_file()), None)
