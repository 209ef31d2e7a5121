"""The mounted file systems, and the two that confinement must treat specially: WSL's drives and gVisor's /proc."""

import contextlib
import ctypes
import os
import re
import stat
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_CLONE_NEWNS = 0x20000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
_HOLDER = "autograder-root-"
_libc = ctypes.CDLL(None, use_errno=True)


class Mount(NamedTuple):
    path: Path
    kind: str
    options: str


def mounts() -> list[Mount]:
    """Each comes after those that it lies beneath or covers."""
    with open("/proc/mounts", "rb") as table:
        rows = [os.fsdecode(line).split(" ") for line in table]
    found = [Mount(Path(re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), row[1])), *row[2:4]) for row in rows]
    return sorted(found, key=lambda mount: len(mount.path.parts))


def on_a_windows_drive(paths: Iterable[Path]) -> Path | None:
    """The first of these that WSL serves over 9p, where Landlock is reported to deny even what its rules allow."""
    drives = [mount.path for mount in mounts() if mount.kind == "9p" and "drvfs" in mount.options]
    return next((path for path in paths for drive in drives if path.resolve().is_relative_to(drive)), None)


def shows_environments() -> bool:
    """Whether any user can read any process's environment, as under older releases of gVisor."""
    return bool(os.stat("/proc/self/environ").st_mode & stat.S_IROTH)


def hide_processes(kept: Iterable[str]) -> None:
    """Moves this process to a view of the same files whose /proc holds only the `kept` names. Needs root.

    Covering /proc would be simpler, but older gVisor has no mount namespaces, and it would vanish for everyone.
    """
    if _libc.unshare(_CLONE_NEWNS):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    with contextlib.suppress(OSError):  # older gVisor refuses, and shares all mounts anyway
        _mount("none", "/", flags=_MS_REC | _MS_PRIVATE)
    wanted = [mount.path for mount in mounts() if mount.kind != "proc" and _HOLDER not in str(mount.path)]
    # Not in a folder that the grader deletes: the deletion would reach the real files through the mounts.
    holder = Path(tempfile.mkdtemp(prefix=_HOLDER, dir="/run"))
    root = holder / "root"
    root.mkdir()
    try:
        for path in dict.fromkeys([Path("/"), *wanted]):
            if path.exists() and not path.is_relative_to("/proc"):
                _mount(path, f"{root}{path}", flags=_MS_BIND)
        _mount("none", root / "proc", "tmpfs")
        for name in kept:
            with contextlib.suppress(FileNotFoundError):
                _copy_for_all(Path("/proc", name), root / "proc" / name)
        (root / "proc").chmod(0o555)
        os.chdir(root)
    finally:
        _mount("none", holder, "tmpfs")  # so that no path leads into the view, where the mounts are shared
    os.chroot(".")


def _copy_for_all(source: Path, target: Path) -> None:
    content, umask = source.read_bytes(), os.umask(0o022)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    os.umask(umask)


def _mount(source: str | Path, target: str | Path, kind: str = "none", flags: int = 0) -> None:
    if _libc.mount(os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), None):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(target))
