"""Every result that an output folder has had, under a digest of all that it depends on."""

import base64
import contextlib
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import UserError
from autograder.formats.archives import STORE
from autograder.results import Result

FORMAT = 1

Value = TypeVar("Value")

_DAMAGE = (zlib.error, ValueError, TypeError, msgspec.DecodeError)


class Summary(Struct, frozen=True, array_like=True):
    """What the class's tables need of one result."""

    score: float
    questions: dict[str, float]
    review: list[str]
    attempted: list[tuple[str, str, bool]]
    """Each test that the student's code reached: its question, its title and whether it failed."""
    hints: list[tuple[str, str]]
    """The hint of each question's first failure. Later ones mostly follow from the same mistake."""
    answers: dict[str, str]


class Marked(Struct, frozen=True):
    """All that is kept of one submission, encoded by the process that marked it."""

    summary: bytes
    fingerprints: bytes
    page: bytes
    """Its part of report.html."""
    result: bytes
    code: bytes


Part = Literal["summary", "fingerprints", "page", "result", "code"]


def pack(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)


class Store:
    """Each write is one transaction, so a crash at any point leaves whole results."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def __contains__(self, key: bytes) -> bool:
        """A result that is damaged counts as absent, and so is marked again."""
        row = self._run("SELECT summary, result, code, page, fingerprints FROM results WHERE key = ?", [key]).fetchone()
        if not row:
            return False
        try:
            _unpack(row[0], Summary), _unpack(row[1], Result), _unpack(row[2], str)
            return bool(zlib.decompress(base64.b64decode(row[3]))) and len(row[4]) % 4 == 0
        except _DAMAGE:
            return False

    def add(self, key: bytes, marked: Marked) -> None:
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", [key, *msgspec.structs.astuple(marked)])

    def part(self, key: bytes, part: Part) -> bytes:
        return bytes(self._run(f"SELECT {part} FROM results WHERE key = ?", [key]).fetchone()[0])

    def summary(self, key: bytes) -> Summary:
        return _unpack(self.part(key, "summary"), Summary)

    def result(self, key: bytes) -> Result:
        return _unpack(self.part(key, "result"), Result)

    def code(self, key: bytes) -> str:
        return _unpack(self.part(key, "code"), str)

    def recall(self, name: str, kind: type[Value], stamp: bytes = b"") -> Value | None:
        """What was noted under this name and stamp."""
        found = self._run("SELECT value FROM notes WHERE name = ? AND stamp = ?", [name, stamp]).fetchone()
        with contextlib.suppress(*_DAMAGE):  # it is worked out again
            return _unpack(found[0], kind) if found else None
        return None

    def note(self, name: str, value: object, stamp: bytes = b"") -> None:
        self._run("REPLACE INTO notes VALUES (?, ?, ?)", [name, stamp, pack(value)])

    def cached(self, name: str, kind: type[Value], stamp: bytes, compute: Callable[[], Value]) -> Value:
        if (value := self.recall(name, kind, stamp)) is None:
            self.note(name, value := compute(), stamp)
        return value


@contextlib.contextmanager
def open_store(out: Path) -> Iterator[Store]:
    """Also the folder's lock, which the system releases however the process ends."""
    path = out / STORE
    made = next((folder for folder in reversed(path.parents) if not folder.exists()), None)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) not in (0, FORMAT):
                raise UserError(
                    f"{out} holds results in format {version}, and this version reads format {FORMAT}; "
                    "upgrade ml-autograder or choose another --out."
                )
            database.executescript(
                f"""
                PRAGMA synchronous = NORMAL;
                PRAGMA journal_mode = WAL;
                PRAGMA user_version = {FORMAT};
                CREATE TABLE IF NOT EXISTS results (key PRIMARY KEY, {", ".join(Marked.__struct_fields__)});
                CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, stamp, value);
                """
            )
            yield Store(database)
    except KeyboardInterrupt:
        if made and not (out / "students").exists():  # there is nothing to resume
            shutil.rmtree(made, ignore_errors=True)
        raise
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UserError(f"Another run is writing to {out}; wait for it, or choose another --out.") from None
        raise UserError(f"{path} cannot be written ({error}); make room, and the same command will resume.") from None
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} is damaged ({error}); delete it, and the class will be graded afresh.") from None


def _unpack(packed: bytes, kind: type[Value]) -> Value:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=kind)
