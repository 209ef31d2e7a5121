"""What a batch knows of its marker before opening it. That is slow, and an unchanged class can do without."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.foreign.nbgrader.submitted import Tree
from autograder.marking.marker import Marker
from autograder.model.writing import Brief


@dataclass(frozen=True)
class LazyMarker:
    open: Callable[[], Marker]
    slug: str
    fingerprint: bytes
    """A digest of the tests, data and settings."""
    home: Path
    """The course or the zip, which student code must not read."""
    brief: Callable[[Marker], Brief]
    warm_modules: tuple[str, ...] = ()
    """What a sandbox can import while the marker is being opened."""
    rubric: bytes = b""
    """Its digest. A change to it marks nobody again."""
    modules: tuple[str, ...] = ()
    """The files that one submission is made of."""
    tree: Tree | None = None
    python: str = sys.executable
    has_own_files: bool = False
    """Whether its tool has formats for results, which only the opened marker can write."""
    likely_imports: tuple[str, ...] = ()
    """Those of most submissions."""
