"""Every result that an output folder has had, under a digest of all that it depends on."""

import contextlib
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from autograder.files.archives import STORE
from autograder.marking.marker import Marked, Summary, pack
from autograder.model.errors import UserError
from autograder.model.results import Result

FORMAT = 2

Value = TypeVar("Value")

_DAMAGE = (zlib.error, ValueError, TypeError, msgspec.DecodeError)


class Store:
    """Each write is one transaction, so a crash at any point leaves whole results."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def __contains__(self, key: bytes) -> bool:
        """A result that is damaged counts as absent, and so is marked again."""
        row = self._run("SELECT summary, result, sources, fingerprints FROM results WHERE key = ?", [key]).fetchone()
        if not row:
            return False
        try:
            _unpack(row[0], Summary)
            zlib.decompress(row[1]), zlib.decompress(row[2])  # which tries their checksums
            return len(row[3]) % 4 == 0
        except _DAMAGE:
            return False

    def add(self, key: bytes, marked: Marked) -> None:
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", [key, *msgspec.structs.astuple(marked)])

    def part(self, key: bytes, part: Literal["summary", "fingerprints", "result", "sources"]) -> bytes:
        return bytes(self._run(f"SELECT {part} FROM results WHERE key = ?", [key]).fetchone()[0])

    def summary(self, key: bytes) -> Summary:
        return _unpack(self.part(key, "summary"), Summary)

    def result(self, key: bytes) -> Result:
        return _unpack(self.part(key, "result"), Result)

    def sources(self, key: bytes) -> dict[str, str]:
        return _unpack(self.part(key, "sources"), dict[str, str])

    def recall(self, name: str, kind: type[Value], stamp: bytes | None = None) -> Value | None:
        """What was noted under this name, and under this stamp if one is given."""
        query = "SELECT value FROM notes WHERE name = ? AND stamp = coalesce(?, stamp)"
        found = self._run(query, [name, stamp]).fetchone()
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
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) not in range(FORMAT + 1):
                raise UserError(
                    f"{out} holds results in format {version}, and this version reads format {FORMAT}; "
                    "upgrade ml-autograder or choose another --out."
                )
            if version == 1:
                _migrate_from_1(database)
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


def _migrate_from_1(database: sqlite3.Connection) -> None:
    """Format 1 also held each student's part of the report as HTML, and their code as one text."""

    def as_sources(code: bytes) -> bytes:
        try:
            return pack({"": _unpack(code, str)})
        except _DAMAGE:
            return code

    database.create_function("as_sources", 1, as_sources)
    database.executescript(
        """
        BEGIN;
        CREATE TABLE IF NOT EXISTS results (key PRIMARY KEY, summary, fingerprints, page, result, code);
        CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, stamp, value);
        ALTER TABLE results RENAME TO earlier;
        CREATE TABLE results (key PRIMARY KEY, summary, fingerprints, result, sources);
        INSERT INTO results SELECT key, summary, fingerprints, result, as_sources(code) FROM earlier;
        DROP TABLE earlier;
        UPDATE notes SET name = 'assignment' WHERE name = 'outline';
        PRAGMA user_version = 2;
        COMMIT;
        """
    )


def _unpack(packed: bytes, kind: type[Value]) -> Value:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=kind)
