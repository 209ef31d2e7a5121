"""Digests that tell whether anything has changed since the last run."""

import hashlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.course import ENGINE
from autograder.formats.archives import is_clutter


def digest(parts: Iterable[bytes]) -> bytes:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(b"%d:" % len(part))
        whole.update(part)
    return whole.digest()


def digest_paths(paths: Iterable[Path]) -> bytes:
    """Of files and folders, wherever they lie."""
    parts = []
    for root in paths:
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            name = path.relative_to(root)
            if path.is_file() and not any(map(is_clutter, name.parts)):
                parts += [name.as_posix().encode(), path.read_bytes()]
    return digest(parts)


def digest_source() -> bytes:
    """Of this package."""
    return digest_paths(path for path in sorted(ENGINE.iterdir()) if path.name != "bank" and not is_clutter(path.name))


def digest_engine() -> bytes:
    """Of this package, and of which versions of Python and the libraries are installed."""
    folders = [folder for folder in sys.path if os.path.isdir(folder)]
    libraries = sorted({name for folder in folders for name in os.listdir(folder) if name.endswith(".dist-info")})
    return digest([digest_source(), ascii((sys.version, libraries)).encode()])
