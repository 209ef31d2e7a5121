"""Proves the confinement before a class is graded, by trying from inside what it must deny."""

import contextlib
import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.course import Limits
from autograder.errors import Trouble, UserError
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
        samples = [str(file) for secret in sandbox.secrets if (file := _first_file(secret))]
        worker = sandbox.start(f"{__name__}:Probe", Limits())
        gaps = worker.ask("gaps", [str(canary), f"/proc/{os.getpid()}/environ", *samples], outside)
        worker.close()
    return f"it could {gaps[0]}" if gaps else ""


def _first_file(path: Path) -> Path | None:
    if (path / "reference").is_dir():
        path /= "reference"
    return path if path.is_file() else next((file for file in path.rglob("*") if file.is_file()), None)


class Probe:
    def __init__(self, progress: Callable[[Any], None]) -> None:
        pass

    def gaps(self, files: list[str], folder: str) -> list[str]:
        attempts: dict[str, Callable[[], object]] = {f"read {file}": Path(file).read_bytes for file in files}
        attempts["write outside its folder"] = Path(folder, "written").touch
        attempts["open a socket"] = socket.socket
        attempts["signal the grader"] = lambda: os.kill(os.getppid(), 0)
        attempts["start processes"] = lambda: os.fork() or os._exit(0)
        gaps = []
        for description, attempt in attempts.items():
            with contextlib.suppress(OSError):
                attempt()
                gaps.append(description)
        return gaps
