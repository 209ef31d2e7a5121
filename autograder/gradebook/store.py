"""Every result that an output folder has had, under a digest of all that it depends on."""

import contextlib
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from autograder.files.archives import STORE
from autograder.files.locks import lock_file
from autograder.marking.marker import Marked, Summary, pack
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.model.writing import Document

FORMAT = 2

Value = TypeVar("Value")

_DAMAGE = (zlib.error, ValueError, TypeError, msgspec.DecodeError)


class Store:
    """Each write is one transaction, so a crash at any point leaves whole results."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._run = database, database.execute

    def __contains__(self, key: bytes) -> bool:
        """A result that is damaged counts as absent, and so is marked again."""
        query = (
            "SELECT summary, result, sources, fingerprints, value FROM results JOIN documents USING (key) WHERE key = ?"
        )
        row = self._run(query, [key]).fetchone()
        if not row:
            return False
        try:
            _unpack(row[0], Summary)
            zlib.decompress(row[1]), zlib.decompress(row[2]), zlib.decompress(row[4])  # which tries their checksums
            return len(row[3]) % 4 == 0
        except _DAMAGE:
            return False

    def holds(self, keys: Iterable[bytes]) -> bool:
        """Quickly, without looking for damage."""
        return {key for (key,) in self._run("SELECT key FROM documents")}.issuperset(keys)

    def add(self, key: bytes, marked: Marked) -> None:
        row = [key, marked.summary, marked.fingerprints, marked.result, marked.sources]
        with self._database:
            self._run("BEGIN IMMEDIATE")
            self._database.executemany("REPLACE INTO pictures VALUES (?, ?)", marked.pictures.items())
            self._run("REPLACE INTO documents VALUES (?, ?)", [key, marked.documents])
            self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", row)

    def part(self, key: bytes, part: Literal["summary", "fingerprints", "result", "sources"]) -> bytes:
        return bytes(self._run(f"SELECT {part} FROM results WHERE key = ?", [key]).fetchone()[0])

    def summary(self, key: bytes) -> Summary:
        return _unpack(self.part(key, "summary"), Summary)

    def result(self, key: bytes) -> Result:
        return _unpack(self.part(key, "result"), Result)

    def sources(self, key: bytes) -> dict[str, str]:
        return _unpack(self.part(key, "sources"), dict[str, str])

    def documents(self, key: bytes) -> list[Document]:
        return _unpack(self._run("SELECT value FROM documents WHERE key = ?", [key]).fetchone()[0], list[Document])

    def picture(self, name: str) -> bytes | None:
        """An image or an attachment."""
        found = self._run("SELECT value FROM pictures WHERE name = ?", [name]).fetchone()
        return found[0] if found else None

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
    """Any number of processes may have it open. Those that write the folder's files take a `lock`."""
    path = out / STORE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)) as database:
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
                CREATE TABLE IF NOT EXISTS results (key PRIMARY KEY, summary, fingerprints, result, sources);
                CREATE TABLE IF NOT EXISTS documents (key PRIMARY KEY, value);
                CREATE TABLE IF NOT EXISTS pictures (name PRIMARY KEY, value);
                CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, stamp, value);
                {"" if version == FORMAT else f"PRAGMA user_version = {FORMAT};"}
                """
            )
            yield Store(database)
    except sqlite3.OperationalError as error:
        raise UserError(f"{path} cannot be written ({error}); make room, and the same command will resume.") from None
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} is damaged ({error}); delete it, and the class will be graded afresh.") from None


def lock(out: Path, name: str, refusal: str = "") -> contextlib.AbstractContextManager[None]:
    return lock_file((out / STORE).with_name(f"{name}.lock"), refusal)


def _migrate_from_1(database: sqlite3.Connection) -> None:
    """Format 1 also held each student's part of the report as HTML, and their code as one text."""

    def as_sources(code: bytes) -> bytes:
        try:
            return pack({"": _unpack(code, str)})
        except _DAMAGE:
            return code

    database.create_function("as_sources", 1, as_sources)
    database.create_function("no_documents", 0, lambda: pack([]))
    database.executescript(
        """
        BEGIN;
        CREATE TABLE IF NOT EXISTS results (key PRIMARY KEY, summary, fingerprints, page, result, code);
        CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, stamp, value);
        ALTER TABLE results RENAME TO earlier;
        CREATE TABLE results (key PRIMARY KEY, summary, fingerprints, result, sources);
        INSERT INTO results SELECT key, summary, fingerprints, result, as_sources(code) FROM earlier;
        CREATE TABLE documents (key PRIMARY KEY, value);
        INSERT INTO documents SELECT key, no_documents() FROM earlier;
        DROP TABLE earlier;
        UPDATE notes SET name = 'assignment' WHERE name = 'outline';
        PRAGMA user_version = 2;
        COMMIT;
        """
    )


def _unpack(packed: bytes, kind: type[Value]) -> Value:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=kind)
