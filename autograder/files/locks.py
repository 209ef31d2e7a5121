"""A lock between processes, which the system releases however its holder ends."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from autograder.model.errors import UserError


@contextlib.contextmanager
def lock_file(path: Path, refusal: str = "") -> Iterator[None]:
    """Without a `refusal`, this waits for it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as database:
        while True:
            try:
                database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise UserError(f"{path} cannot be written ({error})", "make room, and run again.") from None
                if refusal:
                    raise UserError(refusal) from None
        yield
