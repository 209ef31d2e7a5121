"""What students handed in, on disk or in a zip. Nothing is read until it is needed."""

import functools
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Literal

from autograder.files.archives import (
    MAX_FILES,
    MAX_TOTAL_BYTES,
    STORE,
    Files,
    Refused,
    is_clutter,
    members_of,
    read_members,
    reader_of,
    walk,
)
from autograder.files.digests import digest

Lms = Literal["Canvas", "Moodle", "Blackboard", "Brightspace", "Gradescope", ""]


@dataclass(frozen=True, slots=True)
class DiskEntry:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def children(self) -> list["Entry"]:
        paths = (self.path / name for name in sorted(os.listdir(self.path)) if not is_clutter(name))
        return [DiskEntry(path) for path in paths if not os.path.exists(path / STORE)]

    def files(self) -> Iterator[tuple[str, "Entry"]]:
        """A folder's files at any depth, by relative path."""
        return ((name, DiskEntry(path)) for name, path in walk(self.path))

    def read(self) -> bytes:
        return self.path.read_bytes() if self.path.is_file() else b""  # a pipe would never end

    def lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from file

    def checksum(self) -> int:
        return zlib.crc32(self.read()) if self.size <= MAX_TOTAL_BYTES else 0


@dataclass(frozen=True, slots=True)
class ZipEntry:
    archive: Path
    name: str
    members: list[tuple[str, zipfile.ZipInfo]]
    """By path inside this entry. A file has one member, with an empty path."""

    @classmethod
    def root(cls, archive: Path) -> "ZipEntry":
        _open.cache_clear()
        return cls(archive, archive.stem, list(members_of(_open(archive, os.getpid()))))

    @property
    def is_folder(self) -> bool:
        return not self.members or bool(self.members[0][0])

    @property
    def size(self) -> int:
        return self.members[0][1].file_size

    def children(self) -> list["Entry"]:
        groups: dict[tuple[str, str], list[tuple[str, zipfile.ZipInfo]]] = {}
        for path, member in self.members:
            name, slash, rest = path.partition("/")
            groups.setdefault((name, slash), []).append((rest, member))
        return [ZipEntry(self.archive, name, members) for (name, _), members in sorted(groups.items())]

    def files(self) -> Iterator[tuple[str, "Entry"]]:
        for path, member in sorted(self.members, key=lambda pair: pair[0]):
            yield path, ZipEntry(self.archive, path, [("", member)])

    def read(self) -> bytes:
        try:
            return reader_of(_open(self.archive, os.getpid()), self.members[0][1])()
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            # This is the download's fault and not the student's, so it must not cost points.
            raise OSError(f"{self.name} is damaged in {self.archive.name}; download it again.") from None

    def lines(self) -> Iterator[bytes]:
        with _open(self.archive, os.getpid()).open(self.members[0][1]) as file:
            yield from file

    def checksum(self) -> int:
        return self.members[0][1].CRC


Entry = DiskEntry | ZipEntry


def small_text(entry: Entry) -> str:
    """The text of a file that is only looked at for clues, or nothing if that would be any trouble."""
    try:
        return entry.read().decode("utf-8-sig", "replace") if entry.size < 2**22 else ""
    except (OSError, Refused):
        return ""


@functools.lru_cache(maxsize=8)
def _open(archive: Path, process: int) -> zipfile.ZipFile:
    """Forks must not share a position in the file, so each process opens its own."""
    return zipfile.ZipFile(archive)


@dataclass(slots=True)
class Receipt:
    """What is known of a hand-in apart from its content. It is kept when the download is gone."""

    id: str
    lms: Lms = ""
    name: str = ""
    aliases: list[str] = field(default_factory=list)
    """Other ids under which a table may list this student."""
    time: datetime | None = None
    """Without a zone, if the download names none."""
    attempt: int = 0
    """Orders attempts that have no time."""
    late: bool = False
    """Whether the LMS itself calls it late."""
    group: str = ""
    """The same for students who handed in together."""
    assignment: str = ""
    """The LMS's name for the assignment."""
    review: str = ""
    uploads: dict[str, str] = field(default_factory=dict)
    """The download's name for each part, under which the LMS takes feedback."""
    origin: str = ""
    """A digest of the folder or zip that it lay in."""
    follows: bool = False
    """Whether the inputs hold an earlier attempt too."""
    work: str = ""
    """A digest of what its files hold, whatever their names."""

    @property
    def order(self) -> tuple[datetime, int]:
        """The later attempt is the greater, as far as the LMS shows."""
        time = self.time or datetime.min
        return time.replace(tzinfo=None) - (time.utcoffset() or timedelta()), self.attempt


@dataclass(slots=True)
class Handin(Receipt):
    parts: dict[str, Entry] = field(default_factory=dict)
    """Files and folders, under the names that the student gave them."""

    layout: str = ""
    """A digest of its files with their names."""

    def receipt(self) -> Receipt:
        return Receipt(**{fact.name: getattr(self, fact.name) for fact in fields(Receipt)})

    def read(self) -> Files:
        return read_members((name, file.size, file.read) for name, file in self._files())

    def take_digests(self) -> None:
        """A zip lists its checksums, so nothing in it is unpacked."""
        total, stamps = 0, {}
        try:
            for name, file in self._files():
                total += (size := file.size)
                stamps[name] = ascii((size, total <= MAX_TOTAL_BYTES and file.checksum()))
        except (Refused, OSError) as error:
            stamps[""] = ascii(error)
        self.work = digest(map(str.encode, sorted({*stamps.values()}))).hex()[:24]
        self.layout = digest([ascii(stamps).encode()]).hex()

    def _files(self) -> Iterator[tuple[str, Entry]]:
        for name, part in self.parts.items():
            if part.is_folder:
                prefix = f"{name}/" if len(self.parts) > 1 else ""
                yield from ((prefix + path, file) for path, file in islice(part.files(), MAX_FILES + 1))
            else:
                yield name, part
