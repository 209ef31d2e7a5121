"""A virtual environment of Windows Python, under a Wine that has a folder of its own."""

import contextlib
import json
import shutil
import subprocess
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from platforms.tools import environment, install, make_python, note, run, tool

IN_WINE = Path(__file__).with_name("in_wine")

_VERSION = "3.12"
# Wine's own C library lacks functions that NumPy needs, so Microsoft's, which comes with this Python, goes first.
_LIBRARIES = "ucrtbase=n,b;winedbg.exe,mscoree,mshtml=d"


class WindowsPython:
    def __init__(self, folder: Path) -> None:
        self.folder, self.wine = folder, tool("wine")
        self.settings = environment(
            WINEPREFIX=str(folder / "wine"), WINEDEBUG="-all", WINEDLLOVERRIDES=_LIBRARIES, LC_ALL="C.UTF-8", DISPLAY=""
        )

    def install(self, *arguments: object) -> None:
        packages = self.folder / "venv/Lib/site-packages"
        windows = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", _VERSION]
        install(*windows, "--only-binary", ":all:", "--target", packages, *arguments)
        shutil.copy(IN_WINE / "sitecustomize.py", packages)

    def run(self, *arguments: object, cwd: Path, statuses: Container[int] = (0,)) -> str:
        python = self.folder / "venv/Scripts/python.exe"
        return run(self.wine, python, *arguments, cwd=cwd, env=self.settings, statuses=statuses, encoding="cp1252")

    def check(self, *arguments: object, cwd: Path) -> dict[str, Any]:
        return dict(json.loads(self.run("-m", "autograder", "check", "--json", *arguments, cwd=cwd, statuses=(0, 1))))


@contextlib.contextmanager
def windows_python(folder: Path) -> Iterator[WindowsPython]:
    python, server = WindowsPython(folder), tool("wineserver")
    base = make_python(folder / "python", _VERSION, "win-64")
    note(f"{run(python.wine, '--version', env=python.settings).strip()}, Python {_VERSION}")
    (folder / "wine").mkdir()
    # Wine's services would hold a pipe open for as long as they run.
    quietly: dict[str, Any] = {"env": python.settings, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([server, "--persistent"], check=True, **quietly)
    try:
        subprocess.run([python.wine, "winecfg", "-v", "win10"], check=True, **quietly)
        run(python.wine, base, "-m", "venv", "--without-pip", "venv", cwd=folder, env=python.settings)
        yield python
    finally:
        for option in ("--kill", "--wait"):  # only the server of this WINEPREFIX
            subprocess.run([server, option], check=False, **quietly)
