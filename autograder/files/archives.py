"""Files, folders and zips as plain bytes by path. Nothing is unpacked to disk, so no path can leave a folder."""

import io
import os
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from autograder.files.text import sendable

MAX_FILE_BYTES = 50 * 2**20
MAX_TOTAL_BYTES = 200 * 2**20
MAX_FILES = 2000
MAX_FOLDER_DEPTH = 16
MAX_ZIP_DEPTH = 3

_CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "venv", "site-packages", "Thumbs.db", "desktop.ini")

STORE = ".autograder/results.sqlite"
"""Where an output folder keeps its results. Such a folder is never part of a submission."""

Files = dict[str, bytes]


class Refused(Exception):
    """A submission that cannot be read. The message is for the student."""


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _CLUTTER


def read_path(path: Path) -> Files:
    """A file or a folder. A zip stands for a folder of its name."""
    files = walk(path) if path.is_dir() else [(path.name, path)]
    return read_members((name, file.stat().st_size, file.read_bytes) for name, file in files)


def read_members(members: Iterable[tuple[str, int, Callable[[], bytes]]]) -> Files:
    """Files that are given by their name, their size and a way to read them."""
    reader = _Reader()
    for name, size, read in members:
        reader.add(name, size, read)
    return reader.files


def write_zip(files: Mapping[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            add_member(archive, name, content, 0o755 if name in executable else 0o644)
    return buffer.getvalue()


def add_member(archive: zipfile.ZipFile, name: str, content: bytes, mode: int = 0o644) -> None:
    member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
    member.create_system = 3
    member.external_attr = (stat.S_IFREG | mode) << 16
    archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        write_file(folder / name, [content])


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    """The file is replaced in one step, so a crash leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def walk(root: Path) -> Iterator[tuple[str, Path]]:
    for visited, (folder, folders, names) in enumerate(os.walk(root)):
        relative = Path(folder).relative_to(root)
        if len(relative.parts) > MAX_FOLDER_DEPTH or visited > MAX_FILES:
            raise Refused(f"It has more than {MAX_FILES:,} folders, or is over {MAX_FOLDER_DEPTH} folders deep.")
        folders[:] = sorted(f for f in folders if not is_clutter(f) and not _is_tooling(Path(folder, f)))
        for name in sorted(names):
            # A link could point at the reference, and a pipe would never end.
            if not is_clutter(name) and stat.S_ISREG(os.lstat(Path(folder, name)).st_mode):
                yield (relative / name).as_posix(), Path(folder, name)


def _is_tooling(folder: Path) -> bool:
    return any(os.path.exists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta", STORE))


class _Reader:
    def __init__(self) -> None:
        self.files: Files = {}
        self.count = self.size = 0

    def add(self, name: str, size: int, read: Callable[[], bytes], depth: int = 0) -> None:
        path = PurePosixPath(sendable(name))
        is_zip = path.suffix.lower() == ".zip"
        self.count += 1
        self.size += size
        if size > (limit := MAX_TOTAL_BYTES if is_zip else MAX_FILE_BYTES):
            raise Refused(f"{path.name} is larger than the limit of {limit // 2**20} MB.")
        if self.size > MAX_TOTAL_BYTES:
            raise Refused(f"It holds more than the limit of {MAX_TOTAL_BYTES // 2**20} MB.")
        if self.count > MAX_FILES:
            raise Refused(f"It holds more than the limit of {MAX_FILES:,} files.")
        if len(path.parts) > MAX_FOLDER_DEPTH or (is_zip and depth >= MAX_ZIP_DEPTH):
            raise Refused(f"It is nested more than {MAX_FOLDER_DEPTH} folders or {MAX_ZIP_DEPTH} zips deep.")
        if is_zip:
            self.add_zip(path, read(), depth + 1)
        else:
            self.files[str(path)] = read()

    def add_zip(self, path: PurePosixPath, content: bytes, depth: int) -> None:
        # Listing a zip takes memory for each entry, so they are counted first. Clutter gets some slack.
        if content.count(b"PK\x01\x02") > 25 * MAX_FILES:
            raise Refused(f"It holds more than the limit of {MAX_FILES:,} files.")
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for name, member in members_of(archive):
                    inside = str(path.with_suffix("") / name)
                    self.add(inside, member.file_size, reader_of(archive, member), depth)
        except Refused:
            raise
        except Exception:  # zipfile passes on whatever its decompressors raise
            self.files[str(path)] = b""  # left as a zip, which marks it as torn


def members_of(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """The regular files of a zip, under names that stay inside it."""
    for member in archive.infolist():
        parts = [p for p in member.filename.replace("\\", "/").split("/") if p not in ("", ".", "..")]
        is_file = not member.filename.endswith(("/", "\\")) and not stat.S_ISLNK(member.external_attr >> 16)
        if parts and is_file and not any(map(is_clutter, parts)):
            yield "/".join(part.replace(":", "_") for part in parts), member


def reader_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Callable[[], bytes]:
    def read() -> bytes:
        # Only deflate is unpacked in bounded steps; the others would expand in one go.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(f"{member.filename} is compressed in an unusual way; make an ordinary zip.")
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)

    return read
