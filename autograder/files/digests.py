"""Digests that tell what has changed, and this package's own files, of which a part and its imports make a whole."""

import functools
import hashlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder import ENGINE
from autograder.files.archives import Files, is_clutter, walk


def engine_files(*parts: str) -> Files:
    """These top-level packages and all that they import."""
    packages = [path.parent.name for path in ENGINE.glob("*/__init__.py")]
    files = {name: (ENGINE / name).read_bytes() for name in ("__init__.py", "__main__.py", "preflight.py")}
    taken, pending = set(), list(parts or packages)
    while pending:
        if (part := pending.pop()) not in taken:
            taken.add(part)
            files |= (own := _package_files(part))
            code = b"".join(own.values())
            pending += [name for name in packages if f"from {ENGINE.name}.{name}".encode() in code]
    return files


@functools.cache
def _package_files(package: str) -> Files:
    return {f"{package}/{name}": path.read_bytes() for name, path in walk(ENGINE / package)}


def digest_engine(*parts: str) -> bytes:
    """Of `engine_files`. Without any parts, of the whole engine."""
    return digest(item for name, content in sorted(engine_files(*parts).items()) for item in (name.encode(), content))


def digest_environment() -> bytes:
    """Of which versions of Python and the libraries are installed."""
    folders = [folder for folder in sys.path if os.path.isdir(folder)]
    libraries = sorted({name for folder in folders for name in os.listdir(folder) if name.endswith(".dist-info")})
    return digest([ascii((sys.version, libraries)).encode()])


def digest(parts: Iterable[bytes]) -> bytes:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(b"%d:" % len(part))
        whole.update(part)
    return whole.digest()


def digest_paths(paths: Iterable[Path], but: Path | None = None) -> bytes:
    """Of files and folders, wherever they lie."""
    parts = []
    for root in paths:
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            name = path.relative_to(root)
            if path != but and path.is_file() and not any(map(is_clutter, name.parts)):
                parts += [name.as_posix().encode(), path.read_bytes()]
    return digest(parts)
