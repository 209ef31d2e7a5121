"""The one folder that student code may write to. Whatever it leaves there must not trouble the grader."""

import itertools
import os
import shutil
import sys
from pathlib import Path

MAX_FILE_BYTES = 256 * 2**20
MAX_FILES = 5000


def is_overfull(folder: Path) -> bool:
    pending, files, size = [str(folder)], 0, 0
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if files > MAX_FILES or size > MAX_FILE_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # Locked or nested past the path limit, it could hide anything. But Windows locks what is being deleted.
            if sys.platform != "win32":
                return True
    return False


def empty(folder: Path) -> None:
    """Deletes what `folder` holds, without recursion: folders may be nested past any limit."""
    if sys.platform == "win32":  # where a virus scanner may hold a file open, and each worker has its own folder
        shutil.rmtree(folder, ignore_errors=True)
        return
    names = (folder / f"{os.urandom(8).hex()}{number}" for number in itertools.count())
    pending = [folder]
    while pending:
        current = pending.pop()
        for entry in list(os.scandir(current)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry, 0o700)
                pending.append(Path(entry).rename(next(names)))
            else:
                os.unlink(entry)
        if current != folder:
            current.rmdir()
