"""The course's support files in a student's folder. Large ones are links, until the student writes to them."""

import os
import shutil
import sys
from itertools import islice
from pathlib import Path

_COPIED_BYTES = 2**16
_ENTRIES_IN_A_FOLDER = 200


def lay_out(shared: Path, merges: bool, folder: Path = Path()) -> None:
    """The course's file replaces the student's. The student's folder replaces the course's, unless it `merges`."""
    for source in shared.iterdir():
        target = folder / source.name
        if source.is_file() and target.is_file():
            target.unlink()
        if not target.exists():
            _place(source, target)
        elif merges and source.is_dir() and target.is_dir():
            lay_out(source, merges, target)


def _place(source: Path, target: Path) -> None:
    can_link = sys.platform != "win32"
    if source.is_dir():
        if not can_link or not any(islice(source.rglob("*"), _ENTRIES_IN_A_FOLDER, None)):
            target.mkdir()
            for child in source.iterdir():
                _place(child, target / child.name)
            return
    elif not can_link or source.stat().st_size <= _COPIED_BYTES:
        shutil.copyfile(source, target)
        return
    target.symlink_to(source)


def make_writable(path: str, shared: Path) -> None:
    """Gives the student their own copy of whatever `path` reaches through a link to the shared files."""
    full = Path(os.path.abspath(path))
    for step in (*reversed(full.parents), full):
        if step.is_symlink() and (source := step.readlink()).is_relative_to(shared):
            step.unlink()
            if source.is_dir():
                step.mkdir()
                for child in source.iterdir():
                    (step / child.name).symlink_to(child)
            else:
                shutil.copyfile(source, step)
