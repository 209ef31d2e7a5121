"""Digests that tell whether anything has changed since the last run."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from autograder.files.archives import is_clutter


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
