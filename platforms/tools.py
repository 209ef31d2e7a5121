"""Finds and runs other programs, and says what was seen."""

import os
import shutil
import subprocess
import sys
from collections.abc import Container
from pathlib import Path

ROOT = Path(__file__).parents[1]

_TO_INSTALL = {
    "micromamba": "install it as Mamba's documentation describes",
    "runsc": "on Debian, run: apt-get install runsc",
    "uv": "run: python -m pip install uv",
    "wine": "on Debian, run: apt-get install wine wine64",
    "wineserver": "on Debian, run: apt-get install wine wine64",
}
_SECONDS = 1200


class Failed(Exception):
    """A part did not pass, or could not run."""


def tool(name: str) -> str:
    beside_python = str(Path(sys.executable).parent)
    if found := shutil.which(name, path=os.pathsep.join([beside_python, *os.get_exec_path()])):
        return found
    raise Failed(f"{name} is not installed; {_TO_INSTALL[name]}")


def environment(**changes: str) -> dict[str, str]:
    """Without the settings through which this checkout would stand in for the copy under test."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | changes


def run(
    *command: object,
    cwd: Path = ROOT,
    env: dict[str, str] | None = None,
    statuses: Container[int] = (0,),
    encoding: str = "utf-8",
) -> str:
    """Gives the standard output. All three streams are pipes, which Python under Wine needs."""
    words = list(map(str, command))
    try:
        done = subprocess.run(
            words, cwd=cwd, env=env or environment(), input=b"", capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Failed(f"{' '.join(words)} took more than {_SECONDS} s") from None
    output, errors = (stream.decode(encoding, "replace") for stream in (done.stdout, done.stderr))
    if done.returncode not in statuses:
        raise Failed(f"{' '.join(words)} exited with {done.returncode}:\n{output[-3000:]}{errors[-3000:]}")
    return output


def autograder(*arguments: object) -> str:
    """This checkout's command, on this machine."""
    return run(sys.executable, "-m", "autograder", *arguments)


def make_python(folder: Path, version: str, platform: str = "linux-64") -> Path:
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--platform", platform]
    run(tool("micromamba"), "create", *options, "--prefix", folder, f"python={version}")
    return folder / ("python.exe" if platform == "win-64" else "bin/python")


def install(*arguments: object) -> None:
    run(tool("uv"), "pip", "install", "--quiet", "--compile-bytecode", *arguments)


def note(text: str) -> None:
    print(f"          {text}", flush=True)


def expect(claim: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise Failed(f"{claim}\n    wanted: {wanted}\n    got:    {got}")
    print(f"  ok      {claim}", flush=True)


def expect_in(claim: str, text: str, *phrases: str) -> None:
    if missing := [phrase for phrase in phrases if phrase not in text]:
        raise Failed(f"{claim}\n    missing: {missing}\n    from:\n{text}")
    print(f"  ok      {claim}", flush=True)
