"""This package's own files. Imports point downwards, so a part and what it imports make a whole that runs."""

import functools
import os
import sys

from autograder import ENGINE
from autograder.files.archives import Files, walk
from autograder.files.digests import digest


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
